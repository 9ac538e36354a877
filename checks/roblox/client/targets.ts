import { nameOf } from "../../../src/analysis/flow/resolve.js";
import type { Event } from "../../../src/analysis/flow/run.js";
import { partsOf, termsOf } from "../../../src/analysis/flow/terms.js";
import { CALLER, CHOSEN, INPUT, isInput, type Value } from "../../../src/analysis/flow/values.js";
import type { Location } from "../models/locations.js";
import { isCallerIdentity } from "./authority.js";
import { guardsOf, lastNameOf } from "./guards.js";

/** Who or what a request acts on, when that is not the caller. */

/** The part of a location that the client picked. */
export function pickedIn({ root, keys }: Location): Value | undefined {
  return (root.kind === "object" ? keys : [root, ...keys]).find(({ marks }) => marks & (INPUT | CHOSEN));
}

/** Whether it stands for each of the server's players in turn. */
export function isAnyPlayer(value: Value): boolean {
  const listsPlayers = (term: Value): boolean =>
    term.kind === "member" &&
    term.key.kind === "external" &&
    /^game\.Players(?:\.GetPlayers\(\))?$/.test(nameOf(term.object));
  return !(value.marks & CALLER) && termsOf(value).some(listsPlayers);
}

/** Whether the path ties what the client picked to the caller: by distance, an invitation, a shared team or owner. */
export function isTiedToCaller({ facts }: Event): boolean {
  const isSelfCheck = (term: Value): boolean => {
    if (term.kind !== "operation" || (term.operator !== "==" && term.operator !== "!=")) return false;
    const isItself = (side: Value): boolean =>
      side.kind !== "member" ||
      /^(?:UserId|Name)$/.test(lastNameOf(side) ?? "") ||
      nameOf(side.object) === "game.Players";
    const isCaller = (side: Value): boolean =>
      isCallerIdentity(side) || (side.marks === CALLER && lastNameOf(side) === "Character");
    return term.operands.some(isCaller) && term.operands.some((side) => !isCaller(side) && isItself(side));
  };
  const relates = (term: Value): boolean => {
    if (term.kind === "choice" || isSelfCheck(term)) return false;
    const parts = partsOf(term);
    const picked = parts.filter((part) => (isInput(part) || part.marks & CHOSEN) && !(part.marks & CALLER));
    return picked.length > 0 && parts.some((part) => part.marks & CALLER);
  };
  return [...guardsOf(facts).terms].some(relates);
}
