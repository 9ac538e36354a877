import { flowsInto } from "../../src/analysis/flow/flows.js";
import { labelOf } from "../../src/analysis/flow/terms.js";
import { CALLER } from "../../src/analysis/flow/values.js";
import type { Rule } from "../rule.js";
import { sourceOf, traceTo } from "../trace.js";

const NEEDED = ["not-nan", "lower-bound", "upper-bound"];

export const unvalidatedRemote: Rule = {
  id: "roblox/unvalidated-remote",
  category: "remote-validation",
  severity: "critical",
  title: "A client's value reaches player state unchecked",
  invariant: "A value from a client is checked on the server before it changes player state.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "A client can fire any remote with any values, so an amount that it sends is an amount that it chooses.",
    file: "Shop.server.luau",
    wrong: "Sell.OnServerEvent:Connect(function(player, price)\n\tplayer.leaderstats.Coins.Value += price\nend)\n",
    right:
      "local PRICES = { Sword = 10 }\nSell.OnServerEvent:Connect(function(player, item)\n\tplayer.leaderstats.Coins.Value += PRICES[item]\nend)\n",
    limits: "It proves that a range is checked, not that the range is a fair one.",
  },
  *checkRuns({ runs }) {
    for (const run of runs) {
      if (run.entry?.kind !== "remote") continue;
      for (const event of run.events) {
        if (event.kind !== "store" || !(event.object.marks & CALLER)) continue;
        for (const flow of flowsInto(event.value, event)) {
          const missing = NEEDED.filter((name) => !flow.proofs.has(name));
          if (flow.proofs.has("allow-listed") || missing.length === 0) continue;
          yield {
            at: event.site,
            run,
            identity: [run.entry.label],
            confidence: flow.proven ? "confirmed" : "unproven",
            message: `\`${sourceOf(flow)}\` comes from the client and reaches \`${labelOf(event.object)}\` with no check of: ${missing.join(", ")}.`,
            trace: traceTo(event, "changes player state", flow),
            impact: "Any player can set this value.",
            reproduction: `${run.entry.label}:FireServer(1e9)`,
            fix: "Take the amount from the server's own data, or check its type and range first.",
            regressionTest: "Fire the remote with a huge, a negative and a NaN value, and assert that nothing changes.",
          };
        }
      }
    }
  },
};
