import { candidatesOf, constantOf, isNil, stringOf, type Value } from "../../../src/analysis/index.js";

/** How a store's name or key is spelled: `Player_{UserId}`. `{}` stands for a part that nothing is known of. */

const MAX_DEPTH = 8;
const MAX_FORMATS = 8;
const UNKNOWN = "{}";
const IDENTITIES = new Map([
  ["userid", "{UserId}"],
  ["playerid", "{UserId}"],
  ["name", "{Name}"],
  ["displayname", "{DisplayName}"],
]);

function joined(parts: readonly (readonly string[])[]): string[] {
  return parts.reduce<string[]>(
    (starts, ends) => starts.flatMap((start) => ends.map((end) => start + end)).slice(0, MAX_FORMATS),
    [""],
  );
}

/** Each way in which it may be spelled. */
export function formatsOf(value: Value | undefined, depth = 0): string[] {
  if (!value || depth > MAX_DEPTH) return [UNKNOWN];
  const literal = constantOf(value);
  if (literal !== undefined) return [String(literal ?? UNKNOWN)];
  const inner = (part: Value | undefined): string[] => formatsOf(part, depth + 1);
  if (value.kind === "operation" && (value.operator === "concat" || value.operator === "+"))
    return joined(value.operands.map(inner));
  if (value.kind === "result") {
    const { method, receiver, args, name } = value.call;
    if (method === "tostring") return inner(args[0]);
    const [template, ...fillers] = name === "string.format" ? args : [receiver, ...args];
    const pieces = method === "format" ? stringOf(template)?.split(/%[dis*]/) : undefined;
    if (pieces)
      return joined(pieces.flatMap((piece, index) => (index ? [inner(fillers[index - 1]), [piece]] : [[piece]])));
  }
  const held = candidatesOf(value).filter((candidate) => candidate !== value && !isNil(candidate));
  if (held.length > 0) return [...new Set(held.slice(0, MAX_FORMATS).flatMap(inner))];
  const member = value.kind === "member" ? stringOf(value.key) : undefined;
  return [IDENTITIES.get(member?.toLowerCase() ?? "") ?? UNKNOWN];
}

export function isKnown(format: string): boolean {
  return !format.includes(UNKNOWN);
}

/** The same on every server and for every player. */
export function isFixed(value: Value | undefined): boolean {
  return formatsOf(value).every((format) => !/\{\w*\}/.test(format));
}
