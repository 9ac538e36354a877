import type { Call, EventBase } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import { queriesMadeBy } from "../../models/stores/queries.js";
import { comparisonsIn, queryOn, type Operand, type Query } from "../../models/stores/query.js";
import { conditionIn, statementsRunBy } from "../../models/stores/statements.js";
import { and, not, type Formula } from "../formula.js";
import { ownTerm } from "../terms.js";
import type { Draft } from "./draft.js";
import { made } from "./exact-terms.js";
import type { Exact } from "./row.js";
import { textIn } from "./spelling.js";

/** The name under which a query keeps its full-text expression among its columns. */
export const SEARCHED = "full-text expression";
const CONDITION = /^\s*\(?[\w."]+\s+(?:[<>]=?|!?=|IS|IN)\s[^;]*\s(?:AND|OR)\s/;

export function readQuery(row: Draft, at: EventBase, query: Query, when: Formula): void {
  const { verb, table, values, site = at.site } = query;
  const termOf = (operand: Operand): Exact => {
    if (operand.kind === "column") return ownTerm(operand.name);
    return operand.kind === "computed" ? made(operand.by, operand.parts.map(termOf)) : row.exact.of(operand);
  };
  const fields = new Map([...values].map(([column, value]) => [column.toLowerCase(), termOf(value)]));
  const search = comparisonsIn(query.where).find(({ operator }) => operator === "matches");
  if (search) fields.set(SEARCHED, termOf(search.right));
  const where = row.conditions.whereOf(query);
  row.refuse({ site, stack: at.stack }, when, not(where), { manner: "query", tested: [], said: [table], query });
  const weight = verb === "read" ? "none" : "acts";
  row.add(at, and(when, where), { kind: "query", name: `${verb} ${table.toLowerCase()}`, fields, weight });
}

/** SQL that a function returns is taken to be run. */
export function readReturnedSql(row: Draft, exit: EventBase, value: Value, when: Formula): void {
  const fields =
    value.kind === "object" ? [...(value.cells?.values() ?? [])].map(({ writes }) => writes?.[0]?.value) : [];
  for (const text of [value, ...fields]) {
    if (!text || text.kind === "object") continue;
    const call = { ...exit, kind: "call", name: "", method: "", args: [text], targets: [] } as unknown as Call;
    const isRun = text.kind === "result" && queriesMadeBy(text.call).length > 0;
    for (const query of isRun ? [] : statementsRunBy(call, true)) readQuery(row, exit, query, when);
    const template = text.kind === "result" && text.call.style === "tag" ? text.call.args : [text];
    const words = template.map((part) => textIn(row.exact.of(part)) ?? "?").join("");
    const where = CONDITION.test(words) ? conditionIn(call, [text]) : undefined;
    if (where) readQuery(row, exit, { ...queryOn("", text.site), where }, when);
  }
}
