import { callValue } from "../../../flow/call.js";
import type { Machine } from "../../../flow/machine.js";
import type { CallModel, Model } from "../../../flow/model.js";
import { contentsOf, functionsOf, stringOf } from "../../../flow/resolve.js";
import type { Call } from "../../../flow/run.js";
import { external, type Value } from "../../../flow/values.js";
import { realmOf } from "../../../linking/realm.js";
import { namesListening, namesNetwork, namesPlayer } from "../../../names.js";
import type { Program } from "../../../program.js";
import type { SourceFile } from "../../../source-file.js";
import { rows } from "../../call-rows.js";
import { BUILT_IN } from "../platform.js";
import { addRemote, type Remote } from "./entry.js";
import { LUAU_LIBRARIES } from "./luau-libraries.js";
import { instanceNameOf, originOf } from "./origin.js";
import { TYPESCRIPT_LIBRARIES } from "./typescript-libraries.js";

const LIBRARIES = [...TYPESCRIPT_LIBRARIES, ...LUAU_LIBRARIES];
const LISTENERS = [
  "Connect connect ConnectUnreliable Once On OnServer OnEvent OnFunction OnInvoke onRequest listen",
  "Handle handle SetCallback setCallback SetServerListener BindFunction WrapMethod",
].join(" ");
/** The libraries that have been seen to listen to clients. */
const networks = (): Set<string> => new Set();

const takesPlayer = (handler: Value, position = 0): boolean =>
  functionsOf(handler).some(({ form }) =>
    namesPlayer(form.params.map(({ variable }) => variable.name).filter((name) => name !== "self")[position] ?? ""),
  );

/** Most libraries listen with the same call on both sides. In shared code, only the server's listener takes a player. */
function isOnServer(machine: Machine, { site, run }: Call, { handler, playerLast }: Remote): boolean {
  // A script's `RunContext` is often not committed, so one that is named as the server's can be a client's.
  const isServers = ({ path, text }: SourceFile): boolean =>
    realmOf(machine.program, path) === "server" && !text.includes(".LocalPlayer");
  if ([site.file, run.file].some(isServers)) return true;
  return handler !== undefined && takesPlayer(handler, playerLast ? 1 : 0);
}

const listen: CallModel = (call, machine) => {
  const origin = originOf(call.receiver);
  for (const library of LIBRARIES) {
    const remote = library(call, origin);
    if (!remote?.handler || !isOnServer(machine, call, remote)) continue;
    addRemote(machine, call.site, remote);
    return external("?connection", call.site);
  }
  return undefined;
};

const clientTexts = (program: Program): string[] =>
  program.paths.flatMap((path) =>
    /\.(?:luau?|tsx?)$/.test(path) && realmOf(program, path) === "client" ? (program.file(path)?.text ?? []) : [],
  );

/** A library that has no model is known by its use: it is handed functions that take a player, under names that clients send. */
const listenByShape: CallModel = (call, machine) => {
  const { args, method, receiver, run, site } = call;
  if (run.kind === "entry" || !namesListening(method)) return undefined;
  const origin = originOf(receiver ?? call.callee);
  const path = [origin.library, ...origin.steps.map(({ name }) => name)].join(".");
  if (!/^[\w@]/.test(path) || BUILT_IN.test(`${path}.`) || /^(?:game|script|services)\b|signal|event$/i.test(path))
    return undefined;
  const own = args.map(stringOf).find(Boolean) ?? instanceNameOf(receiver);
  const handlers = args.flatMap((arg): [string, Value][] =>
    arg.kind === "object" ? contentsOf(arg).map(({ key, value }) => [stringOf(key) ?? own, value]) : [[own, arg]],
  );
  const isSent = (name: string): boolean =>
    machine.program.once(clientTexts).some((text) => text.includes(`"${name}"`));
  const state = machine.stateOf(networks);
  if (namesNetwork(path) || handlers.some(([label, handler]) => takesPlayer(handler) && isSent(label)))
    state.add(origin.library);
  const found = state.has(origin.library) ? handlers.filter(([, handler]) => takesPlayer(handler)) : [];
  for (const [label, handler] of found) addRemote(machine, site, { label, handler, trigger: "%n:Fire(%a)" });
  return found.length > 0 ? external("?connection", site) : undefined;
};

/** A ByteNet namespace is the table that its function returns. */
const defineNamespace: CallModel = ({ args: [, define], site }, machine) => {
  const packets = define && callValue(machine, define, { args: [] }, site);
  for (const { key, value } of packets ? contentsOf(packets) : []) value.label ??= stringOf(key);
  return packets;
};

export const libraryEntries: Model = {
  platform: "roblox",
  // Not `Net`: games give that name to wrappers of their own, and a committed copy is simple enough to follow.
  libraries: ["Comm", "BridgeNet", "BridgeNet2", "ByteNet", "ByteNetMax", "Red", "Warp", "Packet", "Remo"],
  calls: {
    ...rows(LISTENERS, listen),
    defineNamespace,
    "*": listenByShape,
  },
};
