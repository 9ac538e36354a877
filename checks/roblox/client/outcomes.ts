import { findFact, type Fact, type Facts } from "../../../src/analysis/flow/facts.js";
import { constantOf } from "../../../src/analysis/flow/resolve.js";
import { partsOf } from "../../../src/analysis/flow/terms.js";
import type { ChoiceValue, Option, Value } from "../../../src/analysis/flow/values.js";
import { contains, type Site } from "../../../src/analysis/source-file.js";

/** Tells the checks that may have let a path through from those that it is known to have failed. */

const MAX_TERMS = 4_000;
const MAX_NESTING = 12;

export interface Check {
  /** The outcome that passes it. */
  readonly passes: boolean;
  /** The helpers that gave the answer. What they tested on the way to a refusal counts for nothing. */
  readonly helpers?: readonly Site[];
}

type Outcome = Fact & { readonly subject: Value };

const isOutcome = (fact: Fact): fact is Outcome =>
  fact.subject !== undefined && (fact.name === "true" || fact.name === "false");

/** The value that `not x`, `x == false` or `x ~= nil` asks about, and how it came out, if that follows. */
function unwrapped(term: Value, holds: boolean): readonly [Value, boolean | undefined] | undefined {
  if (term.kind !== "operation") return undefined;
  const [left, right] = term.operands;
  if (term.operator === "not") return left && [left, !holds];
  const [value, literal] = left?.kind === "constant" ? [right, left] : [left, right];
  if (!value || literal?.kind !== "constant" || !["==", "!="].includes(term.operator)) return undefined;
  const equal = holds === (term.operator === "==");
  if (literal.value === null) return [value, equal ? false : undefined];
  return typeof literal.value === "boolean" ? [value, equal === literal.value] : undefined;
}

/** Whether an option cannot come out as `holds`: a constant, or the left side of an `and` or an `or`. */
function isRuledOut({ value, facts }: Option, holds: boolean): boolean {
  if (value.kind === "constant") return (value.value !== null && value.value !== false) !== holds;
  return facts !== undefined && findFact(facts, String(!holds), value) !== undefined;
}

/** What the tests on a path were computed from, as `guardsOf` gives it, less the checks that failed. */
export function unfailedTerms(path: Facts, checkOf: (term: Value) => Check | undefined): Set<Value> {
  const terms = new Set<Value>();
  const walked = new Set<Facts>();
  const judged = new Set<Fact>();
  const refusers: Site[] = [];
  const failures = { true: new Map<Value, boolean>(), false: new Map<Value, boolean>() };

  /** The outcomes in a list that have not been met yet, newest first. */
  const take = (facts: Facts | undefined): Outcome[] => {
    const taken: Outcome[] = [];
    for (let node = facts; node && !walked.has(node); node = node.rest) {
      walked.add(node);
      if (isOutcome(node.fact) && !judged.has(node.fact)) taken.push(node.fact);
      judged.add(node.fact);
    }
    return taken;
  };

  /** Oldest first, since a helper's answer comes before the tests that it recovers. True if any failed. */
  const judgeAll = (outcomes: readonly Outcome[], depth: number, inverted = false): boolean => {
    let failed = false;
    for (const { subject, name, site } of outcomes.toReversed()) {
      if (site && refusers.some((helper) => contains(helper, site))) continue;
      if (judge(subject, (name === "true") !== inverted, depth)) failed = true;
    }
    return failed;
  };

  /** An option that the outcome rules out was not taken, so its tests count the other way round. */
  const judgeOptions = ({ options }: ChoiceValue, holds: boolean, depth: number): boolean => {
    const left = options.filter((option) => !isRuledOut(option, holds));
    const out = options.filter((option) => isRuledOut(option, holds));
    const failed = [
      ...left.flatMap(({ value, facts }) => [judgeAll(take(facts), depth), judge(value, holds, depth)]),
      ...out.map(({ facts }) => judgeAll(take(facts), depth, true)),
    ].includes(true);
    // A helper that answers with a complaint passes by returning nothing.
    return failed && !holds && !options.some(({ value }) => typeof constantOf(value) === "string");
  };

  const hasFailed = (term: Value, holds: boolean, depth: number): boolean => {
    const check = checkOf(term);
    if (check && check.passes !== holds) refusers.push(...(check.helpers ?? []));
    if (check) return check.passes !== holds;
    const inner = unwrapped(term, holds);
    if (inner) return inner[1] !== undefined && judge(inner[0], inner[1], depth);
    return term.kind === "choice" && judgeOptions(term, holds, depth);
  };

  const opened = new Set<Value>();
  const judge = (term: Value, holds: boolean, depth: number): boolean => {
    const known = failures[holds ? "true" : "false"];
    let failed = known.get(term);
    if (failed === undefined) {
      known.set(term, (failed = depth < MAX_NESTING && hasFailed(term, holds, depth + 1)));
      // Its options have been judged one by one, and must not come back as its parts.
      if (term.kind === "choice" && depth < MAX_NESTING && !checkOf(term)) opened.add(term);
    }
    if (!failed) terms.add(term);
    return failed;
  };

  judgeAll(take(path), 0);
  for (const term of terms) {
    if (terms.size > MAX_TERMS) break;
    if (opened.has(term)) continue;
    for (const part of partsOf(term)) terms.add(part);
    if (term.kind === "choice") for (const { facts } of term.options) judgeAll(take(facts), 0);
  }
  return terms;
}
