import { allOf, comparisonsIn, queryOn, type Operand, type Predicate, type Query, type Selected } from "./query.js";
import { conditionOf, operandOf, type Scope } from "./sql-expressions.js";
import { columnIn, isGroup, split, wordOf, type Token, type Word } from "./sql-tokens.js";

/**
 * Reads which rows a statement takes and what it writes. The parsers on npm each need the dialect, and refuse the
 * drivers' placeholders and the fragments that query builders take, so this one skips what it does not know.
 */

const VERBS: Readonly<Record<string, Query["verb"]>> = {
  select: "read",
  insert: "create",
  replace: "create",
  update: "write",
  delete: "delete",
};
const CLAUSES = new Set(
  "select update into from using join on where set values group having order limit returning union for ;".split(" "),
);
const JOIN_WORDS = new Set("left right full inner outer cross natural lateral as only or ignore".split(" "));

interface Clause {
  readonly keyword: string;
  readonly tokens: Token[];
  readonly isOuter: boolean;
}

function clausesOf(tokens: readonly Token[]): Clause[] {
  const clauses: Clause[] = [];
  tokens.forEach((token, index) => {
    const word = wordOf(token);
    const isOuter = tokens
      .slice(Math.max(0, index - 2), index)
      .some((before) => /^(?:left|full)$/.test(wordOf(before)));
    if (CLAUSES.has(word)) clauses.push({ keyword: word, tokens: [], isOuter });
    else if (!/^(?:left|right|full|inner|outer|cross)$/.test(word)) clauses.at(-1)?.tokens.push(token);
  });
  return clauses;
}

/** Each table of a `from` or a `join`, with its alias. */
function tablesIn({ tokens }: Clause): [table: string, alias: string][] {
  return split(tokens, ",").flatMap((part) => {
    const [name, alias] = part.filter((token) => !JOIN_WORDS.has(wordOf(token))).map(wordOf);
    const table = name?.replace(/^.*\./, "");
    return table && table !== "?" ? [[table, alias || table]] : [];
  });
}

const tablesOf = (predicate: Predicate): (string | undefined)[] =>
  comparisonsIn(predicate).flatMap(({ left, right }) =>
    [left, right].flatMap((side) => (side.kind === "column" ? [side.table] : [])),
  );

/** An outer join's condition drops no row, unless the `where` needs a row of that table. */
function filterOf(clauses: readonly Clause[], scope: Scope): Predicate {
  const where = allOf(
    ...clauses.filter(({ keyword }) => keyword === "where").map(({ tokens }) => conditionOf(tokens, scope)),
  );
  const needed = new Set(tablesOf(where));
  const joins = clauses.toReversed().flatMap((clause, index, reversed) => {
    const join = reversed[index + 1];
    if (clause.keyword !== "on" || join?.keyword !== "join") return [];
    if (join.isOuter && !tablesIn(join).some(([table]) => needed.has(table))) return [];
    const condition = conditionOf(clause.tokens, scope);
    for (const table of tablesOf(condition)) needed.add(table);
    return [condition];
  });
  return allOf(...joins, where);
}

function selectedIn(tokens: readonly Token[], scope: Scope): Selected[] {
  return split(tokens, ",").flatMap((part) => {
    const named = part.findIndex((token) => wordOf(token) === "as");
    const value = operandOf(named < 0 ? part : part.slice(0, named), scope);
    if (value.kind !== "column" && value.kind !== "computed") return [];
    const last = wordOf(part.at(-1)).replace(/^.*\./, "");
    return [{ as: last || (value.kind === "column" ? value.name : value.by), value }];
  });
}

const tokensOf = (clauses: readonly Clause[], name: string): Token[] | undefined =>
  clauses.find(({ keyword }) => keyword === name)?.tokens;

function byColumn(
  pairs: readonly (readonly [Token | undefined, readonly Token[]])[],
  scope: Scope,
): Map<string, Operand> {
  return new Map(
    pairs
      .filter(([name]) => !["", "?"].includes(columnIn(name)))
      .map(([name, value]) => [columnIn(name), operandOf(value, scope)]),
  );
}

function insertedBy(clauses: readonly Clause[], scope: Scope): Map<string, Operand> {
  const names = split(tokensOf(clauses, "into")?.find(isGroup) ?? [], ",");
  const row = split(tokensOf(clauses, "values")?.find(isGroup) ?? tokensOf(clauses, "select") ?? [], ",");
  return byColumn(
    names.map(([name], index) => [name, row[index] ?? []]),
    scope,
  );
}

function assignedBy(clauses: readonly Clause[], scope: Scope): Map<string, Operand> {
  const assignments = tokensOf(clauses, "set") ?? tokensOf(clauses.slice(1), "update") ?? [];
  return byColumn(
    split(assignments, ",").map(([name, , ...value]) => [name, value]),
    scope,
  );
}

/** A statement, after those that its `with` names. */
export function statementsIn(all: readonly Token[], outer?: Scope): Query[] {
  const start = all.findIndex((token) => Object.hasOwn(VERBS, wordOf(token)));
  const named = all.slice(0, Math.max(0, start)).flatMap((token) => (isGroup(token) ? statementsIn(token) : []));
  const verb = VERBS[wordOf(all[start])];
  const clauses = clausesOf(all.slice(start));
  const sources = clauses.filter(({ keyword }) => /^(?:update|into|from|using|join)$/.test(keyword));
  const tables = sources.flatMap(tablesIn);
  const [table] = tables[0] ?? [];
  if (!verb || table === undefined)
    return [
      ...named,
      ...sources.flatMap(({ tokens }) => tokens.filter(isGroup).flatMap((group) => statementsIn(group))),
    ];
  const scope: Scope = {
    tables: new Map([...(outer?.tables ?? []), ...tables.map(([name, alias]) => [alias, name] as const)]),
    table: verb === "create" ? (tables[1]?.[0] ?? table) : table,
    subquery: (tokens) => (wordOf(tokens[0]) === "select" ? statementsIn(tokens, scope).at(-1) : undefined),
  };
  const written = clauses
    .filter(({ keyword }) => keyword === "set" || keyword === "into")
    .flatMap(({ tokens }) => tokens);
  const query: Query = {
    ...queryOn(table, (all[start] as Word).site),
    verb,
    joined: clauses.filter(({ keyword }) => keyword === "join").flatMap((join) => tablesIn(join).map(([name]) => name)),
    where: filterOf(clauses, scope),
    values: verb === "read" ? new Map() : new Map([...assignedBy(clauses, scope), ...insertedBy(clauses, scope)]),
    overwrites:
      verb === "create" && all.some((token) => /^(?:replace|update)$/.test(wordOf(token)))
        ? assignedBy(clauses, scope)
        : undefined,
    // `set ?` and `set ${sql(record)}` write a whole record.
    spread: written.flatMap((token, index) =>
      !isGroup(token) &&
      token.value &&
      token.value.kind !== "constant" &&
      index <= 1 &&
      wordOf(written[index - 1]) !== "="
        ? [token.value]
        : [],
    ),
    selected: verb === "read" ? selectedIn(clauses[0]?.tokens ?? [], scope) : [],
  };
  // What a `with` selects decides the rows of the statement that reads from it.
  const reads = named.filter((each) => each.verb === "read");
  return [
    ...named.filter((each) => each.verb !== "read"),
    { ...query, where: allOf(query.where, ...reads.map(({ where }) => where)) },
  ];
}
