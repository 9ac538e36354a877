import type { Site } from "../source-file.js";
import type { Invocation } from "./builtins.js";
import { and, not } from "./formula.js";
import type { Guard, Outcome } from "./profile.js";
import { builtQuery } from "./query-builders.js";
import type { Reading, Variables } from "./reading.js";
import { isLog } from "./roles.js";
import type { Query } from "./rows.js";
import { readSql, readSqlCondition } from "./sql.js";
import { list, type Term } from "./terms.js";
import { means } from "./vocabulary.js";

const CONDITION = /^\s*\(?[\w."]+\s+(?:[<>]=?|!?=|IS|IN)\s[^;]*\s(?:AND|OR)\s/;

/** What was noted of a query that may still be added to, and in which region. */
const drafts = new WeakMap<Query | Term, { region: Variables; guards: Guard[]; outcomes: Outcome[] }>();

function note(reading: Reading, query: Query, source: Site, site: Site, draft: Query | Term = query): void {
  const { verb, table, where, columns } = query;
  const { guards, outcomes } = reading.profile;
  const [firstGuard, firstOutcome] = [guards.length, outcomes.length];
  reading.guard(not(where), source, { manner: "query", tested: [], said: [table, verb], query });
  const weight = verb === "select" || verb === "filter" ? "none" : "acts";
  reading.outcome({ kind: "query", name: `${verb} ${table}`, fields: columns, weight }, site, where);
  // `mayApprove ? actor : null` records an approval under a condition, as an `if` would.
  for (const [name, { options = [] }] of columns) {
    const written = options.filter(({ term }) => term.value !== null);
    if (written.length === options.length || !means(name, "approvedBy", reading.plan.names)) continue;
    for (const { when, term } of written)
      reading.outcome({ kind: "store", name, fields: new Map([[name, term]]), weight }, site, and(where, when));
  }
  drafts.set(draft, {
    region: reading.variables,
    guards: guards.slice(firstGuard),
    outcomes: outcomes.slice(firstOutcome),
  });
}

/** A longer chain stands for its start, so that it does not matter over how many statements it is written. */
function withdraw({ profile, variables }: Reading, query: Query | Term): void {
  const draft = drafts.get(query);
  if (draft?.region !== variables) return;
  const remove = <T>(from: T[], items: readonly T[]): void => {
    for (const item of items) if (from.includes(item)) from.splice(from.lastIndexOf(item), 1);
  };
  remove(profile.guards, draft.guards);
  remove(profile.outcomes, draft.outcomes);
}

/** Notes the SQL that a call runs, if any. */
export function noteSql(reading: Reading, { method, receiver, args, site }: Invocation): Query | undefined {
  const prepared =
    receiver?.tip === "prepare" || receiver?.tip === "query" ? receiver.parts.find(({ text }) => text) : undefined;
  const options = args[0]?.operator === "record" ? args[0].fields : undefined;
  const source = prepared ?? options?.get("text") ?? options?.get("sql") ?? args.slice(0, 2).find(({ text }) => text);
  if (!source || isLog(method)) return undefined;
  const queries = readSql(
    source,
    prepared
      ? list(args, false, site)
      : (options?.get("values") ?? options?.get("args") ?? args[args.indexOf(source) + 1]),
  );
  if (prepared) withdraw(reading, prepared);
  for (const query of queries) note(reading, query, source.site, site, source);
  return queries.at(-1);
}

/** Notes the SQL that a function returns for its caller to run. */
export function noteReturnedSql(reading: Reading, value: Term, site: Site): void {
  if (!reading.frame.outermost) return;
  for (const source of [value, ...(value.fields?.values() ?? [])])
    for (const query of readSql(source)) note(reading, query, source.site, site);
  // A condition alone, as text or in a tagged template, may end up in any statement.
  const piece = value.operator === "call" ? value.parts[1] : value;
  if (piece && CONDITION.test(piece.text ?? "")) {
    const query = { verb: "filter", table: "", where: readSqlCondition(piece), columns: new Map(), locks: false };
    note(reading, query, piece.site, site);
  }
}

/** Notes the query that a call builds, and returns it for the next call of the chain. */
export function noteBuiltQuery(reading: Reading, call: Invocation): Query | undefined {
  const [query, earlier] = [builtQuery(call), call.receiver?.query];
  if (query && query !== earlier) {
    if (earlier) withdraw(reading, earlier);
    note(reading, query, call.site, call.site);
  }
  return query;
}
