import { resultOf } from "../../flow/derive.js";
import { proveOf } from "../../flow/guards.js";
import { define, listOf, read } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { contentsOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Arguments, Call } from "../../flow/run.js";
import {
  choice,
  constant,
  isInput,
  marksOf,
  NIL,
  object,
  openObject,
  result,
  type ObjectValue,
  type Value,
} from "../../flow/values.js";
import { rows } from "../call-rows.js";
import { entriesOf, resolved } from "../literals.js";
import { ARKTYPE } from "./arktype.js";
import { FORM, formShapeOf, MARSHMALLOW } from "./forms.js";
import { classShapeOf, descendsFrom } from "./python.js";
import { shapeOf } from "./read.js";
import { proveShape, type Shape } from "./shape.js";
import { validationAt, type Answer } from "./validators.js";
import { isSchemaName } from "./zod.js";

/** Schemas that a handler applies itself. What passes one is `parsed`, besides all that its shape proves. */

/** The SDK's own schemas say nothing of a tool's arguments. */
const PROTOCOL_SCHEMA = /^@modelcontextprotocol\/.*Schema\./;
const PYDANTIC_MODEL = /^(?:pydantic|sqlmodel)\b.*Model$/;

const shapesApplied = new WeakMap<Call, Shape>();

/** The schema that this call held untrusted data to. */
export function shapeAppliedBy(call: Call): Shape | undefined {
  return shapesApplied.get(call);
}

/** Holds `value` to `shape` on the current path. */
function apply(machine: Machine, call: Call, value: Value, shape: Shape): void {
  shapesApplied.set(call, shape);
  proveOf(machine, value, { name: "parsed", site: call.site, deep: true });
  proveShape(machine, value, shape, call.site);
}

type Fields = Readonly<Record<string, Value>>;

function recordOf(machine: Machine, { site }: Call, fields: Fields): Value {
  const record = object(machine.now.run, site);
  for (const [field, held] of Object.entries(fields)) define(machine, record, field, held);
  return record;
}

/** What a call gives where the value passes, and where it does not. With no second, it throws. */
type Outcomes = (machine: Machine, call: Call, value: Value, issues: Value) => readonly [passed: Value, failed?: Value];

const OUTCOMES: Readonly<Record<Answer, Outcomes>> = {
  throws: (_, __, value) => [value],
  boolean: () => [constant(true), constant(false)],
  result: (machine, call, value, issues) => [
    recordOf(machine, call, { success: constant(true), data: value, output: value, value }),
    recordOf(machine, call, { success: constant(false), error: issues, issues }),
  ],
  either: (machine, call, value, issues) => [
    recordOf(machine, call, { _tag: constant("Right"), right: value }),
    recordOf(machine, call, { _tag: constant("Left"), left: issues }),
  ],
  // Joi gives the value back even where it fails.
  "error-and-value": (machine, call, value, error) => [
    recordOf(machine, call, { value }),
    recordOf(machine, call, { error, value }),
  ],
  pair: (machine, { site }, value, issues) => [
    listOf(machine, [NIL, value], site),
    listOf(machine, [issues, NIL], site),
  ],
  "value-or-errors": (_, __, value, issues) => [value, issues],
};

/** The value that each result of an ArkType call is, unless it is a list of errors. */
const undecided = new WeakMap<Value, { call: Call; value: Value; shape: Shape }>();

/** Settings that pass a schema get its texts for what is not set. */
function withDefaults(machine: Machine, { site }: Call, settings: Value, schema: Value): Value {
  const made = resolved(schema);
  const defaults = entriesOf(made.kind === "result" ? made.call.args[0] : undefined).flatMap(([name, field]) =>
    field.kind === "result" && field.call.method === "default" && stringOf(field.call.args[0]) !== undefined
      ? [[name, field.call.args[0] as Value] as const]
      : [],
  );
  if (defaults.length === 0) return settings;
  const record = object(machine.now.run, site, [settings]);
  for (const [name, value] of defaults)
    define(machine, record, name, choice([{ value: read(machine, settings, name, site) }, { value }], site));
  return record;
}

