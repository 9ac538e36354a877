import {
  CLIENT_ANSWER,
  clientFlows,
  customSinksIn,
  exposuresIn,
  gameOf,
  requestOf,
  standingAt,
  subjectOf,
  type Analysis,
  type Exposure,
  type Run,
} from "../../src/analysis/index.js";
import type { Report, Rule, Settings } from "../rule.js";
import { sourceOf } from "../trace.js";
import { mayBeUnloaded } from "./economy/loaders.js";
import { explainNeeds } from "./economy/needs.js";
import { callFor, describeRequest, located, reproduction, worstOfEach } from "./economy/requests.js";

const CATEGORIES = ["remote-validation", "remote-authorization", "server-authority"];

function customExposures(run: Run, { models }: Settings): Exposure[] {
  return customSinksIn([run], models)
    .filter(({ row, call }) => CATEGORIES.includes(row.category) && standingAt(call) !== "staff")
    .flatMap(({ row, call: event, values }) => {
      const effect = `is passed to \`${row.function}\``;
      return values
        .flatMap((value) => clientFlows(value, event))
        .filter(({ proofs }) => !["lower-bound", "upper-bound", "not-nan"].every((name) => proofs.has(name)))
        .map((flow): Exposure => ({ event, flow, effect, severity: "high", missing: ["membership"] }));
    });
}

function reportOf(analysis: Analysis, { event, flow, severity, missing, effect }: Exposure): Report {
  const isProven = flow.proven && !mayBeUnloaded(analysis, event);
  const source = sourceOf(flow, event);
  const { check, payload, impact } = explainNeeds(missing);
  return {
    ...located(event, `the value ${effect}`, flow),
    // Code that cannot be seen may well be the check.
    severity: isProven || severity === "low" ? severity : "medium",
    confidence: isProven ? "confirmed" : "unproven",
    message: `The client sends \`${source}\` to ${describeRequest(event)}, and it ${effect} with no check for ${check}.`,
    impact,
    exposure: { event, flow, payload },
    unsignedAmount: missing.every((need) => need === "lower-bound" || need === "not-nan") ? source : undefined,
    reproduction: reproduction(event.site, callFor(event, flow, payload), `the value ${effect}`),
    fix: "Take the value from the server's own data, or refuse the request unless the value is one that it expects.",
    regressionTest: `Call the handler with \`${payload}\` as \`${source}\`, and assert that nothing changes.`,
  };
}

export const unvalidatedRemote: Rule = {
  id: "roblox/unvalidated-remote",
  category: "remote-validation",
  severity: "critical",
  title: "A client's value reaches the game's state unchecked",
  invariant: "A value from a client is checked on the server before it changes state, runs code or makes a request.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk:
      "A client can fire any remote with any values, so an amount that it sends is an amount that it chooses. A gain " +
      "needs an upper limit and a cost needs a sign. NaN passes every test that refuses (`if coins < cost then " +
      "return end`) and is stopped only by one that must be true.",
    file: "Shop.server.luau",
    wrong: "Sell.OnServerEvent:Connect(function(player, price)\n\tplayer.leaderstats.Coins.Value += price\nend)\n",
    right:
      "local PRICES = { Sword = 10 }\nSell.OnServerEvent:Connect(function(player, item)\n\tplayer.leaderstats.Coins.Value += PRICES[item]\nend)\n",
    limits:
      "It proves that a range is checked, not that the range is a fair one. What only an admin can reach is not " +
      "reported. A value that passes through code outside the repository is at most medium.",
  },
  *checkRuns(analysis, settings) {
    for (const entry of gameOf(analysis).entries("remote", "chat")) {
      const exposures = [...exposuresIn(entry), ...customExposures(entry.run, settings)].filter(
        ({ flow }) => flow.input.origin !== CLIENT_ANSWER,
      );
      yield* worstOfEach(exposures, ({ event, flow }) => `${subjectOf(flow).id} ${requestOf(event).join()}`).map(
        (exposure) => reportOf(analysis, exposure),
      );
    }
  },
};
