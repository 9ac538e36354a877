import {
  CHOSEN,
  conditionsOf,
  exposuresIn,
  gameOf,
  INPUT,
  isOwn,
  nameOfSlot,
  type Call,
} from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";
import { traceTo } from "../trace.js";
import { inLanguage } from "./economy/requests.js";

/** The first thing of worth that depends on the answer. */
function useOf({ run, result, args: [asked] }: Call): string | undefined {
  const game = gameOf(run);
  const exposure = exposuresIn(game.rowOf(run)).find(
    ({ flow, severity }) => flow.input === result && (severity === "high" || severity === "critical"),
  );
  if (exposure) return exposure.effect;
  // A rival who is asked whether they block a move gains nothing by what the caller then gets.
  const isRival = asked !== undefined && (asked.marks & (INPUT | CHOSEN)) !== 0;
  const granted = game
    .grantsIn(run)
    .find(
      ({ slot, event }) =>
        !(isRival && isOwn(slot)) && conditionsOf(event.facts).some(({ subject }) => subject === result),
    );
  return granted && `decides whether \`${nameOfSlot(granted.slot)}\` grows`;
}

function reportOf(call: Call, use: string | undefined): Report {
  const answer = (luau: string, typescript: string): string => inLanguage(call.site, luau, typescript);
  const common = {
    at: call.site,
    run: call.run,
    trace: traceTo(call, "asks the client"),
  };
  if (use)
    return {
      ...common,
      message: `The client's answer to \`InvokeClient\` ${use}.`,
      impact: "Any player can answer with whatever suits them.",
      reproduction: answer(
        "remote.OnClientInvoke = function() return 1e9 end\n-- the server believes it",
        "remote.OnClientInvoke = () => 1e9;\n// the server believes it",
      ),
      fix: "Work the answer out on the server, and only tell the client.",
      regressionTest: "Answer with a false value, and assert that nothing changes.",
    };
  return {
    ...common,
    severity: call.deferral ? "low" : "medium",
    message: "The server waits on `InvokeClient`, and a client need never answer.",
    impact: "One player can stall this thread for ever, or end it with an error.",
    reproduction: answer(
      "remote.OnClientInvoke = function() task.wait(math.huge) end\n-- the server never goes on",
      "remote.OnClientInvoke = () => task.wait(math.huge);\n// the server never goes on",
    ),
    fix: "Send an event, and take any reply through another with a time limit.",
  };
}

export const trustedInvokeClient: Rule = {
  id: "roblox/trusted-invoke-client",
  category: "server-authority",
  severity: "high",
  title: "The server trusts or waits on a client's answer",
  invariant: "Nothing on the server depends on whether, or what, a client answers.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "`InvokeClient` returns whatever the client likes, throws if it leaves, and never returns if it stays silent.",
    file: "Round.server.luau",
    wrong: "local function finish(player)\n\tplayer.leaderstats.Coins.Value += GetScore:InvokeClient(player)\nend\n",
    right: "local function finish(player)\n\tplayer.leaderstats.Coins.Value += scores[player]\nend\n",
    limits: "A wait that is given a time limit by another thread is still reported, as low.",
  },
  *checkRuns(analysis) {
    for (const run of analysis.runs) {
      for (const event of run.events) {
        if (
          event.kind === "call" &&
          event.method === "InvokeClient" &&
          event.style === (event.site.file.language === "luau" ? "method" : undefined) &&
          event.targets.length === 0
        )
          yield reportOf(event, useOf(event));
      }
    }
  },
};
