import type { Change } from "../analysis/change.js";
import { isOwnCode } from "../analysis/file-roles.js";
import { importersIn, isProductCode, withImporters } from "../analysis/linking/importers.js";
import { importsOf } from "../analysis/linking/imports.js";
import { realmOf } from "../analysis/linking/realm.js";
import { mayRequire } from "../analysis/linking/script-words.js";
import type { Problem, Program } from "../analysis/program.js";
import { languageOf, placeFileAround } from "../languages/index.js";
import { sha256 } from "./finding.js";
import type { Note, Unreviewed } from "./result.js";

/** Says where a file that the change leaves alone, and that cannot be read, stands next to changed code. */

export function faultOf(program: Program, path: string): Problem | undefined {
  const problem = program.problemWith(path);
  return problem?.ordinary ? undefined : problem;
}

function serverScripts(program: Program): string[] {
  const paths = program.paths.filter((path) => languageOf(path) === "luau" && isOwnCode(path));
  program.preload(paths);
  return paths.filter((path) => realmOf(program, path) !== "client");
}

/** The unread scripts that may require a module themselves. By names, nearly any script may at some distance. */
function requirersOf(program: Program, path: string): string[] {
  const scripts = program.once(serverScripts).filter((script) => placeFileAround(script) === placeFileAround(path));
  return scripts.filter((script) => {
    if (!faultOf(program, script)) return false;
    const file = program.file(script) ?? program.oversize(script);
    return !file || mayRequire(file, path);
  });
}

/** The running code that calls a file, or may: a file of which not even the imports can be had may call anything. */
function callersOf(program: Program, path: string): string[] {
  if (languageOf(path) === "luau") return /\.(?:server|client)\.\w+$/i.test(path) ? [] : requirersOf(program, path);
  const closed = [...importersIn(program, languageOf(path)).keys()].filter(
    (other) => isOwnCode(path) && !program.file(other) && !program.oversize(other),
  );
  return [...withImporters(program, path), ...closed];
}

/** `changed` are source files of the head. A waiver covers a caller for as long as it and they stay as they are. */
export function unreadCallers(change: Change, changed: readonly string[], unmet: ReadonlySet<string>): Unreviewed[] {
  const { head } = change;
  // Each file that spells the name of something altered has been parsed by now. The others need not be.
  const unparsed = new Set(head.unparsed());
  const mayMeet = (path: string): boolean => !unmet.has(path) || unparsed.has(path) || !head.file(path);
  const callees = new Map<string, string[]>();
  for (const path of changed) {
    for (const caller of new Set(callersOf(head, path)))
      if (!change.fileAt(caller) && mayMeet(caller) && faultOf(head, caller) && isProductCode(head, caller))
        callees.set(caller, [...(callees.get(caller) ?? []), path]);
  }
  return [...callees].map(([path, paths]) => {
    const { reason = "", line } = faultOf(head, path) ?? {};
    const ids = [path, ...paths].map((each) => head.tree.entries.get(each)?.id ?? "");
    return {
      path,
      line,
      reason: `may call the changed code in \`${paths[0] ?? ""}\`, but ${reason}`,
      digest: sha256("unread caller", path, ...ids),
    };
  });
}

/** What changed code imports and cannot be followed into. It is as it was, so it changes no verdict. */
export function unreadCallees(change: Change, changed: readonly string[]): Note[] {
  const { head } = change;
  const imported = changed.flatMap((path) => {
    const file = head.file(path);
    return file ? importsOf(head, file) : [];
  });
  const unread = new Set(head.unparsed());
  return [...new Set(imported)].flatMap((path) => {
    const fault = !change.fileAt(path) && (unread.has(path) || !head.file(path)) ? faultOf(head, path) : undefined;
    return fault ? [{ path, line: fault.line, reason: `is imported by changed code, but ${fault.reason}` }] : [];
  });
}
