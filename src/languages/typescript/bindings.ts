import * as build from "../build.js";
import type { Expr, Span, Stmt, Variable } from "../form.js";
import type { Compiler } from "./compiler.js";
import type { Context } from "./context.js";

/** Declares every name in a binding pattern. */
export function declareNames(context: Context, pattern: Compiler.BindingName): Variable[] {
  const { ts } = context;
  if (ts.isIdentifier(pattern)) return [context.scopes.declareOnce(pattern.text)];
  return pattern.elements.flatMap((element) =>
    ts.isBindingElement(element) ? declareNames(context, element.name) : [],
  );
}

/** Keeps a value in a variable of its own, so that it is evaluated once. */
export function hold(context: Context, value: Expr): { held: Expr; setUp: Stmt[] } {
  if (value.kind === "name") return { held: value, setUp: [] };
  const held = build.name(context.scopes.temporary(), value);
  return { held, setUp: [build.assign(held, value, value)] };
}

function orDefault(context: Context, left: Expr, fallback: Compiler.Expression | undefined): Expr {
  if (!fallback) return left;
  return {
    kind: "logical",
    operator: "??",
    left,
    right: context.lowering.lowerExpression(context, fallback),
    start: left.start,
    end: left.end,
  };
}

/** `{ role, ...rest } = body` leaves no `role` in the rest. */
function restOf(context: Context, pattern: Compiler.BindingPattern, held: Expr, at: Span): Expr {
  const taken = context.ts.isObjectBindingPattern(pattern) ? pattern.elements.slice(0, -1) : [];
  const blanks = taken.map(({ propertyName, name }) => ({
    key: context.lowering.lowerKey(context, (propertyName ?? name) as Compiler.PropertyName),
    value: build.constant(null, at),
  }));
  return blanks.length > 0 ? { kind: "table", entries: [{ value: held, spread: "fields" }, ...blanks], ...at } : held;
}

/** Binds the already declared names of a pattern. */
export function bindPattern(context: Context, pattern: Compiler.BindingName, value: Expr, at: Span): Stmt[] {
  const { ts } = context;
  if (ts.isIdentifier(pattern))
    return [build.assign(build.name(context.scopes.lookup(pattern.text), context.span(pattern)), value, at)];
  const { held, setUp } = hold(context, value);
  const parts = pattern.elements.flatMap((element, index) => {
    if (!ts.isBindingElement(element)) return [];
    const span = context.span(element);
    if (element.dotDotDotToken) return bindPattern(context, element.name, restOf(context, pattern, held, span), span);
    const key = ts.isArrayBindingPattern(pattern)
      ? index
      : context.lowering.lowerKey(context, (element.propertyName ?? element.name) as Compiler.PropertyName);
    return bindPattern(
      context,
      element.name,
      orDefault(context, build.member(held, key, span), element.initializer),
      span,
    );
  });
  return [...setUp, ...parts];
}

/** Assigns to a name, a member, or a pattern written as a literal. */
export function assignTo(context: Context, target: Compiler.Expression, value: Expr, at: Span): Stmt[] {
  const { ts } = context;
  if (ts.isIdentifier(target))
    return [build.assign(build.name(context.scopes.reassign(target.text), context.span(target)), value, at)];
  if (ts.isSpreadElement(target)) return assignTo(context, target.expression, value, at);
  if (ts.isBinaryExpression(target)) return assignTo(context, target.left, orDefault(context, value, target.right), at);
  if (ts.isArrayLiteralExpression(target)) {
    const { held, setUp } = hold(context, value);
    return [
      ...setUp,
      ...target.elements.flatMap((element, index) => assignTo(context, element, build.member(held, index, at), at)),
    ];
  }
  if (ts.isObjectLiteralExpression(target)) {
    const { held, setUp } = hold(context, value);
    const parts = target.properties.flatMap((property) => {
      if (ts.isSpreadAssignment(property)) return assignTo(context, property.expression, held, at);
      const inner = ts.isPropertyAssignment(property) ? property.initializer : (property.name as Compiler.Identifier);
      return assignTo(context, inner, build.member(held, context.lowering.lowerKey(context, property.name), at), at);
    });
    return [...setUp, ...parts];
  }
  const lowered = context.lowering.lowerExpression(context, target);
  if (lowered.kind === "name") context.scopes.reassign(lowered.variable.name);
  return lowered.kind === "member" || lowered.kind === "name"
    ? [build.assign(lowered, value, at)]
    : [build.evaluate(value)];
}
