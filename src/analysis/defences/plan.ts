import type { Expr, FunctionExpr } from "../../languages/form.js";
import type { Settings, Vocabulary } from "../../settings/settings.js";
import type { Program } from "../program.js";
import { textOf } from "../source-file.js";
import { lastPart, mentionsIn, sourceOf, type Definition, type Outline } from "./definitions.js";
import type { Pair, Pairing } from "./pairing.js";
import type { Profile } from "./profile.js";
import { evaluate } from "./read-expressions.js";
import { readBody } from "./read-statements.js";
import { Reading, type Plan } from "./reading.js";
import { passingAnswer } from "./roles.js";
import { groupBy } from "./similarity.js";
import type { Term } from "./terms.js";

/** A longer function that both sides have is taken as a whole, not read into its caller. */
const MAX_HELPER_LENGTH = 3_000;
const MIN_HANDLER_LENGTH = 120;
/** In a longer function, such as a router, the handlers that did not change are passed over. */
const LONG_FUNCTION = { callback: 6_000, branch: 15_000 };

function readingOf(program: Program, { file, form }: Definition, plan: Plan): Reading {
  const name = plan.oldNames.get(form) ?? form.name;
  const frame = {
    file,
    form,
    calls: [],
    within: [form.name],
    inherited: false,
    outermost: true,
    passes: passingAnswer(name),
  };
  return new Reading(program, plan, frame);
}

/** The value of an expression at a file's top level. */
export function constantOf(program: Program, { file, module }: Outline, expr: Expr, plan: Plan): Term {
  return evaluate(readingOf(program, { file, form: module.main }, plan), expr);
}

export function profileOf(program: Program, definition: Definition, plan: Plan): Profile {
  const reading = readingOf(program, definition, plan);
  readBody(reading, [], new Map());
  return reading.profile;
}

/** Reads a function without its helpers. */
export function shallowPlan(names: Vocabulary, oldNames: Plan["oldNames"] = new Map()): Plan {
  return {
    names,
    checks: [],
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
  const planFor = (side: keyof Pair): Plan => {
    const other = sourceOf(pair[side === "base" ? "head" : "base"]);
    const isUnpaired = ({ form }: Definition): boolean =>
      unpaired[side].get(nameOf(form))?.some((helper) => helper.form === form) ?? false;
    return {
      names,
      checks: guarded.functions,
      oldNames,
      isUnpaired,
      shouldEnter: (helper) =>
        isUnpaired(helper) ||
        (before.get(nameOf(helper.form)) !== after.get(nameOf(helper.form)) &&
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
