import { callValue } from "../flow/call.js";
import { operandsOf, resultOf, type ResultShape } from "../flow/derive.js";
import type { Machine } from "../flow/machine.js";
import type { CallModel } from "../flow/model.js";
import type { Call } from "../flow/run.js";
import { isInput, NIL, type Value } from "../flow/values.js";

/** Pieces for writing a model's `calls` as rows. */

/** The same model under each of several space-separated method names. */
export function rows(methods: string, model: CallModel): Record<string, CallModel> {
  return Object.fromEntries(methods.split(" ").map((method) => [method, model]));
}

/** Applies only to a bare global, or to a member of one of these libraries. `""` means the global. */
export function only(owners: readonly string[], model: CallModel): CallModel {
  return (call, machine) =>
    owners.includes(call.name.slice(0, Math.max(0, call.name.length - call.method.length - 1)))
      ? model(call, machine)
      : undefined;
}

/** The result holds the data of the receiver and of every argument. */
export function passThrough(passes: ResultShape["passes"] = "part", always?: readonly string[]): CallModel {
  return (call, machine) => resultOf(machine, call, { carries: operandsOf(call).filter(isInput), passes, always });
}

/** The result holds none of the operands' data: a test, a count, a position. */
export const answer: CallModel = (call, machine) => resultOf(machine, call);

/** The call gives back its first argument. */
export const firstArgument: CallModel = (call) => call.args[0] ?? NIL;

/** The call never returns. */
export const halt: CallModel = (call, machine) => {
  machine.recordUse("throw", call.args[0] ?? NIL, call.site);
  machine.now.live = false;
  return NIL;
};

/** Calls `callback` now, on the current path. */
export function callBack(machine: Machine, call: Call, callback: Value | undefined, args: readonly Value[]): Value {
  return callback ? callValue(machine, callback, { args }, call.site) : NIL;
}
