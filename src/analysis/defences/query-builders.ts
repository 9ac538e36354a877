import type { Invocation } from "./builtins.js";
import { and, not, or, type Formula } from "./formula.js";
import { columnTest, filterOf, operatorNamed } from "./row-filters.js";
import type { Query } from "./rows.js";
import { readSqlCondition } from "./sql.js";
import { list, record, type Term } from "./terms.js";
import { phraseOf } from "./vocabulary.js";

const WHERE = /^(?:(and|or) )?where(?: (not in|not null|null|not|in|raw))?$/;
const PYTHON_FILTER = /^(?:filter|filter by|exclude|get object or 404)$/;
/** These take a filter first and, where they write, the changes second. */
const BY_EXAMPLE = /^(?:find one(?: by| and \w+)?|(?:update|delete) (?:one|many)|count documents)$/;
const WRITES = /^(?:a?update|set|values|soft delete|a?delete|del|destroy)\b| and (?:update|delete)$/;
const LOCKS = /^(?:(?:select |with )?for (?:no key )?update|for share|set lock|for)$/;
const MAX_CHAIN = 12;

const verbOf = (method: string): string | undefined =>
  WRITES.test(method) ? (/del|destroy/.test(method) ? "delete" : "update") : undefined;
const fieldsOf = (value: Term | undefined): ReadonlyMap<string, Term> | undefined =>
  value?.operator === "record" ? value.fields : undefined;

/** What the calls before the first condition say: `db.update(jobs).set({ … })`. */
function queryBefore({ receiver, args }: Invocation): Query {
  let query: Query = { verb: "select", table: "", where: true, columns: new Map(), locks: false };
  let link = receiver ?? args[0];
  for (let count = 0; link?.operator === "call" && count < MAX_CHAIN; count++) {
    const [method, [previous, argument]] = [phraseOf(link.tip), link.parts];
    const named = /^(?:from|update|delete|query|select from|delete from|update table|knex|db|trx|tx)$/.test(method);
    query = {
      ...query,
      verb: verbOf(method) ?? query.verb,
      table: named && argument ? (argument.text ?? argument.names[0] ?? "") : query.table,
      columns: (verbOf(method) && fieldsOf(argument)) || query.columns,
      locks: query.locks || LOCKS.test(method),
    };
    link = previous;
  }
  const model = link?.tip === "objects" || link?.tip === "query" ? link.names[1] : link?.names[0];
  return { ...query, table: phraseOf(query.table || (model ?? "")) };
}

/** `where("state", "=", "ready")`, `whereNull("owner")`, `where(a, b)` and their kin. */
function whereOf(form: string, { args, named, site }: Invocation): Formula {
  const [first, second, third] = args;
  if (first?.text === undefined) {
    const all = and(...[...args, ...(named.size > 0 ? [record(named, site)] : [])].map((arg) => filterOf(arg, site)));
    return form === "not" ? not(all) : all;
  }
  if (form === "raw" || /\s/.test(first.text))
    return readSqlCondition(first, second?.items ? second : list(args.slice(1), false, site));
  const operator = (third ? operatorNamed(second?.text ?? "") : undefined) ?? operatorNamed(form) ?? "==";
  return columnTest(first, operator, third ?? second, { ...site, start: Math.max(site.start, first.site.start) });
}

/** The query that a call of an ORM or a query builder makes, or adds to. Nothing for any other call. */
export function builtQuery(call: Invocation): Query | undefined {
  const { receiver, args, named, site } = call;
  const method = phraseOf(call.method);
  const earlier = receiver?.query;
  const narrowed = (where: Formula, join = and): Query => {
    const query = earlier ?? queryBefore(call);
    return { ...query, where: earlier ? join(query.where, where) : where };
  };
  const writing = (query: Query, changes: Term | undefined): Query => {
    const written = fieldsOf(changes);
    const columns = fieldsOf(written?.get("data") ?? written?.get("$set")) ?? written ?? named;
    return { ...query, verb: verbOf(method) ?? query.verb, columns: verbOf(method) ? columns : query.columns };
  };
  const where = receiver && WHERE.exec(method);
  if (where && !/^(?:np|numpy|torch)$/.test(receiver.tip))
    return narrowed(whereOf(where[2] ?? "", call), where[1] === "or" ? or : and);
  const isModel = earlier !== undefined || receiver?.tip === "objects" || LOCKS.test(phraseOf(receiver?.tip ?? ""));
  const filters = PYTHON_FILTER.test(method)
    ? receiver !== undefined || named.size > 0
    : isModel && /^a?get$/.test(method);
  if (site.file.language === "python" && filters && args.every(({ text }) => text === undefined))
    return narrowed(whereOf(method === "exclude" ? "not" : "", receiver ? call : { ...call, args: [] }));
  const options = receiver && args.find((arg) => fieldsOf(arg)?.has("where"));
  const given = options?.fields?.get("where");
  if (options && given) {
    const query = narrowed(filterOf(given, options.site));
    const changes = options.fields?.get("data") ?? options.fields?.get("update") ?? args.find((arg) => arg !== options);
    return writing({ ...query, table: options.fields?.get("model")?.text ?? query.table }, changes);
  }
  if (receiver && args[0] && fieldsOf(args[0]) && BY_EXAMPLE.test(method))
    return writing(narrowed(filterOf(args[0], site)), args[1]);
  if (earlier && LOCKS.test(method)) return { ...earlier, locks: true };
  // Django's `values` picks columns to read, by name.
  const picks = method === "values" && earlier?.verb === "select";
  return earlier && verbOf(method) && !picks ? writing(earlier, args[0]) : earlier;
}
