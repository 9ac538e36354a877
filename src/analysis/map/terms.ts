import type { Literal } from "../../languages/form.js";
import { memoized } from "../memoized.js";
import { fieldKey } from "../names.js";
import type { Formula } from "./formula.js";

/** A value in words that no variable's or function's name enters, so that two runs can be compared. */

/** The rows of a resource that one lookup takes. */
export interface Row {
  /** One spelling for all that name the same table. */
  readonly resource: string;
  /** As the code spells it. */
  readonly name: string;
  /** Tells it from other rows of the resource in one run, by the inputs that pick it. */
  readonly key: string;
  /** It was found by a credential, or is what a library says of the caller. */
  readonly isCaller: boolean;
  /** It was found by a secret that the caller sent, such as an invitation's code, which makes it that caller's. */
  readonly isBorne?: boolean;
  /** The store gives one of them for each value of some column. */
  readonly isDistinct?: boolean;
  /** What holds of it if it exists. */
  where: Formula;
}

interface Keyed {
  readonly key: string;
  /** The same without what tells one input or row from another. */
  readonly kindKey: string;
}

export interface Stored extends Keyed {
  readonly kind: "stored";
  readonly row: Row;
  /** As the code spells it. Empty for the row itself. */
  readonly field: string;
}

interface Derived extends Keyed {
  readonly kind: "derived";
  readonly by: string;
  readonly parts: readonly Term[];
  /** Which of the `COMMON_TESTS` it or some part passes, one bit each. */
  readonly passes: number;
  /** Set by `partsIn`. */
  all: readonly Term[] | undefined;
}

export type Term = Keyed &
  (
    | { readonly kind: "constant"; readonly value: Literal }
    | { readonly kind: "input"; readonly path: string }
    | Stored
    | { readonly kind: "count"; readonly row: Row; readonly distinct: boolean }
    | { readonly kind: "clock" }
    /** The program's own: an environment variable, a module's variable, a parameter that nothing is known of. */
    | { readonly kind: "own"; readonly name: string }
    | Derived
  );

const MAX_KEY_LENGTH = 240;

export function constantTerm(value: Literal): Term {
  const key = JSON.stringify(value);
  return { kind: "constant", value, key, kindKey: key };
}

export const inputTerm = (path: string): Term => ({ kind: "input", path, key: `<${path}>`, kindKey: "<>" });
export const ownTerm = (name: string): Term => ({ kind: "own", name, key: name, kindKey: name });
export const CLOCK: Term = { kind: "clock", key: "now", kindKey: "now" };

export function storedTerm(row: Row, field: string): Stored {
  const name = fieldKey(field) || "id";
  if (row.isCaller) return { kind: "stored", row, field, key: `caller.${name}`, kindKey: `caller.${name}` };
  return { kind: "stored", row, field, key: `${row.key}.${name}`, kindKey: `${row.resource}.${name}` };
}

export function countTerm(row: Row, isOfSet: boolean): Term {
  const distinct = isOfSet || row.isDistinct === true;
  const by = distinct ? "distinct" : "count";
  return { kind: "count", row, distinct, key: `${by}(${row.key})`, kindKey: `${by}(${row.resource})` };
}

export function derivedTerm(by: string, parts: readonly Term[]): Term {
  const keyOf = (pick: (part: Term) => string): string => {
    const keys: string[] = [];
    for (let at = 0, length = by.length; at < parts.length && length < MAX_KEY_LENGTH; at++)
      length += (keys[at] = pick(parts[at] as Term)).length + 1;
    return `${by}(${keys.join()})`.slice(0, MAX_KEY_LENGTH);
  };
  const [key, kindKey] = [keyOf((part) => part.key), keyOf((part) => part.kindKey)];
  let passes = by === "digest" ? 1 << COMMON_TESTS.indexOf(isDigest) : 0;
  for (const part of parts) passes |= testsPassedBy(part);
  return { kind: "derived", by, parts, key, kindKey, passes, all: undefined };
}

/** The caller, as a library or a verified token describes it. */
export const CALLER_ROW: Row = { resource: "caller", name: "caller", key: "caller", isCaller: true, where: true };

/** The term and all that it was made from. */
export function partsIn(term: Term): readonly Term[] {
  if (term.kind !== "derived") return [term];
  if (term.all) return term.all;
  const parts = new Set<Term>([term]);
  for (const part of parts) if (part.kind === "derived") for (const inner of part.parts) parts.add(inner);
  return (term.all = [...parts]);
}

export const isCaller = (term: Term): term is Stored => term.kind === "stored" && term.row.isCaller;
export const isStored = (term: Term): term is Stored => term.kind === "stored" && !term.row.isCaller;
export const isInputTerm = (term: Term): boolean => term.kind === "input";
export const isDigest = (term: Term): boolean => term.kind === "derived" && term.by === "digest";
export const isClock = ({ kind }: Term): boolean => kind === "clock";
export const isCount = ({ kind }: Term): boolean => kind === "count";
export const isOfRow = ({ kind }: Term): boolean => kind === "stored" || kind === "count";
const varies = ({ kind }: Term): boolean => kind !== "constant" && kind !== "own" && kind !== "derived";

type Test = (part: Term) => boolean;

/** A term can have thousands of parts, so it is made with the answers to these. */
const COMMON_TESTS: readonly Test[] = [isCaller, isStored, isInputTerm, isDigest, isClock, isCount, isOfRow, varies];

const testsPassedBy = (term: Term): number =>
  term.kind === "derived" ? term.passes : COMMON_TESTS.reduce((bits, test, at) => bits | (Number(test(term)) << at), 0);

export function has(term: Term | undefined, test: Test): boolean {
  if (term?.kind !== "derived") return term !== undefined && test(term);
  const common = COMMON_TESTS.indexOf(test);
  return common < 0 ? partsIn(term).some(test) : (term.passes & (1 << common)) !== 0;
}

/** It is the same for every caller and every row. */
export const isFixed = (term: Term): boolean => !has(term, varies);

const rowsOfParts = memoized((term: Term): readonly Row[] => [
  ...new Set(partsIn(term).flatMap((part) => (part.kind === "stored" || part.kind === "count" ? [part.row] : []))),
]);

export function rowsIn(term: Term): readonly Row[] {
  if (term.kind === "stored" || term.kind === "count") return [term.row];
  return has(term, isOfRow) ? rowsOfParts(term) : [];
}

/** For messages. A text constant is shown only if it is a plain word, since it could be a credential. */
export function describe(term: Term): string {
  switch (term.kind) {
    case "constant":
      return typeof term.value === "string" && !/^[\w:./*-]{0,24}$/.test(term.value) ? '"…"' : term.key;
    case "input":
      return term.path.replace(/^request\./, "");
    case "stored":
      return [term.row.isCaller ? "caller" : term.row.name, term.field].filter(Boolean).join(".");
    case "count":
      return `${term.distinct ? "distinct " : ""}count of ${term.row.name}`;
    case "clock":
      return "now";
    case "own":
      return term.name.replace(/^\?/, "");
    case "derived":
      return describeDerived(term);
  }
}

/** Terms share their parts, so one that is spelled out whole can fill megabytes. */
const MAX_DESCRIPTION = 1_000;

const describeDerived = memoized(({ by, parts }: Derived): string => {
  const words =
    by === "at" && parts[1]?.kind === "constant"
      ? `${describe(parts[0] as Term)}.${String(parts[1].value)}`
      : /^\W+$/.test(by)
        ? parts.map(describe).join(` ${by} `)
        : `${by}(${parts.map(describe).join(", ")})`;
  return words.slice(0, MAX_DESCRIPTION);
});
