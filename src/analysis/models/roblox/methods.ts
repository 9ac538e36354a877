import { callValue } from "../../flow/call.js";
import { unknownSelf } from "../../flow/classes.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { candidatesOf } from "../../flow/resolve.js";
import { isInput, type FunctionValue } from "../../flow/values.js";
import { accessOf } from "../../names.js";
import { isOwnOrUnknown } from "./platform.js";

/** An object that a framework or a loader hands over is not followed, but a method that only one class has is that class's. */

const known = (): { byName?: Map<string, FunctionValue | undefined> } => ({});

function methodsIn({ made }: Machine): Map<string, FunctionValue | undefined> {
  const methods = new Map<string, FunctionValue | undefined>();
  for (const method of made) {
    const { form, owner } = method;
    if (!owner || !(form.self ?? form.params[0]?.variable.name === "self")) continue;
    const name = form.name.replace(/.*[.:]/, "");
    methods.set(name, methods.has(name) && methods.get(name)?.form !== form ? undefined : method);
  }
  return methods;
}

export const methodsModel: Model = {
  platform: "roblox",
  calls: {
    "*"(call, machine) {
      const { receiver, method, style, site, run, name } = call;
      if (!receiver || !run.entry || isInput(receiver) || (site.file.language === "luau" && style !== "method"))
        return undefined;
      const target = (machine.stateOf(known).byName ??= methodsIn(machine)).get(method);
      if (!target || !isOwnOrUnknown({ ...call, name: "" }) || accessOf(method)?.noun === "") return undefined;
      // A table that is known has the methods that it is known to have, and a library's are the library's.
      const isHandedOver = name.startsWith("?") || /flamework/.test(name);
      if (
        !isHandedOver ||
        candidatesOf(receiver).some(
          (one) => one.kind === "object" && one.bases.length === 0 && site.file.language !== "luau",
        )
      )
        return undefined;
      const self = receiver.marks === 0 ? unknownSelf(machine, target) : receiver;
      return callValue(machine, target, call, site, { receiver: self, style, awaited: call.awaited });
    },
  },
};
