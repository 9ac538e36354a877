import type { Model } from "../../flow/model.js";
import { contentsOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import { resolved } from "../literals.js";
import { partNamed, requestPart } from "../routing/request.js";
import type { Schemas } from "../routing/schemas.js";
import { readSchema } from "../schemas/read.js";
import { proveShape, withFormat, withPattern, type Shape } from "../schemas/shape.js";
import { parametersOf } from "../schemas/signature.js";
import { runChain } from "./express-validator.js";

/** Lends the readers of schemas to the routing tree. */

/** Libraries whose middleware takes a schema for each part of the request, and refuses what fails. */
const BY_PART = /^(?:celebrate|express-validation|zod-express-middleware|express-zod-safe)\b/;

function schemasOf({ name, method, args: [first, second] }: Call): [part: string, schema: Value | undefined][] {
  if (/^[a-z]+Validator$/.test(method)) return [[stringOf(first) ?? "json", second]];
  if (!first || !BY_PART.test(name)) return [];
  const part = /(?:Body|Query|Params)$/.exec(method)?.[0];
  if (part) return [[part.toLowerCase(), first]];
  // A key can be celebrate's `Segments.BODY`.
  return contentsOf(resolved(first)).map(({ key, value }) => [
    (stringOf(key) ?? nameOf(key).split(".").at(-1) ?? "").toLowerCase(),
    value,
  ]);
}

const schemas: Schemas = {
  prove(machine, subject, written, site) {
    const { schema } = readSchema(machine, written);
    if (schema) proveShape(machine, subject, schema, site);
  },
  proveSegment(machine, subject, converter, site) {
    const text: Shape = { type: "string", site };
    const shape: Shape = /^(?:int|float)$/.test(converter)
      ? { type: "number", site }
      : (withFormat(text, converter, site) ?? withPattern(text, converter === "slug" ? "^[\\w-]+$" : "^[^/]+$", site));
    proveShape(machine, subject, converter === "path" ? text : shape, site);
  },
  parametersOf: (machine, target) =>
    parametersOf(machine, target).map(({ name, site, declaration: { type, extras }, shape }) => ({
      name,
      site,
      type,
      extras,
      prove: shape && ((subject) => proveShape(machine, subject, shape, site)),
    })),
  validate(machine, middleware, site) {
    if (middleware.kind !== "result") return false;
    if (runChain(machine, middleware)) return true;
    const parts = schemasOf(middleware.call);
    for (const [part, schema] of parts)
      schemas.prove(machine, requestPart(machine, partNamed(part), site), schema, site);
    return parts.length > 0;
  },
};

export const routeSchemasModel: Model = { platform: "host", schemas };
