import * as build from "../build.js";
import type { Expr, FunctionExpr, Handler, Module, Stmt } from "../form.js";
import { Cursor } from "./cursor.js";
import { parseArithmetic, parseExpression, parseList, parseLogic } from "./expressions.js";
import { lastName, parseDefinition, parseLambda } from "./functions.js";
import { atMatch, parseMatch } from "./match.js";
import { parseSimpleStatements } from "./simple-statements.js";
import { assignTo, loopOver } from "./targets.js";

function parseUntil(cursor: Cursor, end: string): Stmt[] {
  const body: Stmt[] = [];
  while (!cursor.accept(end)) body.push(...parseStatement(cursor));
  return body;
}

/** A colon and the statements under it. */
export function parseBlock(cursor: Cursor): Stmt[] {
  cursor.expect(":");
  if (!cursor.accept("<newline>")) return parseSimpleStatements(cursor);
  cursor.nesting.enter(cursor.expect("<indent>").start);
  const body = parseUntil(cursor, "<dedent>");
  cursor.nesting.leave();
  return body;
}

const parseClause = (cursor: Cursor, keyword: string): Stmt[] => (cursor.accept(keyword) ? parseBlock(cursor) : []);

function parseIf(cursor: Cursor): Stmt[] {
  const { start } = cursor.next();
  const test = parseExpression(cursor);
  const then = parseBlock(cursor);
  const otherwise = cursor.at("elif") ? parseIf(cursor) : parseClause(cursor, "else");
  return [build.branch(test, then, otherwise, cursor.from(start))];
}

/** A loop's `else` runs unless it broke out, so each `break` sets a flag. */
function withElse(cursor: Cursor, loop: Stmt): Stmt[] {
  const otherwise = parseClause(cursor, "else");
  if (otherwise.length === 0 || loop.kind !== "loop") return [loop];
  const broke = build.name(cursor.names.temporary(), loop);
  const mark = (body: readonly Stmt[]): Stmt[] =>
    body.flatMap((statement): Stmt[] => {
      if (statement.kind === "exit" && statement.how === "break")
        return [build.assign(broke, build.constant(true, statement), statement), statement];
      if (statement.kind === "try")
        return [
          {
            ...statement,
            body: mark(statement.body),
            handlers: statement.handlers.map((handler) => ({ ...handler, body: mark(handler.body) })),
          },
        ];
      return statement.kind === "branch"
        ? [{ ...statement, then: mark(statement.then), otherwise: mark(statement.otherwise) }]
        : [statement];
    });
  const at = cursor.from(loop.end);
  return [
    build.assign(broke, build.constant(false, at), { start: loop.start, end: loop.start }),
    { ...loop, body: mark(loop.body) },
    build.branch(broke, [], otherwise, at),
  ];
}

function parseFor(cursor: Cursor, start: number): Stmt[] {
  const target = parseList(cursor, parseArithmetic);
  cursor.expect("in");
  const loop = loopOver(cursor, target, parseList(cursor));
  return withElse(cursor, loop(parseBlock(cursor), cursor.from(start)));
}

function parseHandler(cursor: Cursor): Handler {
  const { start } = cursor.next();
  cursor.accept("*");
  const catches = cursor.at(":") ? undefined : parseList(cursor);
  const variable = cursor.accept("as") ? cursor.names.bind(cursor.expect("<name>").value) : undefined;
  return { catches, variable, body: parseBlock(cursor), ...cursor.from(start) };
}

function parseTry(cursor: Cursor, start: number): Stmt[] {
  const body = parseBlock(cursor);
  const handlers: Handler[] = [];
  while (cursor.at("except")) handlers.push(parseHandler(cursor));
  body.push(...parseClause(cursor, "else"));
  return [{ kind: "try", body, handlers, finally: parseClause(cursor, "finally"), ...cursor.from(start) }];
}

function parseWith(cursor: Cursor, start: number, async: boolean): Stmt[] {
  const bracketed =
    cursor.at("(") &&
    cursor.ahead(cursor.firstOutsideBrackets([")"], 1).distance + 1).kind === ":" &&
    cursor.accept("(");
  const entered: Stmt[] = [];
  let suppressed: Expr | undefined;
  const scope = { start, end: start };
  do {
    const written = parseExpression(cursor);
    const manager = written.kind === "call" ? { ...written, scope } : written;
    if (manager.kind === "call" && lastName(cursor, manager.callee) === "suppress") suppressed = manager;
    const value = async ? build.operation("await", [manager], manager) : manager;
    entered.push(
      ...(cursor.accept("as")
        ? assignTo(cursor, parseArithmetic(cursor), value, cursor.from(manager.start))
        : [build.evaluate(value)]),
    );
  } while (cursor.accept(",") && !cursor.at(")"));
  if (bracketed) cursor.expect(")");
  const body = parseBlock(cursor);
  scope.end = cursor.from(start).end;
  if (suppressed?.kind !== "call") return [...entered, ...body];
  const handler: Handler = {
    catches: suppressed.args[0]?.value,
    body: [],
    start: suppressed.start,
    end: suppressed.end,
  };
  return [...entered, { kind: "try", body, handlers: [handler], finally: [], ...cursor.from(start) }];
}

function parseStatement(cursor: Cursor): Stmt[] {
  const { start, kind } = cursor.token;
  if (kind === "if") return parseIf(cursor);
  if (kind === "@" || kind === "def" || kind === "class" || (kind === "async" && cursor.peek().kind === "def"))
    return [parseDefinition(cursor)];
  const async = cursor.accept("async");
  if (cursor.accept("for")) return parseFor(cursor, start);
  if (cursor.accept("with")) return parseWith(cursor, start, async);
  if (cursor.accept("try")) return parseTry(cursor, start);
  if (cursor.accept("while"))
    return withElse(cursor, {
      kind: "loop",
      test: parseExpression(cursor),
      body: parseBlock(cursor),
      ...cursor.from(start),
    });
  return atMatch(cursor) ? parseMatch(cursor) : parseSimpleStatements(cursor);
}

/** Parses Python 3, and the statements of Python 2, straight to the shared form. */
export function lowerPython(text: string): Module {
  const cursor = new Cursor(text, { parseArithmetic, parseLogic, parseExpression, parseList, parseLambda, parseBlock });
  const main: FunctionExpr = {
    kind: "function",
    name: "",
    params: [],
    body: parseUntil(cursor, "<end of file>"),
    depth: 0,
    start: 0,
    end: text.length,
  };
  return { language: "python", main, exports: cursor.names.finish(), wildcards: cursor.wildcards };
}
