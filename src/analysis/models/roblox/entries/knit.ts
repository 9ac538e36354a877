import { define, read } from "../../../flow/heap.js";
import type { Machine } from "../../../flow/machine.js";
import type { CallModel, Model } from "../../../flow/model.js";
import { candidatesOf, contentsOf, fieldOf, stringOf } from "../../../flow/resolve.js";
import { object, type ObjectValue, type Value } from "../../../flow/values.js";
import { rows } from "../../call-rows.js";
import { addRemote, type Remote } from "./entry.js";
import { proveMiddleware } from "./middleware.js";
import { originOf } from "./origin.js";

/** Knit: every function on a service's `Client` table is a remote, and so is each of its signals. */

interface Services {
  readonly all: ObjectValue[];
  /** The handlers that are entry points already. */
  readonly exposed: Set<Value>;
  byName?: ObjectValue;
  /** What `Knit.Start` was given. */
  options?: Value;
}

const services = (): Services => ({ all: [], exposed: new Set() });

function registry(machine: Machine): ObjectValue {
  return (machine.stateOf(services).byName ??= { ...object(machine.now.run), open: true });
}

function ofKnit(model: CallModel): CallModel {
  return (call, machine) => (originOf(call.receiver).library === "knit" ? model(call, machine) : undefined);
}

const createService: CallModel = ({ args: [definition], site }, machine) => {
  const service = definition && candidatesOf(definition).find((value) => value.kind === "object");
  if (!service) return undefined;
  if (!fieldOf(service, "Client")) define(machine, service, "Client", object(machine.now.run, site));
  const client = fieldOf(service, "Client");
  if (client?.kind === "object") define(machine, client, "Server", service);
  define(machine, registry(machine), stringOf(fieldOf(service, "Name")) ?? "", service);
  machine.stateOf(services).all.push(service);
  return service;
};

function remoteOf(service: Value | undefined, key: string): Pick<Remote, "label" | "guarantee"> {
  const inbound = (owner: Value | undefined): Value | undefined => fieldOf(fieldOf(owner, "Middleware"), "Inbound");
  return {
    label: `${stringOf(fieldOf(service, "Name")) ?? "Service"}.${key}`,
    guarantee: (machine, _, site) =>
      proveMiddleware(machine, [inbound(service) ?? inbound(machine.stateOf(services).options)], site),
  };
}

function exposeMethods(machine: Machine): void {
  const { all, exposed } = machine.stateOf(services);
  for (const service of all) {
    const self = fieldOf(service, "Client");
    for (const { key, value: handler } of self ? contentsOf(self) : []) {
      if (handler.kind !== "function" || exposed.has(handler)) continue;
      exposed.add(handler);
      const remote = remoteOf(service, stringOf(key) ?? "");
      addRemote(machine, handler.site, { ...remote, handler, self, trigger: `${remote.label.replace(".", ":")}(%a)` });
    }
  }
}

const connectSignal: CallModel = ({ receiver, args: [handler], site }, machine) => {
  const { library, steps } = originOf(receiver);
  if (library !== "knit" || !/^(?:Create(?:Unreliable)?|Remote)Signal$/.test(steps.at(-1)?.name ?? ""))
    return undefined;
  const key = receiver?.kind === "member" ? stringOf(receiver.key) : receiver?.label;
  const service = receiver?.kind === "member" ? fieldOf(receiver.object, "Server") : undefined;
  addRemote(machine, site, { ...remoteOf(service, key ?? "Signal"), handler, trigger: "%n:Fire(%a)" });
  return receiver;
};

export const knitEntries: Model = {
  platform: "roblox",
  libraries: ["Knit"],
  calls: {
    CreateService: ofKnit(createService),
    GetService: ofKnit(({ args: [name], site }, machine) => name && read(machine, registry(machine), name, site)),
    Start: ofKnit(({ args: [options] }, machine) => void (machine.stateOf(services).options ??= options)),
    ...rows("Connect Once", connectSignal),
  },
  reads: { Services: (owner, machine) => (originOf(owner).library === "knit" ? registry(machine) : undefined) },
  onModule: (_, machine) => exposeMethods(machine),
  onLoaded: exposeMethods,
};
