import { unknownArguments } from "../flow/classes.js";
import { define } from "../flow/heap.js";
import type { Machine } from "../flow/machine.js";
import type { Arguments } from "../flow/run.js";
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
