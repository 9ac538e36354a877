import type { FunctionExpr } from "../../languages/form.js";
import { libraryCalls } from "../flow/events.js";
import { memoized } from "../memoized.js";
import { candidatesOf, constantOf, functionsOf, stringOf } from "../flow/resolve.js";
import type { Call, Event, Run } from "../flow/run.js";
import type { Value } from "../flow/values.js";
import { itemsOf, optionOf } from "../models/literals.js";
import { ORIGIN_CHECKS } from "../models/protections.js";
import type { Site } from "../source-file.js";

/** Which other sites a library lets act with a user's cookies. */

export interface OpenOrigin {
  readonly site: Site;
  /** The origins that get by, to follow "any site". */
  readonly which: string;
}

/** For each test of a text, where it stops at a boundary of a host's name. */
const BOUNDED: Readonly<Record<string, readonly [verb: string, bounded: RegExp]>> = {
  includes: ["holds", /(?!)/],
  startswith: ["starts with", /[:/]$/],
  endswith: ["ends with", /^(?:\.|:\/\/|https?:)/],
};

/** The tests of a text, under each function that was running when they were made. */
const testsBy = memoized((runs: readonly Run[]) => {
  const tests = new Map<FunctionExpr, Call[]>();
  for (const call of runs.flatMap(libraryCalls).filter(({ method }) => Object.hasOwn(BOUNDED, method.toLowerCase())))
    for (let stack = call.stack; stack; stack = stack.parent)
      if (!tests.get(stack.function.form)?.push(call)) tests.set(stack.function.form, [call]);
  return tests;
});

function looseTest(event: Event): OpenOrigin | undefined {
  if (event.kind !== "call" || !event.receiver || !Object.hasOwn(BOUNDED, event.method.toLowerCase())) return undefined;
  const [verb = "", bounded] = BOUNDED[event.method.toLowerCase()] ?? [];
  const isOfOrigin = candidatesOf(event.receiver).every(({ kind }) => kind === "external");
  const names = event.args.slice(0, 1).flatMap((arg) => candidatesOf(arg).flatMap((one) => stringOf(one) ?? []));
  const isLoose = isOfOrigin && names.some((name) => name.includes(".") && !bounded?.test(name));
  return isLoose ? { site: event.site, which: ` whose name ${verb} the trusted one` } : undefined;
}

export function openOriginAt(call: Call, runs: readonly Run[]): OpenOrigin | undefined {
  const row = ORIGIN_CHECKS.find(({ library }) => library.test(call.name));
  const given = (names: readonly string[]): Value | undefined =>
    names
      .map((name) => call.named?.get(name) ?? call.args.map((arg) => optionOf(arg, name)).find(Boolean))
      .find(Boolean);
  const origin = row && given(row.options);
  if (!origin || (row.credentials && constantOf(given(row.credentials)) !== true)) return undefined;
  for (const one of [origin, ...itemsOf(origin)].flatMap((value) => candidatesOf(value))) {
    if (constantOf(one) === row.reflects) return { site: one.site ?? call.site, which: "" };
    if (one.kind === "pattern" && !one.source.includes("$"))
      return { site: one.site ?? call.site, which: " whose name starts with the trusted one" };
  }
  const forms = functionsOf(origin).map(({ form }) => form);
  const events = forms.flatMap((form) => testsBy(runs).get(form) ?? []);
  return events.map(looseTest).find(Boolean);
}
