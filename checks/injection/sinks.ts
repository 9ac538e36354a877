import { phraseOf } from "../../src/analysis/defences/vocabulary.js";
import { operandsOf } from "../../src/analysis/flow/derive.js";
import { libraryCalls } from "../../src/analysis/flow/events.js";
import { contentsOf, fieldOf, stringOf } from "../../src/analysis/flow/resolve.js";
import type { Call, Run } from "../../src/analysis/flow/run.js";
import { isInput, type Value } from "../../src/analysis/flow/values.js";
import { memoized } from "../../src/analysis/memoized.js";
import { textOf } from "../../src/analysis/source-file.js";
import { RECEIVER, ROWS, type Row, type SinkKind, type Slot } from "./sink-table.js";

/** Finds the dangerous calls of a run, and the value that matters in each. */

const ROWS_BY_METHOD = new Map<string, Row[]>();
for (const row of ROWS)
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

function valueIn(call: Call, slot: Slot): Value | undefined {
  if (slot === RECEIVER) return call.receiver;
  if (typeof slot === "string") return optionOf(call, slot);
  const value = call.args.at(slot);
  // An options object holds the dangerous value in one of its fields, if at all.
  return value?.kind === "object" && value.cells && value.items.length === 0 ? undefined : value;
}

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

export function sinksAt(call: Call): Sink[] {
  const rows = call.targets.length === 0 ? ROWS_BY_METHOD.get(call.method) : undefined;
  const owner = rows && call.name.slice(0, Math.max(0, call.name.length - call.method.length - 1));
  return (rows ?? []).flatMap(([kind, owners, , ...slots]) => {
    const known = owners.test(call.name.startsWith("?") ? owner || "?" : (owner ?? ""));
    const value = known ? slots.map((slot) => valueIn(call, slot)).find(Boolean) : undefined;
    return value ? [{ kind, call, value }] : [];
  });
}

const sinksOfRuns = memoized((runs: readonly Run[]) =>
  runs.flatMap(libraryCalls).flatMap((call) => (ROWS_BY_METHOD.has(call.method) ? sinksAt(call) : clientAt(call))),
);

export function sinksIn(runs: readonly Run[], ...kinds: SinkKind[]): Sink[] {
  return sinksOfRuns(runs).filter(({ kind }) => kinds.includes(kind));
}
