import type { Analysis } from "../analyse.js";
import { isTest } from "../file-roles.js";
import { combineFacts } from "../flow/facts.js";
import type { Event, Run } from "../flow/run.js";
import { partsOf } from "../flow/terms.js";
import type { OperationValue, Value } from "../flow/values.js";
import { memoized } from "../memoized.js";
import { CHECKS } from "../names.js";
import { textOf, type Site, type SourceFile } from "../source-file.js";
import { functionsAround } from "../symbols.js";
import { phraseOf } from "../words.js";
import { accessesIn, namesFiltered } from "./accesses.js";
import { namesIn, type NameTest } from "./concepts.js";
import { ownSources } from "./project-habits.js";

/**
 * Whether code checks a concept at all. A flaw here is a check that is absent; one that is there but has been made too
 * weak is a weakening, which takes a base to see.
 */

const COMPARES = new Set(["==", "!=", "<", "<=", ">", ">=", "in"]);
const MAX_TERMS = 200;
const MAX_TEXT = 400;

const namesByPlace = memoized<SourceFile, Map<number, readonly string[]>>(() => new Map());

function namesAt(site: Site | undefined): readonly string[] {
  if (!site || site.end - site.start > MAX_TEXT) return [];
  const [known, place] = [namesByPlace(site.file), site.start * MAX_TEXT + site.end];
  let names = known.get(place);
  if (!names) known.set(place, (names = namesIn(textOf(site))));
  return names;
}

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

/** What an event tests, or gives back for a test. */
export const outcomeOf = (event: Event): Value | undefined =>
  event.kind === "test" ? event.value : event.kind === "call" ? event.result : undefined;

function namesCheckedBy(event: Event): string[] {
  const ofTerms = (terms: readonly Value[]): string[] =>
    terms.flatMap((term) => (term.kind === "operation" || term.kind === "member" ? namesAt(term.site) : []));
  if (event.kind === "test") return [...namesAt(event.site), ...ofTerms(termsOfCondition(event.value))];
  if (event.kind !== "call") return [];
  const isGuard = CHECKS.test(phraseOf(event.method));
  // A call that was followed speaks through its own tests.
  const unseen = isGuard && (event.targets.length === 0 || event.result?.kind === "result");
  const bodies = event.targets.flatMap(({ site }) => (unseen && site ? namesIn(textOf(site)) : []));
  return [...(unseen ? namesAt(event.site) : []), ...bodies, ...ofTerms(comparisonsIn(event.result))];
}

/** Whether two events can be on one path. */
export function areCompatible(first: Event, second: Event): boolean {
  return combineFacts(first.facts, second.facts) !== undefined;
}

const rememberedNames = memoized(namesCheckedBy);

/** The names in the tests, guard calls and row filters among some events of a run. */
export function namesChecked(run: Run, include: (event: Event) => boolean = () => true): string[] {
  const filters = accessesIn(run).filter(({ event }) => include(event));
  const returned = run.returns.flatMap(({ value }) => comparisonsIn(value)).flatMap(({ site }) => namesAt(site));
  const tested = run.events.filter(include).flatMap(rememberedNames);
  return [...new Set([...tested, ...filters.flatMap(namesFiltered), ...returned])];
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
  const isBefore = (other: Event): boolean => other.index <= event.index;
  // Comparing paths costs more than comparing names, so it comes last. The nearest check is the likeliest.
  const checks = (other: Event, names: readonly string[]): boolean =>
    names.some(isWanted) && areCompatible(event, other);
  return (
    namesChecked(run, () => false).some(isWanted) ||
    run.events.findLast((other) => isBefore(other) && checks(other, rememberedNames(other))) !== undefined ||
    accessesIn(run).some((access) => isBefore(access.event) && checks(access.event, namesFiltered(access))) ||
    runsAround(analysis, run).some((outer) => namesChecked(outer).some(isWanted)) ||
    mayBeCheckedByCaller(analysis, run, isWanted)
  );
}

/** The runs to judge: not tests, and not a helper by itself where another run shows it with its caller's checks. */
export const outermostRuns = memoized(({ runs }: Analysis): readonly Run[] => {
  const called = new Set(runs.flatMap(({ functions }) => [...functions.keys()].slice(1)));
  return runs.filter(
    ({ kind, handler, file }) => !isTest(file.path) && !(kind === "function" && handler && called.has(handler.form)),
  );
});

export interface Equality {
  readonly site: Site;
  readonly value: Value;
  readonly other: Value;
}

/** Every `==` and `!=` that a run tests or returns, once from each side. */
export const equalitiesIn = memoized(({ events, returns }: Run): readonly Equality[] =>
  [...new Set([...events.map(outcomeOf), ...returns.map(({ value }) => value)].flatMap(comparisonsIn))].flatMap(
    ({ site, operator, operands: [left, right] }) =>
      site && left && right && (operator === "==" || operator === "!=")
        ? [
            { site, value: left, other: right },
            { site, value: right, other: left },
          ]
        : [],
  ),
);
