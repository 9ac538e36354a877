import type { Call } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import { argumentOf, resolved } from "../literals.js";
import { ARKTYPE } from "./arktype.js";
import { isSchemaName } from "./zod.js";

/** The calls by which each library holds a value to a schema. */

/** How a call says that the value did not pass. */
export type Answer = "throws" | "boolean" | "result" | "either" | "error-and-value" | "pair" | "value-or-errors";

/** Where the schema is. `method`: before the dot, or else first. `made`: given to the call that made the validator. */
type Place = "method" | "first" | "second" | "callee" | "made";

type Row = readonly [library: Pick<RegExp, "test">, methods: string, place: Place, answer: Answer];

const TYPEBOX = /^(?:npm:)?(?:@sinclair\/typebox|typebox)\b/;
const AJV = /^ajv\b/;
const EFFECT = /^@?effect\b/;

const ROWS: readonly Row[] = [
  [/^superstruct\.\w+$/, "assert create mask", "second", "throws"],
  [/^superstruct\.\w+$/, "is", "second", "boolean"],
  [/^superstruct\.\w+$/, "validate", "second", "pair"],
  [/^superstruct\./, "validate", "method", "pair"],
  [/^superstruct\./, "create mask", "method", "throws"],
  [/^yup\./, "validate validateSync", "method", "throws"],
  [/^(?:@hapi\/)?joi\.\w+$/, "attempt assert", "second", "throws"],
  [/^(?:@hapi\/)?joi\.|\.Joi\./, "validate", "method", "error-and-value"],
  [/^@vinejs\/vine\./, "validate", "method", "throws"],
  [/^runtypes\./, "check", "method", "throws"],
  [/^runtypes\./, "validate", "method", "result"],
  [/^io-ts\./, "decode", "method", "either"],
  [EFFECT, "decodeUnknownSync() decodeSync() decodeUnknownPromise() decodePromise() asserts()", "made", "throws"],
  [EFFECT, "decodeUnknownEither() decodeEither()", "made", "either"],
  [EFFECT, "is()", "made", "boolean"],
  [{ test: isSchemaName }, "parse parseAsync validateAsync assert", "method", "throws"],
  [{ test: isSchemaName }, "safeParse safeParseAsync spa", "method", "result"],
  [{ test: isSchemaName }, "is isValid isValidSync guard", "method", "boolean"],
  [ARKTYPE, "assert", "method", "throws"],
  [ARKTYPE, "allows", "method", "boolean"],
  [ARKTYPE, "type() and() or() merge() pick() omit() narrow() array() onUndeclaredKey()", "callee", "value-or-errors"],
  [TYPEBOX, "Check", "method", "boolean"],
  [TYPEBOX, "Assert Parse Decode", "method", "throws"],
  [AJV, "validate", "first", "boolean"],
  [AJV, "compile()", "made", "boolean"],
  [/^jsonschema\.validate$/, "validate", "second", "throws"],
  [/^jsonschema\..*Validator\(\)\./, "validate", "method", "throws"],
  [/^jsonschema\..*Validator\(\)\./, "is_valid", "method", "boolean"],
  [/^fastjsonschema\./, "validate", "first", "throws"],
  [/^fastjsonschema\./, "compile()", "made", "throws"],
  [/^pydantic\.TypeAdapter\(\)\./, "validate_python validate_json", "method", "throws"],
  [/^msgspec\./, "convert decode", "second", "throws"],
];

const ROWS_BY_METHOD = new Map<string, Row[]>();
for (const row of ROWS)
  for (const method of row[1].split(" ")) ROWS_BY_METHOD.set(method, [...(ROWS_BY_METHOD.get(method) ?? []), row]);

function operandsAt(call: Call, place: Place): readonly (Value | undefined)[] {
  const { args, named, receiver } = call;
  const callee = resolved(call.callee);
  switch (place) {
    case "method":
      return call.name.includes("()") ? [receiver, args[0]] : args;
    case "first":
      return args;
    case "second":
      return [argumentOf(call, 1, "schema") ?? named?.get("type"), argumentOf(call, 0, "instance")];
    case "callee":
      return [callee, args[0]];
    case "made":
      return [callee.kind === "result" ? callee.call.args[0] : undefined, args[0]];
  }
}

/** The schema that a call applies, and the value that it is applied to. */
export function validationAt(call: Call): { schema: Value; value: Value; answer: Answer } | undefined {
  const row = ROWS_BY_METHOD.get(call.method)?.find(([library]) => library.test(call.name));
  if (!row) return undefined;
  const [, , place, answer] = row;
  // JavaScript's `jsonschema` has the same name as Python's, and only reports.
  if (call.name.startsWith("jsonschema.") && call.site.file.language !== "python") return undefined;
  const [schema, value] = operandsAt(call, place);
  return schema && value && { schema, value, answer };
}
