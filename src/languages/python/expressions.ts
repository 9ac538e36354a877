import * as build from "../build.js";
import type { Entry, Expr, Operator } from "../form.js";
import { parseAtom, parseEntries } from "./atoms.js";
import type { Cursor } from "./cursor.js";

export const ARITHMETIC = new Map<string, readonly [precedence: number, operator: Operator]>([
  ["|", [1, "|"]],
  ["^", [2, "|"]],
  ["&", [3, "&"]],
  ["<<", [4, "|"]],
  [">>", [4, "|"]],
  ["+", [5, "+"]],
  ["-", [5, "-"]],
  ["*", [6, "*"]],
  ["/", [6, "/"]],
  ["//", [6, "/"]],
  ["%", [6, "%"]],
  ["@", [6, "*"]],
  ["**", [8, "**"]],
]);
const UNARY_PRECEDENCE = 7;
const COMPARISONS = new Set(["<", "<=", ">", ">=", "==", "!=", "in", "is"]);
const LIST_ENDS = new Set(["<newline>", "<field end>", ")", "]", "}", "=", ":", ";", "in"]);

export function atListEnd(cursor: Cursor): boolean {
  return LIST_ENDS.has(cursor.token.kind);
}

function parseSubscript(cursor: Cursor, object: Expr, start: number): Expr {
  const parts: Entry[] = [];
  let sliced = false;
  while (!cursor.accept("]")) {
    if (cursor.accept(":")) {
      if (!sliced && parts.length === 0) parts.push({ value: build.constant(0, cursor.token) });
      sliced = true;
      cursor.accept(",");
      continue;
    }
    cursor.accept("*");
    parts.push({ value: parseExpression(cursor) });
    if (!cursor.at("]") && !cursor.at(":")) cursor.expect(",");
  }
  const at = cursor.from(start);
  if (sliced) return { kind: "call", callee: build.member(object, "slice", at), args: parts, ...at };
  return build.member(
    object,
    parts.length === 1 ? (parts[0] as Entry).value : { kind: "table", entries: parts, ...at },
    at,
  );
}

function parsePrimary(cursor: Cursor): Expr {
  const { start } = cursor.token;
  let value = parseAtom(cursor);
  for (;;) {
    if (cursor.accept(".")) {
      const name = cursor.expect("<name>");
      value = build.member(value, build.constant(name.value, name), cursor.from(start));
    } else if (cursor.accept("(")) {
      const { entries } = parseEntries(cursor, ")", "arguments");
      value = { kind: "call", callee: value, args: entries, start, end: cursor.previousEnd };
    } else if (cursor.accept("[")) value = parseSubscript(cursor, value, start);
    else return value;
  }
}

/** An expression with no comparison or logic at its top: also what a `for` takes as its target. */
export function parseArithmetic(cursor: Cursor, limit = 0): Expr {
  const { start, kind } = cursor.token;
  cursor.nesting.enter(start);
  let left: Expr;
  if (kind === "-" || kind === "+" || kind === "~") {
    cursor.next();
    const operand = parseArithmetic(cursor, UNARY_PRECEDENCE);
    left = kind === "+" ? operand : build.operation("negate", [operand], cursor.from(start));
  } else
    left = cursor.accept("await")
      ? build.operation("await", [parsePrimary(cursor)], cursor.from(start))
      : parsePrimary(cursor);
  for (let row = ARITHMETIC.get(cursor.token.kind); row && row[0] > limit; row = ARITHMETIC.get(cursor.token.kind)) {
    cursor.next();
    left = build.operation(
      row[1],
      [left, parseArithmetic(cursor, row[1] === "**" ? UNARY_PRECEDENCE : row[0])],
      cursor.from(start),
    );
  }
  cursor.nesting.leave();
  return left;
}

function parseComparison(cursor: Cursor): Expr {
  const { start } = cursor.token;
  if (cursor.accept("not")) return build.operation("not", [parseComparison(cursor)], cursor.from(start));
  let left = parseArithmetic(cursor);
  let chain: Expr | undefined;
  while (COMPARISONS.has(cursor.token.kind) || cursor.at("not")) {
    const negated = cursor.accept("not");
    const { kind } = negated ? cursor.expect("in") : cursor.next();
    const identity = kind === "is" && cursor.accept("not") ? "!=" : "==";
    const right = parseArithmetic(cursor);
    const at = cursor.from(start);
    const test = build.operation(kind === "is" ? identity : (kind as Operator), [left, right], at);
    const link = negated ? build.operation("not", [test], at) : test;
    chain = chain ? { kind: "logical", operator: "and", left: chain, right: link, ...at } : link;
    left = right;
  }
  return chain ?? left;
}

export function parseLogic(cursor: Cursor, operator: "or" | "and" = "or"): Expr {
  const { start } = cursor.token;
  let left = operator === "or" ? parseLogic(cursor, "and") : parseComparison(cursor);
  while (cursor.accept(operator)) {
    const right = operator === "or" ? parseLogic(cursor, "and") : parseComparison(cursor);
    left = { kind: "logical", operator, left, right, start, end: cursor.previousEnd };
  }
  return left;
}

function parseYield(cursor: Cursor): Expr {
  const { start } = cursor.next();
  const delegates = cursor.accept("from");
  const value = atListEnd(cursor) ? build.constant(null, cursor.from(start)) : parseList(cursor);
  const at = cursor.from(start);
  const yielded = build.name((cursor.names.current.yielded ??= cursor.names.temporary()), at);
  const body = [build.evaluate(build.call(build.member(yielded, delegates ? "extend" : "append", at), [value], at))];
  return { kind: "sequence", body, value: build.operation("unknown", [], at), ...at };
}

export function parseExpression(cursor: Cursor): Expr {
  const { start, kind } = cursor.token;
  if (kind === "lambda") return cursor.grammar.parseLambda(cursor);
  if (kind === "yield") return parseYield(cursor);
  if (kind === "<name>" && cursor.peek().kind === ":=") {
    const name = build.name(cursor.names.bind(cursor.token.value), cursor.next());
    cursor.next();
    const value = parseExpression(cursor);
    return {
      kind: "sequence",
      body: [build.assign(name, value, cursor.from(start))],
      value: name,
      ...cursor.from(start),
    };
  }
  const then = parseLogic(cursor);
  if (!cursor.accept("if")) return then;
  const test = parseLogic(cursor);
  cursor.expect("else");
  return { kind: "conditional", test, then, otherwise: parseExpression(cursor), ...cursor.from(start) };
}

/** One expression, or a tuple without brackets. */
export function parseList(cursor: Cursor, parseItem: (cursor: Cursor) => Expr = parseExpression): Expr {
  const { start } = cursor.token;
  const entry = (): Entry =>
    cursor.accept("*") ? { value: parseItem(cursor), spread: "items" } : { value: parseItem(cursor) };
  const first = entry();
  if (!cursor.at(",") && !first.spread) return first.value;
  const entries = [first];
  while (cursor.accept(",") && !atListEnd(cursor)) entries.push(entry());
  return { kind: "table", entries, ...cursor.from(start) };
}

/** A type. One in quotes is a name that is defined later. */
export function parseAnnotation(cursor: Cursor): Expr {
  cursor.accept("*");
  const type = parseExpression(cursor);
  return type.kind === "constant" && typeof type.value === "string" && /^\w+$/.test(type.value)
    ? cursor.names.use(type.value, type)
    : type;
}
