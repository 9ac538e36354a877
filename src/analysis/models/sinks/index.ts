import { operandsOf } from "../../flow/derive.js";
import { libraryCalls } from "../../flow/events.js";
import { constantOf, contentsOf, stringOf } from "../../flow/resolve.js";
import type { Call, Run } from "../../flow/run.js";
import { isInput, type Value } from "../../flow/values.js";
import { memoized } from "../../memoized.js";
import { BASE_URL, CLIENT_CREDENTIAL } from "../../names.js";
import { textOf } from "../../source-file.js";
import { phraseOf } from "../../words.js";
import { catalogue, optionOf, type Sink } from "./catalogue.js";
import { FILES } from "./files.js";
import { LOADERS } from "./loaders.js";
import { PROCESSES } from "./processes.js";
import { systemPromptsAt } from "./prompts.js";
import { DATABASE_LIBRARY, QUERIES } from "./queries.js";
import { REQUESTS } from "./requests.js";
import type { SinkKind } from "./row.js";

/** Finds the dangerous calls of a run, and the value that matters in each. */

export const sinksAt = catalogue([...PROCESSES, ...FILES, ...QUERIES, ...REQUESTS, ...LOADERS]);

const FORMATS = /format|escape|mogrify|parse|split|Error$/i;
const CLIENT = /^(?:[A-Z]\w*|create\w*Client)$/;
const NAMES_A_CLIENT = /(?:Client|API|Api)$/;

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
  if (!NAMES_A_CLIENT.test(call.method) && !options.some(({ name }) => CLIENT_CREDENTIAL.test(name))) return [];
  return options.flatMap(({ name, value }) =>
    name === "url" || BASE_URL.test(name) ? [{ kind: "request", call, value }] : [],
  );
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
