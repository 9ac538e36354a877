import { demandOf } from "../models/callers.js";
import {
  namesCredential,
  namesExpiry,
  namesKey,
  namesLifecycle,
  namesPerson,
  namesPrivilege,
  namesSignIn,
} from "../names.js";
import { isVouchedFor } from "./callers-rows.js";
import type { Outcome } from "./diagram.js";
import type { Effect } from "./effect.js";
import type { Atom } from "./formula.js";
import {
  has,
  isCaller,
  isClock,
  isDigest,
  isFixed,
  isInputTerm,
  isStored,
  partsIn,
  type Row,
  type Stored,
  type Term,
} from "./terms.js";

/** Tells a guard's shape from the terms that it compares. */

/** A guard is known by what it compares. */
export type Shape =
  | "identity"
  | "ownership"
  | "privilege"
  | "state"
  | "sufficiency"
  | "once"
  | "freshness"
  | "integrity"
  | "confinement"
  | "rate";

const isCredential = (term: Term): boolean =>
  term.kind === "input" &&
  (/\b(?:headers|cookies)\b/.test(term.path) || namesCredential(term.path)) &&
  !/\b(?:origin|host|referr?er|content-|accept|user-agent)/.test(term.path);

function shapeOfCall(term: Term & { kind: "derived" }, relation: Atom["relation"]): Shape | undefined {
  if (term.by === "signature" || term.by === "secret") return "identity";
  if (term.by.startsWith("behind "))
    return (
      demandOf(term.by.slice("behind ".length)) ??
      (namesSignIn(term.by) && /^behind \?/.test(term.by) ? "identity" : undefined)
    );
  if (has(term, isCaller)) {
    if (!standsForCaller(term) || /^(?:length|typeof|instanceof|concat|record|list|.*isArray)$/.test(term.by))
      return undefined;
    return has(term, (part) => isStored(part) || isInputTerm(part)) ? "ownership" : "privilege";
  }
  if (relation === "passed")
    return term.by === "filter" ? undefined : namesSignIn(term.by) || has(term, isCredential) ? "identity" : undefined;
  return undefined;
}

/** Rows that tie the caller in person to something else. What one of those says is the caller's standing there. */
export function membershipsIn(outcomes: readonly Outcome[]): Set<string> {
  const ties = outcomes.flatMap(({ atom: { relation, left, right }, holds }) =>
    holds && relation === "==" && isStored(left) && right ? [{ left, right }] : [],
  );
  const isPicked = ({ key }: Row): boolean =>
    ties.some(({ left, right }) => left.row.key === key && namesKey(left.field) && has(right, isInputTerm));
  const isLinked = ({ key }: Row): boolean =>
    ties.some(
      ({ left, right }) =>
        [left, right].some((side) => isStored(side) && side.row.key === key && !namesKey(side.field)) &&
        !isFixed(right) &&
        !isCaller(right),
    );
  const personal = ties.filter(({ right }) => isCaller(right) && namesPerson(right.field)).map(({ left }) => left.row);
  return new Set(personal.filter((row) => isLinked(row) && !isPicked(row)).map(({ key }) => key));
}

interface Standing {
  readonly vouched: ReadonlySet<string>;
  readonly memberships: ReadonlySet<string>;
}

const isRight = ({ row, field }: Stored, { vouched, memberships }: Standing): boolean =>
  (memberships.has(row.key) && !namesLifecycle(field)) || (vouched.has(row.key) && namesPrivilege(field));

export function shapeOfTruth(
  { atom: { left, relation }, holds }: Outcome,
  effect: Effect,
  standing: Standing,
): Shape | undefined {
  if (left.kind === "derived") return shapeOfCall(left, relation);
  if (left.kind !== "stored") return undefined;
  if (left.row.isCaller)
    return namesPerson(left.field) || /authenticated$/i.test(left.field)
      ? holds
        ? "identity"
        : undefined
      : holds && /id$/i.test(left.field)
        ? undefined
        : "privilege";
  if (left.field !== "") return isRight(left, standing) ? "privilege" : "state";
  return !holds && effect.kind !== "read" ? "once" : undefined;
}

