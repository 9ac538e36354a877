import type { Site } from "../source-file.js";
import { compare, contains, truthOf } from "./conditions.js";
import { and, atom, not, or, type Formula } from "./formula.js";
import { combine, constant, list, term, unknown, type Term } from "./terms.js";

const STATEMENT =
  /^\s*(?:select\s[^]*\bfrom\s|update\s[^]*\bset\s|delete\s+from\s|insert\s[^]*?into\s|with\s+\w+\s+as\s)/i;
const TOKEN = /--[^\n]*|\/\*[^]*?\*\/|'(?:[^']|'')*'|%\(\w+\)s|%s|::|[:$@?]?\w+(?:\.\w+)*|<>|[<>!=]=|[^\s"`]/g;
const PLACEHOLDER = /^(?:[?\0]|%s$|%\(|[:$@]\w)/;
const CLAUSE_END = new Set([
  "where",
  "order",
  "group",
  "limit",
  "returning",
  "having",
  "union",
  "for",
  ";",
  "join",
  "left",
  "inner",
]);
const COMPARISONS = new Map([
  ["=", "=="],
  ["<>", "!="],
  ...["==", "!=", "<", "<=", ">", ">="].map((same) => [same, same] as const),
]);

/** A word, or what stands between parentheses. */
type Token = { readonly text: string; readonly position: number } | readonly Token[];

export interface Statement {
  readonly verb: string;
  readonly table: string;
  /** What a row must satisfy. Columns have no table alias, and every parameter is alike. */
  readonly where: Formula;
  /** What it writes to each column. */
  readonly columns: ReadonlyMap<string, Term>;
}

const isGroup = (token: Token | undefined): token is readonly Token[] => Array.isArray(token);
const wordOf = (token: Token | undefined): string => (!token || isGroup(token) ? "" : token.text.toLowerCase());
const indexOf = (tokens: readonly Token[], word: string): number => tokens.findIndex((token) => wordOf(token) === word);

function tokenize(text: string): Token[] {
  const open: Token[][] = [[]];
  let position = 0;
  for (const token of text.match(TOKEN) ?? []) {
    if (token.startsWith("--") || token.startsWith("/*")) continue;
    if (token === "(") {
      const group: Token[] = [];
      open.at(-1)?.push(group);
      open.push(group);
    } else if (token !== ")") open.at(-1)?.push({ text: token, position: /^(?:\?|%s)$/.test(token) ? position++ : -1 });
    else if (open.length > 1) open.pop();
  }
  return open[0] ?? [];
}

function split(tokens: readonly Token[], separator: string): Token[][] {
  const runs: Token[][] = [[]];
  for (const token of tokens) {
    if (wordOf(token) === separator) runs.push([]);
    else runs.at(-1)?.push(token);
  }
  return runs;
}

function clauses(tokens: readonly Token[], keyword: string): Token[][] {
  return split(tokens, keyword)
    .slice(1)
    .map((rest) => {
      const end = rest.findIndex((token) => CLAUSE_END.has(wordOf(token)));
      return end < 0 ? rest : rest.slice(0, end);
    });
}

class SqlReader {
  constructor(
    private readonly source: Site,
    private readonly parameters: Term | undefined,
    /** Tells a subquery's columns from those of the query round it. */
    private readonly scope = "",
  ) {}

  statement(tokens: readonly Token[]): Statement {
    const verb = wordOf(tokens[0]);
    const tableAt = verb === "update" ? 1 : indexOf(tokens, verb === "insert" ? "into" : "from") + 1;
    const columns = new Map<string, Term>();
    const [names, values] = [tokens[tableAt + 1], tokens[indexOf(tokens, "values") + 1]];
    if (verb === "insert" && isGroup(names) && isGroup(values)) {
      const written = split(values, ",");
      split(names, ",").forEach(([name], index) => columns.set(wordOf(name), this.written(written[index] ?? [])));
    }
    for (const [name, , ...value] of clauses(tokens, "set").flatMap((clause) => split(clause, ",")))
      columns.set(`${verb === "insert" ? "existing " : ""}${wordOf(name)}`, this.written(value));
    const filters = [...(verb === "insert" ? [] : clauses(tokens, "on")), ...clauses(tokens, "where")];
    return {
      verb,
      table: wordOf(tokens[tableAt]),
      columns,
      where: and(...filters.map((filter) => this.condition(filter))),
    };
  }

  /** Where the words of a predicate are in the source, if they are written there in one piece. */
  private siteOf(tokens: readonly Token[]): Site {
    const flatten = (token: Token): string[] => (isGroup(token) ? token.flatMap(flatten) : [token.text]);
    const words = tokens
      .flatMap(flatten)
      .slice(0, 8)
      .map((word) => word.replace(/\W/g, "\\$&"));
    const { file, start, end } = this.source;
    const match = new RegExp(`${words.join("[\\s()]*")}`).exec(file.text.slice(start, end));
    return match ? { file, start: start + match.index, end: start + match.index + match[0].length } : this.source;
  }

  private written(tokens: readonly Token[]): Term {
    const [only] = tokens;
    if (tokens.length !== 1 || !only || isGroup(only) || !PLACEHOLDER.test(only.text)) return this.value(tokens);
    const position = /^[$?]\d+$/.test(only.text) ? Number(only.text.slice(1)) - 1 : only.position;
    const named = this.parameters?.items?.[0]?.fields ?? this.parameters?.fields;
    return named?.get(/\w+/.exec(only.text)?.[0] ?? "") ?? this.parameters?.items?.[position] ?? this.value(tokens);
  }

  private value(tokens: readonly Token[]): Term {
    const [only] = tokens;
    const site = this.source;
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
    if (PLACEHOLDER.test(word)) return term("?", site);
    if (word.startsWith("'")) return constant(only.text.slice(1, -1), site);
    if (/^\d/.test(word)) return constant(Number(word), site);
    if (word === "null" || word === "true" || word === "false")
      return constant(word === "null" ? null : Number(word === "true"), site);
    const column = word.slice(word.lastIndexOf(".") + 1);
    return { ...unknown(column, site, `${this.scope}[${column}]`), operator: "column" };
  }

  private condition(tokens: readonly Token[]): Formula {
    return or(...split(tokens, "or").map((way) => and(...split(way, "and").map((part) => this.predicate(part)))));
  }

  private subquery(tokens: readonly Token[], site: Site): Formula {
    const { table, where } = new SqlReader(this.source, undefined, `${this.scope}sub`).statement(tokens);
    return and(atom("true", [unknown(table, site, `rows(${table})`)], site), where);
  }

  private predicate(written: readonly Token[]): Formula {
    // A part that the program fills in can only be read as adding no condition.
    const tokens = wordOf(written.at(-1)) === "\0" && written.length > 3 ? written.slice(0, -1) : written;
    const [first, last] = [tokens[0], tokens.at(-1)];
    if (!first || (tokens.length === 1 && wordOf(first) === "\0")) return true;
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
    if (operator === "in" && isGroup(last))
      return contains(
        list(
          split(last, ",").map((item) => this.value(item)),
          false,
          site,
        ),
        left,
        site,
      );
    return compare(COMPARISONS.get(operator) ?? "==", left, this.value(tokens.slice(at + 1)), site) ?? true;
  }
}

/** Reads the part of SQL that decides which rows are taken and what is written. Nothing if `text` is not SQL. */
export function readSql(text: string, source: Site, parameters?: Term): Statement | undefined {
  return STATEMENT.test(text) ? new SqlReader(source, parameters).statement(tokenize(text)) : undefined;
}
