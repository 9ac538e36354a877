import type { MappedEntry } from "../entry-map.js";
import { and, not } from "../formula.js";
import type { ProjectMap } from "../project-map.js";
import { isFixed, partsIn } from "../terms.js";
import { causesOf, firstOfEach, isClients } from "./causes.js";
import { isGameEntry, type GameEffect, type GameEntry } from "./entry.js";
import { isStamp } from "./gates.js";
import { inputsIn, isIdentity, leavesOf, slotOf } from "./slots.js";
import { increases } from "./state.js";
import { failing, hasSense, termsOfTest, type Test } from "./tests.js";

/** A privilege holds on every path, and on every command of a kind. */

const AGREEMENT = 0.75;

export interface Opening {
  readonly effect: GameEffect;
  readonly privilege: Test;
  /** What lets a caller by without it: a caught error, or a record that is missing. */
  readonly fallback: Test;
}

export interface Command {
  readonly entry: GameEntry;
  readonly effect: GameEffect;
}

export interface Stray {
  readonly effect: GameEffect;
  readonly peers: readonly Command[];
  readonly test: Test;
  /** It asks who is calling, but not whether they outrank their target. */
  readonly isOfRank: boolean;
}

const isRight = ({ sense }: Test): boolean => sense === "privilege" || sense === "purchase";

/** It reaches beyond the caller's own state, or makes them richer. */
export function isWeighty(effect: GameEffect, { state }: GameEntry): boolean {
  const { act, slot, value } = effect;
  if (act === "power")
    return !isIdentity(value) && !(effect.name === "teleport players" && leavesOf(value).some(isIdentity));
  if (!slot || act === "copy" || isStamp(effect)) return false;
  if (slot.owner === "named" || slot.owner === "shared") return true;
  return state.isValuable(slot) && (increases({ ...effect, slot }) || inputsIn(value).length > 0);
}

const weightyIn = (entry: GameEntry): GameEffect[] =>
  firstOfEach(
    entry.effects
      .filter((effect) => isWeighty(effect, entry))
      .toSorted((a, b) => Number(b.act === "power") - Number(a.act === "power")),
  );

export function openingsIn(entry: GameEntry): Opening[] {
  const { paths } = entry;
  const own = entry.changes.filter(
    (change) =>
      change.slot.owner === "caller" &&
      !isStamp(change) &&
      (entry.state.isDurable(change.slot) || change.slot.field === "CFrame") &&
      change.act !== "loss",
  );
  return [...weightyIn(entry), ...firstOfEach(own)].flatMap((effect): Opening[] => {
    const tests = paths.testsOf(effect) ?? [];
    // Not having had a reward is the right to it.
    const isUnclaimed = ({ sense, slots }: Test): boolean =>
      sense === "absent" && effect.act === "gain" && slots.some(({ medium }) => medium === "saved");
    const rights = tests.filter((test) => isRight(test) || isUnclaimed(test));
    const [privilege] = rights.filter((test) => test.holds || test.atom.relation === "<=" || isUnclaimed(test));
    if (!privilege || rights.some(({ required }) => required)) return [];
    const asked = rights.flatMap(termsOfTest).flatMap(partsIn);
    const isMissing = ({ atom, holds }: Test): boolean =>
      !holds &&
      !isUnclaimed(privilege) &&
      atom.relation === "true" &&
      slotOf(atom.left)?.owner === "caller" &&
      asked.some(({ key }) => key.startsWith(atom.left.key));
    const fallbacks = tests.filter((test) => (test.sense === "failure" && test.holds) || isMissing(test));
    const refused = and(effect.when, ...rights.filter((test) => !fallbacks.includes(test)).map(failing));
    // With no error and no gap, the privilege is needed.
    const isNeeded = paths.isPossible(refused, ...fallbacks.map(failing)) === false;
    const fallback = fallbacks.find((one) => paths.isPossible(refused, not(failing(one))));
    return fallback && isNeeded ? [{ effect, privilege, fallback }] : [];
  });
}

