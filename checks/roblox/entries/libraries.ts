import { callValue } from "../../../src/analysis/flow/call.js";
import type { Machine } from "../../../src/analysis/flow/machine.js";
import type { CallModel, Model } from "../../../src/analysis/flow/model.js";
import { contentsOf, functionsOf, stringOf } from "../../../src/analysis/flow/resolve.js";
import type { Call } from "../../../src/analysis/flow/run.js";
import { external } from "../../../src/analysis/flow/values.js";
import { realmOf } from "../../../src/analysis/linking/realm.js";
import { rows } from "../../../src/analysis/models/rows.js";
import type { SourceFile } from "../../../src/analysis/source-file.js";
import { addRemote, type Remote } from "./entry.js";
import { LUAU_LIBRARIES } from "./luau-libraries.js";
import { originOf } from "./origin.js";
import { TYPESCRIPT_LIBRARIES } from "./typescript-libraries.js";

const LIBRARIES = [...TYPESCRIPT_LIBRARIES, ...LUAU_LIBRARIES];
const LISTENERS = [
  "Connect connect ConnectUnreliable Once On OnServer OnEvent OnFunction OnInvoke onRequest listen",
  "Handle handle SetCallback setCallback SetServerListener BindFunction WrapMethod",
].join(" ");
const PLAYER = /pl(?:aye|y)?r|sender|client|^_?p$/i;

/** Most libraries listen with the same call on both sides. In shared code, only the server's listener takes a player. */
function isOnServer(machine: Machine, { site, run }: Call, { handler, playerLast }: Remote): boolean {
  // A script's `RunContext` is often not committed, so one that is named as the server's can be a client's.
  const isServers = ({ path, text }: SourceFile): boolean =>
    realmOf(machine.program, path) === "server" && !text.includes(".LocalPlayer");
  if ([site.file, run.file].some(isServers)) return true;
  return (handler ? functionsOf(handler) : []).some(({ form }) => {
    const names = form.params.map(({ variable }) => variable.name).filter((name) => name !== "self");
    return PLAYER.test(names[playerLast ? 1 : 0] ?? "");
  });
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
  },
};
