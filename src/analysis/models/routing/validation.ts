import type { Machine } from "../../flow/machine.js";
import { contentsOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";
import { resolved } from "../literals.js";
import { readSchema } from "../schemas/read.js";
import { proveShape, withFormat, withPattern, type Shape } from "../schemas/shape.js";
import { runChain } from "./express-validator.js";
import { partNamed, requestPart } from "./request.js";

/** What a route's schemas prove of its request. */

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

/** Proves what follows from `subject` having passed a schema in any notation. */
export function proveSchema(machine: Machine, subject: Value, written: Value | undefined, site: Site): void {
  const { schema } = readSchema(machine, written);
  if (schema) proveShape(machine, subject, schema, site);
}

/** Proves what a path's converter, such as `int` or `uuid`, lets through. */
export function proveSegment(machine: Machine, subject: Value, converter: string, site: Site): void {
  const text: Shape = { type: "string", site };
  const shape: Shape = /^(?:int|float)$/.test(converter)
    ? { type: "number", site }
    : (withFormat(text, converter, site) ?? withPattern(text, converter === "slug" ? "^[\\w-]+$" : "^[^/]+$", site));
  proveShape(machine, subject, converter === "path" ? text : shape, site);
}

/** Takes the request through a library's validating middleware. False if it is none. */
export function passValidator(machine: Machine, middleware: Value, site: Site): boolean {
  if (middleware.kind !== "result") return false;
  if (runChain(machine, middleware)) return true;
  const parts = schemasOf(middleware.call);
  for (const [part, schema] of parts) proveSchema(machine, requestPart(machine, partNamed(part), site), schema, site);
  return parts.length > 0;
}
