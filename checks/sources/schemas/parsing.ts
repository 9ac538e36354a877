import { resultOf } from "../../../src/analysis/flow/derive.js";
import { proveOf } from "../../../src/analysis/flow/guards.js";
import { define, read } from "../../../src/analysis/flow/heap.js";
import type { Machine } from "../../../src/analysis/flow/machine.js";
import type { CallModel, Model } from "../../../src/analysis/flow/model.js";
import { contentsOf, nameOf } from "../../../src/analysis/flow/resolve.js";
import type { Arguments, Call } from "../../../src/analysis/flow/run.js";
import {
  choice,
  constant,
  isInput,
  marksOf,
  NIL,
  object,
  openObject,
  type ObjectValue,
  type Value,
} from "../../../src/analysis/flow/values.js";
import { rows } from "../../../src/analysis/library/rows.js";
import { classShapeOf, descendsFrom } from "./python.js";
import { proveShape, type Shape } from "./shape.js";
import { isSchemaName, zodShapeOf } from "./zod.js";

/** Schemas that a handler applies itself. What passes one is `parsed`, besides all that its shape proves. */

/** The SDK's own schemas say nothing of a tool's arguments. */
const PROTOCOL_SCHEMA = /^@modelcontextprotocol\/.*Schema\./;
const PYDANTIC_MODEL = /^(?:pydantic|sqlmodel)\b.*Model$/;

const shapesApplied = new WeakMap<Call, Shape>();

/** The schema that this call held untrusted data to. */
export function shapeAppliedBy(call: Call): Shape | undefined {
  return shapesApplied.get(call);
}

/** Zod's schema is the receiver; Valibot's, and that of `z.parse`, is the first argument. */
function applySchema(call: Call, machine: Machine): Value | undefined {
  if (PROTOCOL_SCHEMA.test(call.name) && call.method === "parse") return call.args[0];
  if (!isSchemaName(call.name)) return undefined;
  const [schema, value] = call.name.includes("()") ? [call.receiver, call.args[0]] : call.args;
  if (!value || !isInput(value)) return value;
  const shape = zodShapeOf(schema);
  shapesApplied.set(call, shape);
  proveOf(machine, value, { name: "parsed", site: call.site, deep: true });
  proveShape(machine, value, shape, call.site);
  return value;
}

type Fields = Readonly<Record<string, Value>>;

/** A call that answers with one record where the value passes, and another where it does not. */
function reporting(passed: (value: Value) => Fields, failed: (issues: Value) => Fields): CallModel {
  return (call, machine) => {
    const { now } = machine;
    const before = now.facts;
    const value = applySchema(call, machine);
    if (!value) return undefined;
    const outcome = (fields: Fields): Value => {
      const record = object(now.run, call.site);
      for (const [field, held] of Object.entries(fields)) define(machine, record, field, held);
      return record;
    };
    const accepted = { value: outcome(passed(value)), facts: now.facts };
    now.facts = before;
    return choice([accepted, { value: outcome(failed(openObject(now.run, call.site))), facts: before }], call.site);
  };
}

const safeParse = reporting(
  (value) => ({ success: constant(true), data: value, output: value }),
  (issues) => ({ success: constant(false), error: issues, issues }),
);

/** Joi gives the value back even where it fails. */
const joiValidate: CallModel = (call, machine) =>
  reporting(
    (value) => ({ value }),
    (error) => ({ error, value: call.args[0] ?? NIL }),
  )(call, machine);

/** Keeps the languages' own models from taking `extend`, `catch` or `trim` on a schema for a list's or a promise's. */
const buildSchema: CallModel = (call, machine) => {
  if (isSchemaName(call.name)) return resultOf(machine, call);
  // `schema.length` reads as an operation, which would end the chain.
  return call.callee.kind === "operation" && call.receiver && isSchemaName(nameOf(call.receiver))
    ? call.receiver
    : undefined;
};

function instantiate(machine: Machine, call: Call, type: ObjectValue, { named, moreNamed }: Partial<Arguments>): Value {
  const instance = { ...object(machine.now.run, call.site, [type]), open: true };
  const shape = classShapeOf(machine, type);
  for (const [name, value] of named ?? []) define(machine, instance, name, value);
  for (const name of shape.fields?.keys() ?? [])
    if (moreNamed && !named?.has(name)) define(machine, instance, name, read(machine, moreNamed, name, call.site));
  shapesApplied.set(call, shape);
  for (const { value } of contentsOf(instance))
    proveOf(machine, value, { name: "parsed", site: call.site, deep: true });
  proveShape(machine, instance, shape, call.site);
  return instance;
}

const validateModel: CallModel = (call, machine) => {
  const [fields] = call.args;
  return isInput(fields) && descendsFrom(call.receiver, PYDANTIC_MODEL)
    ? instantiate(machine, call, call.receiver, { moreNamed: fields })
    : undefined;
};

export const parsingModel: Model = {
  platform: "host",
  calls: {
    ...rows("parse parseAsync validateAsync", applySchema),
    validate: joiValidate,
    ...rows("safeParse safeParseAsync spa", safeParse),
    ...rows("model_validate model_validate_json parse_obj parse_raw", validateModel),
    model_dump: ({ receiver }) => (isInput(receiver) ? receiver : undefined),
    "*": buildSchema,
  },
  beforeOwnCall(call, machine) {
    const { named, moreNamed, targets } = call;
    const [type] = targets;
    if (type?.kind !== "object" || !(isInput(moreNamed) || marksOf([...(named?.values() ?? [])]))) return undefined;
    return descendsFrom(type, PYDANTIC_MODEL) ? instantiate(machine, call, type, call) : undefined;
  },
};
