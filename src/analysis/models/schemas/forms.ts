import { ancestryOf } from "../../flow/classes.js";
import { constantOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import type { ObjectValue, Value } from "../../flow/values.js";
import { argumentOf, entriesOf, itemsOf, numberOf, resolved } from "../literals.js";
import { choiceOf, UNKNOWN, withFormat, withPattern, type Shape } from "./shape.js";
import { patternOf } from "./zod.js";

/** Reads the classes of marshmallow, Django's forms and Django REST framework, whose fields are made by calls. */

export const MARSHMALLOW = /^(?:flask_)?marshmallow\w*\b.*Schema$/;
export const FORM = /^(?:django\.forms\b.*Form|rest_framework\b.*Serializer)$/;

const MAX_DEPTH = 8;
const FIELDS: readonly (readonly [name: RegExp, shape: Omit<Shape, "site">])[] = [
  [/^Int(?:eger)?$/, { type: "number", integer: true }],
  [/^(?:Float|Number|Decimal)$/, { type: "number" }],
  [/^Bool(?:ean)?$/, { type: "boolean" }],
  [/^(?:(?:Typed|Model)?(?:Multiple)?Choice|Enum|Constant|PrimaryKeyRelated)$/, { type: "choice" }],
  [/^(?:Str|String|Char|Regex|Slug|Email)$/, { type: "string" }],
];

function validated(shape: Shape, { method, args, named, site }: Call): Shape {
  if (method === "OneOf")
    return choiceOf(
      itemsOf(named?.get("choices") ?? args[0]).map((item) => constantOf(item)),
      site,
    );
  if (method === "Length") return { ...shape, max: numberOf(argumentOf({ args, named }, 1, "max")) };
  const isPattern = /^Regex(?:p|Validator|Field)$/.test(method) && !named?.has("inverse_match");
  return isPattern ? withPattern(shape, patternOf(argumentOf({ args, named }, 0, "regex")), site) : shape;
}

function fieldShapeOf(value: Value | undefined, depth: number): Shape {
  const field = value && resolved(value);
  if (field?.kind === "object") {
    const [type] = field.class ? [field] : field.bases;
    return type?.kind === "object" && type.class ? formShapeOf(type, depth + 1) : UNKNOWN;
  }
  if (field?.kind !== "result" || !/^(?:flask_)?(?:marshmallow|django|rest_framework)/.test(nameOf(field)))
    return UNKNOWN;
  const { call } = field;
  const { site, named } = call;
  const name = call.method.replace(/Field$/, "");
  if (name === "Nested") return fieldShapeOf(call.args[0], depth);
  if (name === "List") return { type: "list", site, element: fieldShapeOf(argumentOf(call, 0, "child"), depth) };
  const known = FIELDS.find(([pattern]) => pattern.test(name))?.[1];
  const plain = known ? { ...known, site } : (withFormat({ type: "string", site }, name, site) ?? UNKNOWN);
  const given = named?.get("validate") ?? named?.get("validators");
  const validators = given ? [given, ...itemsOf(given)].map(resolved) : [];
  return validators.reduce(
    (shape, validator) => (validator.kind === "result" ? validated(shape, validator.call) : shape),
    name === "Slug" ? withPattern(plain, "^[-\\w]+$", site) : validated(plain, call),
  );
}

export function formShapeOf(type: ObjectValue, depth = 0): Shape {
  if (depth > MAX_DEPTH) return UNKNOWN;
  const members = ancestryOf(type).reverse().flatMap(entriesOf);
  const fields = members.filter(([name, value]) => name !== "Meta" && value.kind !== "function" && !stringOf(value));
  return {
    type: "object",
    site: type.site,
    fields: new Map(fields.map(([name, field]) => [name, fieldShapeOf(field, depth)])),
  };
}
