import {
  alternativesOf,
  ANY_ELEMENT,
  combineFacts,
  conditionsOf,
  eventsOf,
  fieldOf,
  memoized,
  noFacts,
  stringOf,
  termsOf,
  type Run,
  type Store,
  type Value,
} from "../../../src/analysis/index.js";
import { ANY, locationOf, slotOf, type Location } from "./locations.js";
import { happened, knowsOutcome } from "./outcome.js";
import {
  accessesIn,
  accessOf,
  loadedBy,
  overwrites,
  replacesUnleased,
  sameRecord,
  storeNameOf,
  type Access,
} from "./stores.js";
import { ingredientsOf } from "./values.js";

/** Follows what is loaded from a store to where the game keeps it, and from there to the code that saves it. */

const RUNS_PER_CALL = 6;
const CONVERSION = /^(?:JSON(?:En|De)code|tostring|tonumber)$/;

export interface Holder {
  readonly store: Store;
  readonly location: Location;
}

export interface RoundTrip {
  readonly save: Access;
  /** Absent where one function both loads and saves. */
  readonly holder?: Holder;
}

/** A game's loader and saver are run again by every handler that calls them. A few runs of each show what they do. */
export function sampleOf(accesses: readonly Access[]): Access[] {
  const counts = new Map<string, number>();
  return accesses.filter((access) => {
    const { file, start } = access.call.site;
    const key = [file.path, start, storeNameOf(access), ...access.keyPatterns].join();
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return (counts.get(key) ?? 0) <= RUNS_PER_CALL;
  });
}

/** Which of a run's loads a value holds. Each store is asked about each load, so its value is opened once for all. */
const loadedIn = memoized((run: Run): ((value: Value) => Value[]) => {
  const results = accessesIn(run).flatMap(({ call }) => loadedBy(call) ?? []);
  return memoized((value: Value): Value[] => {
    const ingredients = ingredientsOf(value, { run, facts: noFacts() });
    return results.filter((result) => ingredients.has(result));
  });
});

export function holdsLoaded(value: Value | undefined, { call }: Access): boolean {
  const [{ run }, result] = [call, loadedBy(call)];
  return value !== undefined && result !== undefined && loadedIn(run)(value).includes(result);
}

function holdersOf(load: Access): Holder[] {
  return eventsOf(load.call.run, "store")
    .filter(({ value }) => value.kind !== "constant" && holdsLoaded(value, load))
    .map((store) => ({ store, location: locationOf(store.object, store.run, store.key) }));
}

/** A value object that the loader made is found again by its name; an attribute by its own. */
function instanceFieldOf({ root, path }: Location): string | undefined {
  return (
    path.findLast((name) => name !== "Value") ?? stringOf(fieldOf(root, "Name")) ?? (path.length > 0 ? ANY : undefined)
  );
}

const savedBy = memoized(({ value, call }: Access): Value[] => [...ingredientsOf(value, call)]);

function readsFrom(save: Access, { location }: Holder): boolean {
  const { call } = save;
  const { root, path } = location;
  return savedBy(save).some((term) => {
    if (term.kind !== "member") return term === root && root.kind === "object" && root.label !== "";
    const read = locationOf(term, call.run);
    if (root.kind === "object") return read.root === root && (read.path[0] === path[0] || path[0] === ANY);
    const field = instanceFieldOf(location);
    if (field === ANY) {
      if (term.object.kind === "result" && term.object.call.method === "GetAttributes") return path.length === 1;
      // Any child of a folder is matched only with that folder's children.
      const folder = path.findLast((name) => name !== ANY && name !== "Value");
      const inFolder = !path.includes(ANY) || (folder ? read.path.includes(folder) : read.root === root);
      return inFolder && path.at(-1) === "Value" && read.path.at(-1) === "Value";
    }
    const anyValue = path.at(-1) === "Value" && read.path.slice(-2).join() === `${ANY},Value`;
    return anyValue || (read.root.kind !== "object" && field === instanceFieldOf(read));
  });
}

