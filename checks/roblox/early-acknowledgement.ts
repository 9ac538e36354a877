import { isGameEntry, undeliveredIn } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { grantThrew, isRepeat, playerAbsent, refusalIgnored, saveUnfinished } from "./data/acknowledgements.js";
import { receiptsIn } from "./data/receipts.js";
import { headOf } from "./data/values.js";
import { shown } from "./economy/exploit.js";

const handler = (absent: string): string => `MarketplaceService.ProcessReceipt = function(receipt)
	local player = Players:GetPlayerByUserId(receipt.PlayerId)
	if not player then
		return Enum.ProductPurchaseDecision.${absent}
	end
	return Purchases.grantOnce(player, receipt)
end
`;

export const earlyAcknowledgement: Rule = {
  id: "roblox/early-acknowledgement",
  category: "receipt",
  severity: "high",
  title: "A purchase is acknowledged before it is safely granted",
  invariant: "A receipt is acknowledged only once its product has been granted and saved.",
  surfaces: ["receipts"],
  platform: "roblox",
  reference: {
    risk: "Roblox never delivers an acknowledged receipt again. If the player was absent, the grant failed or the save was lost, they have paid for nothing.",
    file: "Purchases.server.luau",
    wrong: handler("PurchaseGranted"),
    right: handler("NotProcessedYet"),
    limits:
      "It does not know whether a profile library's own save had finished, only whether the handler waited at all.",
  },
  *checkEntry(entry) {
    for (const { acknowledgement, test, isOfProduct } of isGameEntry(entry) ? undeliveredIn(entry).slice(0, 1) : []) {
      const at = headOf(acknowledgement.site);
      const when = isOfProduct ? "the product is not one that this server knows" : "their data has not loaded";
      yield {
        at,
        identity: ["undelivered"],
        message: `A player pays and gets nothing when ${when}. The receipt is acknowledged on a path with no grant, and Roblox will not deliver it again.`,
        trace: [...shown(test, "every grant needs this"), { at, note: "acknowledges the purchase without it" }],
        impact: "A player can pay Robux and never get the product.",
        reproduction: `Have a receipt arrive when ${when}.\nRejoin: the product is missing and no receipt arrives.`,
        fix: "Return `NotProcessedYet` on every path but the one on which the grant and its save both succeeded.",
        regressionTest: `Deliver a receipt when ${when}, and assert that the handler returns \`NotProcessedYet\`.`,
      };
    }
  },
  *checkRuns({ runs }) {
    for (const receipt of receiptsIn(runs)) {
      const fresh = receipt.acknowledgements.filter((acknowledgement) => !isRepeat(receipt, acknowledgement));
      for (const check of [playerAbsent, grantThrew, refusalIgnored, saveUnfinished]) {
        const [found] = fresh.flatMap((acknowledgement) => {
          const fault = check(receipt, acknowledgement);
          return fault ? [{ ...fault, at: headOf(acknowledgement.site) }] : [];
        });
        if (!found) continue;
        const { at, when, severity, cause } = found;
        yield {
          at,
          severity,
          severityWhenAdded: "high",
          waivedAs: severity,
          run: receipt.run,
          identity: [check.name],
          message: `The purchase is acknowledged ${when}. Roblox will not deliver it again.`,
          trace: [
            { at: receipt.start, note: "Roblox delivers a receipt" },
            { at: headOf(cause.site), note: "this may not have succeeded" },
            { at, note: "acknowledges the purchase" },
          ],
          impact: "A player can pay Robux and never get the product, or lose it when the server closes.",
          reproduction: `Buy the product, and have line ${cause.site.file.lines.lineAt(cause.site.start)} fail.\nRejoin: the product is missing and no receipt arrives.`,
          fix: "Return `NotProcessedYet` on every path but the one on which the grant and its save both succeeded.",
          regressionTest: "Make that step fail, and assert that the handler returns `NotProcessedYet`.",
        };
        break;
      }
    }
  },
};
