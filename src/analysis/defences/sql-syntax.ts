/** Splits SQL into the parts that decide which rows are taken and what is written. It gives them no meaning. */

const STATEMENT =
  /^\s*(?:--[^\n]*\n\s*)*(?:select\s[^]*\bfrom\s|update\s[^]*\bset\s|delete\s+from\s|insert\s[^]*?into\s|with\s+(?:recursive\s+)?\w+\s+as\s)/i;
const TOKEN = /--[^\n]*|\/\*[^]*?\*\/|'(?:[^']|'')*'|%\(\w+\)s|%s|::|[:$@?]?\w+(?:"?\."?\w+)*|<>|[<>!=]=|[^\s"`]/g;
const PLACEHOLDER = /^(?:\?|%s$|%\(|[:$@]\w)/;
const VERBS = ["select", "insert", "update", "delete"] as const;
const CLAUSE_END = new Set("where order group limit returning having union for ; join left inner".split(" "));

export interface Word {
  readonly text: string;
  /** Which bound value a placeholder stands for: its position, or its name. */
  readonly parameter?: number | string;
}

/** A word, or what stands between parentheses. */
export type Token = Word | readonly Token[];

export interface Syntax {
  readonly verb: (typeof VERBS)[number];
  readonly table: string;
  /** The row that an insert gives, by column. */
  readonly inserted: ReadonlyMap<string, readonly Token[]>;
  /** What `SET` writes, by column. In an insert, that is to a row which exists already. */
  readonly assigned: ReadonlyMap<string, readonly Token[]>;
  readonly joins: readonly (readonly Token[])[];
  readonly filters: readonly (readonly Token[])[];
  /** It holds the rows that it reads against other writers. */
  readonly locks: boolean;
}

export const isGroup = (token: Token | undefined): token is readonly Token[] => Array.isArray(token);
export const wordOf = (token: Token | undefined): string => (!token || isGroup(token) ? "" : token.text.toLowerCase());
export const indexOf = (tokens: readonly Token[], word: string): number =>
  tokens.findIndex((token) => wordOf(token) === word);

export function tokenize(sql: string): Token[] {
  const open: Token[][] = [[]];
  let position = 0;
  const parameterOf = (text: string): Word["parameter"] => {
    if (!PLACEHOLDER.test(text)) return undefined;
    if (text === "?" || text === "%s") return position++;
    return /^[$?]\d+$/.test(text) ? Number(text.slice(1)) - 1 : /\w+/.exec(text)?.[0];
  };
  for (const text of sql.match(TOKEN) ?? []) {
    if (text.startsWith("--") || text.startsWith("/*")) continue;
    if (text === "(") {
      const group: Token[] = [];
      open.at(-1)?.push(group);
      open.push(group);
    } else if (text !== ")")
      open.at(-1)?.push({ text: text.startsWith("'") ? text : text.replaceAll('"', ""), parameter: parameterOf(text) });
    else if (open.length > 1) open.pop();
  }
  return open[0] ?? [];
}

/** Tokens as text again, with each word as `spell` gives it. */
export function render(tokens: readonly Token[], spell = ({ text }: Word): string => text): string {
  return tokens.map((token) => (isGroup(token) ? `(${render(token, spell)})` : spell(token))).join(" ");
}

export function split(tokens: readonly Token[], separator: string): Token[][] {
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

const locksIn = (tokens: readonly Token[]): boolean =>
  tokens.some((token, index) =>
    isGroup(token)
      ? locksIn(token)
      : wordOf(token) === "for" && /^(?:update|no|share)$/.test(wordOf(tokens[index + 1])),
  );

/** A statement, after those that its `WITH` names. */
export function statementsIn(all: readonly Token[]): Syntax[] {
  const start = all.findIndex((token) => VERBS.some((verb) => verb === wordOf(token)));
  const named = (start < 0 ? all : all.slice(0, start)).filter(isGroup).flatMap(statementsIn);
  const tokens = all.slice(start);
  const verb = VERBS.find((each) => each === wordOf(tokens[0]));
  if (start < 0 || !verb) return named;
  const tableAt = verb === "update" ? 1 : indexOf(tokens, verb === "insert" ? "into" : "from") + 1;
  const columnOf = (token: Token | undefined): string =>
    !token || isGroup(token) ? "" : token.text.replace(/^.*\./, "");
  const [names, values] = [tokens.slice(tableAt).find(isGroup), tokens[indexOf(tokens, "values") + 1]];
  const row = verb === "insert" && isGroup(values) && names !== values ? split(values, ",") : undefined;
  const columns = row && names ? split(names, ",") : [];
  const assignments = clauses(tokens, "set").flatMap((clause) => split(clause, ","));
  const statement: Syntax = {
    verb,
    table: render(tokens.slice(tableAt, tableAt + 1).filter((token) => !isGroup(token))),
    inserted: new Map(columns.map(([name], index) => [columnOf(name), row?.[index] ?? []])),
    assigned: new Map(assignments.map(([name, , ...value]) => [columnOf(name), value])),
    joins: verb === "insert" ? [] : clauses(tokens, "on"),
    filters: clauses(tokens, "where"),
    locks: locksIn(tokens),
  };
  return [...named, statement];
}

/** None if `text` is not SQL. */
export function parseSql(text: string): Syntax[] {
  return STATEMENT.test(text) ? statementsIn(tokenize(text)) : [];
}
