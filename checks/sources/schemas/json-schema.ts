import { constantOf, stringOf } from "../../../src/analysis/flow/resolve.js";
import type { Value } from "../../../src/analysis/flow/values.js";
import { entriesOf, itemsOf, numberOf, optionOf, proseOf, resolved } from "../literals.js";
import { choiceOf, MAX_SCHEMA_DEPTH, UNKNOWN, unionOf, withPattern, type Shape } from "./shape.js";

/** The shape that a JSON Schema literal describes. Formats are left out, since validators need not check them. */
export function jsonShapeOf(value: Value | undefined, depth = 0): Shape {
  const schema = value && resolved(value);
  if (schema?.kind !== "object" || depth > MAX_SCHEMA_DEPTH) return UNKNOWN;
  const { site } = schema;
  const inner = (part: Value | undefined): Shape => jsonShapeOf(part, depth + 4);
  const bounds = (lower: string[], upper: string[]): Pick<Shape, "min" | "max"> => ({
    min: numberOf(optionOf(schema, ...lower)),
    max: numberOf(optionOf(schema, ...upper)),
  });
  const listed = optionOf(schema, "enum");
  if (listed)
    return choiceOf(
      itemsOf(listed).map((item) => constantOf(item)),
      site,
    );
  const alternatives = optionOf(schema, "anyOf", "oneOf");
  if (alternatives) return unionOf(itemsOf(alternatives).map(inner), site);
  const type = stringOf(optionOf(schema, "type"));
  switch (type) {
    case "string":
      return withPattern(
        { type, site, ...bounds(["minLength"], ["maxLength"]) },
        stringOf(optionOf(schema, "pattern")),
        site,
      );
    case "integer":
    case "number":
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
      return { type: "list", site, element: inner(optionOf(schema, "items")), ...bounds(["minItems"], ["maxItems"]) };
    case "object": {
      const properties = entriesOf(optionOf(schema, "properties"));
      return {
        type,
        site,
        fields: new Map(
          properties.map(([name, field]) => [
            name,
            { ...inner(field), description: proseOf(optionOf(field, "description")) },
          ]),
        ),
      };
    }
    default:
      return UNKNOWN;
  }
}
