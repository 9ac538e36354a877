import * as build from "../build.js";
import type { Entry, Expr, Stmt, Variable } from "../form.js";
import type { Cursor } from "./cursor.js";
import { loopOver } from "./targets.js";

const LITERALS = new Map([
  ["True", true],
  ["False", false],
  ["None", null],
  ["...", null],
]);

const atComprehension = (cursor: Cursor): boolean =>
  cursor.at("for") || (cursor.at("async") && cursor.peek().kind === "for");

/** The loops of a comprehension, filling a new table with `element`. `firstUse` is where the element's names begin. */
function parseComprehension(cursor: Cursor, element: Entry, firstUse: number, start: number): Expr {
  const { names } = cursor;
  const variables = new Map<string, Variable>();
  const bind = (name: string): Variable =>
    variables.get(name) ?? (variables.set(name, names.temporary(name)).get(name) as Variable);
  const clauses: ((body: readonly Stmt[]) => Stmt)[] = [];
  let outermost: Expr | undefined;
  while (atComprehension(cursor) || cursor.at("if")) {
    if (cursor.accept("if")) {
      const test = cursor.grammar.parseLogic(cursor);
      clauses.push((body) => build.branch(test, body, [], test));
      continue;
    }
    cursor.accept("async");
    cursor.next();
    const target = cursor.grammar.parseList(cursor, cursor.grammar.parseArithmetic);
    cursor.expect("in");
    const over = cursor.grammar.parseLogic(cursor);
    outermost ??= over;
    const loop = loopOver(cursor, target, over, bind);
    clauses.push((body) => loop(body, cursor.from(start)));
  }
  names.claim(
    firstUse,
    variables,
    (use) => outermost !== undefined && outermost.start <= use.start && use.end <= outermost.end,
  );
  const at = cursor.from(start);
  const table = build.name(names.temporary(), at);
  const { key, value } = element;
  const add = key
    ? build.assign(build.member(table, key, value), value, value)
    : build.evaluate(build.call(build.member(table, "append", value), [value], value));
  const loops = clauses.reduceRight((body, clause) => clause([body]), add);
  return {
    kind: "sequence",
    body: [build.assign(table, { kind: "table", entries: [], ...at }, at), loops],
    value: table,
    ...at,
  };
}

function parseEntry(cursor: Cursor, keys: "arguments" | "pairs" | "none"): Entry {
  if (cursor.accept("*")) return { value: cursor.grammar.parseExpression(cursor), spread: "items" };
  if (cursor.accept("**")) return { value: cursor.grammar.parseExpression(cursor), spread: "fields" };
  if (keys === "arguments" && cursor.at("<name>") && cursor.peek().kind === "=") {
    const name = cursor.next();
    cursor.next();
    return { key: build.constant(name.value, name), value: cursor.grammar.parseExpression(cursor) };
  }
  const value = cursor.grammar.parseExpression(cursor);
  return keys === "pairs" && cursor.accept(":")
    ? { key: value, value: cursor.grammar.parseExpression(cursor) }
    : { value };
}

/** What stands between brackets. `lone` is set where that is one expression with no comma, or a comprehension. */
export function parseEntries(
  cursor: Cursor,
  closer: string,
  keys: "arguments" | "pairs" | "none",
): { entries: Entry[]; lone?: "expression" | "comprehension" } {
  const entries: Entry[] = [];
  let lone: "expression" | "comprehension" | undefined;
  while (!cursor.at(closer)) {
    const { start } = cursor.token;
    const firstUse = cursor.names.current.uses.length;
    const entry = parseEntry(cursor, keys);
    const comprehends = atComprehension(cursor);
    entries.push(comprehends ? { value: parseComprehension(cursor, entry, firstUse, start) } : entry);
    if (cursor.accept(",")) continue;
    if (entries.length === 1) lone = comprehends ? "comprehension" : "expression";
    break;
  }
  cursor.expect(closer);
  return { entries, lone };
}

/** Adjacent strings are one. */
function parseStrings(cursor: Cursor): Expr {
  const { start } = cursor.token;
  const parts: Expr[] = [];
  let text = "";
  while (cursor.at("<string>") || cursor.at("<field>")) {
    const token = cursor.next();
    if (token.kind === "<string>") text += token.value;
    else {
      parts.push(
        build.constant(text, { start: parts.at(-1)?.end ?? start, end: token.start }),
        cursor.grammar.parseList(cursor),
      );
      cursor.expect("<field end>");
      text = "";
    }
  }
  const last = build.constant(text, cursor.from(parts.at(-1)?.end ?? start));
  return parts.length === 0 ? last : build.operation("concat", [...parts, last], cursor.from(start));
}

export function parseAtom(cursor: Cursor): Expr {
  const { token } = cursor;
  if (token.kind === "<string>") return parseStrings(cursor);
  if (cursor.accept("<name>")) return cursor.names.use(token.value, token);
  if (cursor.accept("<number>")) return build.constant(Number(token.value), token);
  const literal = LITERALS.get(token.kind);
  if (literal !== undefined) return build.constant(literal, cursor.next());
  // Python 2's `repr`.
  if (cursor.accept("`")) {
    const value = cursor.grammar.parseList(cursor);
    cursor.expect("`");
    return build.call(cursor.names.use("repr", token), [value], cursor.from(token.start));
  }
  const closer = ")]}"["([{".indexOf(token.kind)] ?? cursor.fail("an expression");
  cursor.next();
  const { entries, lone } = parseEntries(cursor, closer, closer === "}" ? "pairs" : "none");
  if (lone === "comprehension" || (lone && closer === ")")) return (entries[0] as Entry).value;
  return { kind: "table", entries, ...cursor.from(token.start) };
}
