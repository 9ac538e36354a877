import type { Machine } from "../../../src/analysis/flow/machine.js";
import type { Model } from "../../../src/analysis/flow/model.js";
import { nameOf, stringOf } from "../../../src/analysis/flow/resolve.js";
import { CALLER, external, input, NIL, type Value } from "../../../src/analysis/flow/values.js";
import { rows } from "../../../src/analysis/library/rows.js";
import type { Site } from "../../../src/analysis/source-file.js";

const MAX_ARGUMENTS = 8;

function addRemote(machine: Machine, remote: Value, handler: Value, site: Site): void {
  machine.addEntry({
    kind: "remote",
    surface: "remotes",
    label: /\w+$/.exec(nameOf(remote))?.[0] ?? remote.label ?? "",
    site,
    handler,
    bind: (_, target) => ({
      args: [
        external("?player", target.site, CALLER),
        ...Array.from({ length: MAX_ARGUMENTS }, () => input("remote", target.site)),
      ],
    }),
  });
}

export const remotesModel: Model = {
  platform: "roblox",
  calls: rows("Connect connect Once", ({ receiver, args: [handler], site }, machine) => {
    if (receiver?.kind !== "member" || stringOf(receiver.key) !== "OnServerEvent" || !handler) return undefined;
    addRemote(machine, receiver.object, handler, site);
    return NIL;
  }),
  onStore({ object, key, value, site }, machine) {
    if (stringOf(key) === "OnServerInvoke") addRemote(machine, object, value, site);
  },
};
