import { BODY, DISTANCE, PURCHASE_CHECK } from "../../models/roblox/platform.js";
import { namesPacing } from "../../names.js";
import { not, sidesOf, type Atom, type Formula } from "../formula.js";
import type { Shape } from "../shapes.js";
import { has, type Term } from "../terms.js";
import { FAILURE } from "./conditions.js";
import { passingOutcomeOf } from "./rights.js";
import { inputsIn, isIdentity, isWhole, leavesOf, slotOf, slotsIn, termOfSlot, type Slot } from "./slots.js";
import type { GameState } from "./state.js";

/** What a game's tests ask, by what they compare. */

/**
 * - `privilege`: who the caller is; `purchase`: whether they own a pass or an asset;
 * - `tie`: whether something is the caller's; `near`: a distance; `clock`: a time;
 * - `amount`: a stored quantity; `absent`, `present`, `state`: anything else that is stored;
 * - `input`: the client's value alone; `unseen`: the answer of code out of sight; `failure`: a caught error;
 * - `loaded`: that the caller's record is there.
 */
export type Sense =
  | "privilege"
  | "purchase"
  | "tie"
  | "near"
  | "clock"
  | "amount"
  | "absent"
  | "present"
  | "state"
  | "input"
  | "unseen"
  | "loaded"
  | "failure"
  | "other";

export interface Test {
  readonly atom: Atom;
  /** The outcome that leads on. */
  readonly holds: boolean;
  /** Every path needs it. */
  readonly required: boolean;
  readonly sense: Sense;
  /** The slots that it reads. */
  readonly slots: readonly Slot[];
}

export const SHAPES: Readonly<Partial<Record<Sense, Shape>>> = {
  privilege: "privilege",
  purchase: "ownership",
  tie: "ownership",
  near: "confinement",
  clock: "rate",
  amount: "sufficiency",
  absent: "once",
  present: "state",
  state: "state",
  input: "confinement",
};

const isCallOf =
  (pattern: RegExp) =>
  (term: Term): boolean =>
    term.kind === "derived" && pattern.test(term.by.replace(/^\?/, ""));
const isDistance = (term: Term): boolean =>
  isCallOf(DISTANCE)(term) || (term.kind === "constant" && DISTANCE.test(String(term.value)));
export const isBody = ({ steps, owner, medium }: Slot): boolean =>
  owner === "caller" &&
  medium === "instance" &&
  (steps.every((step) => BODY.has(step as string)) || steps.includes("Humanoid"));

export const isRight = (atom: Atom, state: GameState): boolean => passingOutcomeOf(atom, state) !== undefined;

/** Code out of sight can speak for a player only if it is given them, or something of the game's state. */
const isUnseen = (term: Term): boolean =>
  term.kind === "derived" && term.by.startsWith("?") && leavesOf(term).some(({ kind }) => kind === "stored");

function isTie(sides: readonly Term[], { relation }: Atom): boolean {
  const isContainment = relation === "true" && sides.some(isCallOf(/^Is(?:Descendant|Ancestor)Of$/));
  const ends = isContainment
    ? sides.flatMap((side) => (side.kind === "derived" ? side.parts : []))
    : relation === "=="
      ? sides
      : [];
  const isOwn = (end: Term): boolean =>
    isIdentity(end) || slotsIn(end).some(({ owner }) => owner === "caller" || owner === "related");
  const isOthers = (end: Term): boolean =>
    slotsIn(end).some(({ owner }) => owner === "named" || owner === "shared") ||
    (isContainment && end.kind === "input");
  return ends.some(isOwn) && ends.some((end) => !isOwn(end) && isOthers(end));
}

