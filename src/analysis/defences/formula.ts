import type { Site } from "../source-file.js";
import type { Term } from "./terms.js";

/** A test that is not split further. Two atoms with one key are the same test. */
export interface Atom {
  readonly kind: "atom";
  readonly key: string;
  /** `in` is (item, container). `throws` is a call that fails. */
  readonly relation: "==" | "<" | "in" | "true" | "throws";
  readonly operands: readonly Term[];
  readonly site: Site;
}

export type Formula =
  | boolean
  | Atom
  | { readonly kind: "not"; readonly of: Formula }
  | { readonly kind: "and" | "or"; readonly parts: readonly Formula[] };

export interface Literal {
  readonly atom: Atom;
  readonly holds: boolean;
}

export function atom(relation: Atom["relation"], operands: readonly Term[], site: Site): Atom {
  const keys = operands.map(({ key }) => key);
  return {
    kind: "atom",
    key: `${relation}(${(relation === "==" ? keys.sort() : keys).join(",")})`,
    relation,
    operands,
    site,
  };
}

export function not(of: Formula): Formula {
  if (typeof of === "boolean") return !of;
  return of.kind === "not" ? of.of : { kind: "not", of };
}

function join(kind: "and" | "or", formulas: readonly Formula[]): Formula {
  const neutral = kind === "and";
  if (formulas.includes(!neutral)) return !neutral;
  const parts = [...new Set(formulas)].filter((part) => part !== neutral);
  return parts.length > 1 ? { kind, parts } : (parts[0] ?? neutral);
}

export const and = (...parts: readonly Formula[]): Formula => join("and", parts);
export const or = (...parts: readonly Formula[]): Formula => join("or", parts);

/** The separate ways in which a formula can be true: its disjuncts, by De Morgan where needed. */
export function waysOf(formula: Formula): Formula[] {
  if (typeof formula === "boolean") return formula ? [true] : [];
  if (formula.kind === "or") return formula.parts.flatMap(waysOf);
  if (formula.kind === "not" && typeof formula.of === "object" && formula.of.kind === "and")
    return formula.of.parts.flatMap((part) => waysOf(not(part)));
  return [formula];
}

export function literalsOf(formula: Formula): Literal[] {
  const literals: Literal[] = [];
  const seen = [new Set<Formula>(), new Set<Formula>()];
  const pending: [Formula, boolean][] = [[formula, true]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [part, holds] = next;
    const visited = seen[Number(holds)];
    if (typeof part === "boolean" || visited?.has(part)) continue;
    visited?.add(part);
    if (part.kind === "atom") literals.push({ atom: part, holds });
    else if (part.kind === "not") pending.push([part.of, !holds]);
    else for (const inner of part.parts.toReversed()) pending.push([inner, holds]);
  }
  return literals;
}

export function atomsOf(formula: Formula): Atom[] {
  return literalsOf(formula).map((literal) => literal.atom);
}

/** The tests of `now` that `old` does not make. */
export function atomsAdded(old: Formula, now: Formula): Atom[] {
  const had = new Set(atomsOf(old).map(({ key }) => key));
  return atomsOf(now).filter(({ key }) => !had.has(key));
}
