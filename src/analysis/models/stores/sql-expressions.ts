import { constant, NIL } from "../../flow/values.js";
import {
  allOf,
  anyOf,
  column,
  compare,
  computed,
  noneOf,
  when,
  type Comparison,
  type Operand,
  type Predicate,
  type Query,
} from "./query.js";
import { columnIn, isGroup, split, wordOf, type Token, type Word } from "./sql-tokens.js";
import type { Site } from "../../source-file.js";

/** Reads SQL's conditions as the database does: `or` binds loosest, then `and`, then `not`. */

const OPERATORS: Readonly<Record<string, Comparison>> = {
  "=": "==",
  "==": "==",
  "<>": "!=",
  "!=": "!=",
  "<": "<",
  "<=": "<=",
  ">": ">",
  ">=": ">=",
  is: "==",
  in: "in",
  like: "contains",
  ilike: "contains",
  match: "matches",
};

export interface Scope {
  /** The table that a name or alias stands for. */
  readonly tables: ReadonlyMap<string, string>;
  /** The table of a column that names none. */
  readonly table: string | undefined;
  readonly subquery: (tokens: readonly Token[]) => Query | undefined;
}

export function operandOf(tokens: readonly Token[], scope: Scope): Operand {
  const sum = tokens.findLastIndex((token, index) => index > 0 && /^[-+]$/.test(wordOf(token)));
  if (sum > 0)
    return computed(
      wordOf(tokens[sum]),
      operandOf(tokens.slice(0, sum), scope),
      operandOf(tokens.slice(sum + 1), scope),
    );
  const [first, second] = tokens;
  if (!first) return NIL;
  if (isGroup(first)) return operandOf(first, scope);
  if (first.value) return first.value;
  if (first.word === "distinct" || first.word === "interval")
    return computed(first.word, operandOf(tokens.slice(1), scope));
  if (isGroup(second)) return computed(first.word, ...split(second, ",").map((part) => operandOf(part, scope)));
  if (first.word.startsWith("current_")) return computed("now");
  const owner = first.word.split(".").at(-2);
  return column(columnIn(first), owner === undefined ? scope.table : (scope.tables.get(owner) ?? owner));
}

function membership(left: Operand, list: readonly Token[], scope: Scope, site: Site | undefined): Predicate {
  const inner = scope.subquery(list);
  if (inner)
    return allOf(compare("==", left, inner.selected[0]?.value ?? column("id", inner.table), site), inner.where);
  const items = split(list, ",").map((item) => operandOf(item, scope));
  const isList = items.length === 1 && items[0]?.kind !== "constant";
  return anyOf(...items.map((item) => compare(isList ? "in" : "==", left, item, site)));
}

const MAX_WORDS_SHOWN = 8;

/** Where the words of a test are in the source, if they are written there in one piece. */
function siteOfTest(tokens: readonly Token[]): Site | undefined {
  const wordsIn = (token: Token): Word[] => (isGroup(token) ? token.flatMap(wordsIn) : [token]);
  const words = tokens.flatMap(wordsIn).slice(0, MAX_WORDS_SHOWN);
  const [first, last] = [words[0], words.at(-1)];
  return first?.written && last?.written && first.site === last.site
    ? { ...first.written, end: last.written.end }
    : undefined;
}

function testOf(tokens: readonly Token[], scope: Scope): Predicate {
  const [first, second] = tokens;
  if (wordOf(first) === "not") return noneOf(testOf(tokens.slice(1), scope));
  if (wordOf(first) === "exists") return (isGroup(second) ? scope.subquery(second)?.where : undefined) ?? true;
  if (isGroup(first) && tokens.length === 1) return conditionOf(first, scope);
  const at = tokens.findIndex((token) => Object.hasOwn(OPERATORS, wordOf(token)));
  const word = (tokens[at] ?? first) as Word | undefined;
  if (!word || (at < 0 && tokens.length > 1)) return true;
  if (at < 0 && word.value) return word.value.kind === "constant" || { kind: "unread", value: word.value };
  if (at < 0) return when(word.when, compare("==", operandOf(tokens, scope), constant(true), word.site));
  const site = siteOfTest(tokens) ?? word.site;
  const isNegated = [tokens[at - 1], tokens[at + 1]].some((token) => wordOf(token) === "not");
  const [before, after] = [tokens.slice(0, at), tokens.slice(at + 1)].map((side) =>
    side.filter((token) => !["not", "any"].includes(wordOf(token))),
  ) as [Token[], Token[]];
  const left = operandOf(before, scope);
  const [list] = after;
  const test =
    isGroup(list) && (word.word === "in" || scope.subquery(list))
      ? membership(left, list, scope, site)
      : compare(OPERATORS[word.word] as Comparison, left, operandOf(after, scope), site);
  return when(word.when, isNegated ? noneOf(test) : test);
}

export function conditionOf(tokens: readonly Token[], scope: Scope): Predicate {
  const ways = split(tokens, "or").map((way, index) => {
    const tests = allOf(...split(way, "and").map((test) => testOf(test, scope)));
    const facts = index > 0 && !isGroup(way[0]) ? way[0]?.when : undefined;
    return facts ? allOf({ kind: "on", facts }, tests) : tests;
  });
  return anyOf(...ways);
}
