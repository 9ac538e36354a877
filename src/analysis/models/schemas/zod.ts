import { candidatesOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import { entriesOf, itemsOf, numberOf, optionOf, proseOf, resolved } from "../literals.js";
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

/** Reads Zod and the libraries that share most of its words: Valibot, Joi, Yup, Superstruct, Effect, io-ts, Runtypes. */

const LIBRARY =
  /^(?:npm:)?(?:zod|valibot|@valibot\/valibot|@hono\/zod-openapi|joi|@hapi\/joi|yup|superstruct|io-ts|runtypes|myzod|@badrap\/valita|@vinejs\/vine|fluent-json-schema|effect[./]Schema|@effect\/schema)[./@]/;
/** Libraries that pass on Zod's `z`, or `Joi`. */
const RE_EXPORTED = /^[^.?(]+\.(?:z|Joi)\./;
const EFFECT = /^@?effect\b/;
const WRAPPERS = new Set([
  "optional",
  "nullable",
  "nullish",
  "exactOptional",
  "fallback",
  "partial",
  "zodSchema",
  "defaulted",
  "readonly",
  "required",
  "nonempty",
  "trimmed",
  "nullOr",
  "undefinedOr",
  "exact",
]);
const LOWER_BOUNDS = new Set(["min", "gte", "gt", "minValue", "minLength"]);
const UPPER_BOUNDS = new Set(["max", "lte", "lt", "maxValue", "maxLength"]);

export function isSchemaName(name: string): boolean {
  return LIBRARY.test(name) || RE_EXPORTED.test(name);
}

export function patternOf(value: Value | undefined): Parameters<typeof withPattern>[1] {
  const pattern = value && resolved(value);
  if (pattern?.kind === "result") return patternOf(pattern.call.args[0]);
  return pattern?.kind === "pattern" ? pattern : stringOf(pattern);
}

/** `shape` after a method of Zod's, or an action in a pipe of Valibot's. */
function refined(shape: Shape, { method, name, args, site }: Call, depth: number): Shape {
  const [first] = args;
  const named = (field: string): boolean => entriesOf(first).some(([key]) => key === field);
  if (LOWER_BOUNDS.has(method)) return { ...shape, min: numberOf(first) ?? -Infinity };
  if (UPPER_BOUNDS.has(method)) return { ...shape, max: numberOf(first) ?? Infinity };
  switch (method) {
    case "positive":
    case "nonnegative":
      return { ...shape, min: 0 };
    case "int":
    case "integer":
      return { ...shape, integer: true };
    case "describe":
    case "description":
      return { ...shape, description: proseOf(first) };
    case "regex":
    case "matches":
      return withPattern(shape, patternOf(first), site);
    case "pattern":
      return shape.type === "string" && !optionOf(args[1], "invert")
        ? withPattern(shape, patternOf(first), site)
        : shape;
    case "valid":
    case "equal":
      return choiceAmong(args, site);
    case "oneOf":
    case "enum":
    case "in":
      return choiceAmong(itemsOf(first), site);
    case "prop":
      return { ...shape, fields: new Map(shape.fields).set(stringOf(first) ?? "", zodShapeOf(args[1], depth)) };
    case "of":
    case "items":
      return { ...shape, element: unionOf(args.map((arg) => zodShapeOf(arg, depth))) };
    case "refine":
    case "check":
      return first ? withCheck(shape, { callback: first, refuses: "falsy" }) : shape;
    case "superRefine":
      return first ? withCheck(shape, { callback: first, refuses: "throw" }) : shape;
    case "array":
      return { type: "list", site, element: shape };
    case "or":
      return unionOf([shape, zodShapeOf(first, depth)], site);
    case "pipe":
      // Effect pipes a schema through filters, and Zod into another schema.
      return shape !== UNKNOWN && EFFECT.test(name) ? piped(shape, args, depth) : zodShapeOf(first, depth);
    case "passthrough":
    case "loose":
    case "unknown":
      return { ...shape, site, passthrough: true };
    case "strict":
    case "strip":
      return { ...shape, passthrough: false };
    case "extend":
    case "safeExtend":
    case "keys":
    case "shape":
    case "concat":
    case "merge":
    case "and":
      return { ...shape, fields: new Map([...(shape.fields ?? []), ...(zodShapeOf(first, depth).fields ?? [])]) };
    case "pick":
      return keeping(shape, named);
    case "omit":
      return keeping(shape, (field) => !named(field));
    default:
      return withFormat(shape, method, site) ?? shape;
  }
}

function piped(start: Shape, steps: readonly Value[], depth: number): Shape {
  return steps
    .map(resolved)
    .reduce((shape, step) => (step.kind === "result" ? refined(shape, step.call, depth) : shape), start);
}

function created(
  { method: word, args, site }: Pick<Call, "method" | "args"> & Pick<Shape, "site">,
  depth: number,
): Shape {
  const method = word === "UUID" ? "uuid" : word.charAt(0).toLowerCase() + word.slice(1);
  const [first, second] = args;
  const inner = (value: Value | undefined): Shape => zodShapeOf(value, depth);
  if (WRAPPERS.has(method)) return inner(first);
  switch (method) {
    case "any":
    case "unknown":
      return { type: "any", site };
    case "string":
      return { type: "string", site };
    case "number":
    case "bigint":
    case "int":
    case "integer":
    case "numberFromString":
      return { type: "number", site, integer: !method.startsWith("number") };
    case "boolean":
    case "bool":
    case "stringbool":
      return { type: "boolean", site };
    case "null":
    case "undefined":
      return choiceOf([null], site);
    case "literal":
      return choiceAmong(args, site);
    case "enum":
    case "enum_":
    case "nativeEnum":
    case "picklist":
    case "enums":
    case "literals":
      return choiceAmong(itemsOf(first), site);
    case "keyof":
      return choiceOf([...(inner(first).fields?.keys() ?? [])], site);
    case "valid":
      return choiceAmong(args, site);
    case "pattern":
      return withPattern(inner(first), patternOf(second), site);
    case "size":
      return { ...inner(first), min: numberOf(second), max: numberOf(args[2] ?? second) };
    case "tuple":
      return { type: "list", site, element: unionOf(itemsOf(first).map(inner)) };
    case "intersection":
    case "intersect":
      return allOf((second ? args : itemsOf(first)).map(inner));
    case "array":
      return { type: "list", site, element: inner(first) };
    case "record":
      return { type: "record", site, key: second && inner(first), element: inner(second ?? first) };
    case "object":
    case "struct":
    case "type":
    case "strict":
    case "strictObject":
    case "looseObject":
      return { ...inner(first), type: "object", site, passthrough: method === "looseObject" };
    case "union":
      return unionOf((second && !itemsOf(first).length ? args : itemsOf(first)).map(inner), site);
    case "discriminatedUnion":
    case "variant":
      return unionOf(itemsOf(second).map(inner), site);
    case "preprocess":
      return inner(second);
    case "pipe":
      return piped(inner(first), args.slice(1), depth);
    default:
      return withFormat({ type: "string", site }, method, site) ?? UNKNOWN;
  }
}

function shapeOfOne(schema: Value, depth: number): Shape {
  if (schema.kind === "object") {
    const fields = new Map(entriesOf(schema).map(([name, field]) => [name, zodShapeOf(field, depth)]));
    // `{ ...other.shape }` leaves what it spreads among the bases.
    const spread = schema.bases.flatMap((base) => [...(zodShapeOf(base, depth).fields ?? [])]);
    return { type: "object", site: schema.site, fields: new Map([...spread, ...fields]) };
  }
  if (schema.kind === "member") {
    const key = stringOf(schema.key) ?? "";
    // Effect, io-ts and Runtypes have `Schema.Number` where Zod has `z.number()`.
    if (isSchemaName(nameOf(schema)) && !nameOf(schema).includes("()"))
      return created({ method: key, args: [], site: schema.site }, depth);
    const owner = zodShapeOf(schema.object, depth);
    return key === "shape" || key === "entries" ? owner : (owner.fields?.get(key) ?? UNKNOWN);
  }
  if (schema.kind !== "result") return UNKNOWN;
  const { call } = schema;
  if (!isSchemaName(call.name) && !WRAPPERS.has(call.method)) return UNKNOWN;
  const chained =
    call.receiver &&
    (nameOf(call.receiver).includes("()") ||
      (EFFECT.test(call.name) && call.method === "pipe" && !/Schema\.pipe$/.test(call.name)));
  return chained ? refined(zodShapeOf(call.receiver, depth), call, depth) : created(call, depth);
}

/** The shape of a schema, or of a plain record of schemas. */
export function zodShapeOf(schema: Value | undefined, depth = 0): Shape {
  if (!schema || depth > MAX_SCHEMA_DEPTH) return UNKNOWN;
  const known = candidatesOf(schema).filter(({ kind }) => kind !== "constant");
  // An annotation such as `z.ZodType` describes the schema, and is not another that it may be.
  const options = known.filter((option) => option.kind !== "external" || !isSchemaName(option.name));
  return unionOf(options.map((option) => shapeOfOne(option, depth + 1)));
}
