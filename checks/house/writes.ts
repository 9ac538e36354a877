import {
  changesState,
  fieldKey,
  mapOf,
  namesAChange,
  resourceKey,
  type Analysis,
  type Effect,
  type Event,
  type Run,
} from "../../src/analysis/index.js";
import { lastPart } from "./calls.js";

export interface Write {
  readonly effect: Effect;
  readonly event: Event;
}

const CHANGING_DANGERS = ["write", "shell", "process", "named-process"];

/** A call that leaves the program is a write if its name says so, since nothing else is known of it. */
const isWrite = (effect: Effect): boolean =>
  changesState(effect) ||
  (effect.kind === "danger" && CHANGING_DANGERS.includes(effect.resource)) ||
  (effect.kind === "call" && namesAChange(lastPart(effect.name)));

/** What a run changes, as the map has it. */
export function writesIn(analysis: Analysis, run: Run): Write[] {
  return mapOf(analysis, run)
    .flatMap(({ effects }) => effects.filter(isWrite))
    .flatMap((effect) => {
      const event = run.events[effect.index];
      return event ? { effect, event } : [];
    });
}

/** `wanted` is `items` or `items.stage`. A new row's first value is no change of a field. */
export function writesTo(effect: Effect, wanted: string): boolean {
  if (!changesState(effect)) return false;
  const isResource = (name: string): boolean =>
    [effect.name, lastPart(effect.name)].some((own) => resourceKey(own) === resourceKey(name));
  if (isResource(wanted)) return true;
  const field = fieldKey(lastPart(wanted));
  if (effect.kind !== "write" || !isResource(wanted.slice(0, wanted.lastIndexOf(".")))) return false;
  return (
    effect.written.some((written) => fieldKey(written.field) === field) ||
    effect.spread.some(({ term, fields }) => term.kind === "input" && (fields?.map(fieldKey).includes(field) ?? true))
  );
}
