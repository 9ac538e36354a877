import { stringOf } from "../../flow/resolve.js";
import { termsOf } from "../../flow/terms.js";
import { memoized } from "../../memoized.js";
import { namesCancelling, namesExpiry, namesPrice, namesRequirement } from "../../names.js";
import type { MappedEntry } from "../entry-map.js";
import type { ProjectMap } from "../project-map.js";
import type { Term } from "../terms.js";
import { grantsIn, itemOf, type Causes } from "./causes.js";
import { isGameEntry, type Change, type GameEntry } from "./entry.js";
import { inputsIn, isWithin, itemKeysOf, keysOf, leavesOf, lookUpsIn, slotOf, slotsIn } from "./slots.js";
import { termsOfTest } from "./tests.js";

/** What a catalogue's row or a job's record asks of a player is read before it pays. */

/** The names of all the fields that an entry point reads. */
const fieldsReadIn = memoized(({ effects, looks, moves }: GameEntry): Set<unknown> => {
  const tested = looks.flatMap(({ event }) => (event.kind === "test" ? termsOf(event.value) : []));
  const names = leavesOf(
    ...effects.map(({ value }) => value),
    ...effects.flatMap(({ slot }) => (slot ? keysOf(slot) : [])),
  ).map((leaf) => (leaf.kind === "constant" ? leaf.value : slotOf(leaf)?.field));
  const asked = moves.run.events.flatMap((event) => (event.kind === "call" ? event.args : []));
  return new Set([
    ...names,
    ...[...tested, ...asked].flatMap((part) => (part.kind === "member" ? stringOf(part.key) : [])),
  ]);
});

/** For each field that is read, the fields to which the entry points that read it grant something. */
function readersAmong(entries: readonly MappedEntry[]): Map<unknown, Set<string>> {
  const readers = new Map<unknown, Set<string>>();
  for (const entry of entries.filter(isGameEntry))
    for (const field of fieldsReadIn(entry)) {
      const granted = readers.get(field) ?? new Set<string>();
      for (const { slot, act } of grantsIn(entry))
        if (act !== "gain" || itemKeysOf(slot).length > 0) granted.add(slot.field);
      readers.set(field, granted);
    }
  return readers;
}

export function unmetIn(grant: Change, causes: Causes, entry: GameEntry, map: ProjectMap): string | undefined {
  const { tests, beside, payments, witnesses } = causes;
  const { state } = entry;
  const isFree = payments.length + witnesses.length === 0;
  const isUnread = (field: string): boolean => !fieldsReadIn(entry).has(field);
  // Where other entry points read it, it is theirs to ask, unless they grant the same.
  const isOwed = (field: string): boolean => map.once(readersAmong).get(field)?.has(grant.slot.field) ?? true;
  const isPicked = ({ key }: { key: Term }): boolean =>
    inputsIn(key).length > 0 || slotsIn(key).some((slot) => beside.some((other) => other.slot.key === slot.key));
  const isNew = itemOf(grant).some(({ kind }) => kind === "input");
  const isAsked = (field: string): boolean =>
    namesRequirement(field)
      ? isFree || isOwed(field)
      : isFree &&
        (namesPrice(field)
          ? isNew && beside.some(({ act }) => act === "set")
          : grant.act === "gain" && state.is("counted", { field }) && !beside.some(({ slot }) => slot.field === field));
  const ofRow = lookUpsIn(grant.value, ...beside.map(({ value }) => value), ...tests.flatMap(termsOfTest))
    .filter(isPicked)
    .flatMap(({ table }) => state.tables.catalogue(table)?.fields ?? [])
    .find(
      (field) =>
        isUnread(field) &&
        isAsked(field) &&
        !payments.some(({ act, slot }) => act === "remove" && slot.owner !== "shared" && itemKeysOf(slot).length > 0),
    );
  // A record that is used up says when it is due, and nothing looks.
  const due = payments.flatMap(({ slot, act }) =>
    act === "remove" && !tests.some((test) => test.sense === "clock" && test.slots.some((one) => isWithin(one, slot)))
      ? state.dueFieldsOf(slot)
      : [],
  );
  const isEarned = witnesses.some(({ sense }) => sense === "state" || sense === "amount");
  const isOfRecord = payments.some(({ slot }) =>
    leavesOf(grant.value, ...itemOf(grant)).some((leaf) => isWithin(slotOf(leaf) ?? grant.slot, slot)),
  );
  return (
    ofRow ??
    (isOfRecord && !isEarned
      ? due.find((field) => isUnread(field) && !namesExpiry(field) && !isRefund(grant))
      : undefined)
  );
}

/** Calling a job off gives back what it cost, whenever that is. */
const isRefund = ({ request, value }: Change): boolean =>
  request.some(namesCancelling) ||
  leavesOf(value).some((leaf) =>
    namesPrice(leaf.kind === "constant" ? String(leaf.value) : (slotOf(leaf)?.field ?? "")),
  );
