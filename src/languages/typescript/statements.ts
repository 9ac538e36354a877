import * as build from "../build.js";
import type { Expr, Handler, Span, Stmt, Variable } from "../form.js";
import { assignTo, bindPattern, declareNames, hold } from "./bindings.js";
import type { Compiler } from "./compiler.js";
import type { Context } from "./context.js";
import {
  hoist,
  isNamedDeclaration,
  lowerExport,
  lowerImport,
  lowerNamedDeclaration,
  lowerVariables,
} from "./declarations.js";
import { lowerEffect, lowerExpression } from "./expressions.js";

/** Lowers statements in the current scope. Imports and functions come first, as they do at run time. */
export function lowerBody(
  context: Context,
  nodes: readonly Compiler.Statement[],
  exports: Map<string, Variable> = context.exports,
): Stmt[] {
  const { ts } = context;
  const imports = nodes.flatMap((node) =>
    ts.isImportDeclaration(node) || ts.isImportEqualsDeclaration(node) ? lowerImport(context, node) : [],
  );
  for (const node of nodes) hoist(context, node, exports);
  const functions: Stmt[] = [];
  const others: Stmt[] = [];
  for (const node of nodes)
    (ts.isFunctionDeclaration(node) ? functions : others).push(...lowerStatement(context, node));
  return [...imports, ...functions, ...others];
}

function lowerNested(context: Context, node: Compiler.Statement | undefined): Stmt[] {
  if (!node) return [];
  const { ts, scopes, nesting } = context;
  // A long `else if` chain is not nesting.
  if (ts.isIfStatement(node)) return lowerStatement(context, node);
  nesting.enter(node.pos);
  const body = scopes.block(() => lowerBody(context, ts.isBlock(node) ? node.statements : [node]));
  nesting.leave();
  return body;
}

function lowerForEach(context: Context, node: Compiler.ForInOrOfStatement, at: Span): Stmt {
  const { ts, scopes } = context;
  const over = lowerExpression(context, node.expression);
  const { initializer } = node;
  const span = context.span(initializer);
  const pattern = ts.isVariableDeclarationList(initializer) ? initializer.declarations[0]?.name : undefined;
  const named = pattern && ts.isIdentifier(pattern) ? scopes.declare(pattern.text) : undefined;
  const item = named ?? scopes.temporary();
  let prologue: Stmt[] = [];
  if (!pattern) prologue = assignTo(context, initializer as Compiler.Expression, build.name(item, span), span);
  else if (!named) {
    declareNames(context, pattern);
    prologue = bindPattern(context, pattern, build.name(item, span), span);
  }
  const body = [...prologue, ...lowerNested(context, node.statement)];
  return ts.isForInStatement(node)
    ? { kind: "loop", over, key: item, body, ...at }
    : { kind: "loop", over, value: item, body, ...at };
}

function lowerFor(context: Context, node: Compiler.ForStatement, at: Span): Stmt[] {
  const { initializer, condition, incrementor } = node;
  let setUp: Stmt[] = [];
  if (initializer && context.ts.isVariableDeclarationList(initializer)) {
    for (const { name } of initializer.declarations) declareNames(context, name);
    setUp = lowerVariables(context, initializer);
  } else if (initializer) setUp = lowerEffect(context, initializer);
  const test = condition && lowerExpression(context, condition);
  // The step comes first, so that the body sees a counter and not its starting constant.
  const step = incrementor ? lowerEffect(context, incrementor) : [];
  return [...setUp, { kind: "loop", test, body: [...step, ...lowerNested(context, node.statement)], ...at }];
}

function alwaysLeaves(body: readonly Stmt[]): boolean {
  const last = body.at(-1);
  if (last?.kind === "branch") return alwaysLeaves(last.then) && alwaysLeaves(last.otherwise);
  if (last?.kind === "try")
    return alwaysLeaves(last.body) && last.handlers.every((handler) => alwaysLeaves(handler.body));
  return last?.kind === "exit";
}