/** It holds the caller's standing against that of someone whom the client names. */
export const comparesRanks = (test: Test): boolean =>
  test.sense === "privilege" &&
  test.atom.relation === "<=" &&
  leavesOf(...termsOfTest(test)).some(
    (leaf) =>
      (slotOf(leaf)?.owner === "named" ||
        (leaf.kind === "derived" && leaf.by !== "at" && leaf.parts.some(({ kind }) => kind === "input"))) &&
      !isFixed(leaf),
  );

/** The weightiest effect of each request. */
function commandsOf(entry: GameEntry): Command[] {
  const first = new Map<string, GameEffect>();
  for (const effect of isClients(entry) ? weightyIn(entry) : [])
    if (!first.has(effect.request.join())) first.set(effect.request.join(), effect);
  const isDispatcher = first.size > 1;
  return [...first.values()]
    .filter(({ request }) => !isDispatcher || request.length > 1)
    .map((effect) => ({ entry, effect }));
}

const allCommands = (entries: readonly MappedEntry[]): Command[] => entries.filter(isGameEntry).flatMap(commandsOf);

const testIn = ({ entry, effect }: Command, wanted: (test: Test) => boolean): Test | undefined =>
  entry.paths.testsOf(effect)?.find(wanted);

export function straysIn(entry: GameEntry, map: ProjectMap): Stray[] {
  return commandsOf(entry).flatMap(({ effect }): Stray[] => {
    const causes = causesOf(effect, entry);
    if (!causes || hasSense(causes.tests, "unseen")) return [];
    const others = map.once(allCommands).filter((peer) => peer.effect !== effect);
    const siblings = others.filter(
      (peer) =>
        peer.entry.site.file === entry.site.file &&
        (peer.entry.site.start === entry.site.start || effect.request.length === 1),
    );
    const agreed = (
      peers: readonly Command[],
      wanted: (test: Test) => boolean,
      least: number,
      isOfRank = false,
    ): Stray[] => {
      const having = peers.filter((peer) => testIn(peer, wanted));
      const test = having[0] && testIn(having[0], wanted);
      return test && having.length >= least && having.length >= AGREEMENT * peers.length
        ? [{ effect, peers: having, test, isOfRank }]
        : [];
    };
    if (hasSense(causes.tests, "privilege")) {
      const isAimed = ({ act, value }: GameEffect): boolean =>
        act === "power" && inputsIn(value).length > 0 && /^(?:kick|ban)/.test(effect.name);
      const asksOfTarget = causes.tests.some(
        (test) =>
          comparesRanks(test) ||
          (test.atom.relation === "<=" && test.sense !== "input" && inputsIn(...termsOfTest(test)).length > 0),
      );
      return isAimed(effect) && !asksOfTarget
        ? agreed(
            siblings.filter((peer) => isAimed(peer.effect) && /^(?:kick|ban)/.test(peer.effect.name)),
            comparesRanks,
            1,
            true,
          )
        : [];
    }
    if (
      causes.isExcused ||
      causes.payments.some(({ slot }) => slot.owner === "caller" && entry.state.isValuable(slot)) ||
      hasSense(causes.tests, "tie", "near")
    )
      return [];
    if (
      effect.slot?.owner === "caller" &&
      (causes.witnesses.length > 0 || causes.gates.some(({ test }) => test.sense === "absent"))
    )
      return [];
    const isPrivilege = ({ sense }: Test): boolean => sense === "privilege";
    const isGlobal = effect.slot?.owner === "shared" && effect.act === "set";
    const alike = isGlobal ? others.filter((peer) => peer.effect.resource === effect.resource) : [];
    const isOnlySaid = effect.name === "send to everyone" && inputsIn(effect.value).length === 0;
    return isOnlySaid
      ? []
      : [
          ...agreed(siblings, isPrivilege, effect.request.length > 1 && siblings.length === 1 ? 1 : 2),
          ...agreed(alike, isPrivilege, 1),
        ].slice(0, 1);
  });
}
