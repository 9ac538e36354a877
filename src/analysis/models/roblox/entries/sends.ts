import type { Call } from "../../../flow/run.js";
import type { Value } from "../../../flow/values.js";
import { originOf } from "./origin.js";

/** The server sends something to clients. */
export interface Send {
  readonly audience: "one" | "many";
  /** The player, where there is one. */
  readonly to: Value | undefined;
  readonly payload: readonly Value[];
}

const TO_ALL = /^(?:(?:fire_?all(?:clients)?|sendToAll(?:Players)?)(?:_?except)?|(?:fire_?)?except|broadcast|fires)$/i;
const TO_SOME =
  /^(?:fire_?(?:list|for|set|filter|clients|players|withFilter|filteredClients)|sendTo(?:List|Players))$/i;
const TO_ONE = /^(?:FireClient|InvokeClient|SendToPlayer|CallPlayerAsync|FireTo)$/;
/** Libraries in which a plain `Fire` from the server goes to a client, not to a bindable event or a signal. */
const FIRING_LIBRARIES = /^(?:knit|comm|bridgenet2?|red|warp|remo|proton|@flamework\/networking)$/;

/** What a call sends to clients, in the spelling of raw remotes or of any library. */
export function sendOf(call: Call): Send | undefined {
  const { method, args } = call;
  if (call.targets.length > 0) return undefined;
  if (TO_ALL.test(method) || TO_SOME.test(method)) return { audience: "many", to: undefined, payload: args };
  if (method === "sendTo") return { audience: "one", to: args[1], payload: args.slice(0, 1) };
  if (!TO_ONE.test(method) && !(/^fire$/i.test(method) && FIRING_LIBRARIES.test(originOf(call.receiver).library)))
    return undefined;
  // Warp puts a name and a flag before the player.
  const [to, ...payload] = args.slice(
    Math.max(
      0,
      args.findIndex(({ kind }) => kind !== "constant"),
    ),
  );
  const many = to?.kind === "result" && /^(?:AllPlayers|Players|PlayersExcept|GetPlayers)$/.test(to.call.method);
  return many ? { audience: "many", to: undefined, payload } : { audience: "one", to, payload };
}
