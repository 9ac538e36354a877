import { unknownArguments } from "../../../flow/classes.js";
import { callsTo } from "../../../flow/events.js";
import { define } from "../../../flow/heap.js";
import type { CallModel, Model } from "../../../flow/model.js";
import { stringOf } from "../../../flow/resolve.js";
import { constant, input, object } from "../../../flow/values.js";
import { caller, register } from "./entry.js";
import { instanceNameOf } from "./origin.js";

/** A Matter system reads a remote's calls in a loop over `useEvent`, which makes the system its handler. */

/** The loop's variables that hold the client's arguments, after its counter and the player. */
const POSITIONS = [3, 4, 5, 6, 7, 8];

const useEvent: CallModel = (call, machine) => {
  const { args, site } = call;
  const [system] = callsTo(call);
  if (stringOf(args[1]) !== "OnServerEvent" || !system) return undefined;
  const label = instanceNameOf(args[0]);
  const { run } = machine.now;
  const calls = object(run, site);
  if (run.kind !== "entry") {
    const details = { trigger: "%n:FireServer(%a)" };
    register(machine, {
      kind: "remote",
      surface: "remotes",
      label,
      site,
      handler: system.function,
      details,
      bind: unknownArguments,
    });
    return undefined;
  }
  if (run.entry?.label !== label) return calls;
  // A loop's further variables are read from its first.
  const counter = object(run, site);
  for (const position of POSITIONS) define(machine, counter, constant(position), input("remote", site));
  define(machine, calls, counter, caller("player", site));
  return calls;
};

export const matterEntries: Model = { platform: "roblox", libraries: ["Matter"], calls: { useEvent } };
