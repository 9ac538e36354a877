import { eventsOf, nameOfSlot, type Call } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { LUAU_HANDLER, outlivesServer, receiptsIn, type Receipt } from "./data/receipts.js";
import { accessesOf, accessOf, isWrite, type Access } from "./data/stores.js";

/** Calls that can be given an id without keeping it. */
const FORGETFUL =
  /^(?:print|warn|error|assert|tostring|format|concat|find|has|get|includes|indexOf|insert|push|add|set|x?pcall|spawn|defer|delay|type(?:of|Of|Is)?|JSONEncode|Fire\w*Clients?|PostAsync|RequestAsync|Log\w+|log|info|debug|Info|Warn|Debug)$/;

/** Code that the analysis cannot see is given the receipt or its id, and may do all that is needed. */
function handsOver(call: Call, { info, uses }: Receipt): boolean {
  const followed = call.targets.length > 0 && !(call.result?.kind === "result" && call.result.call === call);
  if (followed || FORGETFUL.test(call.method) || accessOf(call)) return false;
  return call.args.some((arg) => arg === info || (arg.kind !== "function" && uses("PurchaseId", arg, call)));
}

function faultOf(receipt: Receipt, accesses: readonly Access[]): string | undefined {
  const { run, uses, records } = receipt;
  if (eventsOf(run, "call").some((call) => handsOver(call, receipt))) return undefined;
  const writes = accesses.filter(
    (access) =>
      access.call.run === run &&
      isWrite(access) &&
      [access.key, access.value].some((part) => uses("PurchaseId", part, access.call)),
  );
  const checked = eventsOf(run, "test").some((test) => uses("PurchaseId", test.value, test));
  if (writes.length > 0 || records.some((record) => outlivesServer(record, accesses)))
    return checked ? undefined : "records `PurchaseId` but never looks for it before granting";
  return checked && records.length > 0
    ? "remembers `PurchaseId` only in this server's memory"
    : "keeps no record of `PurchaseId`";
}

const handler = (
  body: string,
): string => `local purchases = game:GetService("DataStoreService"):GetDataStore("Purchases")

local function grant(player, productId)
	player.leaderstats.Coins.Value += COINS[productId]
	return true
end

MarketplaceService.ProcessReceipt = function(receipt)
	local player = Players:GetPlayerByUserId(receipt.PlayerId)
	if not player then
		return Enum.ProductPurchaseDecision.NotProcessedYet
	end
${body.replace(/^/gm, "\t")}
end
`;

export const unrecordedReceipt: Rule = {
  id: "roblox/unrecorded-receipt",
  category: "receipt",
  severity: "high",
  title: "A purchase is granted with no durable record",
  invariant: "A receipt handler saves each `PurchaseId`, and grants nothing for one that it has seen.",
  surfaces: ["receipts"],
  platform: "roblox",
  reference: {
    risk: "Roblox can deliver one receipt more than once, even to two servers. Without a saved record of its `PurchaseId`, each delivery grants the product again.",
    file: "Purchases.server.luau",
    wrong: handler("grant(player, receipt.ProductId)\nreturn Enum.ProductPurchaseDecision.PurchaseGranted"),
    right: handler(LUAU_HANDLER),
    limits:
      "An id kept in a field of a player's data is taken to be saved with it. A handler that passes the receipt to a package is trusted. It is medium where nothing is seen to be granted, or only something that cannot be had twice.",
  },
  *checkRuns(analysis) {
    for (const receipt of receiptsIn(analysis.runs)) {
      const { run, entry, start, acknowledgements, grants } = receipt;
      const fault = acknowledgements.length > 0 ? faultOf(receipt, accessesOf(analysis)) : undefined;
      if (!fault) continue;
      yield {
        at: start,
        run,
        // Switching something on a second time gives nothing more.
        severity: grants.some(({ act }) => act !== "set") ? "high" : "medium",
        message: `This \`${entry.label}\` handler ${fault}, so a receipt that is delivered again is granted again.`,
        trace: [
          { at: start, note: "Roblox delivers a receipt, perhaps not for the first time" },
          ...grants.slice(0, 1).map(({ event, slot }) => ({ at: event.site, note: `grants \`${nameOfSlot(slot)}\`` })),
          ...acknowledgements.slice(0, 4).map(({ site }) => ({ at: site, note: "acknowledges the purchase" })),
        ],
        impact: "One payment can be granted several times, and nothing shows whether a purchase was ever delivered.",
        reproduction:
          "Buy the product and leave before Roblox has stored the acknowledgement.\nRejoin: the same receipt is delivered and granted again.",
        fix: "Save the `PurchaseId` together with the grant, and skip the grant when it is already there.",
        regressionTest: "Pass one receipt to the handler on two fresh servers, and assert that it is granted once.",
      };
    }
  },
};
