import type { MappedEntry } from "../entry-map.js";
import type { ProjectMap } from "../project-map.js";
import { causesOf, firstOfEach, grantsIn, isClients, itemOf, takes } from "./causes.js";
import { isGameEntry, type Change, type GameEntry } from "./entry.js";
import { empties } from "./gates.js";
import { inputsIn, leavesOf, slotOf, type Slot } from "./slots.js";
import { floorsOf, termsOfTest, type Test } from "./tests.js";

/** What one request puts up, and another pays out, is taken by one of them. */

export interface Unescrowed {
  readonly deposit: Change;
  readonly test: Test;
  readonly held: Slot;
  readonly payout: Change;
}

/** The grants that come out of some record, and for which nothing of their kind is taken. */
const payoutsAmong = (entries: readonly MappedEntry[]): { payout: Change; sources: Slot[] }[] =>
  entries.filter(isGameEntry).flatMap((entry) =>
    grantsIn(entry).flatMap((payout) => {
      const sources = leavesOf(payout.value, ...itemOf(payout)).flatMap((leaf) => slotOf(leaf) ?? []);
      const isTaken = entry.changes.some(
        (other) =>
          takes(other) &&
          other.slot.field === payout.slot.field &&
          entry.paths.meet(payout, other) &&
          (payout.act !== "gain" ||
            other.slot.owner !== "caller" ||
            leavesOf(other.value).some((leaf) => sources.includes(slotOf(leaf) as Slot))),
      );
      return isTaken ? [] : [{ payout, sources }];
    }),
  );

export function unescrowedIn(entry: GameEntry, map: ProjectMap): Unescrowed[] {
  const { state } = entry;
  const deposits = entry.changes.filter(
    (change) =>
      (change.act === "set" || change.act === "insert") &&
      !empties(change) &&
      !state.isValuable(change.slot) &&
      inputsIn(change.value).length > 0,
  );
  return (isClients(entry) ? firstOfEach(deposits) : []).flatMap((deposit) => {
    const causes = causesOf(deposit, entry);
    const parts =
      deposit.value.kind === "derived" && deposit.value.by === "record" ? deposit.value.parts : [deposit.value];
    return (causes && !causes.isExcused ? causes.tests : []).flatMap((test) => {
      const [held] = test.sense === "amount" ? floorsOf(test) : test.sense === "present" ? test.slots : [];
      const inputs = inputsIn(...termsOfTest(test));
      const isPutUp = parts.some(({ key }) => inputs.includes(key));
      if (!isPutUp || held?.owner !== "caller" || !state.isValuable(held)) return [];
      if (causes?.beside.some(({ slot }) => slot.field === held.field)) return [];
      const isOfDeposit = (source: Slot): boolean =>
        !state.isValuable(source) &&
        `${source.resource}/`.startsWith(`${deposit.resource}/`) &&
        (source.resource !== deposit.resource || parts.length === 1);
      const found = map
        .once(payoutsAmong)
        .find(
          ({ payout, sources }) =>
            payout.slot.field === held.field &&
            sources.some(
              (source) =>
                isOfDeposit(source) && (payout.act !== "gain" || itemOf(payout).length > 0 || sentFrom(payout, source)),
            ),
        );
      return found ? [{ deposit, test, held, payout: found.payout }] : [];
    });
  });
}

/** The amount is the stored number itself, and not a row that it picks. */
function sentFrom({ value }: Change, source: Slot): boolean {
  const parts = new Set([value]);
  for (const part of parts)
    if (part.kind === "derived" && part.by !== "at") for (const inner of part.parts) parts.add(inner);
  return [...parts].some(({ key }) => key === source.key);
}
