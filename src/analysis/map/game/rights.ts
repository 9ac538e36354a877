import { GROUP_CHECK } from "../../models/roblox/platform.js";
import { namesDebugging, namesNegation, namesNoRank, namesPermission, namesQuestion, namesStaff } from "../../names.js";
import { sidesOf, type Atom } from "../formula.js";
import { isFixed, partsIn, type Term } from "../terms.js";
import { inputsIn, isIdentity, itemKeysOf, leavesOf, slotOf } from "./slots.js";
import type { GameState } from "./state.js";

/** Whether a test asks if the caller is one of the game's staff, and which answer says so. */

const callOf = (term: Term): string => (term.kind === "derived" ? term.by : "");

/** The name by which a term is known, where it is a field, a setting or a call out of sight. */
function nameOf(term: Term): string {
  const [table] = callOf(term) === "at" && term.kind === "derived" ? term.parts : [term];
  return (
    slotOf(term)?.field ??
    (table?.kind === "own" ? table.name.replace(/.*\./, "") : callOf(term).startsWith("?") ? callOf(term) : "")
  );
}

/** It is what someone may do: a group's rank, a place on a roster, a field that holds either. */
function isStanding(term: Term, state: GameState): boolean {
  const [slot, name] = [slotOf(term), nameOf(term)];
  if (!slot)
    return GROUP_CHECK.test(callOf(term)) || namesStaff(name) || (name.startsWith("?") && namesPermission(name));
  const isNamed = namesStaff(name) || (namesPermission(name) && !state.is("counted", slot));
  return state.is("rank", slot) || (isNamed && itemKeysOf(slot).every(isIdentity));
}

export const isCallers = (...terms: Term[]): boolean =>
  leavesOf(...terms).some((leaf) => isIdentity(leaf) || slotOf(leaf)?.owner === "caller");

/** Any player can take any display name. */
export const isForgeable = (term: Term): boolean => slotOf(term)?.field === "DisplayName";

const isRoster = (term: Term): boolean =>
  term.kind === "derived" && /^(?:at|in)$/.test(term.by) && term.parts.some(isIdentity) && term.parts.some(isFixed);

/** The outcome that only staff have, or `either` where that is in doubt. Nothing if the test is of no right. */
export function passingOutcomeOf(atom: Atom, state: GameState): boolean | "either" | undefined {
  const { relation, left, bound = 0 } = atom;
  const sides = sidesOf(atom);
  const parts = sides.flatMap(partsIn);
  if (leavesOf(...sides).some(isForgeable)) return undefined;
  const isSwitch = (part: Term): boolean =>
    inputsIn(part).length === 0 && (callOf(part) === "IsStudio" || namesDebugging(nameOf(part)));
  const standing =
    parts.find((part) => isSwitch(part) || (isStanding(part, state) && isCallers(part))) ?? parts.find(isRoster);
  if (!standing) {
    // Only Studio's players have no id.
    if (relation === "<=" && isIdentity(left) && bound < 1) return true;
    const other =
      sides.some(isIdentity) && (relation === "==" || relation === "in")
        ? sides.find((side) => !isIdentity(side))
        : undefined;
    const isCreator = /^(?:CreatorId|PrivateServerOwnerId)$/.test(slotOf(other)?.field ?? "");
    return isCreator || (other !== undefined && isFixed(other) && !other.key.startsWith("?")) ? true : undefined;
  }
  const name = nameOf(standing);
  // Only a group's ranks are known to rise with power: a game's own level 1 may be its highest.
  if (relation === "<=") return callOf(left).startsWith("GetRank") ? false : "either";
  if (
    relation === "==" &&
    sides.some(({ key }) => key === "0" || key === '""' || (key.startsWith('"') && namesNoRank(key.slice(1, -1))))
  )
    return false;
  // Not being on a list of the banned is no right.
  if (namesNegation(name)) return namesStaff(name) || namesPermission(name) ? false : undefined;
  return standing === left && name.startsWith("?") && !namesQuestion(name) ? "either" : true;
}
