import { combineFacts, findFact } from "../../../src/analysis/flow/facts.js";
import { stringOf } from "../../../src/analysis/flow/resolve.js";
import type { Event, Run, Store } from "../../../src/analysis/flow/run.js";
import { termsOf } from "../../../src/analysis/flow/terms.js";
import { ANY_ELEMENT, CALLER, type Value } from "../../../src/analysis/flow/values.js";
import { locationOf, slotOf, vocabulary } from "../models/locations.js";
import { changesIn } from "../models/state.js";
import { memoized } from "../../../src/analysis/memoized.js";
import { guardsOf, isClock } from "./guards.js";

/** What stops a handler from having its effect again straight away. */

const namesLimiter = vocabulary(`rate limit limiter throttle cooldown debounce allow consume check can try spend take
  remove deduct charge purchase use has claim acquire`);

/** Whether one call can go through both events. */
export function sharePath(first: Event, second: Event): boolean {
  return combineFacts(first.facts, second.facts) !== undefined;
}

/** The slots that values were read from. Searching or counting a collection reads all of its entries. */
export function slotsReadBy(terms: Iterable<Value>, run: Run): Set<string> {
  const slots = new Set<string>();
  for (const term of terms) {
    if (term.kind === "member") slots.add(slotOf(locationOf(term, run)));
    const searches = term.kind === "operation" && (term.operator === "in" || term.operator === "length");
    const collection = searches ? term.operands.at(-1) : undefined;
    if (collection) slots.add(slotOf(locationOf(collection, run, ANY_ELEMENT)));
  }
  return slots;
}

/** Giving an instance a parent also writes that parent's child of its name: how games mark things as done. */
const slotsWrittenBy = memoized(({ object, run, key, value }: Store): string[] => {
  const name = object.cells?.get("Name")?.writes?.at(-1)?.value;
  const asChild = stringOf(key) === "Parent" ? [name ?? ANY_ELEMENT, ANY_ELEMENT] : [];
  return [locationOf(object, run, key), ...asChild.map((child) => locationOf(value, run, child))].map(slotOf);
});

/** The writes to something that the path to `event` tested: a stamp, a busy flag, a used code, a spent credit. */
export function gatesOf(event: Event): Store[] {
  const tested = slotsReadBy(guardsOf(event.facts).terms, event.run);
  return event.run.events.filter(
    (other): other is Store =>
      other.kind === "store" &&
      // Making a player's table on first use is not closing a gate.
      !(other.value.kind === "object" && other.value.marks === 0 && other.key !== ANY_ELEMENT) &&
      slotsWrittenBy(other).some((slot) => tested.has(slot)) &&
      sharePath(event, other),
  );
}

const clockTestsIn = memoized((run: Run) =>
  run.events.filter((event) => event.kind === "test" && termsOf(event.value).some(isClock)),
);

/** Whether the path to an event depends on the time, or on a limiter that cannot be seen into. */
export function isTimed(event: Event): boolean {
  const { facts, run, index } = event;
  const asksLimiter = (term: Value): boolean =>
    term.kind === "result" && term.passes === "opaque" && (term.marks & CALLER) !== 0 && namesLimiter(term.call.name);

  return (
    findFact(facts, "throttled") !== undefined ||
    // A cooldown inside `if last then … end` is on no single path, so any earlier test of the clock counts.
    clockTestsIn(run).some((test) => test.index < index && sharePath(event, test)) ||
    [...guardsOf(facts).terms].some((term) => isClock(term) || asksLimiter(term))
  );
}

/** Whether the call that has this effect also uses something up: a balance, an item, an object in the world. */
export function consumes(event: Event): boolean {
  return consumptionsIn(event.run).some((other) => sharePath(event, other));
}

const consumptionsIn = memoized((run: Run): Event[] => {
  const spent = changesIn(run).filter(
    ({ how, stake, whose }) => how === "remove" || (how === "loss" && (stake !== "health" || whose !== "caller")),
  );
  const destroyed = run.events.filter(
    (other) => other.kind === "call" && /^(?:Destroy|Disconnect)$/.test(other.method),
  );
  return [...spent.map((change) => change.event), ...destroyed];
});

export function isRepeatable(event: Event): boolean {
  return !isTimed(event) && !consumes(event) && gatesOf(event).length === 0;
}