function validate(call: Call, machine: Machine): Value | undefined {
  if (PROTOCOL_SCHEMA.test(call.name) && call.method === "parse") return call.args[0];
  const applied = validationAt(call);
  if (!applied) return undefined;
  const { schema, value, answer } = applied;
  if (!isInput(value)) return answer === "throws" ? withDefaults(machine, call, value, schema) : undefined;
  const { now } = machine;
  const before = now.facts;
  const shape = shapeOf(machine, schema);
  apply(machine, call, value, shape);
  const [passed, failed] = OUTCOMES[answer](machine, call, value, openObject(now.run, call.site));
  if (!failed) return passed;
  const accepted = { value: passed, facts: now.facts };
  now.facts = before;
  const outcome = choice([accepted, { value: failed, facts: before }], call.site);
  if (answer === "value-or-errors") undecided.set(outcome, { call, value, shape });
  return outcome;
}

/** Keeps the languages' own models from taking `extend`, `catch` or `trim` on a schema for a list's or a promise's. */
const buildSchema: CallModel = (call, machine) => {
  if (isSchemaName(call.name) || ARKTYPE.test(call.name)) return resultOf(machine, call);
  // `schema.length` reads as an operation, which would end the chain.
  return call.callee.kind === "operation" && call.receiver && isSchemaName(nameOf(call.receiver))
    ? call.receiver
    : undefined;
};

/** A copy of `data` that has passed a form's fields. What was sent stays as it came. */
function cleaned(machine: Machine, call: Call, type: ObjectValue, data: Value): Value {
  const copy = result(call, data.marks, [data], "whole", undefined);
  apply(machine, call, copy, formShapeOf(type));
  return copy;
}

const loadSchema: CallModel = (call, machine) => {
  const [data] = call.args;
  const type = call.receiver && resolved(call.receiver);
  const [schema] = type?.kind === "object" ? type.bases : [];
  return data && isInput(data) && descendsFrom(schema, MARSHMALLOW) ? cleaned(machine, call, schema, data) : undefined;
};

/** A field that did not pass is missing from the cleaned data, so the shape holds whether or not anyone asks. */
function bindForm(machine: Machine, call: Call, type: ObjectValue): Value | undefined {
  const data = call.named?.get("data") ?? call.args[descendsFrom(type, /Form$/) ? 0 : 1];
  if (!data || !isInput(data)) return undefined;
  const form = openObject(machine.now.run, call.site, [type]);
  const valid = cleaned(machine, call, type, data);
  for (const name of ["cleaned_data", "validated_data"]) define(machine, form, name, valid);
  for (const name of ["data", "initial_data"]) define(machine, form, name, data);
  return form;
}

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
    ...rows("load loads", loadSchema),
    ...rows("model_validate model_validate_json parse_obj parse_raw", validateModel),
    model_dump: ({ receiver }) => (isInput(receiver) ? receiver : undefined),
    "*": (call, machine) => validate(call, machine) ?? buildSchema(call, machine),
  },
  beforeOwnCall(call, machine) {
    const { named, moreNamed, targets } = call;
    const [type] = targets;
    const isGivenInput = isInput(moreNamed) || marksOf([...(named?.values() ?? [])]) !== 0;
    if (isGivenInput && descendsFrom(type, PYDANTIC_MODEL)) return instantiate(machine, call, type, call);
    return descendsFrom(type, FORM) ? bindForm(machine, call, type) : undefined;
  },
  judge(test, holds, machine) {
    const [outcome] = test.kind === "operation" && test.operator === "instanceof" && !holds ? test.operands : [];
    const passed = outcome && undecided.get(outcome);
    if (passed) apply(machine, passed.call, passed.value, passed.shape);
  },
};
