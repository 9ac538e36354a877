import * as build from "../build.js";
import type { Entry, Expr, Operator, Span, Stmt } from "../form.js";
import { assignTo, hold } from "./bindings.js";
import type { Compiler } from "./compiler.js";
import type { Context } from "./context.js";
import { lowerClass, lowerFunction } from "./functions.js";

const BINARY = new Map<string, Operator>([
  ...(["+", "-", "*", "/", "%", "**", "|", "&", "==", "!=", "<", "<=", ">", ">=", "in", "instanceof"] as const).map(
    (same) => [same, same] as const,
  ),
  ["===", "=="],
  ["!==", "!="],
  ["<<", "|"],
  [">>", "|"],
  [">>>", "|"],
  ["^", "|"],
]);
const LOGICAL = new Map<string, "and" | "or" | "??">([
  ["&&", "and"],
  ["||", "or"],
  ["??", "??"],
]);

export function lowerKey(context: Context, name: Compiler.PropertyName): Expr {
  if (context.ts.isComputedPropertyName(name)) return lowerExpression(context, name.expression);
  return build.constant(name.text, context.span(name));
}

function lowerList(context: Context, nodes: readonly Compiler.Expression[] = []): Entry[] {
  return nodes.map((node) =>
    context.ts.isSpreadElement(node)
      ? { value: lowerExpression(context, node.expression), spread: "items" }
      : { value: lowerExpression(context, node) },
  );
}

function lowerProperty(context: Context, node: Compiler.ObjectLiteralElementLike): Entry {
  const { ts } = context;
  if (ts.isSpreadAssignment(node)) return { value: lowerExpression(context, node.expression), spread: "fields" };
  const key = lowerKey(context, node.name);
  const name = context.nameOf(node.name);
  if (ts.isShorthandPropertyAssignment(node)) return { key, value: lowerExpression(context, node.name) };
  return {
    key,
    value: ts.isPropertyAssignment(node)
      ? lowerExpression(context, node.initializer, name)
      : lowerFunction(context, node, name),
  };
}

function templateParts(context: Context, node: Compiler.TemplateLiteral): Expr[] {
  if (!context.ts.isTemplateExpression(node)) return [build.constant(node.text, context.span(node))];
  const text = (part: Compiler.TemplateLiteralLikeNode): Expr => build.constant(part.text, context.span(part));
  return [
    text(node.head),
    ...node.templateSpans.flatMap((span) => [lowerExpression(context, span.expression), text(span.literal)]),
  ];
}

function combine(symbol: string, left: Expr, right: Expr, at: Span): Expr {
  const logical = LOGICAL.get(symbol);
  if (logical) return { kind: "logical", operator: logical, left, right, ...at };
  return build.operation(BINARY.get(symbol) ?? "unknown", [left, right], at);
}

function isAssignment({ ts }: Context, node: Compiler.BinaryExpression): boolean {
  const { kind } = node.operatorToken;
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
}

function assignedValue(context: Context, node: Compiler.BinaryExpression): Expr {
  const { ts } = context;
  const symbol = (ts.tokenToString(node.operatorToken.kind) ?? "").slice(0, -1);
  const right = lowerExpression(
    context,
    node.right,
    context.nameOf(ts.isPropertyAccessExpression(node.left) ? node.left.name : node.left),
  );
  return symbol ? combine(symbol, lowerExpression(context, node.left), right, context.span(node)) : right;
}

/** `x++` and its kin, or nothing for any other node. */
function lowerStep(context: Context, node: Compiler.Expression): Stmt[] | undefined {
  const { ts } = context;
  if (!ts.isPrefixUnaryExpression(node) && !ts.isPostfixUnaryExpression(node)) return undefined;
  const symbol = ts.tokenToString(node.operator);
  if (symbol !== "++" && symbol !== "--") return undefined;
  const at = context.span(node);
  return assignTo(
    context,
    node.operand,
    combine(symbol.charAt(0), lowerExpression(context, node.operand), build.constant(1, at), at),
    at,
  );
}

/** An expression whose value is dropped. */
export function lowerEffect(context: Context, node: Compiler.Expression): Stmt[] {
  const { ts } = context;
  const at = context.span(node);
  if (ts.isBinaryExpression(node) && isAssignment(context, node))
    return assignTo(context, node.left, assignedValue(context, node), at);
  if (
    ts.isCallExpression(node) &&
    node.arguments[0] &&
    ["assert", "invariant"].includes(context.nameOf(node.expression))
  ) {
    return [build.assertion(lowerExpression(context, node.arguments[0]), at)];
  }
  return lowerStep(context, node) ?? [build.evaluate(lowerExpression(context, node))];
}

function lowerBinary(context: Context, node: Compiler.BinaryExpression, at: Span): Expr {
  const { ts } = context;
  if (isAssignment(context, node)) {
    const { held, setUp } = hold(context, assignedValue(context, node));
    return {
      kind: "sequence",
      body: [...setUp, ...assignTo(context, node.left, held, at)],
      value: held,
      ...at,
    };
  }
  // `a + b + c + …` leans left and can be thousands long without being nested.
  const chain: Compiler.BinaryExpression[] = [];
  let first: Compiler.Expression = node;
  while (ts.isBinaryExpression(first) && !isAssignment(context, first)) {
    chain.push(first);
    first = first.left;
  }
  return chain.reduceRight<Expr>(
    (left, link) => {
      const symbol = ts.tokenToString(link.operatorToken.kind) ?? "";
      const right = lowerExpression(context, link.right);
      const span = { start: at.start, end: link.end };
      return symbol === ","
        ? { kind: "sequence", body: [build.evaluate(left)], value: right, ...span }
        : combine(symbol, left, right, span);
    },
    lowerExpression(context, first),
  );
}

