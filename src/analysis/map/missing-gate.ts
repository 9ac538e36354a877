import { memoized } from "../memoized.js";
import { namesLogger } from "../names.js";
import type { Effect } from "./effect.js";
import { gateOfAll, writtenTo } from "./gates.js";
import { guardsOf, type Guard } from "./guards.js";
import { agreed, besideOf, fromOthers, peersOf, writeAlike, type Deviation } from "./peers.js";
import type { Path, ProjectMap } from "./project-map.js";
import { isOnRow, isOpenDoor, knowsCaller, ownsRow, privilegesOf, reachesEveryRow } from "./standing.js";
import { has, isCaller, partsIn } from "./terms.js";

/** A path without the privilege or the state that its peers ask for. */

/** Equal for the programs that one place starts with the same fixed words, or the files that it writes under one pattern. */
const actionOf = memoized(({ site, subject, resource }: Effect): string => {
  const words = (subject ? partsIn(subject) : []).filter(({ kind }) => kind === "constant").map(({ key }) => key);
  return [site.file.path, site.start, ...(resource === "write" ? words : words.slice(0, 2))].join();
});

/** Every other way to do this asks for a privilege, or starts the program only for a record in some state. */
function actsUngated({ entry, effect }: Path, map: ProjectMap): Deviation | undefined {
  if (!/^(?:process|shell|write)$/.test(effect.resource) || privilegesOf(effect).length > 0) return undefined;
  const stateOf = (one: Effect): Guard | undefined =>
    guardsOf(one).guards.find(
      ({ shape, required, holds, atom }) => shape === "state" && required && holds && atom.right?.kind === "constant",
    );
  const isAlike = (one: Effect): boolean => one.kind === "danger" && actionOf(one) === actionOf(effect);
  const peers = fromOthers(
    entry,
    map,
    ({ kind }) => kind !== "function",
    ({ effects }) => effects.filter(isAlike),
  );
  const needsState = effect.resource !== "write" && !stateOf(effect);
  return agreed(peers, (one) => privilegesOf(one)[0], 1, 1) ?? (needsState ? agreed(peers, stateOf, 1, 1) : undefined);
}

/** Two steps of a workflow start from two states, and someone with a higher privilege may override a state. */
function skipsState(effect: Effect, { guard, peers }: Deviation, map: ProjectMap): boolean {
  const target = writtenTo(effect, guard);
  const isSameStep = guard.holds && peers.every((peer) => writtenTo(peer.effect, guard) === target);
  const usual = new Set(peers.flatMap((peer) => privilegesOf(peer.effect)).map(({ atom }) => atom.kindKey));
  const isAbove = privilegesOf(effect).some(({ atom }) => !usual.has(atom.kindKey));
  return effect.kind !== "read" && (target === undefined || isSameStep) && !(isAbove && reachesEveryRow(effect, map));
}

/** Every peer that does the same has a gate, or every route beside it asks for one privilege. */
export function lacksGate(path: Path, map: ProjectMap): Deviation | undefined {
  const { entry, effect } = path;
  if (effect.kind === "danger") return actsUngated(path, map);
  if (
    !effect.row ||
    effect.row.isCaller ||
    (effect.row.isBorne && effect.kind === "read") ||
    !knowsCaller(effect) ||
    isOpenDoor(entry) ||
    namesLogger(effect.name)
  )
    return undefined;
  if (privilegesOf(effect).length > 0 && effect.kind === "read") return undefined;
  const alike = peersOf(path, map).filter(
    (peer) => peer.effect.kind === effect.kind && (effect.kind !== "write" || writeAlike(peer.effect, effect)),
  );
  const deviation = gateOfAll(alike, effect, effect.kind === "read" || effect.kind === "create" ? 2 : 1);
  const isSelfService =
    ownsRow(effect) || (effect.kind === "create" && effect.written.some(({ term }) => isCaller(term)));
  if (deviation && (deviation.guard.shape === "state" ? skipsState(effect, deviation, map) : !isSelfService))
    return deviation;
  const edits =
    effect.kind === "write" && effect.written.some(({ term }) => has(term, ({ kind }) => kind === "input"))
      ? peersOf(path, map).filter((peer) => peer.effect.kind === "write")
      : [];
  const stateOf = (one: Effect): Guard | undefined =>
    guardsOf(one).guards.find(
      (guard) =>
        guard.shape === "state" && guard.required && isOnRow(guard, one) && guard.atom.right?.kind === "constant",
    );
  const testsState = guardsOf(effect).guards.some((guard) => guard.shape === "state" && isOnRow(guard, effect));
  const isFrozen = testsState || reachesEveryRow(effect, map) ? undefined : agreed(edits, stateOf, 2, 1);
  if (isFrozen) return isFrozen;
  if (isSelfService || privilegesOf(effect).length > 0) return undefined;
  const beside = besideOf(entry, map);
  const hasReads = beside.some((peer) => peer.effect.kind === "read");
  return effect.kind === "read" && !hasReads
    ? undefined
    : agreed(beside, (one) => privilegesOf(one).find(({ required }) => required), 2, 1);
}
