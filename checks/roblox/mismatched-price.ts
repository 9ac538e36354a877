import { mismatchesIn, profitsIn } from "../../src/analysis/index.js";
import { GAME, GIVE, IF_AFFORDED, PAY, remote } from "./economy/examples.js";
import { gameRule, named, quoted, requestIn } from "./economy/exploit.js";

export const mismatchedPrice = gameRule({
  id: "roblox/mismatched-price",
  title: "The price is not that of the item",
  invariant: "The price belongs to the item that is handled.",
  impact: "Any player can buy the dearest item at the lowest price, or sell the cheapest at the highest.",
  reference: {
    risk: "Two arguments can each be valid and have nothing to do with each other.",
    file: "Shop.server.luau",
    wrong: GAME + remote("Buy", "id, sword", `${IF_AFFORDED}${PAY}data.Swords[sword] = true`),
    right: GAME + remote("Buy", "id", IF_AFFORDED + PAY + GIVE),
    limits:
      "Any test that mentions both arguments is taken to tie them. A sale is compared with a purchase where both prices come from catalogues.",
  },
  find: (entry, map) => [
    ...profitsIn(entry, map).map(({ purchase, sale, row, cost, proceeds }) => ({
      effect: sale.entry === entry ? sale.money : purchase.money,
      exploit: `A player can make ${named(sale.money)} by buying and selling in turn`,
      because: `the prices do not agree: ${row ? quoted(row) : named(purchase.goods)} costs ${cost} in ${requestIn(purchase.money)} and fetches ${proceeds} in ${requestIn(sale.money)}`,
      evidence: [purchase, sale].map(({ money }) => ({
        at: money.site,
        note: money === sale.money ? "pays for it" : "charges for it",
      })),
      as: "a player who sells what they have just bought",
      fix: "Pay less for each item than it costs.",
    })),
    ...mismatchesIn(entry).map(({ grant, payment, price, item }) => ({
      effect: grant,
      exploit: `A player can trade any ${quoted(item)} at a price that they pick`,
      because: `${quoted(price)} sets the price and ${quoted(item)} names the item, and nothing ties the two before ${named(payment)} is exchanged for ${named(grant)}`,
      as: `a player who sends a ${quoted(price)} that belongs to another item`,
      fix: `Look the price up on the server, by ${quoted(item)} alone.`,
    })),
  ],
});
