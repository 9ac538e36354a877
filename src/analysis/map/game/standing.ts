import type { Event } from "../../flow/run.js";
import { namesLeader, namesPermission } from "../../names.js";
import { isFixed, type Term } from "../terms.js";
import { isForStaff, testsAt } from "./causes.js";
import type { GameEffect, GameEntry } from "./entry.js";
import { gameOf } from "./game.js";
import { inputsIn, isIdentity, isOwn, leavesOf, slotOf } from "./slots.js";
import { hasSense, termsOfTest, type Test } from "./tests.js";

/** What the server has established about who is calling, and about what they name. */

const isOwned = (term: Term): boolean =>
  leavesOf(term)
    .map(slotOf)
    .some((slot) => slot !== undefined && isOwn(slot));

/** It is a player, or what tells one from another. */
const isSomeone = (term: Term): boolean =>
  /^(?:UserId|Name|Players|Character|instance)$/.test(slotOf(term)?.field ?? "");

/** It asks whether the caller is in charge of a lobby, a plot or the like, or is on a list that no player can join. */
function asksForLeader(test: Test, { state }: GameEntry): boolean {
  const sides = termsOfTest(test);
  const other =
    test.atom.relation === "==" && sides.some(isIdentity) ? sides.find((side) => !isIdentity(side)) : undefined;
  if (other) {
    // Whether the target is the caller says nothing of their rights.
    const isTarget = other.kind === "input" || (isSomeone(other) && inputsIn(other).length > 0);
    return test.holds && !isTarget && !isFixed(other);
  }
  const names = leavesOf(...sides).map(
    (leaf) => slotOf(leaf)?.field ?? (leaf.kind === "derived" && leaf.by.startsWith("?") ? leaf.by : ""),
  );
  const isNamed = sides.some(isOwned) && names.some((name) => namesLeader(name) || namesPermission(name));
  return (
    (isNamed && !hasSense([test], "absent", "other")) ||
    (test.holds && test.required && test.slots.some(state.owners.isRoster))
  );
}

export const isInCharge = (effect: GameEffect, entry: GameEntry): boolean =>
  isForStaff(effect, entry) || testsAt(effect, entry).some((test) => asksForLeader(test, entry));

/** Who gets to any event of a game: its `staff`, whoever is in charge of something (`leader`), or anyone. */
export function standingAt(event: Event): "staff" | "leader" | undefined {
  const entry = gameOf(event.run).rowOf(event.run);
  const effect = entry.effectAt(event);
  return isForStaff(effect, entry) ? "staff" : isInCharge(effect, entry) ? "leader" : undefined;
}

/** Whether the path ties what the client picked to the caller: by distance, an invitation, a shared team or owner. */
export function isTied(effect: GameEffect, entry: GameEntry): boolean {
  return testsAt(effect, entry).some((test) => {
    const sides = termsOfTest(test);
    if (
      test.atom.relation === "==" &&
      sides.every((side) => side.kind === "input" || isIdentity(side) || isSomeone(side))
    )
      return false;
    return hasSense([test], "near", "tie") || (inputsIn(...sides).length > 0 && sides.some(isOwned));
  });
}

/** Whether the server compares a client's value with anything. Asking for its type, its size or a child is no such test. */
export function examines(tests: readonly Test[], { key }: Term): boolean {
  const isAbout = (input: string): boolean => input === key || input.startsWith(`${key.slice(0, -1)}.`);
  return tests.some((test) => {
    const { relation, left, right } = test.atom;
    const slot = slotOf(left);
    const isChild = slot?.root === "instance" && slot.steps.every((step) => typeof step === "string");
    const isSlight =
      /^(?:typeof|length|IsA)\(/.test(left.key) ||
      right?.key === '""' ||
      (relation === "true" && (left.kind === "input" || isChild));
    return !isSlight && inputsIn(...termsOfTest(test)).some(isAbout);
  });
}
