import type { Machine } from "../../flow/machine.js";
import { nameOf } from "../../flow/resolve.js";
import type { Value } from "../../flow/values.js";
import { optionOf, resolved } from "../literals.js";
import { arkShapeOf, ARKTYPE } from "./arktype.js";
import { jsonShapeOf } from "./json-schema.js";
import { classShapeOf } from "./python.js";
import { UNKNOWN, type Shape } from "./shape.js";
import { zodShapeOf } from "./zod.js";

/** Reads a schema in any notation. */

/** Calls that make a validator of a schema. */
const COMPILERS =
  /^(?:fromJsonSchema|fromJSONSchema|jsonSchemaAdapter|toStandardJsonSchema|(?:toS|s)tandardSchemaV1|valibotSchema|[cC]ompile|\w*Validator|TypeAdapter)$/;
/** Calls that give a schema's JSON, or label JSON as a schema. */
const DESCRIBERS = /json_?schema$|^schema$/i;

export interface Schema {
  readonly schema?: Shape;
  /** Whether it can check a value by itself, as one that is code can. JSON Schema only describes. */
  readonly enforced: boolean;
}

export function readSchema(machine: Machine, value: Value | undefined): Schema {
  const written = value && resolved(value);
  if (!written || written.kind === "constant") return { enforced: false };
  if (written.kind === "object" && written.class) return { schema: classShapeOf(machine, written), enforced: true };
  const call = written.kind === "result" ? written.call : undefined;
  if (call && COMPILERS.test(call.method))
    return { schema: { ...shapeOf(machine, call.args[0]), advertised: false }, enforced: true };
  const json = jsonShapeOf(written);
  if (json !== UNKNOWN) return { schema: { ...json, advertised: true }, enforced: false };
  if (call && DESCRIBERS.test(call.method)) {
    const { receiver, args } = call;
    const source = receiver?.kind === "object" || receiver?.kind === "result" ? receiver : args[0];
    return { schema: readSchema(machine, source).schema, enforced: optionOf(args[1], "validate") !== undefined };
  }
  return { schema: ARKTYPE.test(nameOf(written)) ? arkShapeOf(written) : zodShapeOf(written), enforced: true };
}

/** What a schema demands, for a caller that knows it to be enforced. Hand the result to `proveShape`. */
export function shapeOf(machine: Machine, value: Value | undefined): Shape {
  return readSchema(machine, value).schema ?? UNKNOWN;
}
