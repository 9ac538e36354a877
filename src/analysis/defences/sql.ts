import type { Site } from "../source-file.js";
import { compare, contains, truthOf } from "./conditions.js";
import { and, atom, not, or, type Formula } from "./formula.js";
import { columnNamed, operandOf, SEARCHED, type Query } from "./rows.js";
import { indexOf, isGroup, parseSql, split, statementsIn, tokenize, wordOf } from "./sql-syntax.js";
import type { Syntax, Token } from "./sql-syntax.js";
import { combine, constant, HOLE, list, unknown, type Term } from "./terms.js";

const COMPARISONS = new Map([
  ["=", "=="],
  ["<>", "!="],
  ...["==", "!=", "<", "<=", ">", ">="].map((same) => [same, same] as const),
]);
const CURRENT_TIME = /^(?:now|current_timestamp|unixepoch|datetime|clock_timestamp)$/;

class SqlReader {
  constructor(
    private readonly source: Site,
    private readonly parameters: Term | undefined,
    /** Tells a subquery's columns from those of the query round it. */
    private readonly scope = "",
  ) {}

  query({ verb, table, inserted, assigned, joins, filters, locks }: Syntax): Query {
    const columns = new Map<string, Term>();
    for (const [name, value] of inserted) columns.set(name.toLowerCase(), this.written(value));
    for (const [name, value] of assigned)
      columns.set(`${verb === "insert" ? "existing " : ""}${name.toLowerCase()}`, this.written(value));
    for (const filter of filters) {
      const searched =
        indexOf(filter, "match") < 0 ? undefined : this.bound(filter.slice(indexOf(filter, "match") + 1).slice(0, 1));
      if (searched) columns.set(SEARCHED, searched);
    }
    const where = and(...[...joins, ...filters].map((filter) => this.condition(filter)));
    return { verb, table: table.toLowerCase(), columns, where, locks };
  }

  /** Where the words of a predicate are in the source, if they are written there in one piece. */
  private siteOf(tokens: readonly Token[]): Site {
    const flatten = (token: Token): string[] => (isGroup(token) ? token.flatMap(flatten) : [token.text]);
    const words = tokens
      .flatMap(flatten)
      .slice(0, 8)
      .map((word) => word.replace(/\W/g, "\\$&"));
    const { file, start, end } = this.source;
    const match = new RegExp(words.join('[\\s()"]*')).exec(file.text.slice(start, end));
    return match ? { file, start: start + match.index, end: start + match.index + match[0].length } : this.source;
  }

  private bound([only, more]: readonly Token[]): Term | undefined {
    const parameter = !only || more || isGroup(only) ? undefined : only.parameter;
    const { items, fields = items?.[0]?.fields } = this.parameters ?? {};
    return typeof parameter === "string" ? fields?.get(parameter) : items?.[parameter ?? -1];
  }

  private written(tokens: readonly Token[]): Term {
    return this.bound(tokens) ?? this.value(tokens);
  }

  private value(tokens: readonly Token[]): Term {
    const [only] = tokens;
    const site = this.source;
    if (CURRENT_TIME.test(wordOf(only)) && tokens.length <= 2) return operandOf(undefined, site);
    if (tokens.length !== 1 || !only) {
      const operator = tokens.some((token) => wordOf(token) === "+") ? "+" : "sql";
      return combine(
        operator,
        tokens.map((token) => this.value([token])),
        site,
      );
    }
    if (isGroup(only)) return this.value(only);
    const word = wordOf(only);
    if (only.parameter !== undefined || word === HOLE) return operandOf(this.bound(tokens), site);
    if (word.startsWith("'")) return constant(only.text.slice(1, -1), site);
    if (/^\d/.test(word)) return constant(Number(word), site);
    if (word === "null" || word === "true" || word === "false")
      return constant(word === "null" ? null : Number(word === "true"), site);
    return columnNamed(only.text.replace(/^.*\./, ""), site, this.scope);
  }

  condition(tokens: readonly Token[]): Formula {
    return or(...split(tokens, "or").map((way) => and(...split(way, "and").map((part) => this.predicate(part)))));
  }

  private subquery(tokens: readonly Token[], site: Site): Formula {
    const reader = new SqlReader(this.source, this.parameters, `${this.scope}sub`);
    const queries = statementsIn(tokens).map((syntax) => reader.query(syntax));
    return and(
      ...queries.map(({ table, where }) => and(atom("true", [unknown(table, site, `rows(${table})`)], site), where)),
    );
  }

  private predicate(written: readonly Token[]): Formula {
    // A part that the program fills in can only be read as adding no condition.
    const tokens = wordOf(written.at(-1)) === HOLE && written.length > 3 ? written.slice(0, -1) : written;
    const [first, last] = [tokens[0], tokens.at(-1)];
    if (!first || (tokens.length === 1 && wordOf(first) === HOLE)) return true;
    if (tokens.length === 1 && isGroup(first)) return this.condition(first);
    const site = this.siteOf(tokens);
    const negation = indexOf(tokens, "not");
    if (negation >= 0) return not(this.plain(tokens.toSpliced(negation, 1), last, site));
    return this.plain(tokens, last, site);
  }

  private plain(tokens: readonly Token[], last: Token | undefined, site: Site): Formula {
    if (isGroup(last) && wordOf(last[0]) === "select") return this.subquery(last, site);
    if (isGroup(last) && tokens.length === 1) return this.condition(last);
    const at = tokens.findIndex((token) => COMPARISONS.has(wordOf(token)) || ["in", "is"].includes(wordOf(token)));
    if (at < 0) return truthOf(this.value(tokens), site);
    const [left, operator] = [this.value(tokens.slice(0, at)), wordOf(tokens[at])];
    if (operator === "in" && isGroup(last)) {
      const items = split(last, ",").map((item) => this.value(item));
      return contains(list(items, false, site), left, site);
    }
    return compare(COMPARISONS.get(operator) ?? "==", left, this.value(tokens.slice(at + 1)), site) ?? true;
  }
}

/** What the statements in a text do. None if it is not SQL. */
export function readSql({ text = "", site }: Term, parameters?: Term): Query[] {
  return parseSql(text).map((syntax) => new SqlReader(site, parameters).query(syntax));
}

/** A piece of SQL that a query builder takes as a condition. */
export function readSqlCondition({ text = "", site }: Term, parameters?: Term): Formula {
  return new SqlReader(site, parameters).condition(tokenize(text));
}
