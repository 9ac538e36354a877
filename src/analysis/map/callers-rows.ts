import { memoized } from "../memoized.js";
import { namesKey } from "../names.js";
import type { Outcome } from "./diagram.js";
import { sidesOf, type Atom } from "./formula.js";
import { has, isCaller, isInputTerm, isOfRow, isStored, partsIn, rowsIn, type Row, type Term } from "./terms.js";

/** Which rows and inputs a path shows to be the caller's. */

const keyOf = (term: Term): string | undefined =>
  term.kind === "stored" ? term.row.key : term.kind === "input" ? term.key : undefined;

/** A row is tied to a value of the environment, as where a server is started for one team. That team is its caller. */
export function isOfDeployment({ relation, left, right, inQuery }: Atom): boolean {
  const isSetting = right?.kind === "own" && /^(?:os\.environ|process\.env|env)\./.test(right.name);
  return relation === "==" && inQuery && isSetting && isStored(left) && !namesKey(left.field);
}

export const isTie = ({ atom: { relation, left, right }, holds }: Outcome): boolean =>
  holds && (relation === "==" || relation === "in" || (!right && left.kind === "derived" && relation !== "<="));

const keyedIn = memoized((atom: Atom): Term[] =>
  sidesOf(atom)
    .flatMap(partsIn)
    .filter((part) => keyOf(part) !== undefined),
);

/** Ownership spreads along equalities: from the caller to a row, to the input that picked it, to that row's children. */
export function vouchedBy(outcomes: readonly Outcome[]): Set<string> {
  const ties = outcomes.filter(isTie).map(({ atom }) => keyedIn(atom));
  const held = outcomes.filter(({ atom, holds }) => holds && (has(atom.left, isOfRow) || has(atom.right, isOfRow)));
  const borne = held.flatMap(({ atom }) => sidesOf(atom).flatMap(rowsIn)).filter(({ isBorne }) => isBorne);
  const deployed = held.flatMap(({ atom }) => (isOfDeployment(atom) ? rowsIn(atom.left) : []));
  const vouched = new Set([...borne, ...deployed].map(({ key }) => key));
  const isVouched = (term: Term): boolean => isCaller(term) || vouched.has(keyOf(term) ?? "");
  for (let size = -1; size < vouched.size;) {
    size = vouched.size;
    for (const terms of ties)
      if (terms.some(isVouched)) for (const term of terms) if (!isCaller(term)) vouched.add(keyOf(term) ?? "");
  }
  return vouched;
}

export function isVouchedFor(subject: Term | Row, { vouched }: { readonly vouched: ReadonlySet<string> }): boolean {
  if (!("kind" in subject)) return subject.isCaller || vouched.has(subject.key);
  const sources = partsIn(subject).filter((part) => keyOf(part) !== undefined);
  return sources.length > 0 && sources.every((part) => isCaller(part) || vouched.has(keyOf(part) ?? ""));
}

/** A field compared with an input only ties its row to the caller if that input was vouched for without it. */
export function isSelfVouched({ atom }: Outcome, outcomes: readonly Outcome[]): boolean {
  const input = sidesOf(atom).find((side) => has(side, isInputTerm));
  if (!input || sidesOf(atom).some((side) => has(side, isCaller))) return false;
  return !isVouchedFor(input, { vouched: vouchedBy(outcomes.filter((other) => other.atom !== atom)) });
}
