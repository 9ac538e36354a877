import { memoized } from "../memoized.js";
import { demandOf } from "../models/callers.js";
import { isOfDeployment, isSelfVouched, isTie, vouchedBy } from "./callers-rows.js";
import { Diagram, NEVER, withinBudget, type Cases, type Outcome } from "./diagram.js";
import type { Effect } from "./effect.js";
import { atomsOf, sidesOf, someAtom, type Atom, type Formula } from "./formula.js";
import { RoughOutcomes } from "./rough-outcomes.js";
import { membershipsIn, shapeOfOrder, shapeOfPair, shapeOfTruth, type Shape } from "./shapes.js";
import { has, isFixed, isInputTerm, type Term } from "./terms.js";

/** The tests that make a difference to whether an effect takes place. */

export interface Guard {
  readonly atom: Atom;
  readonly shape: Shape;
  /** The outcome that lets the caller by. */
  readonly holds: boolean;
  /** Every path needs it. Otherwise it is one side of an `or`. */
  readonly required: boolean;
  /** It lies in code that was not followed, so its shape is a guess. */
  readonly guessed: boolean;
}

export interface Guarded {
  readonly guards: readonly Guard[];
  /** The keys of the rows and inputs that are shown to be the caller's. */
  readonly vouched: ReadonlySet<string>;
  /** The tests of the environment that every path needs. */
  readonly switches?: readonly Guard[];
  /** An owner gets by with no privilege, so one that is tested only widens or picks the rows. */
  readonly isOpenToOwner: boolean;
}

interface Readers {
  readonly diagram: Diagram;
  readonly rough: RoughOutcomes;
  /** For reads, and for all other effects, by their conditions. */
  readonly known: Readonly<Record<"read" | "other", Map<Formula, Guarded>>>;
}

const newReaders = (): Readers => ({
  diagram: new Diagram(),
  rough: new RoughOutcomes(),
  known: { read: new Map(), other: new Map() },
});
const readers = new WeakMap<Effect, Readers>();

/** The effects of one entry point share most of their conditions, and so a diagram. */
export function shareDiagram(effects: readonly Effect[]): void {
  const shared = newReaders();
  for (const effect of effects) readers.set(effect, shared);
}

function outcomesIn(formula: Formula, { diagram, rough }: Readers): readonly Outcome[] {
  const decided = withinBudget(() => {
    const cases = diagram.of(formula);
    return cases === NEVER ? undefined : diagram.outcomesIn(cases);
  });
  return (
    decided ??
    withinBudget(() => rough.of(formula)) ??
    atomsOf(formula).map((atom) => ({ atom, holds: true, required: false }))
  );
}

/** The guards of an effect. */
export const guardsOf = memoized((effect: Effect): Guarded => {
  if (effect.guarded) return effect.guarded();
  const shared = readers.get(effect) ?? newReaders();
  const known = shared.known[effect.kind === "read" ? "read" : "other"];
  const guarded = known.get(effect.when) ?? readGuards(effect, shared);
  known.set(effect.when, guarded);
  return guarded;
});

const isGuessed = ({ left, right, relation }: Atom): boolean =>
  !right &&
  left.kind === "derived" &&
  relation !== "<=" &&
  !/^(?:signature|secret|at)$/.test(left.by) &&
  !demandOf(left.by.replace(/^behind /, ""));

const isSwitch = ({ atom, required }: Outcome): boolean =>
  required && isFixed(atom.left) && isFixed(atom.right ?? atom.left) && /\benv(?:iron)?\./.test(atom.key);

function readGuards(effect: Effect, shared: Readers): Guarded {
  const { diagram } = shared;
  const outcomes = outcomesIn(effect.when, shared);
  const vouched = vouchedBy(outcomes);
  const standing = { vouched, memberships: membershipsIn(outcomes) };
  const ties = outcomes.filter(isTie);
  const guards: Guard[] = [];
  for (const outcome of outcomes) {
    const { atom, holds, required } = outcome;
    const shape = isOfDeployment(atom)
      ? "ownership"
      : atom.right
        ? shapeOfPair(atom, standing)
        : atom.relation === "<="
          ? shapeOfOrder(atom)
          : shapeOfTruth(outcome, effect, standing);
    if (!shape || (shape === "ownership" && atom.right && isSelfVouched(outcome, ties))) continue;
    guards.push({ atom, holds, required, shape, guessed: isGuessed(atom) });
  }
  const failing = (...shapes: Shape[]): Cases =>
    guards
      .filter(({ shape }) => shapes.includes(shape))
      .reduce((cases, { atom, holds }) => diagram.given(cases, atom, !holds), diagram.of(effect.when));
  const isOpenToOwner =
    guards.some(({ shape, required }) => shape === "ownership" && !required) &&
    (withinBudget(() => failing("privilege") !== failing("privilege", "ownership")) ?? false);
  const switches = outcomes.filter(isSwitch).map((outcome): Guard => ({ ...outcome, shape: "state", guessed: false }));
  return { guards, vouched, switches, isOpenToOwner };
}

const ABOUT_CALLER: readonly Shape[] = ["identity", "ownership", "privilege"];

export const isAboutCaller = ({ shape }: Guard): boolean => ABOUT_CALLER.includes(shape);

export function hasGuard(effect: Effect, ...shapes: Shape[]): boolean {
  return guardsOf(effect).guards.some(({ shape }) => shapes.includes(shape));
}

const isUnverified = (term: Term): boolean =>
  term.kind === "derived" && term.by === "unverified" && has(term, isInputTerm);
const holdsUnverified = (term: Term | undefined): boolean => has(term, isInputTerm) && has(term, isUnverified);
const isPickedByUnverified = someAtom((atom) => atom.inQuery && sidesOf(atom).some(holdsUnverified));

/** A token's claims pick its rows or the session that it gives, and nothing has shown who is calling. */
export function trustsUnverifiedToken(effect: Effect): boolean {
  return (
    effect.kind !== "call" &&
    (holdsUnverified(effect.subject) || isPickedByUnverified(effect.when)) &&
    !hasGuard(effect, "identity", "integrity")
  );
}
