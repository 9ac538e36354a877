import { callValue } from "../../../flow/call.js";
import { fieldOf, stringOf } from "../../../flow/resolve.js";
import type { Call } from "../../../flow/run.js";
import type { Remote } from "./entry.js";
import { proveMiddleware } from "./middleware.js";
import { callAmong, instanceNameOf, type Origin } from "./origin.js";
import { proveShapes, shapeOfValue } from "./shapes.js";

/** Says what a call on something from a networking library listens to, if it is that library's. */
export type Library = (call: Call, origin: Origin) => Remote | undefined;

const nameIn = (call: Call | undefined, position = 0): string => stringOf(call?.args[position]) ?? "";

const comm: Library = (call, origin) => {
  if (origin.library !== "comm" || origin.steps.some(({ name }) => name.startsWith("Client"))) return undefined;
  const made = call.method === "Connect" ? callAmong(origin, "CreateSignal") : call;
  // The middleware follows a flag, a handler or a method's name, none of which may be mistaken for it.
  const lists = made?.args.filter(({ kind }) => kind === "object").slice(call.method === "WrapMethod" ? 1 : 0);
  const guarantee: Remote["guarantee"] = (machine, _, site) => proveMiddleware(machine, [lists?.[0]], site);
  const [first, second] = call.args;
  if (call.method === "BindFunction") return { label: nameIn(call), handler: second, trigger: "%n(%a)", guarantee };
  if (call.method === "WrapMethod") {
    const label = nameIn(call, 1);
    return { label, handler: fieldOf(first, label), self: first, trigger: "%n(%a)", guarantee };
  }
  return made === call ? undefined : made && { label: nameIn(made), handler: first, trigger: "%n:Fire(%a)", guarantee };
};

const net: Library = (call, { library, steps }) => {
  if (library !== "net" || steps.length > 0 || !/^(?:Connect|Handle)/.test(call.method)) return undefined;
  const trigger = call.method === "Handle" ? 'Net:Invoke("%n", %a)' : 'Net:RemoteEvent("%n"):FireServer(%a)';
  return { label: nameIn(call), handler: call.args[1], trigger };
};

const bridgeNet: Library = (call, origin) => {
  const bridge = callAmong(origin, "ReferenceBridge", "ServerBridge", "CreateBridge");
  if (!bridge) return undefined;
  const guarantee: Remote["guarantee"] = (machine, _, site) => {
    for (const setUp of [...bridge.run.events, ...call.run.events]) {
      if (setUp.kind !== "call" || setUp.receiver !== call.receiver) continue;
      if (setUp.method === "RateLimit") machine.prove({ name: "throttled", site: setUp.site });
      if (setUp.method === "InboundMiddleware") proveMiddleware(machine, setUp.args, site);
    }
  };
  return { label: nameIn(bridge), handler: call.args[0], trigger: "%n:Fire(%a)", guarantee };
};

const byteNet: Library = (call, origin) => {
  const packet = callAmong(origin, "definePacket", "defineQuery");
  if (!packet) return undefined;
  const shape = shapeOfValue(fieldOf(packet.args[0], packet.method === "defineQuery" ? "request" : "value"));
  return {
    label: instanceNameOf(call.receiver),
    handler: call.args[0],
    playerLast: true,
    trigger: packet.method === "defineQuery" ? "%n.invoke(%a)" : "%n.send(%a)",
    guarantee: (machine, inputs, site) => proveShapes(machine, inputs, [shape], site),
  };
};

/** Red calls the listener only if the event's validator did not throw. */
const red: Library = (call, origin) => {
  const event = callAmong(origin, "Event", "Function", "SharedEvent", "SharedSignalEvent");
  if (origin.library !== "red" || callAmong(origin, "Client")) return undefined;
  // Red 1: `Red.Server("Shop"):On("Buy", handler)`.
  if (!event) return { label: nameIn(call), handler: call.args[1], trigger: 'Net:Fire("%n", %a)' };
  const [config, validator] = event.args;
  const fire = { Event: "Client():Fire", Function: "Call" }[event.method] ?? "FireServer";
  return {
    label: stringOf(config) ?? stringOf(fieldOf(config, "Name")) ?? "",
    handler: call.args[0],
    trigger: `%n:${fire}(%a)`,
    guarantee: (machine, args, site) => validator && callValue(machine, validator, { args }, site),
  };
};

/** Warp 1.0 names an event when it is made, and limits its rate; 1.1 names it when it is connected.
 * The schemas of 1.1 prove nothing, since a request reaches the same listener without one. */
const warp: Library = (call, origin) => {
  const server = origin.library === "warp" ? callAmong(origin, "Server", "fromServerArray") : undefined;
  if (!server) return undefined;
  if (call.args.length > 1) return { label: nameIn(call), handler: call.args[1], trigger: 'Warp.Fire("%n", true, %a)' };
  const limited = fieldOf(server.args[1], "rateLimit") ?? fieldOf(server.args[1], "maxEntrance");
  return {
    label: instanceNameOf(call.receiver),
    handler: call.args[0],
    trigger: "%n:Fire(true, %a)",
    guarantee: (machine) => limited && machine.prove({ name: "throttled", site: server.site }),
  };
};

export const LUAU_LIBRARIES: readonly Library[] = [comm, net, bridgeNet, byteNet, red, warp];

/** Packet copies the names of a raw remote's signals, and adds types. */
export function packetRemote({ library, steps: [made] }: Origin): Omit<Remote, "handler"> | undefined {
  if (library !== "packet" || !made?.call) return undefined;
  const shapes = made.call.args.slice(1).map((type) => shapeOfValue(type));
  return {
    label: nameIn(made.call),
    trigger: "%n:Fire(%a)",
    guarantee: (machine, inputs, site) => proveShapes(machine, inputs, shapes, site),
  };
}
