import type { CallExpr, Expr, Variable } from "../../languages/form.js";
import type { Site } from "../source-file.js";
import type { Invocation } from "./builtins.js";
import { truthOf } from "./conditions.js";
import { and, not, or, type Formula } from "./formula.js";
import { evaluate, mapped } from "./read-expressions.js";
import type { Append, Reading } from "./reading.js";
import { list, type Term } from "./terms.js";

const MAX_TRACKED_ITEMS = 16;
const APPENDS = new Set(["push", "append", "add", "extend"]);

/** The variables that an expression may name, each with when it does: `(late ? after : before).push(item)`. */
function targetsOf(reading: Reading, expr: Expr, when: Formula): { variable: Variable; when: Formula }[] {
  if (expr.kind === "name") return [{ variable: expr.variable, when }];
  if (expr.kind !== "conditional") return [];
  const holds = truthOf(reading.aside(reading.frame.file, () => evaluate(reading, expr.test)));
  return [
    ...targetsOf(reading, expr.then, and(when, holds)),
    ...targetsOf(reading, expr.otherwise, and(when, not(holds))),
  ];
}

/** Keeps track of what is added to a list, and of the whole of a short list of texts, such as a query's conditions. */
export function noteAppend(reading: Reading, { callee }: CallExpr, { method, receiver, args, site }: Invocation): void {
  if (callee.kind !== "member" || !APPENDS.has(method)) return;
  for (const target of targetsOf(reading, callee.object, reading.when))
    reading.appends.push({ ...target, item: args[0] });
  if (callee.object.kind !== "name" || !receiver?.items) return;
  const items = [...receiver.items, ...args];
  const tracked = !receiver.open && items.length <= MAX_TRACKED_ITEMS && args.every(({ text }) => text !== undefined);
  reading.variables.set(
    callee.object.variable,
    list(tracked ? items : receiver.items, !tracked, tracked ? site : receiver.site),
  );
}

export function emptyLists({ variables }: Reading): Variable[] {
  return [...variables].flatMap(([variable, { items, open }]) => (items?.length === 0 && !open ? [variable] : []));
}

/** A loop that copies some of its items to an empty list is read as the filter that it is. */
export function noteSelections(
  reading: Reading,
  empty: readonly Variable[],
  appends: readonly Append[],
  item: Term,
  site: Site,
): void {
  for (const variable of empty) {
    const own = appends.filter((append) => append.variable === variable);
    if (own.length > 0 && own.every((append) => append.item?.key === item.key))
      reading.variables.set(variable, mapped(item, or(...own.map(({ when }) => when)), site));
  }
}