function lowerSwitch(context: Context, node: Compiler.SwitchStatement, at: Span): Stmt {
  const { held, setUp } = hold(context, lowerExpression(context, node.expression));
  const { clauses } = node.caseBlock;
  for (const clause of clauses) for (const statement of clause.statements) hoist(context, statement, context.exports);
  const arms: { test: Expr | undefined; isDefault: boolean; body: Stmt[]; at: Span }[] = [];
  for (const clause of [...clauses].reverse()) {
    const span = context.span(clause);
    const test = context.ts.isCaseClause(clause)
      ? build.operation("==", [held, lowerExpression(context, clause.expression)], context.span(clause.expression))
      : undefined;
    const [next] = arms;
    if (next && clause.statements.length === 0) {
      next.isDefault ||= !test;
      next.test =
        test && next.test
          ? { kind: "logical", operator: "or", left: test, right: next.test, ...span }
          : (test ?? next.test);
      continue;
    }
    const body = lowerBody(context, clause.statements);
    arms.unshift({
      test,
      isDefault: !test,
      body: alwaysLeaves(body) ? body : [...body, ...(next?.body ?? [])],
      at: span,
    });
  }
  const fallback = arms.find((arm) => arm.isDefault)?.body ?? [];
  const chain = arms.reduceRight(
    (otherwise, arm) =>
      arm.test && !arm.isDefault ? [build.branch(arm.test, arm.body, otherwise, arm.at)] : otherwise,
    fallback,
  );
  return { kind: "block", body: [...setUp, ...chain], ...at };
}

function lowerCatch(context: Context, clause: Compiler.CatchClause): Handler {
  const at = context.span(clause);
  const pattern = clause.variableDeclaration?.name;
  const variable = context.scopes.declare(context.nameOf(pattern));
  if (!pattern || context.ts.isIdentifier(pattern))
    return { variable, body: lowerNested(context, clause.block), ...at };
  declareNames(context, pattern);
  return {
    variable,
    body: [...bindPattern(context, pattern, build.name(variable, at), at), ...lowerNested(context, clause.block)],
    ...at,
  };
}

function lowerStatement(context: Context, node: Compiler.Statement): Stmt[] {
  const { ts, scopes } = context;
  const at = context.span(node);
  if (ts.isExpressionStatement(node)) return lowerEffect(context, node.expression);
  if (context.hasModifier(node, ts.SyntaxKind.DeclareKeyword)) return [];
  if (ts.isVariableStatement(node)) return lowerVariables(context, node.declarationList);
  if (ts.isIfStatement(node)) {
    return [
      build.branch(
        lowerExpression(context, node.expression),
        lowerNested(context, node.thenStatement),
        lowerNested(context, node.elseStatement),
        at,
      ),
    ];
  }
  if (ts.isReturnStatement(node))
    return [build.exit("return", node.expression ? [lowerExpression(context, node.expression)] : [], at)];
  if (ts.isThrowStatement(node)) return [build.exit("throw", [lowerExpression(context, node.expression)], at)];
  if (ts.isBreakOrContinueStatement(node))
    return [build.exit(ts.isBreakStatement(node) ? "break" : "continue", [], at)];
  if (isNamedDeclaration(context, node)) return lowerNamedDeclaration(context, node);
  if (ts.isBlock(node)) return lowerNested(context, node);
  if (ts.isForOfStatement(node) || ts.isForInStatement(node))
    return [scopes.block(() => lowerForEach(context, node, at))];
  if (ts.isForStatement(node)) return scopes.block(() => lowerFor(context, node, at));
  if (ts.isWhileStatement(node))
    return [
      {
        kind: "loop",
        test: lowerExpression(context, node.expression),
        body: lowerNested(context, node.statement),
        ...at,
      },
    ];
  if (ts.isDoStatement(node)) {
    const body = lowerNested(context, node.statement);
    const test = lowerExpression(context, node.expression);
    return [{ kind: "loop", body: [...body, build.branch(test, [], [build.exit("break", [], test)], test)], ...at }];
  }
  if (ts.isSwitchStatement(node)) return [scopes.block(() => lowerSwitch(context, node, at))];
  if (ts.isTryStatement(node)) {
    const body = lowerNested(context, node.tryBlock);
    const { catchClause } = node;
    const handlers = catchClause ? [scopes.block(() => lowerCatch(context, catchClause))] : [];
    return [{ kind: "try", body, handlers, finally: lowerNested(context, node.finallyBlock), ...at }];
  }
  if (ts.isLabeledStatement(node)) return [{ kind: "block", body: lowerNested(context, node.statement), ...at }];
  if (ts.isWithStatement(node)) return lowerNested(context, node.statement);
  return ts.isExportDeclaration(node) || ts.isExportAssignment(node) ? lowerExport(context, node) : [];
}
