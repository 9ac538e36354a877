import { isGroup, parseSql, render, wordOf, type Token, type Word } from "../../src/analysis/defences/sql-syntax.js";
import { contentsAt } from "../../src/analysis/flow/flows.js";
import { candidatesOf, stringOf } from "../../src/analysis/flow/resolve.js";
import type { Call, Event, Run } from "../../src/analysis/flow/run.js";
import { labelOf } from "../../src/analysis/flow/terms.js";
import { constant, external, NIL, type Value } from "../../src/analysis/flow/values.js";
import { textOf } from "../../src/analysis/source-file.js";
import { HOLE, templateOf } from "./names.js";

/** Reads and writes of stored records in one shape, whether by SQL, through an ORM, or by setting a member. */
export interface Access {
  readonly event: Event;
  readonly verb: "select" | "insert" | "update" | "delete" | "set";
  /** Empty where it is not known. */
  readonly table: string;
  /** What is written, by column. SQL that computes a value gives an external named by that SQL. */
  readonly fields: ReadonlyMap<string, Value>;
  /** It may write columns beyond `fields`. */
  readonly open: boolean;
  /** The text that picks the rows. */
  readonly where: string;
}

const RUNS_SQL = /^(?:run|get|all|iterate|exec|execute\w*|query|raw|fetch\w*|sql|\$\w+Raw\w*|pragma)$/;
const ORM_WRITE = /^(?:update|updateMany|updateOne|update_one|findOneAndUpdate|set|values|create|insert|upsert)$/;
/** How many events after a call to look through for the rest of its chain. */
const MAX_CHAINED = 30;
const ORM_READ = /^(?:findMany|findFirst|findAll|find|filter|filter_by|where)$/;

function membersOf(value: Value | undefined, at: Event): [string | undefined, Value][] {
  return value?.kind === "object" ? contentsAt(value, at).map((write) => [stringOf(write.key), write.value]) : [];
}

/** A statement's text and the values that are bound to it. */
export function sqlOf(call: Call): { sql: string; bound: readonly Value[] } | undefined {
  const { args, receiver } = call;
  if (call.style === "tag") {
    const sql = args.map((part, index) => (index % 2 === 0 ? (stringOf(part) ?? "") : "?")).join("");
    return { sql, bound: args.filter((_, index) => index % 2 === 1) };
  }
  if (call.targets.length > 0 || !RUNS_SQL.test(call.method)) return undefined;
  const prepared = receiver && candidatesOf(receiver).find((value) => value.kind === "result");
  const isPrepared = prepared && /^(?:prepare|query)$/.test(prepared.call.method);
  const [given, bound] = isPrepared ? [prepared.call.args[0], args] : [args[0], args.slice(1)];
  const text = given?.kind === "result" && given.call.method === "text" ? given.call.args[0] : given;
  return text && { sql: templateOf(text), bound };
}

function fromSql(call: Call): Access | undefined {
  const { sql = "", bound = [] } = sqlOf(call) ?? {};
  const statement = parseSql(sql).at(-1);
  if (!statement) return undefined;
  const packed = bound.length === 1 ? membersOf(bound[0], call) : [];
  const positional = packed.length > 0 ? packed.map(([, value]) => value) : bound;
  const boundTo = ({ parameter }: Word): Value | undefined =>
    typeof parameter === "string" ? packed.find(([key]) => key === parameter)?.[1] : positional[parameter ?? -1];
  const valueOf = (tokens: readonly Token[]): Value => {
    const [[only, more], text] = [tokens, render(tokens)];
    if (/^null$/i.test(text)) return NIL;
    if (/^(?:'[^']*'|\d+)$/.test(text)) return constant(text.startsWith("'") ? text.slice(1, -1) : Number(text));
    return (only && !more && !isGroup(only) ? boundTo(only) : undefined) ?? external(`?${text}`);
  };
  const { verb, table, inserted, assigned, filters } = statement;
  const written = [...inserted, ...assigned].filter(([, [first]]) => !wordOf(first).startsWith("excluded."));
  const spell = (word: Word): string =>
    word.parameter === undefined ? word.text : `'${stringOf(boundTo(word)) ?? "?"}'`;
  return {
    event: call,
    verb: /\bdo update\b|\bor replace\b|\bduplicate key\b/i.test(sql) ? "update" : verb,
    table: table === HOLE ? "" : table,
    fields: new Map(written.map(([column, tokens]) => [column, valueOf(tokens)])),
    open: sql
      .split(/\bwhere\b/i, 1)
      .join()
      .includes(HOLE),
    where: filters.map((filter) => render(filter, spell)).join(" "),
  };
}

/** The calls that are chained to this one pick its rows: `.where(…)`, `.filter(…)`. */
function chainOf(call: Call): string {
  const chained = call.run.events
    .slice(call.index, call.index + MAX_CHAINED)
    .findLast(({ kind, site }) => kind === "call" && site.file === call.site.file && site.start === call.site.start);
  return textOf((chained ?? call).site);
}

function fromOrm(call: Call): Access | undefined {
  if (call.targets.length > 0 || !call.receiver || call.receiver.kind === "object") return undefined;
  const table = labelOf(call.receiver).replace(/^.*\./, "");
  const access = { event: call, table, fields: new Map<string, Value>(), open: false };
  if (ORM_READ.test(call.method)) return { ...access, verb: "select", where: chainOf(call) };
  if (!ORM_WRITE.test(call.method)) return undefined;
  const records = call.args.filter((arg) => arg.kind === "object");
  const nested = records
    .flatMap((record) => membersOf(record, call))
    .find(([key]) => /^(?:data|\$set)$/.test(key ?? ""));
  const record = nested?.[1] ?? records.find((arg) => !membersOf(arg, call).some(([key]) => key === "where"));
  for (const [key, value] of [...membersOf(record, call), ...(call.named ?? [])])
    if (key) access.fields.set(key, value);
  if (access.fields.size === 0) return undefined;
  const open = Boolean(call.moreNamed) || (record?.kind === "object" && record.bases.length > 0);
  const where = /(?:\bwhere|\.filter\w*)\s*[:(][^]*?(?=\bdata\s*:|\.update\(|\.values\(|$)/.exec(chainOf(call));
  return { ...access, verb: /create|insert/.test(call.method) ? "insert" : "update", open, where: where?.[0] ?? "" };
}

function accessOf(event: Event): Access | undefined {
  if (event.kind === "call") return fromSql(event) ?? fromOrm(event);
  const key = event.kind === "store" ? stringOf(event.key) : undefined;
  if (event.kind !== "store" || key === undefined) return undefined;
  return { event, verb: "set", table: "", fields: new Map([[key, event.value]]), open: false, where: "" };
}

const accesses = new WeakMap<Run, readonly Access[]>();

export function accessesIn(run: Run): readonly Access[] {
  let found = accesses.get(run);
  if (!found) accesses.set(run, (found = run.events.flatMap((event) => accessOf(event) ?? [])));
  return found;
}

/** The value that an access writes to the first column with such a name. */
export function writtenTo({ fields }: Access, isColumn: (name: string) => boolean): Value | undefined {
  return [...fields].find(([column]) => isColumn(column))?.[1];
}
