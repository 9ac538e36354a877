import { nameOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { pattern, type Value } from "../../flow/values.js";
import { entriesOf, itemsOf, numberOf, proseOf, resolved } from "../literals.js";
import {
  allOf,
  choiceAmong,
  choiceOf,
  keeping,
  MAX_SCHEMA_DEPTH,
  unionOf,
  UNKNOWN,
  withCheck,
  withFormat,
  withPattern,
  type Shape,
} from "./shape.js";

/** Reads ArkType, whose types are texts such as `"'open' | 'closed'"` and `"0 < number.integer <= 50"`. */

export const ARKTYPE = /^(?:npm:)?arktype\./;

const TOKEN = /'[^']*'|"[^"]*"|\/(?:\\.|[^/\\])+\/|\[\]|[<>=]=|-?\d[\d.]*|[\w.]+|\S/g;
const KEEPS_SHAPE = /^(?:optional|default|partial|required|readonly|configure|brand|as|onUndeclaredKey|pipe|to)$/;

function keywordShapeOf(word: string, site: Shape["site"]): Shape {
  if (/^['"]/.test(word)) return choiceOf([word.slice(1, -1)], site);
  if (word.startsWith("/")) return withPattern({ type: "string", site }, pattern(word.slice(1, -1), "", site));
  if (/^-?\d/.test(word)) return choiceOf([Number(word)], site);
  if (/^(?:null|undefined)$/.test(word)) return choiceOf([null], site);
  if (/^(?:boolean|true|false)$/.test(word)) return { type: "boolean", site };
  if (word === "unknown") return { type: "any", site };
  const [type, kind = ""] = word.split(".");
  if (type === "number" || type === "bigint" || /^string\.(?:integer|numeric)\.parse$/.test(word))
    return { type: "number", site, integer: kind === "integer" };
  if (type !== "string") return UNKNOWN;
  // `string.date` is whatever `new Date` accepts, which includes any text in brackets.
  const format = kind === "date" ? "" : kind;
  return withFormat({ type, site }, format, site) ?? { type, site };
}

/** The runs of tokens between the separators that stand outside any brackets. */
function splitAt(tokens: readonly string[], separator: RegExp): string[][] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += Number(token === "(") - Number(token === ")");
    if (depth === 0 && separator.test(token)) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

function parsed(tokens: readonly string[], site: Shape["site"]): Shape {
  const inner = (part: readonly string[]): Shape => parsed(part, site);
  const [options, demands] = [splitAt(tokens, /^\|$/), splitAt(tokens, /^&$/)];
  if (options.length > 1) return unionOf(options.map(inner), site);
  if (demands.length > 1) return allOf(demands.map(inner));
  const [first = [], second = [], third] = splitAt(tokens, /^(?:[<>]=?|==|%)$/);
  if (third) return { ...inner(second), min: Number(first[0]), max: Number(third[0]) };
  if (second.length > 0) {
    const limit = Number(second[0]);
    const operator = tokens[first.length] ?? "";
    return { ...inner(first), ...(operator.startsWith(">") ? { min: limit } : operator !== "%" && { max: limit }) };
  }
  if (tokens.at(-1) === "[]") return { type: "list", site, element: inner(tokens.slice(0, -1)) };
  if (tokens[0] === "(") return inner(tokens.slice(1, -1));
  return tokens.length === 1 ? keywordShapeOf(tokens[0] ?? "", site) : UNKNOWN;
}

function chained(shape: Shape, { method, args, site }: Call, inner: (value: Value | undefined) => Shape): Shape {
  const [first] = args;
  switch (method) {
    case "or":
      return unionOf([shape, inner(first)], site);
    case "and":
      return allOf([shape, inner(first)]);
    case "merge":
      return { ...shape, fields: new Map([...(shape.fields ?? []), ...(inner(first).fields ?? [])]) };
    case "array":
      return { type: "list", site, element: shape };
    case "pick":
    case "omit":
      return keeping(shape, (name) => args.map(stringOf).includes(name) === (method === "pick"));
    case "matching":
      return allOf([shape, inner(first)]);
    case "narrow":
      return first ? withCheck(shape, { callback: first, refuses: "falsy" }) : shape;
    case "describe":
      return { ...shape, description: proseOf(first) };
    default:
      if (/^(?:atMost|lessThan)/.test(method)) return { ...shape, max: numberOf(first) ?? Infinity };
      if (/^(?:atLeast|moreThan)/.test(method)) return { ...shape, min: numberOf(first) ?? -Infinity };
      return KEEPS_SHAPE.test(method) ? shape : UNKNOWN;
  }
}

export function arkShapeOf(value: Value | undefined, depth = 0): Shape {
  if (!value || depth > MAX_SCHEMA_DEPTH) return UNKNOWN;
  const definition = resolved(value);
  const { site } = definition;
  const inner = (part: Value | undefined): Shape => arkShapeOf(part, depth + 2);
  const text = stringOf(definition);
  if (text !== undefined) return parsed(splitAt(text.match(TOKEN) ?? [], /^[=?]$/)[0] ?? [], site);
  if (definition.kind === "pattern") return withPattern({ type: "string", site }, definition);
  if (definition.kind === "object") {
    const [first, operator, second] = definition.items.map((item) => item.value);
    if (stringOf(operator) === "|") return unionOf([inner(first), inner(second)], site);
    if (first) return /^[=?@]$/.test(stringOf(operator) ?? "") ? inner(first) : UNKNOWN;
    const fields = new Map(entriesOf(definition).map(([name, field]) => [name.replace(/\?$/, ""), inner(field)]));
    return { type: "object", site, fields };
  }
  if (!ARKTYPE.test(nameOf(definition))) return UNKNOWN;
  if (definition.kind === "member") return keywordShapeOf(stringOf(definition.key) ?? "", site);
  if (definition.kind !== "result") return UNKNOWN;
  const { call } = definition;
  if (call.method === "type") return call.args.length === 1 ? inner(call.args[0]) : UNKNOWN;
  if (call.method === "enumerated") return choiceAmong(call.moreArgs ? itemsOf(call.moreArgs) : call.args, site);
  return chained(inner(call.receiver), call, inner);
}
