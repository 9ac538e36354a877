import { operandsOf } from "./derive.js";
import { listFacts, type Fact, type Facts } from "./facts.js";
import { stringOf } from "./resolve.js";
import type { Event } from "./run.js";
import type { Value } from "./values.js";

/** Questions about how a value was computed and what came before a point. */

const MAX_TERMS = 500;

/** The values that `value` was computed from. Objects are not opened. */
export function partsOf(value: Value): readonly Value[] {
  switch (value.kind) {
    case "member":
      return [value.object, value.key];
    case "result":
      return [value.call.callee, ...operandsOf(value.call)];
    case "operation":
      return value.operands;
    case "choice":
      return value.options.map((option) => option.value);
    case "tuple":
      return value.items;
    default:
      return [];
  }
}

/** `value` and everything that it was computed from, nearest first. */
export function termsOf(value: Value): Value[] {
  const terms = new Set([value]);
  for (const term of terms) {
    if (terms.size > MAX_TERMS) break;
    for (const part of partsOf(term)) terms.add(part);
  }
  return [...terms];
}

/** The tests that every path to a point passed, oldest first. */
export function conditionsOf(facts: Facts): (Fact & { subject: Value; holds: boolean })[] {
  return listFacts(facts).flatMap((fact) => {
    const { name, subject } = fact;
    return subject && (name === "true" || name === "false") ? [{ ...fact, subject, holds: name === "true" }] : [];
  });
}

/** The library calls and stores that took place on every path to a point, oldest first. */
export function eventsBefore(facts: Facts): Event[] {
  return listFacts(facts).flatMap(({ event }) => (event ? [event] : []));
}

/** A value in the program's own words, for messages: `profile.Data.Coins`. It never holds a literal's text. */
export function labelOf(value: Value, depth = 0): string {
  if (value.label && value.kind !== "member") return value.label;
  if (depth > 6) return "…";
  switch (value.kind) {
    case "member": {
      const key = stringOf(value.key);
      const owner = value.object.label ?? labelOf(value.object, depth + 1);
      if (key === undefined || !/^\w{1,40}$/.test(key)) return value.label ?? `${owner}[…]`;
      return owner ? `${owner}.${key}` : key;
    }
    case "result":
      return `${value.call.method}(…)`;
    case "external":
      return value.name.replace(/^\?/, "");
    case "choice":
      return value.options[0] ? labelOf(value.options[0].value, depth + 1) : "";
    default:
      return "";
  }
}
