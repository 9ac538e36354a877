import type { FunctionExpr } from "../../../languages/form.js";
import type { Settings } from "../../../settings/settings.js";
import type { Definition, Plan } from "../../map/function/row.js";
import { lastPart } from "../../map/function/spelling.js";
import { namesReading } from "../../names/defences.js";
import { textOf } from "../../source-file.js";
import { groupBy } from "./matching.js";
import { mentionsIn, sourceOf, type Pair, type Pairing } from "./pairs.js";

/** A longer function that both sides have is taken as a whole, not read into its caller. */
const MAX_HELPER_LENGTH = 3_000;
/** One that is called more often than this is a utility, and is known by its name. */
const MAX_HELPER_CALLS = 6;
const MIN_HANDLER_LENGTH = 120;
/** In a longer function, such as a router, the handlers that did not change are passed over. */
const LONG_FUNCTION = { callback: 6_000, branch: 15_000 };

/** Reads a function without its helpers. */
export function shallowPlan({ names, guarded }: Settings, oldNames: Plan["oldNames"] = new Map()): Plan {
  return {
    names,
    guarded,
    oldNames,
    isUnpaired: () => false,
    shouldEnter: () => false,
    unpairedNamed: () => undefined,
    shouldSkip: () => false,
  };
}

/**
 * Plans for the two sides of a pair. A helper is read in place only where the sides differ about it: one side lacks it,
 * or calls it a different number of times. So a check reads the same in a helper as inline, and little else is read.
 */
export function plansFor(pair: Pair, pairing: Pairing, { names, guarded }: Settings): Record<keyof Pair, Plan> {
  const { oldNames, editedConstants } = pairing;
  const nameOf = (form: FunctionExpr): string => oldNames.get(form) ?? lastPart(form.name);
  const renamed = new Map(
    [...oldNames].flatMap(([key, old]) => ("kind" in key ? [[lastPart(key.name), old] as const] : [])),
  );
  const unpaired = {
    base: groupBy(pairing.deleted, ({ form }) => nameOf(form)),
    head: groupBy(pairing.added, ({ form }) => nameOf(form)),
  };
  const mentionsOn = (side: keyof Pair): Map<string, number> => {
    const counts = new Map<string, number>();
    const add = (form: FunctionExpr, above: readonly FunctionExpr[]): void => {
      for (const [written, count] of mentionsIn(form)) {
        const name = (side === "head" && renamed.get(written)) || written;
        const isNew = !counts.has(name);
        counts.set(name, (counts.get(name) ?? 0) + count);
        for (const helper of isNew ? (unpaired[side].get(name) ?? []) : [])
          if (!above.includes(helper.form)) add(helper.form, [...above, form]);
      }
    };
    add(pair[side].form, []);
    return counts;
  };
  const [before, after] = [mentionsOn("base"), mentionsOn("head")];
  const differs = (name: string): boolean => {
    const counts = [before.get(name) ?? 0, after.get(name) ?? 0];
    return counts[0] !== counts[1] && Math.min(...counts) <= MAX_HELPER_CALLS;
  };
  const planFor = (side: keyof Pair): Plan => {
    const other = sourceOf(pair[side === "base" ? "head" : "base"]);
    const isUnpaired = ({ form }: Definition): boolean =>
      unpaired[side].get(nameOf(form))?.some((helper) => helper.form === form) ?? false;
    return {
      names,
      guarded,
      oldNames,
      isUnpaired,
      shouldEnter: (helper) =>
        isUnpaired(helper) ||
        (!namesReading(helper.form.name) &&
          differs(nameOf(helper.form)) &&
          sourceOf(helper).length <= MAX_HELPER_LENGTH),
      unpairedNamed: (name) => {
        const [only, second] = unpaired[side].get(name) ?? [];
        return second ||
          only?.file.language !== pair[side].file.language ||
          (side === "base" ? after : before).has(name)
          ? undefined
          : only;
      },
      shouldSkip: (part, kind) => {
        const source = textOf(part);
        return (
          Math.min(other.length, sourceOf(pair[side]).length) > LONG_FUNCTION[kind] &&
          source.length > MIN_HANDLER_LENGTH &&
          other.includes(source) &&
          ![...editedConstants].some((name) => source.includes(name))
        );
      },
    };
  };
  return { base: planFor("base"), head: planFor("head") };
}
