import type { Run } from "../../src/analysis/flow/run.js";
import { partsOf } from "../../src/analysis/flow/terms.js";
import type { Value } from "../../src/analysis/flow/values.js";
import { memoized } from "../../src/analysis/memoized.js";
import type { Site } from "../../src/analysis/source-file.js";

export interface Equality {
  readonly site: Site;
  readonly value: Value;
  readonly other: Value;
}

/** Every `==` and `!=` that a run tests or returns, once from each side. */
export const equalitiesIn = memoized(({ events, returns }: Run): readonly Equality[] => {
  const terms = new Set<Value>();
  const add = (value: Value | undefined): void => {
    if (value?.kind === "choice" || value?.kind === "operation") terms.add(value);
  };
  for (const event of events)
    add(event.kind === "test" ? event.value : event.kind === "call" ? event.result : undefined);
  for (const { value } of returns) add(value);
  const equalities: Equality[] = [];
  for (const term of terms) {
    partsOf(term).forEach(add);
    if (term.kind !== "operation" || (term.operator !== "==" && term.operator !== "!=")) continue;
    const { site, operands } = term;
    const [left, right] = operands;
    if (site && left && right)
      equalities.push({ site, value: left, other: right }, { site, value: right, other: left });
  }
  return equalities;
});
