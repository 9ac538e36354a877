import {
  alternativesOf,
  conditionsOf,
  eventsOf,
  gameOf,
  languageOf,
  namesTrade,
  noFacts,
  platformOf,
  siteOf,
  walk,
  type Program,
  type Site,
} from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";
import { receiptsIn, type Receipt } from "./data/receipts.js";
import { headOf, ingredientsOf } from "./data/values.js";

const POLICY = /\b(?:ArePaidRandomItemsRestricted|IsPaidItemTradingAllowed|AllowedExternalLinkReferences)\b/g;
const OUTSIDE_LINK =
  /\b(?:discord\.gg|discord\.com\/invite|(?:twitter|x|youtube|tiktok|instagram|facebook)\.com|twitch\.tv|youtu\.be|guilded\.gg)\/[\w@]/i;

/** The policy fields that any script reads. The check is often on the client, far from what it guards. */
function policiesRead(program: Program): Set<string> {
  const scripts = program.paths.filter((path) => languageOf(path) && platformOf(program, path) === "roblox");
  program.preload(scripts);
  return new Set(scripts.flatMap((path) => program.file(path)?.text.match(POLICY) ?? []));
}

function report(at: Site, field: string, feature: string): Report {
  return {
    at: headOf(at),
    identity: [field],
    message: `${feature}, and no script reads \`${field}\`.`,
    impact:
      "Players whose age or country forbids this are offered it, against Roblox's rules and some countries' laws.",
    reproduction: `Emulate a player whose \`${field}\` forbids it.\nThe feature is still there.`,
    fix: "Ask `PolicyService` about each player, and withhold the feature where it is not allowed or the call fails.",
  };
}

/** A roll that picks what is granted: it is compared, or it is a key or an amount. */
function rollIn({ run, grants }: Receipt): Site | undefined {
  const options = grants.flatMap((grant) =>
    alternativesOf(gameOf(run).readingOf(run).amountOf(grant), grant.event.facts),
  );
  const tests = options.flatMap(({ facts }) => conditionsOf(facts).map(({ subject }) => subject));
  const granted = grants.flatMap(({ stored, event }) => [stored, ...(event.kind === "store" ? [event.key] : [])]);
  const deciding = new Set(
    [...tests, ...granted].flatMap((value) => [...ingredientsOf(value, { run, facts: noFacts() })]),
  );
  return eventsOf(run, "call").find(
    ({ name, method, result, deferral }) =>
      !deferral &&
      (name === "math.random" || /^Next(?:Number|Integer)$/.test(method)) &&
      result &&
      deciding.has(result),
  )?.site;
}

const example = (guard: string): string => `${guard}MarketplaceService.ProcessReceipt = function(receipt)
	local player = Players:GetPlayerByUserId(receipt.PlayerId)
	table.insert(profiles[player].Pets, PETS[math.random(#PETS)])
	return Enum.ProductPurchaseDecision.PurchaseGranted
end
`;

export const missingPolicyCheck: Rule = {
  id: "roblox/missing-policy-check",
  category: "privacy",
  severity: "low",
  title: "A restricted feature has no `PolicyService` check",
  invariant:
    "Paid random items, trading of paid items and outside links are offered only to players whose policy allows them.",
  surfaces: ["receipts"],
  platform: "roblox",
  reference: {
    risk: "Some ages and countries may not buy random items, trade paid ones or be shown outside links. Roblox leaves that check to each game.",
    file: "Eggs.server.luau",
    wrong: example(""),
    right: example(`local function offerEgg(player)
	if not PolicyService:GetPolicyInfoForPlayerAsync(player).ArePaidRandomItemsRestricted then
		MarketplaceService:PromptProductPurchase(player, EGG)
	end
end

`),
    limits:
      "Any read of the policy's field counts, wherever it is. A random item is seen only when a receipt grants it directly (medium), not when it costs a paid currency. Trading is known by its remote's name.",
  },
  *checkRuns({ runs, program }) {
    const receipts = receiptsIn(runs);
    const lacks = (field: string): boolean => !program.once(policiesRead).has(field);
    for (const receipt of receipts) {
      const roll = rollIn(receipt);
      if (!roll || !lacks("ArePaidRandomItemsRestricted")) continue;
      const feature = "A purchase grants something picked at random";
      yield {
        ...report(roll, "ArePaidRandomItemsRestricted", feature),
        severity: "medium",
        run: receipt.run,
      };
    }
    const trade = runs.find(
      (run) =>
        namesTrade(run.entry?.label ?? "") &&
        gameOf(run)
          .movesIn(run)
          .some(({ slot }) => gameOf(run).state.stakeOf(slot) === "items"),
    );
    if (trade?.entry && receipts.length > 0 && lacks("IsPaidItemTradingAllowed"))
      yield report(
        trade.entry.site,
        "IsPaidItemTradingAllowed",
        "The game sells products and lets players trade items",
      );
  },
  *checkFile(file, program) {
    if (!file.language || !OUTSIDE_LINK.test(file.text) || platformOf(program, file.path) !== "roblox") return;
    const main = program.module(file.path)?.main;
    const links: Site[] = [];
    if (!main) return;
    walk(main, (node) => {
      if (node.kind === "constant" && OUTSIDE_LINK.test(String(node.value))) links.push(siteOf(file, node));
      return true;
    });
    const [link] = links;
    if (link && !program.once(policiesRead).has("AllowedExternalLinkReferences"))
      yield report(link, "AllowedExternalLinkReferences", "This text links outside Roblox");
  },
};
