import { callsTo } from "../../flow/events.js";
import type { Fact, Facts } from "../../flow/facts.js";
import { constantOf, contentsOf, stringOf } from "../../flow/resolve.js";
import type { Event, Picked, Run } from "../../flow/run.js";
import { CHOSEN, isInput, type FunctionValue, type Value } from "../../flow/values.js";
import { memoized } from "../../memoized.js";

/** One remote can serve several requests, told apart by an action string or a table of handlers. */

export const WORD = /^[/!:;]?[\w-]{1,40}$/;

type Selectors = ReadonlyMap<Value, string>;

const knownSelectors = new WeakMap<Facts, Selectors>();

function selectorIn({ name, subject }: Fact): [Value, string] | undefined {
  if (subject?.kind !== "operation" || name !== String(subject.operator === "==")) return undefined;
  const selector = ["==", "!="].includes(subject.operator) ? subject.operands.find(isInput) : undefined;
  const text = selector && subject.operands.map(stringOf).find((each) => each !== undefined);
  return text && WORD.test(text) ? [selector, text] : undefined;
}

/** The arguments that a path compared with a fixed name, as a remote with an action string does. */
function selectorsOf(facts: Facts | undefined): Selectors {
  const unseen: Facts[] = [];
  let node = facts;
  for (; node && !knownSelectors.has(node); node = node.rest) unseen.push(node);
  let selectors = (node && knownSelectors.get(node)) ?? new Map<Value, string>();
  for (const next of unseen.reverse()) {
    const added = selectorIn(next.fact);
    if (added) selectors = new Map([...selectors, added]);
    knownSelectors.set(next, selectors);
  }
  return selectors;
}

/** The words that picked a run's row of a table of handlers, with the names that they stand for. */
export const wordsIn = ({ picked = [] }: Run, before = Infinity): [Value, string][] =>
  picked.flatMap(({ pick, word, from }) => {
    const name = pick.key && from <= before ? String(constantOf(pick.key)) : "";
    return WORD.test(name) ? [[word, name]] : [];
  });

/** What the client's arguments are on the way to an event. `also` is what else held. */
export const wordsAt = (event: Event, also: readonly (Facts | undefined)[] = []): Selectors =>
  new Map([...[event.facts, ...also].flatMap((facts) => [...selectorsOf(facts)]), ...wordsIn(event.run, event.index)]);

export const isOfRow = ({ row }: Picked, target: FunctionValue): boolean =>
  row.id === target.id || contentsOf(row).some(({ value }) => value.id === target.id);

const dispatchesIn = memoized(
  ({ events }: Run) =>
    new Map(events.flatMap((call) => (call.kind === "call" && call.targets.length > 0 ? [[call.site, call]] : []))),
);

/** The handlers that a path picked from several, each by its own name. */
function handlersAt(event: Event, picks: readonly Picked[], isAny = false): string[] {
  return callsTo(event).flatMap(({ site, function: target, depth }) => {
    const call = dispatchesIn(event.run).get(site);
    // One listener may stand for all those that a loader made, each round another function.
    const isSeveral =
      call && call.targets.length > 1 && (call.callee.marks & CHOSEN || (isAny && depth === 2 && !call.receiver));
    if (!call || !(isSeveral || picks.some((one) => isOfRow(one, target)))) return [];
    const { form, owner } = target;
    const key = owner?.lasting?.find(({ value }) => value.kind === "function" && value.form === form)?.key;
    return [stringOf(key) ?? form.name].filter((name) => WORD.test(name));
  });
}

/** The entry point's name, then the action where one remote serves several. */
export function requestOf(event: Event, also: readonly (Facts | undefined)[] = []): string[] {
  const words = new Map([...wordsIn(event.run, event.index), ...wordsAt(event, also)]);
  return [event.run.entry?.label ?? "", ...words.values(), ...handlersAt(event, [], true)];
}

/** The same as fingerprints have it, in which a handler goes by its own name and not by its row's. */
export const fingerprintOfRequest = (event: Event): string[] => [
  event.run.entry?.label ?? "",
  ...selectorsOf(event.facts).values(),
  ...handlersAt(event, event.run.picked ?? []),
];
