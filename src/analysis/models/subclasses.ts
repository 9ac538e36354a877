import { callValue } from "../flow/call.js";
import { ancestryOf } from "../flow/classes.js";
import { operandsOf } from "../flow/derive.js";
import type { Machine } from "../flow/machine.js";
import type { Model } from "../flow/model.js";
import { fieldOf } from "../flow/resolve.js";
import type { Call } from "../flow/run.js";
import { isInput, type Value } from "../flow/values.js";

/** Making an instance of a subclass runs the library's constructor, which may be a dangerous call. */

/** Overriding this is how an unpickler is confined. */
const CONFINES = "find_class";

function constructParent(machine: Machine, call: Call, type: Value | undefined): undefined {
  if (type?.kind !== "object" || !type.class || fieldOf(type, CONFINES) || !operandsOf(call).some(isInput)) return;
  const parent = ancestryOf(type)
    .flatMap(({ bases }) => bases)
    .find(({ kind }) => kind !== "object");
  if (parent) callValue(machine, parent, call, call.site);
}

const passOn = (call: Call, machine: Machine): undefined => constructParent(machine, call, call.stack?.function.owner);

export const subclassesModel: Model = {
  platform: "host",
  calls: { super: passOn, __init__: passOn },
  beforeOwnCall(call, machine) {
    const [type] = call.targets;
    const hasConstructor = type?.kind !== "object" || (fieldOf(type, "constructor") ?? fieldOf(type, "__init__"));
    return hasConstructor ? undefined : constructParent(machine, call, type);
  },
};
