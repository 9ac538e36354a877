import { hash } from "node:crypto";
import type { Site } from "../source-file.js";
import type { Term } from "./terms.js";

/**
 * - `==`, `in`, `starts`, `ends`, `contains`, `matches`: `left` against `right`;
 * - `<=`: the sum `left` is at most `bound`;
 * - `true`: `left` is truthy, or the row `left` exists;
 * - `passed`: the call or the middleware `left`, which refuses by throwing or answering, let the caller by.
 */
export type Relation = "==" | "in" | "starts" | "ends" | "contains" | "matches" | "<=" | "true" | "passed";

/** A test that is not split further. Two atoms with one key are the same test. */
export interface Atom {
  readonly kind: "atom";
  readonly relation: Relation;
  readonly left: Term;
  readonly right?: Term;
  readonly bound?: number;
  readonly key: string;
  /** Equal for tests that differ only in what their inputs are called. */
  readonly kindKey: string;
  readonly site: Site | undefined;
  /** It is part of a query's predicate. */
  readonly inQuery: boolean;
}

export type Formula =
  | boolean
  | Atom
  | { readonly kind: "not"; readonly of: Formula }
  | { readonly kind: "and" | "or"; readonly parts: readonly Formula[]; digest?: string };

export type Where = Pick<Atom, "site" | "inQuery">;

/** Sides of an equality are ordered: what is stored first, constants last. */
const ORDER: readonly Term["kind"][] = ["stored", "count", "derived", "input", "clock", "own", "constant"];
const orderOf = (term: Term): number =>
  ORDER.indexOf(term.kind) + (term.kind === "stored" && term.row.isCaller ? 0.5 : 0);

export function atom(relation: Relation, first: Term, second: Term | undefined, where: Where, bound?: number): Atom {
  const swaps =
    relation === "==" && second && (orderOf(first) - orderOf(second) || first.key.localeCompare(second.key)) > 0;
  const [left, right] = swaps ? [second, first] : [first, second];
  const key = `${left.key} ${relation} ${right?.key ?? bound ?? ""}`;
  const kindKey = `${left.kindKey} ${relation} ${right?.kindKey ?? bound ?? ""}`;
  return { kind: "atom", relation, left, right, bound, key, kindKey, site: where.site, inQuery: where.inQuery };
}

export function not(of: Formula): Formula {
  if (typeof of === "boolean") return !of;
  return of.kind === "not" ? of.of : { kind: "not", of };
}

function join(kind: "and" | "or", formulas: readonly Formula[]): Formula {
  const neutral = kind === "and";
  if (formulas.includes(!neutral)) return !neutral;
  const telling = formulas.filter((part) => part !== neutral);
  const parts = telling.length > 2 || telling[0] === telling[1] ? [...new Set(telling)] : telling;
  return parts.length > 1 ? { kind, parts, digest: undefined } : (parts[0] ?? neutral);
}

export const and = (...parts: readonly Formula[]): Formula => join("and", parts);
export const or = (...parts: readonly Formula[]): Formula => join("or", parts);

/** Each test that a formula mentions, once, earliest first. */
export const atomsOf = (...formulas: readonly Formula[]): Atom[] => unseenAtomsOf(formulas, new Set());

/** The same without the parts in `seen`, to which it adds the rest. */
export function unseenAtomsOf(formulas: readonly Formula[], seen: Set<Formula>): Atom[] {
  const atoms = new Map<string, Atom>();
  const pending = formulas.toReversed();
  for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
    if (typeof part === "boolean" || seen.has(part)) continue;
    seen.add(part);
    if (part.kind === "not") pending.push(part.of);
    else if (part.kind !== "atom") for (let at = part.parts.length; at-- > 0;) pending.push(part.parts[at] as Formula);
    else if (!atoms.has(part.key)) atoms.set(part.key, part);
  }
  return [...atoms.values()];
}

/** A question whether some test of a formula passes. Formulas share their parts, so each part is asked once. */
export function someAtom(test: (atom: Atom) => boolean): (formula: Formula) => boolean {
  const answers = new WeakMap<Exclude<Formula, boolean>, boolean>();
  const answerTo = (part: Formula): boolean | undefined =>
    typeof part === "boolean" ? false : part.kind === "atom" ? test(part) : answers.get(part);
  return (formula) => {
    // A long path is nested deeper than the stack allows.
    const pending = [formula];
    for (let part = pending.at(-1); part !== undefined; part = pending.at(-1)) {
      const open = answerTo(part) === undefined ? partsOf(part).filter((inner) => answerTo(inner) === undefined) : [];
      if (open.length > 0) pending.push(...open);
      else if (answerTo(pending.pop() as Formula) === undefined && typeof part !== "boolean")
        answers.set(part, partsOf(part).some(answerTo));
    }
    return answerTo(formula) === true;
  };
}

const partsOf = (formula: Formula): readonly Formula[] =>
  typeof formula === "boolean" || formula.kind === "atom" ? [] : formula.kind === "not" ? [formula.of] : formula.parts;

export const sidesOf = ({ left, right }: Atom): Term[] => (right ? [left, right] : [left]);

/** Equal for formulas that are written alike, on either side of a change. */
export function digestOf(formula: Formula): string {
  if (typeof formula === "boolean") return String(formula);
  if (formula.kind === "atom") return formula.key;
  if (formula.kind === "not") return `\u0001${digestOf(formula.of)}`;
  return (formula.digest ??= hash("sha1", `${formula.kind}\0${formula.parts.map(digestOf).join("\0")}`, "base64"));
}
