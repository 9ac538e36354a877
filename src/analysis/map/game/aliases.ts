import type { Site } from "../../source-file.js";
import { causesOf, grantsIn, isClients, type Causes } from "./causes.js";
import type { Change, GameEntry } from "./entry.js";
import { inputsIn, isIdentity, isWithin, itemKeysOf, leavesOf, slotOf } from "./slots.js";
import { mentions } from "./tests.js";

/** Two things that a client names may be one. */

export interface Overwrite {
  readonly take: Change;
  readonly grant: Change;
}

/** A transfer to a player whom the client names, written from a balance read before the sender's was lowered. */
export function overwritesIn(entry: GameEntry): Overwrite[] {
  return grantsIn(entry).flatMap((grant) => {
    const { readAt, slot } = grant;
    const causes = readAt && slot.owner === "named" && grant.act === "gain" ? causesOf(grant, entry) : undefined;
    if (!readAt || !causes || causes.isExcused) return [];
    const isAfterRead = (site: Site): boolean => site.file === readAt.file && site.start > readAt.start;
    const take = causes.payments.find(
      (one) =>
        one.slot.owner === "caller" &&
        one.resource === grant.resource &&
        one.index < grant.index &&
        [one.site, ...one.via].some(
          (site) =>
            isAfterRead(site) &&
            [grant.site, ...grant.via].some((other) => isAfterRead(other) && other.start > site.start),
        ),
    );
    const isApart = causes.tests.some(
      ({ atom, holds }) =>
        !holds &&
        atom.relation === "==" &&
        leavesOf(atom.left, atom.right).some(isIdentity) &&
        inputsIn(atom.left, atom.right).length > 0,
    );
    return take && !isApart ? [{ take, grant }] : [];
  });
}

export interface Twin {
  readonly grant: Change;
  readonly take: Change;
  readonly inputs: readonly string[];
}

/** The client's values that each name an entry of the collection which `take` empties: as its key, or by a search. */
function namesOf(take: Change, { tests, payments }: Causes): string[] {
  const keyed = payments.filter(({ resource }) => resource === take.resource).flatMap(({ slot }) => itemKeysOf(slot));
  const sought = tests.flatMap(({ atom, holds, required }) => {
    const slot = slotOf(atom.left);
    return holds && required && atom.relation === "==" && atom.right && slot && isWithin(slot, take.slot)
      ? [atom.right]
      : [];
  });
  const isSearch = inputsIn(...itemKeysOf(take.slot)).length === 0;
  return [...new Set((isSearch ? sought : keyed).flatMap(({ kind, key }) => (kind === "input" ? [key] : [])))];
}

/** Two entries are given up for a grant, and both were tested before either went. */
export function twinsIn(entry: GameEntry): Twin[] {
  return (isClients(entry) ? grantsIn(entry) : []).flatMap((grant): Twin[] => {
    const causes = causesOf(grant, entry);
    const [take, second] =
      causes?.payments.filter(({ slot }) => slot.owner === "caller" && itemKeysOf(slot).length > 0) ?? [];
    if (!causes || causes.isExcused || !take || take.resource !== second?.resource) return [];
    const inputs = namesOf(take, causes);
    const differ = (pair: readonly string[]): boolean =>
      causes.tests.some(
        (test) =>
          pair.every((input) => mentions(test, input)) &&
          (test.atom.relation === "==" ? !test.holds : test.sense !== "state"),
      );
    const pair = inputs
      .flatMap((one, at) => inputs.slice(at + 1).map((other) => [one, other]))
      .find((two) => !differ(two));
    const isTestedBetween = entry.looks.some(
      ({ event: { index }, slots }) =>
        index > take.index &&
        index < second.index &&
        inputsIn(...itemKeysOf(second.slot)).length > 0 &&
        slots.some((slot) => isWithin(slot, second.slot)),
    );
    return pair && !isTestedBetween ? [{ grant, take, inputs: pair.map((key) => key.slice(1, -1)) }] : [];
  });
}
