import type { EventBase } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import { comparisonBy } from "../../models/values.js";
import { namesPredicate, namesQuestion } from "../../names/defences.js";
import { and, not, or, type Formula } from "../formula.js";
import type { Draft } from "./draft.js";
import { readReturnedSql } from "./read-queries.js";
import { usesWrittenIn } from "./read-writes.js";
import { isGrant, isRejection } from "./refusals.js";
import type { Exact, Step } from "./row.js";
import { byOf, isCall, literalOf, namesOf, partsOf, tipOf } from "./spelling.js";

function isCondition(value: Value): boolean {
  if (value.kind === "choice") return value.options.some((option) => isCondition(option.value));
  if (value.kind === "result") return comparisonBy(value.call) !== undefined;
  return value.kind === "operation" && /^(?:not|in|[<>]=?|[!=]=)$/.test(value.operator);
}

/** A condition that is returned is a branch between the two answers. */
export function readResult(row: Draft, exit: EventBase, value: Value, answer: Exact | undefined, when: Formula): void {
  const { isOutermost, passes, within } = row.contextOf(exit.stack);
  const term = answer ?? row.exact.of(value);
  const form = exit.stack?.function.form;
  const isSelector = form !== undefined && row.selectors.has(form);
  const note = (name: string, weight: Step["weight"], condition: Formula, result: Exact): void =>
    row.add(exit, row.filtered(and(when, condition), [value]), {
      kind: "return",
      name,
      fields: new Map([["result", result]]),
      weight,
      uses: usesWrittenIn(result, exit.site),
    });
  const isAnswer = passes !== undefined && term.kind !== "constant" && byOf(term) !== "record";
  const asks =
    isAnswer && (isSelector || namesQuestion(within.at(-1) ?? "") || (isCall(term) && namesPredicate(tipOf(term))));
  if (asks || (!answer && isCondition(value))) {
    const passing = row.conditions.outcomeOf(value, passes !== false, exit.site);
    const manner = isSelector ? "filters" : passes === undefined ? "skips" : "rejects";
    if (isOutermost || isSelector) row.refuse(exit, when, not(passing), { manner, tested: namesOf(term), said: [] });
    if (isOutermost) note(String(passes ?? true), passes === undefined ? "ends" : "grants", passing, term);
    return;
  }
  const options =
    !answer && value.kind === "choice" && byOf(term) === "either" && value.options.length <= 8 ? value.options : [];
  const results = options.map((option) => [row.conditions.pathTo(option.facts), row.exact.of(option.value)] as const);
  const judge = { passes, names: row.plan.names };
  const granting = or(
    ...results.flatMap(([condition, result]) => (isGrant(result, { ...judge, passes: undefined }) ? [condition] : [])),
  );
  if (granting !== false) row.refuse(exit, when, not(granting), { manner: "rejects", tested: [], said: namesOf(term) });
  if (!isOutermost) return;
  readReturnedSql(row, exit, value, when);
  for (const [condition, result] of results.length > 0 ? results : [[true, term] as const]) {
    const grants = isGrant(result, judge);
    const literal = literalOf(byOf(result) === "list" ? partsOf(result)[0] : result);
    const name =
      result.kind === "constant"
        ? String(literal ?? "nothing")
        : grants
          ? tipOf(result)
          : literal
            ? String(literal)
            : "a result";
    note(name, grants ? "grants" : isRejection(result, judge) ? "none" : "ends", condition, result);
  }
}
