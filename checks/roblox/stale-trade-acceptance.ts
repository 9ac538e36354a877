import { gameOf, staleOffersIn } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { callFor, describeRequest, located, oncePerRequest, reproduction } from "./economy/requests.js";

export const staleTradeAcceptance: Rule = {
  id: "roblox/stale-trade-acceptance",
  category: "server-authority",
  severity: "high",
  title: "A trade can change after it is accepted",
  invariant: "A player's acceptance covers only the offer that they saw.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "If an offer can change while the other side's acceptance stands, a scammer shows one thing and hands over another.",
    file: "Trade.server.luau",
    wrong:
      "local trades = {}\nAccept.OnServerEvent:Connect(function(player)\n\ttrades[player].accepted[player] = true\nend)\nWithdraw.OnServerEvent:Connect(function(player, id)\n\ttrades[player].offers[player][id] = nil\nend)\n",
    right:
      "local trades = {}\nAccept.OnServerEvent:Connect(function(player)\n\ttrades[player].accepted[player] = true\nend)\nWithdraw.OnServerEvent:Connect(function(player, id)\n\ttrades[player].offers[player][id] = nil\n\ttrades[player].accepted = {}\nend)\n",
    limits: "Trades, offers and acceptances are known by their names, and must be kept in one table.",
  },
  *checkRuns(analysis) {
    const offers = staleOffersIn(gameOf(analysis).entries("remote")).map((effect) => ({ effect }));
    for (const {
      effect: { event, name },
    } of oncePerRequest(offers))
      yield {
        ...located(event, "changes the offer"),
        message: `The offer in \`${name}\` can be changed through ${describeRequest(event)} after it has been accepted, and the acceptance stands.`,
        impact: "A player can swap or withdraw items after the other side has agreed, and still get theirs.",
        reproduction: reproduction(event.site, callFor(event), "sent once the other player has accepted"),
        fix: "Clear both acceptances whenever an offer changes, or refuse changes once either side has accepted.",
        regressionTest:
          "Accept as one player, change the offer as the other, and assert that the trade is no longer accepted.",
      };
  },
};
