import { operate } from "../../../src/analysis/flow/derive.js";
import { read, write } from "../../../src/analysis/flow/heap.js";
import type { Machine } from "../../../src/analysis/flow/machine.js";
import type { CallModel, Model } from "../../../src/analysis/flow/model.js";
import { candidatesOf } from "../../../src/analysis/flow/resolve.js";
import type { Call } from "../../../src/analysis/flow/run.js";
import { CALLER, CHOSEN, constant, isInput, NIL, type Value } from "../../../src/analysis/flow/values.js";
import { callBack, rows } from "../../../src/analysis/models/rows.js";

/** Libraries that keep a player's data behind accessors (DataStore2, Lapis, Replica), as plain reads and writes. */

interface Field {
  readonly owner: Value;
  readonly key: Value;
  /** The argument after the one that names the field, if any does. */
  readonly operand: Value;
}

function fieldOf(call: Call, machine: Machine, operands: number): Field | undefined {
  const { receiver, args, site } = call;
  if (
    !receiver ||
    !(/replica|datastore2/i.test(call.name) || (!isInput(receiver) && receiver.marks & (CALLER | CHOSEN)))
  )
    return undefined;
  const [first = NIL, second = NIL] = args;
  if (/datastore2/i.test(call.name)) return { owner: receiver, key: constant("Value"), operand: first };
  if (args.length <= operands) return { owner: receiver, key: constant("Data"), operand: first };
  const path = first.kind === "object" ? first.items.map((item) => item.value) : [first];
  const key = path.pop();
  // A replica that a closure holds shares the table that it was made with.
  const made = receiver.marks === 0 ? candidatesOf(receiver).find((one) => one.kind === "result")?.call : undefined;
  const data = made?.args[0]?.cells?.get("Data")?.writes?.[0]?.value ?? read(machine, receiver, "Data", site);
  return key && { owner: path.reduce((owner, step) => read(machine, owner, step, site), data), key, operand: second };
}

const get: CallModel = (call, machine) => {
  const field = fieldOf(call, machine, 0);
  return field && read(machine, field.owner, field.key, call.site);
};

function setTo(next: (old: Value, operand: Value, call: Call, machine: Machine) => Value): CallModel {
  return (call, machine) => {
    const field = call.args.length > 0 ? fieldOf(call, machine, 1) : undefined;
    if (!field) return undefined;
    const { owner, key, operand } = field;
    write(machine, owner, key, next(read(machine, owner, key, call.site), operand, call, machine), call.site);
    return NIL;
  };
}

export const dataLibrariesModel: Model = {
  platform: "roblox",
  libraries: ["DataStore2", "Lapis"],
  calls: {
    ...rows("Get GetTable read", get),
    ...rows(
      "Set SetValue write",
      setTo((_, value) => value),
    ),
    Increment: setTo((old, amount, { site }, machine) => operate(machine, "+", [old, amount], site)),
    Update: setTo((old, update, call, machine) =>
      update.kind === "function" ? callBack(machine, call, update, [old]) : update,
    ),
  },
};
