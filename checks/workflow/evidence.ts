import { phraseOf } from "../../src/analysis/defences/vocabulary.js";
import { isTest } from "../../src/analysis/file-roles.js";
import type { Analysis } from "../../src/analysis/flow/analyse.js";
import { combineFacts } from "../../src/analysis/flow/facts.js";
import type { Event, Run } from "../../src/analysis/flow/run.js";
import { partsOf } from "../../src/analysis/flow/terms.js";
import type { OperationValue, Value } from "../../src/analysis/flow/values.js";
import { textOf, type Site } from "../../src/analysis/source-file.js";
import { functionsAround } from "../../src/analysis/symbols.js";
import { namesIn, type NameTest } from "./names.js";
import { ownSources } from "./project.js";
import { accessesIn } from "./records.js";

/**
 * Whether code checks a concept at all. A flaw here is a check that is absent; one that is there but has been made too
 * weak is a weakening, which takes a base to see.
 */

const GUARD_CALL =
  /^(?:assert|require|ensure|verify|check|validate|enforce|guard|must|is|can|compare|hold)\b|equals?\b/;
const COMPARES = new Set(["==", "!=", "<", "<=", ">", ">=", "in"]);
const MAX_TERMS = 200;
const MAX_TEXT = 400;

const namesAt = (site: Site | undefined): string[] =>
  site && site.end - site.start <= MAX_TEXT ? namesIn(textOf(site)) : [];

/** What a condition is made of, through `and`, `or`, `not` and the helpers that returned it. */
function termsOfCondition(value: Value): Value[] {
  const terms = new Set([value]);
  for (const term of terms)
    if (terms.size < MAX_TERMS && (term.kind === "choice" || term.kind === "operation"))
      for (const part of partsOf(term)) terms.add(part);
  return [...terms];
}

export function comparisonsIn(value: Value | undefined): OperationValue[] {
  if (value?.kind !== "choice" && value?.kind !== "operation") return [];
  return termsOfCondition(value).filter(
    (term): term is OperationValue => term.kind === "operation" && COMPARES.has(term.operator),
  );
}

function namesCheckedBy(event: Event): string[] {
  const ofTerms = (terms: readonly Value[]): string[] =>
    terms.flatMap((term) => (term.kind === "operation" || term.kind === "member" ? namesAt(term.site) : []));
  if (event.kind === "test") return [...namesAt(event.site), ...ofTerms(termsOfCondition(event.value))];
  if (event.kind !== "call") return [];
  const isGuard = GUARD_CALL.test(phraseOf(event.method));
  // A call that was followed speaks through its own tests.
  const unseen = isGuard && (event.targets.length === 0 || event.result?.kind === "result");
  const bodies = event.targets.flatMap(({ site }) => (unseen && site ? namesIn(textOf(site)) : []));
  return [...(unseen ? namesAt(event.site) : []), ...bodies, ...ofTerms(comparisonsIn(event.result))];
}

/** Whether two events can be on one path. */
export function areCompatible(first: Event, second: Event): boolean {
  return combineFacts(first.facts, second.facts) !== undefined;
}

const checkedNames = new WeakMap<Event, string[]>();

function rememberedNames(event: Event): string[] {
  let names = checkedNames.get(event);
  if (!names) checkedNames.set(event, (names = namesCheckedBy(event)));
  return names;
}

/** The names in the tests, guard calls and row filters among some events of a run. */
export function namesChecked(run: Run, include: (event: Event) => boolean = () => true): string[] {
  const filters = accessesIn(run).filter(({ event, where }) => where && include(event));
  const returned = run.returns.flatMap(({ value }) => comparisonsIn(value)).flatMap(({ site }) => namesAt(site));
  return [
    ...run.events.filter(include).flatMap(rememberedNames),
    ...filters.flatMap(({ where }) => namesIn(where)),
    ...returned,
  ];
}

/** A callback that a library calls is run by itself. These are the runs of the function that it is written in. */
export function runsAround({ program, runs }: Analysis, run: Run): Run[] {
  const [first] = run.functions;
  if (run.kind !== "function" || !first) return [];
  const [form, file] = first;
  const outer = functionsAround(program, { ...form, file }).findLast((other) => other !== form);
  return outer ? runs.filter((other) => other !== run && other.functions.has(outer)) : [];
}

/** Whether another file that calls the run's function has such names in it. The check may be there. */
export function mayBeCheckedByCaller({ program }: Analysis, { kind, handler }: Run, isWanted: NameTest): boolean {
  const name = handler?.form.name.replace(/^.*\./, "");
  if (kind !== "function" || !name) return false;
  return program
    .once(ownSources)
    .some((file) => file !== handler?.site.file && file.text.includes(`${name}(`) && namesIn(file.text).some(isWanted));
}

/** Whether anything on a way to `event` checks one of the wanted names. */
export function isCheckedBefore(analysis: Analysis, event: Event, isWanted: NameTest): boolean {
  const { run } = event;
  const filtering = new Set<Event>(accessesIn(run).map((access) => access.event));
  // Comparing paths costs more than comparing names, so it comes last.
  const mayCheck = (other: Event): boolean => filtering.has(other) || rememberedNames(other).some(isWanted);
  return (
    namesChecked(run, (other) => other.index <= event.index && mayCheck(other) && areCompatible(event, other)).some(
      isWanted,
    ) ||
    runsAround(analysis, run).some((outer) => namesChecked(outer).some(isWanted)) ||
    mayBeCheckedByCaller(analysis, run, isWanted)
  );
}

const outermost = new WeakMap<Analysis, readonly Run[]>();

/** The runs to judge: not tests, and not a helper by itself where another run shows it with its caller's checks. */
export function outermostRuns(analysis: Analysis): readonly Run[] {
  let runs = outermost.get(analysis);
  if (!runs) {
    const called = new Set(analysis.runs.flatMap(({ functions }) => [...functions.keys()].slice(1)));
    runs = analysis.runs.filter(
      ({ kind, handler, file }) => !isTest(file.path) && !(kind === "function" && handler && called.has(handler.form)),
    );
    outermost.set(analysis, runs);
  }
  return runs;
}
