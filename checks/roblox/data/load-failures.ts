import {
  alternativesOf,
  conditionsOf,
  contentsAt,
  eventsOf,
  namesSaving,
  stringOf,
  termsOf,
  type Run,
  type Store,
  type Value,
} from "../../../src/analysis/index.js";
import { holdsLoaded, type RoundTrip } from "./loads.js";
import { locationOf, namesOf } from "./locations.js";
import { happened, knowsOutcome, tellsOutcome } from "./outcome.js";
import type { Access } from "./stores.js";

/** What a loader does about a failure, so that nothing is saved over the real data. */

const nameOfPlace = (object: Value, { run }: Pick<Store, "run">, key?: Value): string =>
  namesOf(locationOf(object, run, key)).at(-1) ?? "";

/** The names of the state that is tested on the way to the saves. */
export function testedBefore(trips: readonly RoundTrip[]): Set<string> {
  const terms = trips.flatMap(({ save: { call } }) =>
    conditionsOf(call.facts).flatMap(({ subject }) =>
      termsOf(subject).flatMap((term) => (term.kind === "member" ? nameOfPlace(term, call) : [])),
    ),
  );
  return new Set(terms);
}

/** Whether the loader leaves a mark that depends on how the load went, for the code that saves to go by. */
export function marksOutcome({ call }: Access, tested: ReadonlySet<string>, runs: readonly Run[]): boolean {
  // A flag that only the client's interface reads stops nothing.
  const isRead = (name: string): boolean =>
    runs.some((run) =>
      eventsOf(run, "test").some(({ value }) =>
        termsOf(value).some((term) => term.kind === "member" && stringOf(term.key) === name),
      ),
    );
  const marks = (name: string, value: Value, { facts }: Pick<Store, "facts">): boolean =>
    alternativesOf(value, facts).some((option) => {
      const word = stringOf(option.value);
      const isFlag =
        option.value.kind === "constant" ? typeof option.value.value === "boolean" : option.value.kind === "operation";
      const named = isFlag ? namesSaving(name) || tested.has(name) : namesSaving(word ?? "");
      return named && (knowsOutcome(call, option.facts) || tellsOutcome(option.value, call.protection));
    });
  return eventsOf(call.run, "store").some((store) => {
    const isLocal = store.object.label === "" && store.object.kind === "object" && store.object.run.kind !== "module";
    if (store.index < call.index || isLocal) return false;
    const name = nameOfPlace(store.object, store, store.key);
    const listed =
      store.key.kind !== "constant" && /fail|nosave|dontsave/i.test(name) && knowsOutcome(call, store.facts);
    const inRecord = alternativesOf(store.value, store.facts).some(
      (record) =>
        record.value.kind === "object" &&
        contentsAt(record.value, store).some(({ key, value }) => marks(stringOf(key) ?? "", value, record)),
    );
    const isAttribute = store.key.kind === "constant" && store.object.kind === "external";
    return listed || inRecord || (marks(name, store.value, store) && (!isAttribute || isRead(name)));
  });
}

/** The player is sent away, or the loader gives up, when the load did not go through. */
export function givesUp(load: Access): boolean {
  const { call } = load;
  return call.run.events.slice(call.index).some((event) => {
    const stops = event.kind === "call" ? /^(?:Kick|Teleport\w*|reject)$/.test(event.method) : event.kind === "throw";
    if (!stops || happened(call, event.facts)) return false;
    const last = conditionsOf(event.facts).at(-1);
    return knowsOutcome(call, event.facts) || holdsLoaded(last?.subject, load);
  });
}
