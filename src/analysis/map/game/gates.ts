import { offsetOf } from "../relations.js";
import { has } from "../terms.js";
import type { Change, GameEffect } from "./entry.js";
import { isSameQuantity, isWithin, leavesOf, slotOf } from "./slots.js";
import type { GameState } from "./state.js";
import { summandsOf, termsOfTest, type Test } from "./tests.js";

/** What a call tests and then changes, so that the next call finds it so. */

/** A cooldown of this many seconds is meant to outlast a visit. */
const LONG_WAIT = 1_800;

export interface Gate {
  readonly test: Test;
  readonly change: Change;
  /** The same call opens it again. */
  readonly isLock: boolean;
}

export const empties = ({ act, value }: GameEffect): boolean =>
  act === "remove" || (act === "set" && ((value.kind === "constant" && !value.value) || value.key === "record()"));
export const isStamp = ({ value }: GameEffect): boolean =>
  has(value, ({ kind }) => kind === "clock") && !(value.kind === "derived" && value.by === "record");

/** The change takes a quantity further past what the test asks, as a blow does to an enemy that is dead. */
export const deepens = ({ atom, holds }: Test, { act, slot }: Change): boolean =>
  atom.relation === "<=" &&
  (act === "gain" || act === "loss") &&
  summandsOf(atom).some(({ term, times }) => {
    const tested = slotOf(term);
    return tested !== undefined && isSameQuantity(tested, slot) && (times < 0 === holds) === (act === "gain");
  });

/** It asks that too little time has passed, which a new stamp only makes truer. */
export const isReversed = ({ atom, holds, sense }: Test): boolean =>
  sense === "clock" &&
  atom.relation === "<=" &&
  summandsOf(atom).some(({ term, times }) => term.kind === "clock" && times > 0 === holds);

function closes(test: Test, change: Change): boolean {
  const { sense, atom, holds } = test;
  const { value, act } = change;
  // Making a player's table on first use closes nothing.
  if (value.key === "record()" && act === "set" && sense !== "amount") return false;
  if (sense === "absent" || (sense === "clock" && !test.required)) return !empties(change);
  if (sense === "present" && act === "set" && value.key === "true") return false;
  if (atom.relation === "==" && act === "set" && value.kind === "constant" && atom.right?.kind === "constant")
    return (value.key === atom.right.key) !== holds;
  return !deepens(test, change) && !(isReversed(test) && isStamp(change));
}

export function gatesAmong(tests: readonly Test[], beside: readonly Change[], { isDurable }: GameState): Gate[] {
  const isUndone = (change: Change): boolean => {
    const timed = isStamp(change)
      ? tests.filter((test) => test.sense === "clock" && test.slots.some(({ key }) => key === change.slot.key))
      : [];
    return timed.length > 0 && timed.every(isReversed);
  };
  return tests.flatMap((test) => {
    const touching = beside.filter(
      ({ slot }) =>
        test.sense !== "loaded" &&
        test.slots.some(
          (tested) =>
            isWithin(tested, slot) ||
            // A search of a list, or its length, is of all its entries.
            (!slotOf(test.atom.left) &&
              isWithin(slot, tested) &&
              slot.steps.length === tested.steps.length + 1 &&
              typeof slot.steps.at(-1) !== "string" &&
              test.sense !== "clock") ||
            ((tested.medium === "instance" || (isDurable(tested) && isDurable(slot))) && isSameQuantity(tested, slot)),
        ),
    );
    const change = touching.find((one) => closes(test, one) && !isUndone(one));
    const isLock =
      change !== undefined &&
      touching.some(
        (other) =>
          other.index > change.index && other.slot.key === change.slot.key && empties(other) !== empties(change),
      );
    return change ? [{ test, change, isLock }] : [];
  });
}

/** The seconds that a test of the clock asks to have passed since a stamp. Nothing if they vary. */
export function periodOf({ atom }: Test, stamp?: Change): number | undefined {
  if (atom.relation !== "<=" || summandsOf(atom).length > 2) return undefined;
  const ahead =
    stamp && isStamp(stamp) && stamp.value.kind === "derived" && stamp.value.by === "+" ? offsetOf(stamp.value) : 0;
  return ahead === undefined ? undefined : Math.abs(atom.bound ?? 0) + ahead;
}

const isByDay = (test: Test): boolean =>
  test.atom.relation === "==" ||
  leavesOf(...termsOfTest(test)).some((leaf) => leaf.kind === "constant" && Number(leaf.value) >= LONG_WAIT);

/** It is meant to outlast a visit. */
export const isLongWait = (test: Test, stamp?: Change): boolean =>
  test.sense === "clock" &&
  ((periodOf(test, stamp) ?? 0) >= LONG_WAIT ||
    isByDay(test) ||
    (test.atom.relation === "true" && slotOf(test.atom.left) !== undefined));

/** The gates that stay shut: not a lock, nor a short cooldown. */
export const marksIn = ({ gates }: { readonly gates: readonly Gate[] }): Gate[] =>
  gates.filter(({ isLock, test, change }) => {
    const timed = gates.find((other) => other.change === change && other.test.sense === "clock");
    return !isLock && (!timed || (timed.test === test && isLongWait(test, change)));
  });
