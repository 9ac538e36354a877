import { callLater, callValue } from "../../flow/call.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { candidatesOf, nameOf, stringOf } from "../../flow/resolve.js";
import { NIL, type Value } from "../../flow/values.js";
import { rows } from "../call-rows.js";

/** BindableEvents, BindableFunctions and signal libraries: firing one runs its listeners with the same values. */

const LIBRARY_SIGNAL = /signal(?:\.new)?\(\)$/i;

const listeners = (): Map<string, Value[]> => new Map();

/** One that a script made is known by identity; one in the tree, which scripts reach in many ways, by its name. */
function identitiesOf(bindable: Value): string[] {
  return [bindable, ...candidatesOf(bindable)].flatMap((value) => {
    if (value.kind === "member") return stringOf(value.key) ?? [];
    const name = value.kind === "result" ? stringOf(value.cells?.get("Name")?.writes?.[0]?.value) : undefined;
    return value.kind === "result" ? [`#${value.id}`, ...(name ? [name] : [])] : [];
  });
}

function listen(machine: Machine, bindable: Value, listener: Value): void {
  if (machine.now.run.kind === "entry") return;
  const known = machine.stateOf(listeners);
  for (const identity of identitiesOf(bindable)) known.set(identity, [...(known.get(identity) ?? []), listener]);
}

function listenersOf(machine: Machine, bindable: Value | undefined): Value[] {
  if (!bindable || machine.now.run.kind !== "entry") return [];
  const known = machine.stateOf(listeners);
  return [...new Set(identitiesOf(bindable).flatMap((identity) => known.get(identity) ?? []))];
}

export const signalsModel: Model = {
  platform: "roblox",
  calls: {
    ...rows("Connect connect Once", ({ receiver, args: [listener] }, machine) => {
      if (!receiver || !listener) return undefined;
      if (receiver.kind === "member" && stringOf(receiver.key) === "Event") listen(machine, receiver.object, listener);
      else if (LIBRARY_SIGNAL.test(nameOf(receiver))) listen(machine, receiver, listener);
      return undefined;
    }),
    Fire({ receiver, args, site }, machine) {
      const found = args.some(({ marks }) => marks !== 0) ? listenersOf(machine, receiver) : [];
      for (const listener of found) callLater(machine, listener, site, { args });
      return found.length > 0 ? NIL : undefined;
    },
    Invoke({ receiver, args, site }, machine) {
      const callback = listenersOf(machine, receiver).at(-1);
      return callback && callValue(machine, callback, { args }, site);
    },
  },
  onStore({ object, key, value }, machine) {
    if (stringOf(key) === "OnInvoke") listen(machine, object, value);
  },
};
