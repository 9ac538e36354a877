import { libraryCalls } from "../../src/analysis/flow/events.js";
import { stringOf } from "../../src/analysis/flow/resolve.js";
import type { Call, Run } from "../../src/analysis/flow/run.js";
import type { Value } from "../../src/analysis/flow/values.js";
import { memoized } from "../../src/analysis/memoized.js";
import { isListed, phraseOf } from "../../src/analysis/words.js";
import type { Settings } from "../rule.js";
import { HOLE, ownNameOf, piecesOf, templateOf } from "../workflow/names.js";

/** What a run does to files, in Node and in Python. */

export interface FileWrite {
  readonly call: Call;
  readonly path: Value;
  readonly data?: Value;
}

export interface Rename {
  readonly call: Call;
  readonly from: Value;
  readonly to: Value;
}

const NODE_FS = /^(?:fs|fs-extra|graceful-fs)\b/;
const POINTER_FILE =
  /^(?:CURRENT|ACTIVE|LATEST)(?:\.\w+)?$|pointer|^(?:current|active)[-_.](?:generation|gen|snapshot)/;
const POINTER_NAME = /\bpointer(?: path| file)?$/;
const SCRATCH = /te?mp(?![a-z])|tempor|staging|staged|\.new$|\.part(?:ial)?$|mkdtemp|mkstemp/i;

const FILE_METHOD = /^(?:write|output|createWriteStream|open|replace|rename|move)/;

const fileCalls = memoized((run: Run) => libraryCalls(run).filter(({ method }) => FILE_METHOD.test(method)));

function fileWriteOf(call: Call): FileWrite | undefined {
  const { method, name, receiver, args } = call;
  const write = (path?: Value, data?: Value): FileWrite | undefined => path && { call, path, data };
  const truncates = (mode = call.named?.get("mode")): boolean => /^[wx]/.test(stringOf(mode) ?? "");
  if (method === "write_text" || method === "write_bytes") return write(receiver, args[0]);
  if (NODE_FS.test(name) && /^(?:(?:write|output)(?:File|Json)|createWriteStream)/.test(method))
    return write(args[0], args[1]);
  if (method !== "open" && method !== "openSync") return undefined;
  if (name === "open" || NODE_FS.test(name)) return truncates(args[1]) ? write(args[0]) : undefined;
  return truncates(args[0]) ? write(receiver) : undefined;
}

function renameOf(call: Call): Rename | undefined {
  const { method, name, receiver, args } = call;
  const isFunction =
    /^(?:os\.(?:replace|rename)|shutil\.move)$/.test(name) || (NODE_FS.test(name) && method.startsWith("rename"));
  const isMethod = call.site.file.language === "python" && /^(?:replace|rename)$/.test(method) && args.length === 1;
  const [from, to] = isFunction ? args : isMethod ? [receiver, args[0]] : [];
  return from && to && { call, from, to };
}

export function writesIn(run: Run): FileWrite[] {
  return fileCalls(run).flatMap((call) => fileWriteOf(call) ?? []);
}

/** The files that are read whole. */
export function readsIn(run: Run): { readonly call: Call; readonly path: Value }[] {
  return libraryCalls(run).flatMap((call) => {
    const isMethod = call.method === "read_text" || call.method === "read_bytes";
    const isFunction = NODE_FS.test(call.name) && call.method.startsWith("readFile");
    const path = isMethod ? call.receiver : isFunction ? call.args[0] : undefined;
    return path ? [{ call, path }] : [];
  });
}

export function renamesIn(run: Run): Rename[] {
  return fileCalls(run).flatMap((call) => renameOf(call) ?? []);
}

/** The last part of a path: its text as far as it is known, or else what the program calls it. */
export function fileNameOf(path: Value): string {
  const last = templateOf(path).replace(/^.*[/\\]/s, "");
  const piece = piecesOf(path).at(-1);
  return last === HOLE && typeof piece === "object" ? ownNameOf(piece) : last.replaceAll(HOLE, "*");
}

export function isScratch(path: Value): boolean {
  return [path, ...piecesOf(path)].some((piece) => SCRATCH.test(typeof piece === "string" ? piece : ownNameOf(piece)));
}

/** Whether the file's own name, or the project's settings, say that it tells readers which data is live. */
export function isPointerFile(path: Value, { names }: Settings): boolean {
  const file = fileNameOf(path);
  return POINTER_FILE.test(file) || isListed(file, names.pointer) || isListed(ownNameOf(path), names.pointer);
}

/** The same, going also by what the program calls the path. */
export function isPointer(path: Value, settings: Settings): boolean {
  return (isPointerFile(path, settings) || POINTER_NAME.test(phraseOf(ownNameOf(path)))) && !isScratch(path);
}

/** Whether `path` is `root` or under it. */
export function isWithin(path: Value, root: Value): boolean {
  const pieces = piecesOf(path);
  return path === root || piecesOf(root).every((piece, index) => pieces[index] === piece);
}
