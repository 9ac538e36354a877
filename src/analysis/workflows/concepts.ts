import type { Concept, Settings } from "../../settings/settings.js";
import { callsTo } from "../flow/events.js";
import type { Model } from "../flow/model.js";
import { stringOf } from "../flow/resolve.js";
import type { Event } from "../flow/run.js";
import { labelOf } from "../flow/terms.js";
import type { Value } from "../flow/values.js";
import { memoized, memoizedText } from "../memoized.js";
import { means } from "../names.js";

/** Approvals, leases and pointers are known by what a project calls them. These find what things are called. */

export type NameTest = (name: string) => boolean;

const testsOf = memoized<Settings["names"], Map<string, NameTest>>(() => new Map());

export function meaning({ names }: Settings, ...concepts: readonly Concept[]): NameTest {
  const key = concepts.join();
  const test =
    testsOf(names).get(key) ?? memoizedText((name) => concepts.some((concept) => means(name, concept, names)));
  testsOf(names).set(key, test);
  return test;
}

/** The names in a piece of code or SQL, dotted ones both whole and by their last part. */
export function namesIn(text: string): string[] {
  const dotted = text.match(/[A-Za-z_]\w*(?:\??\.\w+)*/g) ?? [];
  return dotted.flatMap((name) => (name.includes(".") ? [name, name.slice(name.lastIndexOf(".") + 1)] : [name]));
}

/** The name of a variable or member, without its owner's. */
export function ownNameOf(value: Value): string {
  return (value.kind === "member" ? stringOf(value.key) : undefined) ?? labelOf(value);
}

/** The functions that are running at an event, outermost first, without their classes' names. */
export function functionNamesAt(event: Event): string[] {
  return callsTo(event).map((call) => call.function.form.name.replace(/^.*\./, ""));
}

/**
 * A model that makes files worth running: those among whose parsed names and strings is all of one row of `usual`, or a
 * project's own name for a concept.
 */
export function startingFrom(
  usual: readonly (readonly RegExp[])[],
  { names }: Settings,
  concepts: readonly Concept[],
): Model {
  const own = concepts.flatMap((concept) => names[concept] ?? []).map((name) => [name.replace(/[\W_]+/g, ".?")]);
  const rows = [...usual, ...own].map((row) => row.map((pattern) => new RegExp(pattern, "im")));
  return {
    platform: "host",
    startsFrom: ({ words }) => rows.some((row) => row.every((pattern) => pattern.test(words))),
  };
}
