import { memoized } from "../memoized.js";
import { fieldKey, IDENTIFIES_ACCOUNT, namesAccounts, namesKey, namesPrivilege } from "../names.js";
import type { Effect } from "./effect.js";
import type { MappedEntry } from "./entry-map.js";
import { sidesOf, unseenAtomsOf, type Atom, type Formula } from "./formula.js";
import { guardsOf, type Guard } from "./guards.js";
import type { Path, ProjectMap } from "./project-map.js";
import { knowsCaller } from "./standing.js";
import { has, isOfRow, partsIn, type Stored } from "./terms.js";

/** A field that some guard tests is privileged: whoever can write it decides how that guard comes out. */

/** `right`: it says what its holder may do. `owner`: it ties a row to a caller. `state`: a guard asks what it is. */
export type Role = "right" | "owner" | "state";

export interface Privileged {
  readonly role: Role;
  readonly field: string;
  readonly guard: Guard;
  readonly testedBy: Path;
}

function roleOf({ shape, holds, required, atom }: Guard, term: Stored): Role | undefined {
  if (term.field === "" || namesKey(term.field) || term.field.includes(".")) return undefined;
  // A default for a field that is not set, such as a locale, tests it too.
  if (shape === "privilege") return required || atom.right || namesPrivilege(term.field) ? "right" : undefined;
  if (shape === "ownership" && holds)
    return term.row.isCaller ? (IDENTIFIES_ACCOUNT.test(term.field) ? undefined : "right") : "owner";
  return shape === "state" ? "state" : undefined;
}

/** Guards are slow to work out, so a field is judged by the first few effects whose conditions mention it. */
const MAX_WITNESSES = 8;

/** The stored fields that a test mentions, each under its resource and its one spelling. */
const fieldsIn = memoized((atom: Atom): ReadonlyMap<string, readonly Stored[]> => {
  const fields = new Map<string, Stored[]>();
  for (const term of sidesOf(atom).flatMap((side) => (has(side, isOfRow) ? partsIn(side) : []))) {
    if (term.kind !== "stored") continue;
    for (const resource of term.row.isCaller ? ["caller", term.row.resource] : [term.row.resource]) {
      const name: string = `${resource} ${fieldKey(term.field)}`;
      if (!fields.get(name)?.push(term)) fields.set(name, [term]);
    }
  }
  return fields;
});

/** For each field that an entry point tests: the first effect that follows the test. */
const testedIn = memoized((entry: MappedEntry): Map<string, Path> => {
  const tested = new Map<string, Path>();
  const seen = new Set<Formula>();
  for (const effect of entry.effects.toSorted((a, b) => Number(a.kind === "call") - Number(b.kind === "call")))
    for (const atom of unseenAtomsOf([effect.when], seen))
      for (const name of fieldsIn(atom).keys()) if (!tested.has(name)) tested.set(name, { entry, effect });
  return tested;
});

/** The fields that some entry points test, each with the paths that follow a test. */
function testsAmong(entries: readonly MappedEntry[]): Map<string, Path[]> {
  const tests = new Map<string, Path[]>();
  for (const entry of entries)
    for (const [name, path] of testedIn(entry)) if (!tests.get(name)?.push(path)) tests.set(name, [path]);
  return tests;
}

function privilegedAs(name: string, witnesses: readonly Path[]): Privileged | undefined {
  let found: Privileged | undefined;
  for (const testedBy of witnesses.slice(0, MAX_WITNESSES)) {
    if (testedBy.effect.kind === "call" && !knowsCaller(testedBy.effect)) continue;
    for (const guard of guardsOf(testedBy.effect).guards) {
      for (const term of fieldsIn(guard.atom).get(name) ?? []) {
        const role = roleOf(guard, term);
        if (role === "right") return { role, field: term.field, guard, testedBy };
        if (role) found ??= { role, field: term.field, guard, testedBy };
      }
    }
  }
  return found;
}

/** The privileged fields of the resource that an effect changes, by their one spelling: among `keys`, or else all. */
export function privilegedIn(
  { resource, name, row }: Effect,
  map: ProjectMap,
  keys?: readonly string[],
): Map<string, Privileged> {
  const fields = new Map<string, Privileged>();
  if (keys?.length === 0) return fields;
  const isAccount = namesAccounts(name) || (row?.isCaller ?? false);
  // Nearly every entry point tests the caller, so the resource's own and the nearest are enough.
  const tests = (isAccount ? [resource, undefined] : [resource]).map((part) => map.once(testsAmong, part));
  for (const each of new Set(tests.flatMap((some) => [...some.keys()]))) {
    const [owner, key = ""] = each.startsWith(resource) || isAccount ? each.split(" ") : [];
    const isWanted = (owner === resource || (isAccount && owner === "caller")) && (keys?.includes(key) ?? true);
    if (!isWanted || fields.get(key)?.role === "right") continue;
    const privileged = privilegedAs(each, [...new Set(tests.flatMap((some) => some.get(each) ?? []))]);
    if (privileged) fields.set(key, privileged);
  }
  return new Map([...fields].sort(([, a], [, b]) => Number(b.role === "right") - Number(a.role === "right")));
}
