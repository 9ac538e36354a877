import { unknownArguments } from "../flow/classes.js";
import { contentsAt } from "../flow/flows.js";
import { define } from "../flow/heap.js";
import type { Machine } from "../flow/machine.js";
import { stringOf } from "../flow/resolve.js";
import type { Arguments, Call } from "../flow/run.js";
import { external, object, type FunctionValue, type ObjectValue, type Value } from "../flow/values.js";
import type { Site } from "../source-file.js";

/** Pieces for building what a handler is passed. */

/** An object of a framework's, in which only the given fields are known. The rest are read from the library `name`. */
export function recordOf(
  machine: Machine,
  name: string,
  site: Site,
  fields: Readonly<Record<string, Value>>,
): ObjectValue {
  const record = object(machine.now.run, site, [external(name, site)]);
  for (const [key, value] of Object.entries(fields)) define(machine, record, key, value);
  return record;
}

/** These values first, and for the handler's other parameters nothing but their annotations. */
export function leading(machine: Machine, handler: FunctionValue, ...values: Value[]): Arguments {
  return { args: [...values, ...unknownArguments(machine, handler).args.slice(values.length)] };
}

const MAX_NESTING = 3;

function fieldsIn(value: Value, call: Call, depth: number): [string, Value][] {
  if (value.kind !== "object" || value.run !== call.run || depth > MAX_NESTING) return [];
  return contentsAt(value, call).flatMap(({ key, value: field }): [string, Value][] => [
    [stringOf(key) ?? "", field],
    ...fieldsIn(field, call, depth + 1),
  ]);
}

/** What a call passes, under every name that it has there: a parameter's, a keyword or a field of a literal. */
export function namedOperandsOf(call: Call): [string, Value][] {
  const [target] = call.targets;
  const params = target?.kind === "function" ? target.form.params : [];
  const direct = call.args.map((arg, position): [string, Value] => [params[position]?.variable.name ?? "", arg]);
  const given = [...direct, ...(call.named ?? [])];
  return [...given, ...given.flatMap(([, value]) => fieldsIn(value, call, 1))].filter(([name]) => name !== "");
}
