import type { Analysis } from "../analysis/analyse.js";
import type { Change } from "../analysis/change.js";
import { MAX_CALL_DEPTH } from "../analysis/flow/budget.js";
import { declinedCalls, type Declined } from "../analysis/flow/carried-input.js";
import type { Run } from "../analysis/flow/run.js";
import { importsOf } from "../analysis/linking/imports.js";
import { lineOf, siteOf, type Site, type SourceFile } from "../analysis/source-file.js";
import { functionsIn } from "../analysis/symbols.js";
import type { FunctionExpr } from "../languages/form.js";
import { walk } from "../languages/walk.js";
import { hunksIn } from "./anchor.js";
import { unreviewedFile } from "./conclude.js";
import type { Note, Unreviewed } from "./result.js";

/** Says where a budget kept untrusted data from being followed. */

const LIMITS: Readonly<Record<Declined["limit"], string>> = {
  depth: `the limit of ${MAX_CALL_DEPTH} nested calls`,
  steps: "the limit of steps",
  table: "the limit of functions in one table",
};

/** A declined call without its run, which is too large to keep. */
export interface LooseEnd extends Omit<Declined, "run"> {
  readonly registered: Site | undefined;
  readonly visited: Run["functions"];
}

export function looseEndsOf({ stateOf }: Analysis): LooseEnd[] {
  return stateOf(declinedCalls).map(({ run, ...call }) => ({
    ...call,
    registered: run.entry?.site,
    visited: run.functions,
  }));
}

export function noteOn({ site, limit }: LooseEnd): Note {
  const what = limit === "table" ? "stores a function" : "passes untrusted data to a call";
  const reason = `${what} that was not followed, because of ${LIMITS[limit]}`;
  return { path: site.file.path, line: lineOf(site), reason };
}

function namesIn(form: FunctionExpr): Set<unknown> {
  const names = new Set<unknown>();
  walk(form, (node) => {
    if (node.kind === "name") names.add(node.variable.name);
    else if (node.kind === "member" && node.key.kind === "constant") names.add(node.key.value);
    return true;
  });
  return names;
}

/** `Shop.buy` is reached by the name `buy`, and `Shop.__init__` by `Shop`. */
const nameToCall = ({ name }: FunctionExpr): string | undefined =>
  name.split(/[.:]/).findLast((part) => part !== "constructor" && part !== "__init__");

/** The first changed function that the call may lead to. Nothing there was run, so only names can say. */
function changedBehind(change: Change, { unread, visited }: LooseEnd): Site | undefined {
  const { head } = change;
  const changedFiles = change.files.flatMap(({ path }) => head.file(path) ?? []);
  // A `require` cannot be resolved without running it.
  const filesNear = (file: SourceFile): SourceFile[] =>
    file.language === "luau" ? changedFiles : importsOf(head, file).flatMap((path) => head.file(path) ?? []);
  const reached = new Map(unread.map(({ form, site }) => [form, site.file]));
  for (const [form, file] of reached) {
    if (hunksIn(change, siteOf(file, form)).length > 0) return siteOf(file, form);
    const names = namesIn(form);
    for (const near of [file, ...filesNear(file)]) {
      const module = head.module(near.path);
      for (const next of module ? functionsIn(module) : [])
        if (!visited.has(next) && names.has(nameToCall(next))) reached.set(next, near);
    }
  }
  return undefined;
}

function cameThroughChange(change: Change, { registered, visited }: LooseEnd): boolean {
  const sites = [...(registered ? [registered] : []), ...[...visited].map(([form, file]) => siteOf(file, form))];
  return sites.some((site) => change.fileAt(site.file.path) && hunksIn(change, site).length > 0);
}

/** Changed code that the data did not reach is unreviewed. A change that only leads to a loose end gets a note. */
export function judgeLooseEnds(change: Change, ends: readonly LooseEnd[]): { unread: Unreviewed[]; notes: Note[] } {
  const unread: Unreviewed[] = [];
  const notes: Note[] = [];
  for (const end of ends) {
    const changed = changedBehind(change, end);
    if (changed) {
      const reason = `has changed code that untrusted data was not followed into, because of ${LIMITS[end.limit]}`;
      unread.push(unreviewedFile(change.head, changed.file.path, { reason, line: lineOf(changed) }));
    } else if (cameThroughChange(change, end)) notes.push(noteOn(end));
  }
  return { unread, notes };
}
