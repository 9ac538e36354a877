import { operandsOf } from "../../flow/derive.js";
import { libraryCalls } from "../../flow/events.js";
import { contentsAt } from "../../flow/flows.js";
import { candidatesOf, constantOf, contentsOf, fieldOf, stringOf } from "../../flow/resolve.js";
import type { Call, Run } from "../../flow/run.js";
import { isInput, type Value } from "../../flow/values.js";
import { memoized } from "../../memoized.js";
import { textOf } from "../../source-file.js";
import { phraseOf } from "../../words.js";
import { keywordsOf } from "../stores/records.js";
import { FILES } from "./files.js";
import { LOADERS } from "./loaders.js";
import { PROCESSES } from "./processes.js";
import { systemPromptsAt } from "./prompts.js";
import { DATABASE_LIBRARY, QUERIES } from "./queries.js";
import { REQUESTS } from "./requests.js";
import { ADDRESS, KEYWORDS, RECEIVER, type Row, type SinkKind, type Slot } from "./row.js";

/** Finds the dangerous calls of a run, and the value that matters in each. */

const ROWS_BY_METHOD = new Map<string, Row[]>();
for (const row of [...PROCESSES, ...FILES, ...QUERIES, ...REQUESTS, ...LOADERS])
  for (const method of row[2].split(" ")) ROWS_BY_METHOD.set(method, [...(ROWS_BY_METHOD.get(method) ?? []), row]);

export interface Sink {
  readonly kind: SinkKind;
  readonly call: Call;
  readonly value: Value;
}

/** A keyword argument, or a field of an options object. */
export function optionOf({ args, named }: Call, name: string): Value | undefined {
  return named?.get(name) ?? args.map((arg) => (arg.kind === "object" ? fieldOf(arg, name) : undefined)).find(Boolean);
}

const MAX_NESTING = 6;

function nestedOption(value: Value, name: string, call: Call, depth = 0): Value | undefined {
  const writes =
    depth < MAX_NESTING
      ? candidatesOf(value).flatMap((held) => (held.kind === "object" ? contentsAt(held, call) : []))
      : [];
  const option = writes.findLast(({ key }) => stringOf(key) === name)?.value;
  // `$function` binds its `args`, and runs only its `body`.
  if (option) return option.kind === "object" ? (fieldOf(option, "body") ?? fieldOf(option, "accumulate")) : option;
  return writes.map((write) => nestedOption(write.value, name, call, depth + 1)).find(Boolean);
}

function valueIn(call: Call, slot: Slot): Value | undefined {
  if (slot === RECEIVER) return call.receiver;
  if (slot === KEYWORDS) return keywordsOf(call, call).spread.find(isInput);
  if (slot === ADDRESS)
    return valueIn(call, call.site.file.language === "python" && !call.name.startsWith("httplib2") ? 1 : 0);
  if (typeof slot === "string" && slot.startsWith("$"))
    return call.args
      .filter(isInput)
      .map((arg) => nestedOption(arg, slot, call))
      .find(Boolean);
  if (typeof slot === "string") return optionOf(call, slot);
  const value = call.args.at(slot);
  // An options object holds the dangerous value in one of its fields, if at all.
  return value?.kind === "object" && value.cells && value.items.length === 0 ? undefined : value;
}

const FORMATS = /format|escape|mogrify|parse|split|Error$/i;
const CLIENT = /^(?:[A-Z]\w*|create\w*Client)$/;
const NAMES_A_CLIENT = /(?:Client|API|Api)$/;
const BASE_URL = /^(?:\w+ )?(?:base|api|server|endpoint|instance) url$|^endpoint$/;
const CREDENTIAL = /\b(?:token|password|api key|auth|session)$/;

/** A library's client that is told where its server is. Each request that it then makes goes there. */
function clientAt(call: Call): Sink[] {
  if (!CLIENT.test(call.method) || call.name.startsWith("?") || !operandsOf(call).some(isInput)) return [];
  const written = textOf(call.site)
    .replace(/^[^(]*\(|\)$/g, "")
    .split(",");
  const given = call.args.flatMap((arg, position): [string, Value][] =>
    arg.kind === "object"
      ? contentsOf(arg).map(({ key, value }) => [stringOf(key) ?? "", value])
      : [[written[position]?.replace(/^.*\./s, "") ?? "", arg]],
  );
  const options = [...given, ...(call.named ?? [])].map(([name, value]) => ({ name: phraseOf(name), value }));
  if (!NAMES_A_CLIENT.test(call.method) && !options.some(({ name }) => CREDENTIAL.test(name))) return [];
  return options.flatMap(({ name, value }) =>
    name === "url" || BASE_URL.test(name) ? [{ kind: "request", call, value }] : [],
  );
}

/** What comes before the method in a call's name. An instance of the program's subclass goes by its parent's name. */
function ownersOf({ name, method, receiver }: Call): string[] {
  const owner = name.slice(0, Math.max(0, name.length - method.length - 1));
  if (name.startsWith("?")) return [owner || "?"];
  return receiver?.kind === "object" ? [owner, `${owner}()`] : [owner];
}

export function sinksAt(call: Call): Sink[] {
  const rows = call.targets.length === 0 ? ROWS_BY_METHOD.get(call.method) : undefined;
  const owners = rows ? ownersOf(call) : [];
  return (rows ?? []).flatMap(([kind, row, , ...slots]) => {
    const known = owners.some((owner) => ("when" in row ? row.owner.test(owner) && row.when(call) : row.test(owner)));
    const value = known ? slots.map((slot) => valueIn(call, slot)).find(Boolean) : undefined;
    return value ? [{ kind, call, value }] : [];
  });
}

/** Whatever a database library's method is called, a statement that it is handed is there to be run. */
function statementAt(call: Call): Sink[] {
  const [value] = call.args;
  const isText = value && isInput(value) && value.kind !== "object";
  return isText && DATABASE_LIBRARY.test(call.name) && !FORMATS.test(call.method)
    ? [{ kind: "statement", call, value }]
    : [];
}

const sinksOfRuns = memoized((runs: readonly Run[]) =>
  runs.flatMap(libraryCalls).flatMap((call) => {
    const known = sinksAt(call);
    return known.length > 0 ? known : [...clientAt(call), ...statementAt(call)];
  }),
);

export function sinksIn(runs: readonly Run[], ...kinds: SinkKind[]): Sink[] {
  return sinksOfRuns(runs).filter(({ kind }) => kinds.includes(kind));
}

/** What the map shows as dangerous in a call. */
export function dangersAt(call: Call): { readonly kind: string; readonly value: Value }[] {
  const isShell = (kind: SinkKind): boolean => kind === "process" && Boolean(constantOf(optionOf(call, "shell")));
  return [
    ...systemPromptsAt(call),
    ...sinksAt(call).map(({ kind, value }) => ({ kind: isShell(kind) ? "shell" : kind, value })),
  ];
}
