import { stringOf } from "../flow/resolve.js";
import type { Event, Run } from "../flow/run.js";
import { labelOf } from "../flow/terms.js";
import { external, type Value } from "../flow/values.js";
import { memoized } from "../memoized.js";
import { queriesIn } from "../models/stores/queries.js";
import { comparisonsIn, type Compare, type Operand, type Query, type Verb } from "../models/stores/query.js";

/** A query, or the setting of a member, as the rules about workflows read it. */
export interface Access {
  readonly event: Event;
  readonly verb: Verb | "set";
  /** Empty where it is not known. */
  readonly table: string;
  /** What is written, by column. What the store computes is an external, named by its parts. */
  readonly fields: ReadonlyMap<string, Value>;
  /** It may write columns beyond `fields`. */
  readonly open: boolean;
  /** The comparisons that pick the rows. */
  readonly tests: readonly Compare[];
}

/** The columns, functions and values of an operand, by name. */
export function namesOfOperand(operand: Operand): string[] {
  if (operand.kind === "computed") return [operand.by, ...operand.parts.flatMap(namesOfOperand)];
  return [operand.kind === "column" ? operand.name : (stringOf(operand) ?? labelOf(operand))];
}

function ofQuery({ call, verb, table, values, overwrites, spread, where }: Query): Access[] {
  const isProposed = (value: Operand): boolean => value.kind === "column" && value.table === "excluded";
  const written = [...values, ...[...(overwrites ?? [])].filter(([, value]) => !isProposed(value))];
  const valueOf = (operand: Operand): Value =>
    operand.kind === "column" || operand.kind === "computed"
      ? external(`?${namesOfOperand(operand).join(" ")}`)
      : operand;
  const fields = new Map(written.map(([column, value]) => [column, valueOf(value)]));
  const access = { verb: overwrites ? "write" : verb, table, fields, open: spread.length > 0 };
  return call ? [{ ...access, event: call, tests: comparisonsIn(where) }] : [];
}

function ofStore(event: Event): Access[] {
  const key = event.kind === "store" ? stringOf(event.key) : undefined;
  if (event.kind !== "store" || key === undefined) return [];
  return [{ event, verb: "set", table: "", fields: new Map([[key, event.value]]), open: false, tests: [] }];
}

export const accessesIn = memoized((run: Run): readonly Access[] =>
  [...queriesIn(run).flatMap(ofQuery), ...run.events.flatMap(ofStore)].sort((a, b) => a.event.index - b.event.index),
);

/** The names in what picks its rows. */
export const namesFiltered = ({ tests }: Access): string[] =>
  tests.flatMap(({ left, right }) => [left, right].flatMap(namesOfOperand));

/** The value that an access writes to the first column with such a name. */
export function writtenTo({ fields }: Access, isColumn: (name: string) => boolean): Value | undefined {
  return [...fields].find(([column]) => isColumn(column))?.[1];
}
