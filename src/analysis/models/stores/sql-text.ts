import { operandsOf } from "../../flow/derive.js";
import { combineFacts, type Facts } from "../../flow/facts.js";
import { candidatesOf, constantOf, contentsOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import type { ChoiceValue, Option, Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";

/** Puts together the text of a statement that the program built from pieces, some of them only on some paths. */

const MAX_VARIANTS = 8;
const MAX_DEPTH = 60;
const WRAPPERS = new Set(["text", "raw", "sql", "SQL", "unsafe", "dedent", "strip", "trim"]);

/** Text, or a value in the text's place. */
export interface Piece {
  readonly part: string | Value;
  readonly site: Site | undefined;
  /** The path on which it is there. */
  readonly when?: Facts;
}

export interface Text {
  readonly pieces: readonly Piece[];
  /** The paths on which the statement reads like this. */
  readonly paths: readonly Facts[];
}

const plain = (part: string | Value, site?: Site): Text[] => [{ pieces: [{ part, site }], paths: [] }];

function inSequence(parts: readonly (readonly Text[])[]): Text[] {
  const agree = (a: Text, b: Text): boolean => a.paths.every((x) => b.paths.every((y) => combineFacts(x, y)));
  return parts.reduce<Text[]>(
    (texts, next) =>
      texts
        .flatMap((a) =>
          next
            .filter((b) => agree(a, b))
            .map((b) => ({ pieces: [...a.pieces, ...b.pieces], paths: [...new Set([...a.paths, ...b.paths])] })),
        )
        .slice(0, MAX_VARIANTS),
    [{ pieces: [], paths: [] }],
  );
}

const optional = (texts: readonly Text[], when: Facts | undefined): Text[] =>
  texts.map(({ pieces, paths }) => ({
    paths,
    pieces: pieces.map((piece) => ({ ...piece, when: piece.when ?? when })),
  }));

const isFragment = (value: Value): boolean =>
  value.kind === "choice"
    ? value.options.some((option) => isFragment(option.value))
    : value.kind === "result" && (value.call.style === "tag" || WRAPPERS.has(value.call.method));

const isBlank = (value: Value): boolean =>
  value.kind === "result"
    ? value.call.style === "tag" && value.call.args.every((arg) => constantOf(arg) === "")
    : constantOf(value) === "";

/** What `longer` adds to the end of `shorter`, if that is all that it does. */
function addedTo(shorter: Value, longer: Value): Value[] | undefined {
  if (longer === shorter) return [];
  if (isBlank(shorter)) return [longer];
  const [first, ...rest] = longer.kind === "operation" && isJoining(longer.operator) ? longer.operands : [];
  const earlier = first && addedTo(shorter, first);
  return earlier && [...earlier, ...rest];
}

const isJoining = (operator: string): boolean => operator === "+" || operator === "concat";

function ofChoice({ options }: ChoiceValue, depth: number): Text[] {
  // Optional clauses would double the variants one by one, so they stay in one text.
  for (const [short, long] of options.length === 2 ? [options, options.toReversed()] : []) {
    const added = short && long && addedTo(short.value, long.value);
    if (added)
      return inSequence([
        textsOf(short.value, depth),
        ...added.map((value) => optional(textsOf(value, depth), long.facts)),
      ]);
  }
  const along = ({ value, facts }: Option): Text[] =>
    textsOf(value, depth).map(({ pieces, paths }) => ({ pieces, paths: facts ? [facts, ...paths] : paths }));
  return options.slice(0, MAX_VARIANTS).flatMap(along).slice(0, MAX_VARIANTS);
}

function ofJoin({ receiver, args: [first], site }: Call, depth: number): Text[] | undefined {
  const [list, separator] = site.file.language === "python" ? [first, receiver] : [receiver, first];
  const between = constantOf(separator);
  if (list?.kind !== "object" || typeof between !== "string" || list.items.length === 0) return undefined;
  return inSequence(
    list.items.flatMap(({ value, facts }, index) => [
      plain(index > 0 ? between : ""),
      optional(textsOf(value, depth), facts),
    ]),
  );
}

/** In a tagged template only the literal's own text is text. A fragment is spliced in, and anything else is bound. */
export function ofTemplate({ args, site }: Call, depth = 0): Text[] {
  return inSequence(args.map((arg, at) => (at % 2 === 0 || isFragment(arg) ? textsOf(arg, depth) : plain(arg, site))));
}

const known = new WeakMap<Value, Text[]>();

/** The paths through a long function share most of their pieces, so each is put together once. */
export function textsOf(value: Value, depth = 0): Text[] {
  const texts = known.get(value) ?? (depth > MAX_DEPTH ? plain(value) : putTogether(value, depth));
  known.set(value, texts);
  return texts;
}

function putTogether(value: Value, depth: number): Text[] {
  if (value.kind === "operation" && isJoining(value.operator))
    return inSequence(value.operands.map((operand) => textsOf(operand, depth + 1)));
  if (value.kind === "choice" && value.size <= 2 ** MAX_VARIANTS * MAX_VARIANTS) return ofChoice(value, depth + 1);
  if (value.kind === "result") {
    const { call } = value;
    if (call.style === "tag") return ofTemplate(call, depth + 1);
    const inner = WRAPPERS.has(call.method) ? (call.args[0] ?? call.receiver) : undefined;
    if (inner) return textsOf(inner, depth + 1);
    return (call.method === "join" ? ofJoin(call, depth + 1) : undefined) ?? plain(value, value.site);
  }
  const literal = constantOf(value);
  if (literal === undefined) return plain(value, value.site);
  return plain(String(literal), (value.kind === "member" ? candidatesOf(value)[0] : value)?.site);
}

const VERB = /select|update|delete|insert|replace|with/i;
const verbs = new WeakMap<Value, boolean>();

function partsOf(value: Value): readonly Value[] {
  if (value.kind === "operation") return isJoining(value.operator) ? value.operands : [];
  if (value.kind === "choice") return value.options.map((option) => option.value);
  if (value.kind === "object") return value.items.map((item) => item.value);
  if (value.kind !== "result") return [];
  const { style, method } = value.call;
  return style === "tag" || method === "join" || WRAPPERS.has(method) ? operandsOf(value.call) : [];
}

/** Whether any piece of a text has a statement's verb in it. Most texts have none, and need not be put together. */
export function mayBeStatement(value: Value, depth = 0): boolean {
  if (value.kind === "constant") return typeof value.value === "string" && VERB.test(value.value);
  if (value.kind === "member") return VERB.test(stringOf(value) ?? "");
  const parts = partsOf(value);
  if (parts.length === 0 || depth > MAX_DEPTH) return parts.length > 0;
  if (!verbs.has(value)) {
    verbs.set(value, false);
    verbs.set(
      value,
      parts.some((part) => mayBeStatement(part, depth + 1)),
    );
  }
  return verbs.get(value) === true;
}

/** The values that are bound to a text's placeholders, in order. */
export function boundTo({ paths }: Text, given: readonly Value[]): Value[] {
  const fits = ({ facts }: Option): boolean => !facts || paths.every((path) => combineFacts(path, facts));
  const [only] = given;
  if (given.length !== 1 || !only) return [...given];
  if (only.kind === "choice" && only.options.every(({ value }) => value.kind === "object")) {
    const lists = only.options.filter(fits).map(({ value }) => value);
    return boundTo(
      { pieces: [], paths },
      lists.sort((a, b) => contentsOf(b).length - contentsOf(a).length).slice(0, 1),
    );
  }
  return only.kind === "object" && only.items.length > 0 ? only.items.filter(fits).map(({ value }) => value) : [only];
}
