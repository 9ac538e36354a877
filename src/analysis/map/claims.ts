import { fieldKey, namesAccounts, namesActor, namesKey, namesPerson, resourceKey } from "../names.js";
import { isVouchedFor } from "./callers-rows.js";
import type { Written } from "./effect.js";
import { isSent } from "./fields.js";
import { atomsOf, someAtom } from "./formula.js";
import { guardsOf } from "./guards.js";
import { onePerEntry, peersOf } from "./peers.js";
import { privilegedIn } from "./privileged-fields.js";
import type { Path, ProjectMap } from "./project-map.js";
import { isOpenDoor, isPersonal, knowsCaller, privilegesOf, reachesEveryRow, scopeOf } from "./standing.js";
import { has, isCaller, isInputTerm, isStored, partsIn, type Term } from "./terms.js";

/** The actor, owner or parent of a record, where the caller names it. */

/** A field that should be the caller, or one of the caller's own rows, and that the caller names freely. */
export interface Claim {
  readonly written: Written;
  /** The other writers, which take it from the caller, or the paths that keep its resource to its owner. */
  readonly peers: readonly Path[];
  /** The resource that it points into. Absent where it names the caller. */
  readonly parent?: string;
}

const comparesFieldWithInput = someAtom(
  ({ left, right, relation }) =>
    relation === "==" && isStored(left) && right?.kind === "input" && !namesKey(left.field),
);

/** A change picks its row by a field that is always the caller where such rows are made, and the caller names it. */
function pickedByClaim(path: Path, map: ProjectMap): Claim | undefined {
  const { effect } = path;
  const mayPick = (effect.kind === "delete" || effect.kind === "write") && comparesFieldWithInput(effect.when);
  const picks = mayPick ? atomsOf(effect.when) : [];
  for (const { left, right, relation } of picks) {
    if (
      relation !== "==" ||
      !isStored(left) ||
      left.row.key !== effect.row?.key ||
      right?.kind !== "input" ||
      namesKey(left.field)
    )
      continue;
    const makers = peersOf(path, map).filter((peer) => peer.effect.kind === "create");
    const isTheirs = ({ effect: made }: Path): boolean =>
      made.written.some(
        ({ field, term }) => fieldKey(field) === fieldKey(left.field) && isCaller(term) && namesPerson(term.field),
      );
    const known = new Set(makers.flatMap((peer) => privilegesOf(peer.effect)).map(({ atom }) => atom.kindKey));
    const isAbove = privilegesOf(effect).some(({ atom }) => !known.has(atom.kindKey));
    if (makers.length > 0 && makers.every(isTheirs) && !isAbove && !guardsOf(effect).guards.some(isPersonal))
      return { written: { field: left.field, term: right, isFreeText: false }, peers: onePerEntry(makers) };
  }
  return undefined;
}

export function claimOf(path: Path, map: ProjectMap): Claim | undefined {
  const { entry, effect } = path;
  if (!knowsCaller(effect) || isOpenDoor(entry)) return undefined;
  return writtenByClaim(path, map) ?? pickedByClaim(path, map);
}

function writtenByClaim(path: Path, map: ProjectMap): Claim | undefined {
  const { effect } = path;
  for (const written of effect.written) {
    const { field, term } = written;
    const inputs = isSent(term) ? partsIn(term).filter(isInputTerm) : [];
    if (inputs.every((input) => isVouchedFor(input, guardsOf(effect)))) continue;
    const key = fieldKey(field);
    const isAdministrative = reachesEveryRow(effect, map);
    const termsBy = (peer: Path): Term[] =>
      peer.effect.written.filter((one) => fieldKey(one.field) === key).map((one) => one.term);
    const writers = peersOf(path, map).filter((peer) => peer.effect.kind === effect.kind && termsBy(peer).length > 0);
    const fromCaller = onePerEntry(writers.filter((peer) => termsBy(peer).every(isCaller)));
    const isOwner = (): boolean =>
      effect.kind === "create" && privilegedIn(effect, map, [key]).get(key)?.role === "owner";
    const isActor =
      namesActor(field) &&
      (has(term, (part) => isCaller(part) || part.kind === "own") || fromCaller.length > 0 || /by/i.test(field));
    // A member may be added, or a task assigned, by someone who owns what it belongs to.
    const isGrant = effect.written.some(
      (other) =>
        other !== written &&
        !isCaller(other.term) &&
        /id$/i.test(other.field) &&
        isVouchedFor(other.term, guardsOf(effect)),
    );
    const isUsual = fromCaller.length > 0 && fromCaller.length === onePerEntry(writers).length;
    if (isActor || (!isAdministrative && !isGrant && (isUsual || (has(term, isCaller) && isOwner()))))
      return { written, peers: fromCaller };
    if (isAdministrative || namesAccounts(key) || !(/id$/i.test(field) || effect.site.file.language === "python"))
      continue;
    const uses = map
      .pathsTo(resourceKey(key))
      .filter((peer) => peer.entry.kind !== "function" && peer.effect.kind !== "create");
    const isKept = (peer: Path): boolean => scopeOf(peer.effect) !== undefined;
    if (
      uses.some((peer) => peer.effect.kind === "read") &&
      uses.every((peer) => isKept(peer) || reachesEveryRow(peer.effect, map)) &&
      uses.some(isKept)
    )
      return { written, peers: onePerEntry(uses.filter(isKept)), parent: uses[0]?.effect.name };
  }
  return undefined;
}
