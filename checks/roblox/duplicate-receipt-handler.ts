import { sharePlace, type Site } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { headOf } from "./data/values.js";

/** A script runs by being there. A module may be one that nothing requires any more. */
const isScript = ({ file }: Site): boolean => /\.server\.\w+$/i.test(file.path);

const script = (product: string): string => `MarketplaceService.ProcessReceipt = require(script.Parent.${product})\n`;
const seller = (shop: string): string => `return function(receipt)\n\treturn ${shop}.grantOnce(receipt)\nend\n`;

export const duplicateReceiptHandler: Rule = {
  id: "roblox/duplicate-receipt-handler",
  category: "receipt",
  severity: "high",
  title: "`ProcessReceipt` is set in two scripts",
  invariant: "A place sets `ProcessReceipt` once, for all of its products.",
  surfaces: ["receipts"],
  platform: "roblox",
  reference: {
    risk: "`ProcessReceipt` holds one callback. Whichever script runs last replaces the others, whose products are then paid for and not delivered.",
    file: "Coins.server.luau",
    wrong: {
      "Coins.server.luau": script("SellCoins"),
      "Pets.server.luau": script("SellPets"),
      "SellCoins.luau": seller("Coins"),
      "SellPets.luau": seller("Pets"),
    },
    right: { "Purchases.server.luau": script("SellAll"), "SellAll.luau": seller("Products") },
    limits:
      "It is medium where one of the two is a module, which may be unused. It cannot see that a script is disabled in Studio.",
  },
  *checkRuns({ runs, program }) {
    const setters = runs.filter(({ entry }) => entry?.label === "ProcessReceipt" && entry.kind === "receipt");
    for (const run of setters) {
      const site = run.entry?.site;
      const rivals = setters
        .filter(({ handler }) => handler?.form !== run.handler?.form)
        .flatMap(({ entry }) => entry?.site ?? [])
        .filter(({ file }) => site && file !== site.file && sharePlace(program, file.path, site.file.path));
      const rival = rivals.find(isScript) ?? rivals[0];
      if (!site || !rival) continue;
      yield {
        at: headOf(site),
        severity: isScript(site) && isScript(rival) ? "high" : "medium",
        message: `\`ProcessReceipt\` is also set in \`${rival.file.path}\`, and only the callback that is set last is ever called.`,
        trace: [
          { at: headOf(rival), note: "sets `ProcessReceipt`" },
          { at: headOf(site), note: "sets it too" },
        ],
        impact: "The products of one of the two handlers are paid for and not delivered.",
        reproduction: "Buy a product that each handler sells.\nOnly one of them is granted.",
        fix: "Set `ProcessReceipt` in one script, and have it look up a handler by `ProductId`.",
        regressionTest: "Start the place, deliver a receipt for each product, and assert that each is granted.",
      };
    }
  },
};
