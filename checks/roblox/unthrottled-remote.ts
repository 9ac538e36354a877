import {
  gameOf,
  isGrant,
  isInput,
  isOwn,
  isRepeatable,
  namesOneOff,
  sendOf,
  testsAt,
  type Event,
  type GameEffect,
  type GameEntry,
  type StateChange,
} from "../../src/analysis/index.js";
import type { Rule, Severity } from "../rule.js";
import { callFor, describeRequest, inLanguage, located, oncePerRequest, reproduction } from "./economy/requests.js";

type Cost = readonly [Severity, does: string, impact: string];

const STORE_REQUEST =
  /(?:DataStore|SortedMap|HashMap|Queue)\(\)\.(?:Get|Set|Update|Increment|Remove|Add|GetSorted)Async$/;
const OUTSIDE_REQUEST = /(?:HttpService\.(?:Get|Post|Request)|MessagingService\.Publish)Async$/;

function rewardOf(change: StateChange, entry: GameEntry): Cost | undefined {
  const { slot, value, name, request } = change;
  // An amount that the client chooses is the graver flaw, and is reported as that.
  if (!isOwn(slot) || !isGrant(change, entry.state) || isInput(entry.moves.amountOf(change)) || value.key === "0")
    return undefined;
  // Earning by the click is a design; a prize that can be claimed again is not.
  const isOneOff = request.some(namesOneOff) && !testsAt(change, entry).some(({ atom }) => atom.relation === "<=");
  const severity = isOneOff && entry.state.stakeOf(slot) !== "saved" ? "high" : "medium";
  return [severity, `adds to \`${name}\``, "Any player can collect the reward without limit."];
}

function expenseOf(event: Event): Cost | undefined {
  if (event.kind === "store") {
    const isClone =
      event.key.kind === "constant" &&
      event.key.value === "Parent" &&
      event.object.kind === "result" &&
      event.object.call.method === "Clone";
    return isClone ? ["low", "clones an instance", "One player can fill the server with copies."] : undefined;
  }
  if (event.kind !== "call") return undefined;
  if (STORE_REQUEST.test(event.name))
    return ["medium", "makes a data store request", "One player can use up the budget that everyone's saves need."];
  if (OUTSIDE_REQUEST.test(event.name))
    return ["medium", "makes an outside request", "One player can use up the server's request budget."];
  return sendOf(event)?.audience === "many"
    ? ["low", "sends to every client", "One player can flood every other."]
    : undefined;
}

function costsIn(entry: GameEntry): { effect: GameEffect; severity: Severity; cost: Cost }[] {
  const found = (effect: () => GameEffect, cost: Cost | undefined): ReturnType<typeof costsIn> =>
    cost ? [{ effect: effect(), severity: cost[0], cost }] : [];
  const expenses = entry.kind === "remote" ? entry.run.events : [];
  return [
    ...entry.changes.flatMap((change) => found(() => change, rewardOf(change, entry))),
    ...expenses.flatMap((event) => found(() => entry.effectAt(event), expenseOf(event))),
  ];
}

export const unthrottledRemote: Rule = {
  id: "roblox/unthrottled-remote",
  category: "remote-rate",
  severity: "medium",
  title: "A reward or a costly request can be repeated at any rate",
  invariant: "Whatever rewards a player or spends a shared budget has a cooldown on the server, or uses something up.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk:
      "A client can fire a remote, prompt, click or touch hundreds of times a second, and a debounce in its own " +
      "script stops nothing. A prize that can be claimed again is high; a broadcast or a clone is low.",
    file: "Mine.server.luau",
    wrong: "Mine.OnServerEvent:Connect(function(player)\n\tplayer.leaderstats.Ore.Value += 1\nend)\n",
    right:
      "local lastUse = {}\nMine.OnServerEvent:Connect(function(player)\n\tif os.clock() - (lastUse[player] or 0) < 1 then\n\t\treturn\n\tend\n\tlastUse[player] = os.clock()\n\tplayer.leaderstats.Ore.Value += 1\nend)\n",
    limits:
      "Any test of the clock, any state that is both tested and written, and anything spent or destroyed counts as a " +
      "limit. It does not judge whether the limit is tight enough.",
  },
  *checkRuns(analysis) {
    for (const entry of gameOf(analysis).entries("remote", "prompt", "click", "touch"))
      for (const {
        effect: { event },
        cost: [severity, does, impact],
      } of oncePerRequest(costsIn(entry), ({ effect }) => isRepeatable(effect, entry))) {
        const call = callFor(event);
        const loop = inLanguage(event.site, `while task.wait() do ${call} end`, `while (task.wait()) ${call};`);
        yield {
          ...located(event, does),
          severity,
          message: `Every call of ${describeRequest(event)} ${does}, with no cooldown and nothing used up.`,
          impact,
          reproduction: reproduction(event.site, loop, `each round ${does}`),
          fix: "Keep on the server when each player last did this, or that they have done it, and refuse a repeat.",
          regressionTest: "Call the handler twice in a row, and assert that the second call has no effect.",
        };
      }
  },
};
