import { stringOf } from "../../flow/resolve.js";
import type { Value } from "../../flow/values.js";

/** The pieces that a text or a path is put together from. */

/** Stands for text that is not known. */
export const HOLE = "\uE000";

const MAX_DEPTH = 12;

const JOINS_PATH = /^(?:join|joinpath|resolve|Path|PurePath|str|String|fspath|URL|Request)$/;

/** The pieces that a text or a path is joined from, in order. */
export function piecesOf(value: Value, depth = 0): (string | Value)[] {
  const known = stringOf(value);
  if (known !== undefined) return [known];
  const joined = (parts: readonly Value[], separator: string): (string | Value)[] =>
    parts.flatMap((part, index) => [...(index > 0 ? [separator] : []), ...piecesOf(part, depth + 1)]);
  if (depth > MAX_DEPTH) return [value];
  if (value.kind === "operation" && ["concat", "+", "/"].includes(value.operator))
    return joined(value.operands, value.operator === "/" ? "/" : "");
  if (value.kind !== "result" || !JOINS_PATH.test(value.call.method)) return [value];
  const { method, receiver, args } = value.call;
  const isOnPath = method === "joinpath" || (method === "resolve" && args.length === 0);
  if (method === "join" && !/path/.test(value.call.name)) return [value];
  return joined(method === "URL" ? args.toReversed() : isOnPath && receiver ? [receiver, ...args] : args, "/");
}

export function templateOf(value: Value): string {
  return piecesOf(value)
    .map((piece) => (typeof piece === "string" ? piece : HOLE))
    .join("");
}
