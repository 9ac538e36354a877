import { describe, nameOfSlot, overdraftsIn, unescrowedIn } from "../../src/analysis/index.js";
import { GAME, GIVE, IF_AFFORDED, PAY, remote } from "./economy/examples.js";
import { asked, gameRule, named, quoted, requestIn, shown } from "./economy/exploit.js";

export const unfundedSpend = gameRule({
  id: "roblox/unfunded-spend",
  title: "A player can spend or sell what they do not have",
  invariant:
    "What is taken from a player is first shown to be held: the same thing, of the same player, in the same amount.",
  impact: "Any player can buy without paying, or be paid for what they never had.",
  reference: {
    risk: "A subtraction never fails. With no test before it the balance goes negative, or stops at zero, and the purchase goes ahead.",
    file: "Shop.server.luau",
    wrong: GAME + remote("Buy", "id", PAY + GIVE),
    right: GAME + remote("Buy", "id", IF_AFFORDED + PAY + GIVE),
    limits:
      "It reports a test of another amount only where that is plainly less. A loss that brings the player nothing is a penalty.",
  },
  find: (entry, map) => [
    ...unescrowedIn(entry, map).map(({ deposit, test, held, payout }) => ({
      effect: deposit,
      exploit: `A player can put up ${quoted(nameOfSlot(held))} and keep it`,
      because: `it is tested and recorded, but never taken, though ${requestIn(payout)} pays it out`,
      evidence: [...shown(test, "it is shown to be held"), { at: payout.site, note: "it is paid out here" }],
      as: "a player who then has it paid out",
      fix: "Take it from the player in the call that puts it up, or in the one that pays it out.",
    })),
    ...overdraftsIn(entry).map(({ take, benefit, test }) => {
      const amount = take.act === "loss" ? quoted(describe(take.value)) : "it";
      return {
        effect: take,
        exploit: `A player with ${test ? "too little" : "no"} ${named(take)} can still get ${named(benefit)}`,
        because: test
          ? `the test is ${asked(test)}, but what is taken is ${amount}`
          : `${named(take)} is ${take.act === "loss" ? `lowered by ${amount}` : take.act === "set" ? "emptied" : "removed"} with no test that the player has ${take.act === "remove" ? "it" : "enough"}`,
        evidence: test && shown(test, "tests another amount"),
        as: `a player who has too little ${named(take)}`,
        fix: `Before anything changes, refuse unless ${named(take)} ${take.act === "loss" ? `is at least ${amount}` : take.act === "set" ? "is enough" : "is there"}.`,
      };
    }),
  ],
});