export function shapeOfOrder({ left }: Atom): Shape | undefined {
  if (has(left, isClock)) return has(left, ({ kind }) => kind === "stored" || kind === "input") ? "freshness" : "rate";
  const [caller, ...others] = partsIn(left).filter(({ kind }) => kind === "stored" || kind === "count");
  if (!caller || (left.kind === "derived" && left.by === "length"))
    return has(left, isInputTerm) ? "confinement" : undefined;
  return caller.kind === "stored" &&
    (namesPrivilege(caller.field) || (caller.row.isCaller && others.length === 0 && !has(left, isInputTerm)))
    ? "privilege"
    : "sufficiency";
}

/** Deeper than this, the caller is only one of the many things that a value was worked out from. */
const MAX_CALLER_DEPTH = 2;

function standsForCaller(term: Term, depth = 0): boolean {
  if (term.kind !== "derived" || !has(term, isCaller)) return isCaller(term);
  // An entry of a table that the run has filled can be any of the things in it.
  if (
    term.by === "at" &&
    term.parts[0]?.kind === "derived" &&
    term.parts[0].by === "record" &&
    !has(term.parts[1], isCaller)
  )
    return false;
  const inner = depth + (/^(?:either|list|digest)$/.test(term.by) ? 0 : 1);
  return inner <= MAX_CALLER_DEPTH && term.parts.some((part) => standsForCaller(part, inner));
}

export function shapeOfPair({ left, right = left, relation }: Atom, standing: Standing): Shape | undefined {
  const [fixed, other] = isFixed(right) ? [right, left] : isFixed(left) ? [left, right] : [];
  if (fixed && other) {
    if (other.kind === "derived" && /^(?:typeof|length)$/.test(other.by)) return undefined;
    if (has(other, isCaller) && !standsForCaller(other)) return undefined;
    if (has(other, isCaller))
      return has(fixed, isDigest) || (other.kind === "stored" && namesCredential(other.field))
        ? "identity"
        : "privilege";
    const stored = has(other, isStored) ? partsIn(other).find(isStored) : undefined;
    if (stored) return isRight(stored, standing) ? "privilege" : "state";
    const isSecret = has(fixed, (part) => part.kind === "own" && namesCredential(part.name.replace(/key$/i, "secret")));
    if (
      (has(other, isCredential) && relation === "==" && fixed.kind !== "constant") ||
      (isSecret && has(other, isInputTerm))
    )
      return "identity";
    return has(other, isInputTerm) ? "confinement" : undefined;
  }
  const sides = [left, right];
  if (sides.every((side) => has(side, isCaller))) return undefined;
  const caller = sides.find((side) => has(side, isCaller));
  if (caller && !standsForCaller(caller)) return undefined;
  const rest = sides.find((side) => side !== caller) as Term;
  if (
    caller &&
    caller.kind === "stored" &&
    (has(rest, isCredential) || has(rest, isDigest) || namesCredential(caller.field)) &&
    !has(rest, isStored)
  )
    return "identity";
  if (sides.some((side) => side.kind === "derived" && side.by === "length")) return undefined;
  if (left.kind === "stored" && left.row.isBorne && has(right, isDigest) && !has(right, isStored)) return "identity";
  if (sides.some((side) => has(side, isDigest))) return "integrity";
  if (caller)
    return caller.kind === "stored" && namesPrivilege(caller.field) && !has(rest, isStored) && relation === "in"
      ? "privilege"
      : "ownership";
  const stored = sides.filter((side) => side.kind === "stored");
  if (stored.some((side) => namesCredential(side.field)) && sides.some((side) => has(side, isInputTerm)))
    return "identity";
  // A row's own key only picks it. Another of its fields ties it to something else that is the caller's.
  const isLink = stored.some((side) => !namesKey(side.field));
  if (isLink && sides.every((side) => isVouchedFor(side, standing))) return "ownership";
  if (stored.length === 2) return !isLink || stored.some((side) => namesExpiry(side.field)) ? undefined : "state";
  return stored.length === 0 && sides.some((side) => has(side, isInputTerm)) ? "confinement" : undefined;
}
