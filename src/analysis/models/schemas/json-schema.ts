import { constantOf, stringOf } from "../../flow/resolve.js";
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
  withPattern,
  type Shape,
} from "./shape.js";

/** Reads JSON Schema, written out or built by TypeBox. Formats are left out, since validators need not check them. */

export const TYPEBOX =
  /^(?:npm:)?(?:@sinclair\/typebox|typebox)[./]|^(?:@fastify\/type-provider-typebox\.Type|elysia\.t)\./;
const MODIFIERS = /^(?:Optional|Readonly|ReadonlyOptional|Partial|Required|Strict|Nullable)$/;

type Reader = (schema: Value | undefined) => Shape;

const fieldsOf = (properties: Value | undefined, inner: Reader): Map<string, Shape> =>
  new Map(
    entriesOf(properties).map(([name, field]) => [
      name,
      { description: proseOf(optionOf(field, "description")), ...inner(field) },
    ]),
  );

/** A value of one type, under the keywords that apply to that type. */
function typed(type: string | undefined, keywords: Value | undefined, site: Shape["site"], inner: Reader): Shape {
  const bounds = (lower: string[], upper: string[]): Pick<Shape, "min" | "max"> => ({
    min: numberOf(optionOf(keywords, ...lower)),
    max: numberOf(optionOf(keywords, ...upper)),
  });
  switch (type) {
    case "string":
      return withPattern(
        { type, site, ...bounds(["minLength"], ["maxLength"]) },
        stringOf(optionOf(keywords, "pattern")),
        site,
      );
    case "integer":
    case "number":
    case "numeric":
      return {
        type: "number",
        site,
        integer: type === "integer",
        ...bounds(["minimum", "exclusiveMinimum"], ["maximum", "exclusiveMaximum"]),
      };
    case "boolean":
    case "null":
      return { type: "boolean", site };
    case "array":
      return { type: "list", site, element: inner(optionOf(keywords, "items")), ...bounds(["minItems"], ["maxItems"]) };
    case "object":
      return { type, site, fields: fieldsOf(optionOf(keywords, "properties"), inner) };
    case "any":
    case "unknown":
      return { type: "any", site };
    default:
      return UNKNOWN;
  }
}

function built({ method, args, site }: Call, inner: Reader): Shape {
  const [first, second] = args;
  if (MODIFIERS.test(method)) return inner(first);
  switch (method) {
    case "Literal":
      return choiceOf([constantOf(first)], site);
    case "Enum":
    case "UnionEnum":
      return choiceAmong(itemsOf(first), site);
    case "KeyOf":
      return choiceOf([...(inner(first).fields?.keys() ?? [])], site);
    case "Union":
      return unionOf(itemsOf(first).map(inner), site);
    case "Intersect":
    case "Composite":
      return allOf(itemsOf(first).map(inner));
    case "Array":
      return { ...typed("array", second, site, inner), element: inner(first) };
    case "Tuple":
      return { type: "list", site, element: unionOf(itemsOf(first).map(inner)) };
    case "Record":
      return { type: "record", site, element: inner(second) };
    case "Object":
      return { type: "object", site, fields: fieldsOf(first, inner) };
    case "Pick":
    case "Omit":
      return keeping(inner(first), (name) => itemsOf(second).map(stringOf).includes(name) === (method === "Pick"));
    case "Unsafe":
      return inner(first);
    default:
      return {
        ...typed(method.toLowerCase(), first, site, inner),
        description: proseOf(optionOf(first, "description")),
      };
  }
}

/** What `#/$defs/name` points at. */
function referent(root: Value, reference: string): Value | undefined {
  if (!reference.startsWith("#/")) return undefined;
  const steps = reference.split("/").slice(1);
  return steps.reduce<Value | undefined>((owner, key) => optionOf(owner, key), root);
}

function written(schema: Value, root: Value, inner: Reader): Shape {
  const { site } = schema;
  const [listed, only] = [optionOf(schema, "enum"), optionOf(schema, "const")];
  if (listed ?? only) return choiceAmong(only ? [only] : itemsOf(listed), site);
  const reference = stringOf(optionOf(schema, "$ref"));
  if (reference !== undefined) return inner(referent(root, reference));
  const alternatives = optionOf(schema, "anyOf", "oneOf");
  const type = optionOf(schema, "type");
  // A field that is named `type` is no keyword.
  const types = stringOf(type) === undefined ? itemsOf(type).map(stringOf) : [stringOf(type)];
  return allOf([
    unionOf(
      types.map((name) => typed(name, schema, site, inner)),
      site,
    ),
    ...(alternatives ? [unionOf(itemsOf(alternatives).map(inner), site)] : []),
    ...itemsOf(optionOf(schema, "allOf")).map(inner),
  ]);
}

export function jsonShapeOf(value: Value | undefined, depth = 0, root = value): Shape {
  if (!value || !root || depth > MAX_SCHEMA_DEPTH) return UNKNOWN;
  const schema = resolved(value);
  const inner: Reader = (part) => jsonShapeOf(part, depth + 4, root);
  if (schema.kind === "result" && TYPEBOX.test(schema.call.name)) return built(schema.call, inner);
  return schema.kind === "object" ? written(schema, root, inner) : UNKNOWN;
}