/** The save is reached only with the real record: its load went through, it read afresh, or it found an entry in it. */
export function isSafeAfter(load: Access, { call, value }: Access, accesses: readonly Access[]): boolean {
  if (call.run !== load.call.run) return false;
  const isReread = (read: Access): boolean =>
    read.mode === "read" &&
    read.call.run === call.run &&
    happened(read.call, call.facts) &&
    (read === load || (sameRecord(load, read) && holdsLoaded(value, read)));
  const isEntry = (term: Value): boolean =>
    term.kind === "member" && term.key === ANY_ELEMENT && holdsLoaded(term.object, load);
  return (
    accesses.some(isReread) ||
    conditionsOf(call.facts).some(
      ({ subject, holds }) =>
        holds && subject.kind === "operation" && subject.operator === "==" && termsOf(subject).some(isEntry),
    )
  );
}

/** The writes that replace a record with what `load` gave, however it was changed in between. */
export function roundTripsOf(load: Access, accesses: readonly Access[]): RoundTrip[] {
  const all = accesses.filter(
    (save) => (overwrites(save) || (load.mode !== "read" && replacesUnleased(save))) && sameRecord(load, save),
  );
  const saves = [...new Set([...all.filter(({ call }) => call.run === load.call.run), ...sampleOf(all)])];
  const holders = saves.length > 0 ? holdersOf(load) : [];
  return saves.flatMap((save): RoundTrip[] =>
    save.call.run === load.call.run && save.call.index > load.call.index && holdsLoaded(save.value, load)
      ? [{ save }]
      : holders.filter((holder) => readsFrom(save, holder)).map((holder) => ({ save, holder })),
  );
}

/** Whether `value` is something worth saving on a path on which the load did not go through. */
export function hasFallback(value: Value, at: Pick<Store, "facts">, load: Access): boolean {
  const { call } = load;
  return alternativesOf(value, at.facts).some(({ value: option, facts }) => {
    const [converted] = option.kind === "result" && CONVERSION.test(option.call.method) ? option.call.args : [];
    // Each field of the record, or of its defaults, is put in its place.
    if (option.kind === "member" && option.key === ANY_ELEMENT && option.object.kind === "choice")
      return hasFallback(option.object, { facts }, load);
    if (converted) return hasFallback(converted, { facts }, load);
    const triedLoading = combineFacts(facts, call.facts) !== undefined;
    return !isEmpty(option) && triedLoading && !isLiveState(option) && !happened(call, facts);
  });
}

/** Another copy of the data is no default: a cache's entry, an argument, or what another read gave. */
function isLiveState(value: Value): boolean {
  if (value.kind === "member") return value.key.kind !== "constant" || isLiveState(value.object);
  if (value.kind === "result") return accessOf(value.call) !== undefined;
  return value.kind === "input" || (value.kind === "external" && value.name.startsWith("?"));
}

function isEmpty(value: Value): boolean {
  return value.kind === "constant" ? value.value === null || value.value === false : isError(value);
}

function isError(value: Value): boolean {
  if (value.kind === "member") return value.object.kind === "constant" || isError(value.object);
  return value.kind === "external" && value.name === "<error>";
}

/** The path needs a record that the loader gives only when it has the real one. */
function needsRecord(at: Pick<Store, "facts">, load: Access): boolean {
  return conditionsOf(at.facts).some(
    ({ subject, holds }) =>
      holds && subject.kind === "choice" && holdsLoaded(subject, load) && !hasFallback(subject, at, load),
  );
}

/** Whether the place where the data is kept has a value of its own when the load fails. */
export function keepsDefault({ store, location }: Holder, load: Access): boolean {
  if (hasFallback(store.value, store, load) && !needsRecord(store, load)) return true;
  const { root, path } = location;
  const slot = slotOf(location);
  const filledAnyway = eventsOf(store.run, "store").some((other) => {
    const place = locationOf(other.object, other.run, other.key);
    if (other === store || place.root !== root || slotOf(place) !== slot) return false;
    // A later write by other code is new data, not a stand-in.
    const byLoader =
      other.index < load.call.index || other.stack === store.stack || knowsOutcome(load.call, other.facts);
    return byLoader && hasFallback(other.value, other, load) && !needsRecord(other, load);
  });
  // A value object always holds something, if it exists.
  const made = root.kind === "result" && root.call.run === store.run ? root.call : undefined;
  const unsetOnFailure =
    happened(load.call, store.facts) || alternativesOf(store.value, store.facts).some(({ value }) => isEmpty(value));
  return filledAnyway || (unsetOnFailure && path.at(-1) === "Value" && !(made && happened(load.call, made.facts)));
}
