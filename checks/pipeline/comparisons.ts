import type { Run } from "../../src/analysis/flow/run.js";
import type { Value } from "../../src/analysis/flow/values.js";
import type { Site } from "../../src/analysis/source-file.js";
import { comparisonsIn } from "../workflow/evidence.js";

export interface Equality {
  readonly site: Site;
  readonly value: Value;
  readonly other: Value;
}

/** Every `==` and `!=` that a run tests or returns, once from each side. */
export function equalitiesIn({ events, returns }: Run): Equality[] {
  const outcomes = [
    ...events.map((event) => (event.kind === "test" ? event.value : event.kind === "call" ? event.result : undefined)),
    ...returns.map(({ value }) => value),
  ];
  return [...new Set(outcomes.flatMap(comparisonsIn))].flatMap(({ operator, operands: [left, right], site }) =>
    site && left && right && (operator === "==" || operator === "!=")
      ? [
          { site, value: left, other: right },
          { site, value: right, other: left },
        ]
      : [],
  );
}