function lowerUnary(
  context: Context,
  node: Compiler.PrefixUnaryExpression | Compiler.PostfixUnaryExpression,
  at: Span,
): Expr {
  const step = lowerStep(context, node);
  const operand = lowerExpression(context, node.operand);
  if (step) return { kind: "sequence", body: step, value: operand, ...at };
  const symbol = context.ts.tokenToString(node.operator);
  if (symbol === "!") return build.operation("not", [operand], at);
  return symbol === "-"
    ? build.operation("negate", [operand], at)
    : build.operation("*", [operand, build.constant(1, at)], at);
}

/** JSX and `yield`: only the expressions inside matter. */
function lowerOpaque(context: Context, node: Compiler.Node, at: Span): Expr {
  const { ts } = context;
  const operands: Expr[] = [];
  const collect = (child: Compiler.Node): void => {
    if (ts.isJsxExpression(child) || ts.isJsxSpreadAttribute(child) || ts.isYieldExpression(child)) {
      if (child.expression) operands.push(lowerExpression(context, child.expression));
    } else ts.forEachChild(child, collect);
  };
  collect(node);
  return build.operation("unknown", operands, at);
}

function lowerNode(context: Context, node: Compiler.Expression, name: string): Expr {
  const { ts, scopes } = context;
  const at = context.span(node);
  if (ts.isIdentifier(node))
    return node.text === "undefined" ? build.constant(null, at) : build.name(scopes.lookup(node.text), at);
  if (ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node)) {
    const object = lowerExpression(context, node.expression);
    const key = ts.isPropertyAccessExpression(node)
      ? lowerKey(context, node.name)
      : lowerExpression(context, node.argumentExpression);
    return { kind: "member", object, key, optional: node.questionDotToken !== undefined, ...at };
  }
  if (ts.isStringLiteralLike(node)) return build.constant(node.text, at);
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
    const style = ts.isNewExpression(node) ? "new" : undefined;
    return {
      kind: "call",
      callee: lowerExpression(context, node.expression),
      args: lowerList(context, node.arguments),
      style,
      ...at,
    };
  }
  if (ts.isNumericLiteral(node)) return build.constant(Number(node.text), at);
  if (ts.isBinaryExpression(node)) return lowerBinary(context, node, at);
  if (ts.isObjectLiteralExpression(node))
    return { kind: "table", entries: node.properties.map((property) => lowerProperty(context, property)), ...at };
  if (ts.isArrayLiteralExpression(node)) return { kind: "table", entries: lowerList(context, node.elements), ...at };
  if (ts.isArrowFunction(node) || ts.isFunctionExpression(node))
    return lowerFunction(context, node, context.nameOf(node.name) || name);
  if (ts.isTemplateExpression(node)) return build.operation("concat", templateParts(context, node), at);
  if (ts.isAwaitExpression(node)) return build.operation("await", [lowerExpression(context, node.expression)], at);
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) return lowerUnary(context, node, at);
  if (ts.isConditionalExpression(node)) {
    const test = lowerExpression(context, node.condition);
    return {
      kind: "conditional",
      test,
      then: lowerExpression(context, node.whenTrue),
      otherwise: lowerExpression(context, node.whenFalse),
      ...at,
    };
  }
  if (ts.isTypeOfExpression(node)) return build.operation("typeof", [lowerExpression(context, node.expression)], at);
  if (ts.isTaggedTemplateExpression(node))
    return build.call(lowerExpression(context, node.tag), templateParts(context, node.template), at, "tag");
  if (ts.isClassExpression(node)) return lowerClass(context, node, context.nameOf(node.name) || name);
  if (ts.isRegularExpressionLiteral(node)) {
    const close = node.text.lastIndexOf("/");
    return { kind: "pattern", source: node.text.slice(1, close), flags: node.text.slice(close + 1), ...at };
  }
  if (ts.isDeleteExpression(node) || ts.isVoidExpression(node)) {
    const nothing = build.constant(null, at);
    const body = ts.isVoidExpression(node)
      ? lowerEffect(context, node.expression)
      : assignTo(context, node.expression, nothing, at);
    return { kind: "sequence", body, value: nothing, ...at };
  }
  return lowerKeywordOrWrapper(context, node, name, at);
}

function lowerKeywordOrWrapper(context: Context, node: Compiler.Expression, name: string, at: Span): Expr {
  const { SyntaxKind } = context.ts;
  switch (node.kind) {
    case SyntaxKind.TrueKeyword:
    case SyntaxKind.FalseKeyword:
      return build.constant(node.kind === SyntaxKind.TrueKeyword, at);
    case SyntaxKind.NullKeyword:
    case SyntaxKind.OmittedExpression:
      return build.constant(null, at);
    case SyntaxKind.ThisKeyword:
    case SyntaxKind.SuperKeyword:
    case SyntaxKind.ImportKeyword:
      return build.name(context.scopes.lookup(context.ts.tokenToString(node.kind) ?? ""), at);
    // Casts prove nothing.
    case SyntaxKind.ParenthesizedExpression:
    case SyntaxKind.AsExpression:
    case SyntaxKind.SatisfiesExpression:
    case SyntaxKind.NonNullExpression:
    case SyntaxKind.TypeAssertionExpression:
    case SyntaxKind.ExpressionWithTypeArguments:
      return lowerExpression(context, (node as Compiler.ParenthesizedExpression).expression, name);
    default:
      return lowerOpaque(context, node, at);
  }
}

/** `name` is what a function or class in this place would be called. */
export function lowerExpression(context: Context, node: Compiler.Expression, name = ""): Expr {
  context.nesting.enter(node.pos);
  const lowered = lowerNode(context, node, name);
  context.nesting.leave();
  return lowered;
}