function senseOf(atom: Atom, holds: boolean, slots: readonly Slot[], state: GameState): Sense {
  const sides = sidesOf(atom);
  const involves = (test: (term: Term) => boolean): boolean => sides.some((side) => has(side, test));
  if (atom.left.kind === "derived" && atom.left.by === FAILURE) return "failure";
  if (atom.left.kind === "derived" && atom.left.by === "typeof") return "other";
  // A pass that the client names, or a position that it reports, shows nothing.
  const isSentTo = (isAsking: (term: Term) => boolean): boolean =>
    involves((term) => isAsking(term) && term.kind === "derived" && term.parts.some(({ kind }) => kind === "input"));
  if (isSentTo(isCallOf(PURCHASE_CHECK))) return "input";
  const isFromAfar =
    involves(({ kind }) => kind === "input") && slots.every(({ owner }) => owner === "named" || owner === "shared");
  if (involves(isDistance) && isFromAfar) return "input";
  if (involves(isCallOf(PURCHASE_CHECK)) || slots.some(({ field }) => field === "MembershipType")) return "purchase";
  // Not being on a list of the banned is no right.
  const passing = passingOutcomeOf(atom, state);
  if (passing !== undefined) return passing === holds || passing === "either" ? "privilege" : "other";
  if (involves(isDistance) && slots.length > 0) return "near";
  const isLimit =
    slots.some(state.isAllowance) ||
    (holds && atom.relation === "<=" && slots.length === 1 && slots.some(state.isWindowed));
  const isPacing = (term: Term): boolean =>
    term.kind === "clock" || (isUnseen(term) && namesPacing(term.key.replace(/\(.*/, "")));
  if (isLimit || involves(isPacing)) return "clock";
  // That the caller is still in the game.
  if (sides.some(({ key }) => /^(?:game|@rbxts\/services)\/Players$/.test(key))) return "other";
  if (isTie(sides, atom)) return holds ? "tie" : "other";
  if (involves(isUnseen) || (atom.relation === "passed" && slots.length > 0)) return "unseen";
  // That the caller's record has loaded.
  const isSession = (slot: Slot): boolean =>
    slot.owner === "caller" && isWhole(slot) && slot.medium !== "instance" && state.saves.holdsSaved(slot);
  if (holds && atom.relation === "true" && slots.length > 0 && slots.every(isSession) && !slots.some(state.isValuable))
    return "loaded";
  if (slots.every((slot) => isBody(slot) || state.isReadyFlag(slot) || isIdentity(termOfSlot(slot))))
    return inputsIn(...sides).length > 0 ? "input" : "other";
  if (atom.relation === "<=") return "amount";
  return atom.relation === "true" && slotOf(atom.left) ? (holds ? "present" : "absent") : "state";
}

export function testOf(outcome: Pick<Test, "atom" | "holds" | "required">, state: GameState): Test {
  const slots = sidesOf(outcome.atom).flatMap(slotsIn);
  return { ...outcome, slots, sense: senseOf(outcome.atom, outcome.holds, slots, state) };
}

/** The terms of a comparison's sum, each with its factor. */
export function summandsOf({ left }: Atom): { term: Term; times: number }[] {
  return (left.kind === "derived" && left.by === "+" ? left.parts : [left]).map((part) => {
    const [factor, term] = part.kind === "derived" && part.by === "*" ? part.parts : [];
    return factor?.kind === "constant" && term ? { term, times: Number(factor.value) } : { term: part, times: 1 };
  });
}

export const hasSense = (tests: readonly Test[], ...senses: Sense[]): boolean =>
  tests.some(({ sense }) => senses.includes(sense));
export const termsOfTest = ({ atom }: Test): Term[] => sidesOf(atom);
export const mentions = (test: Test, input: string): boolean => inputsIn(...termsOfTest(test)).includes(input);
export const failing = ({ atom, holds }: Test): Formula => (holds ? not(atom) : atom);

/** It only asks whether a catalogue has such a row. */
export const isListed = ({ atom: { relation, left } }: Test): boolean =>
  relation === "true" && left.kind === "derived" && left.by === "at" && left.parts[0]?.kind === "own";

/** The slots that a test asks to be at least something. */
export const floorsOf = ({ atom, holds }: Test): Slot[] =>
  atom.relation === "<="
    ? summandsOf(atom).flatMap(({ term, times }) => (times < 0 === holds ? (slotOf(term) ?? []) : []))
    : [];
