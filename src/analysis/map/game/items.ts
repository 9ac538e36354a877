import { CARRIED } from "../../models/roblox/platform.js";
import { namesErrand, namesPrice } from "../../names.js";
import type { MappedEntry } from "../entry-map.js";
import type { ProjectMap } from "../project-map.js";
import { isFixed } from "../terms.js";
import { causesOf, firstOfEach, isClients, itemOf, picksOf } from "./causes.js";
import { isGameEntry, type Change, type GameEntry } from "./entry.js";
import { isStamp } from "./gates.js";
import { inputsIn, isWithin, itemKeysOf, leavesOf, lookUpsIn, namesIn, slotOf, slotsIn } from "./slots.js";
import { isTied } from "./standing.js";
import { increases } from "./state.js";
import { hasSense, isListed, mentions, termsOfTest, type Test } from "./tests.js";

/** What a client names to wear or use is its own. */

export interface Unowned {
  readonly change: Change;
  readonly input: string;
  /** Where the game keeps what players own, or the field that gives an entry's price. */
  readonly evidence: string;
}

/** It holds the client's value against something of the caller's. */
const isOwning = (test: Test, input: string, change: Change, tests: readonly Test[]): boolean =>
  !hasSense([test], "absent", "clock", "other") &&
  !isListed(test) &&
  (mentions(test, input) || picksOf(tests, ...termsOfTest(test)).includes(input)) &&
  test.slots.some((slot) => (slot.owner === "caller" || slot.owner === "related") && !isWithin(slot, change.slot));

/** For each resource that some entry point sets only to what the caller holds, the collection that it looks in. */
function ownedSettings(entries: readonly MappedEntry[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const entry of entries.filter(isGameEntry))
    for (const change of firstOfEach(
      entry.changes.filter(({ act, value }) => act === "set" && value.kind === "input"),
    )) {
      const tests = entry.paths.testsOf(change) ?? [];
      const test = tests.find((one) => isOwning(one, change.value.key, change, tests));
      if (test?.slots[0]) found.set(change.resource, test.slots[0].field);
    }
  return found;
}

/** The stored picks that are held against the caller's collection where they are used. */
const checkedLater = (entries: readonly MappedEntry[]): string[] =>
  entries
    .filter(isGameEntry)
    .flatMap(({ looks, state }) =>
      looks.flatMap(({ slots }) => slots.filter((slot) => slot.owner === "caller" && state.isTraded(slot))),
    )
    .flatMap((slot) =>
      itemKeysOf(slot)
        .flatMap(slotsIn)
        .map(({ resource }) => `${resource}/`),
    );

export function unownedIn(entry: GameEntry, map: ProjectMap): Unowned[] {
  const { state } = entry;
  const applied = entry.changes.filter(
    (change) =>
      (change.act === "set" || change.act === "insert") &&
      (change.slot.owner === "caller" || change.slot.owner === "related") &&
      !isStamp(change) &&
      !(increases(change) && state.isValuable(change.slot) && !CARRIED.has(change.slot.field)) &&
      !isFixed(change.value),
  );
  return (isClients(entry) ? firstOfEach(applied) : []).flatMap((change): Unowned[] => {
    const causes = causesOf(change, entry);
    if (!causes || causes.isExcused) return [];
    const { tests, beside, payments } = causes;
    const later = entry.effects.filter(
      (other) => other.index > change.index && other.request.join() === change.request.join(),
    );
    const read = [change, ...later].flatMap(({ value }) => leavesOf(value));
    // What is paid for, handed in, granted in this call or read from the caller's own collection is theirs.
    const dealt = picksOf(
      tests,
      ...[...payments, ...beside.filter(increases)]
        .filter(({ slot }) => state.isValuable(slot) && !CARRIED.has(slot.field))
        .flatMap((one) => [one.value, ...itemOf(one)]),
    );
    const isTheirs = (one: string): boolean =>
      dealt.includes(one) ||
      payments.some(({ act, value }) => act === "loss" && inputsIn(value).includes(one)) ||
      tests.some((test) => isOwning(test, one, change, tests)) ||
      read.some((leaf) => slotOf(leaf)?.owner === "caller" && inputsIn(leaf).includes(one));
    const picks = picksOf(tests, change.value);
    const borrowed = slotsIn(change.value).find(
      (slot) =>
        slot.owner === "named" && itemKeysOf(slot).length > 0 && state.isDurable(slot) && state.owners.isOfPlayer(slot),
    );
    if (borrowed && payments.length === 0 && state.isDurable(change.slot) && !isTied(change, entry))
      return [
        {
          change,
          input: inputsIn(...itemKeysOf(borrowed), borrowed.who)[0]?.slice(1, -1) ?? "",
          evidence: namesIn(borrowed).at(-2) ?? borrowed.field,
        },
      ];
    const isBought = payments.some(({ act, slot }) => act === "loss" && itemKeysOf(slot).length === 0);
    const input = isBought ? undefined : picks.find((one) => !isTheirs(one));
    if (!input) return [];
    const tables = lookUpsIn(change.value, ...beside.map(({ value }) => value), ...tests.flatMap(termsOfTest))
      .filter(
        ({ key }) =>
          inputsIn(key).includes(input) ||
          (key.key === "*" &&
            tests.some(
              (test) =>
                test.holds &&
                test.atom.relation === "==" &&
                test.atom.left.kind !== "input" &&
                termsOfTest(test).some((side) => side.key === input),
            )),
      )
      .map(({ table }) => table);
    const evidence =
      tables
        .map((table) => state.collectionOf(table))
        .find((name) => name !== undefined && name !== change.slot.field && !namesErrand(name)) ??
      tables.flatMap((table) => state.tables.catalogue(table)?.fields ?? []).find(namesPrice) ??
      (change.value.kind === "input" ? map.once(ownedSettings).get(change.resource) : undefined);
    return evidence === undefined ||
      map.once(checkedLater).some((used) => used.startsWith(`${change.resource}/`) && used !== `${change.resource}/`)
      ? []
      : [{ change, input: input.slice(1, -1), evidence }];
  });
}
