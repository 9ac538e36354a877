import * as build from "../build.js";
import type { Expr, Span, Stmt, Variable } from "../form.js";
import { ParseError } from "../parse-error.js";
import type { Cursor } from "./cursor.js";

export type Binder = (name: string) => Variable;

/** Assigns to an expression that turned out to be a target. */
export function assignTo(
  cursor: Cursor,
  target: Expr,
  value: Expr,
  at: Span,
  bind: Binder = (name) => cursor.names.bind(name),
): Stmt[] {
  if (target.kind === "name") return [build.assign(build.name(bind(cursor.names.textOf(target)), target), value, at)];
  if (target.kind === "member") return [build.assign(target, value, at)];
  // `a[1:2] = b` adds to the list.
  if (target.kind === "call" && target.callee.kind === "member")
    return [build.evaluate(build.call(build.member(target.callee.object, "extend", at), [value], at))];
  if (target.kind !== "table") throw new ParseError("cannot assign to this expression", target.start);
  const held = build.name(cursor.names.temporary(), at);
  const parts = target.entries.flatMap((entry, index) =>
    assignTo(cursor, entry.value, entry.spread ? held : build.member(held, index, at), at, bind),
  );
  return [build.assign(held, value, at), ...parts];
}

export function loopOver(
  cursor: Cursor,
  target: Expr,
  over: Expr,
  bind: Binder = (name) => cursor.names.bind(name),
): (body: readonly Stmt[], at: Span) => Stmt {
  const value = target.kind === "name" ? bind(cursor.names.textOf(target)) : cursor.names.temporary();
  const unpack = target.kind === "name" ? [] : assignTo(cursor, target, build.name(value, target), target, bind);
  return (body, { start, end }) => ({ kind: "loop", over, value, body: [...unpack, ...body], start, end });
}
