import { unownedIn } from "../../src/analysis/index.js";
import { GAME, remote } from "./economy/examples.js";
import { DOUBTFUL, gameRule, named, quoted } from "./economy/exploit.js";

const equip = (test: string): string =>
  GAME + remote("Equip", "id", `if SWORDS[id]${test} then\n\tdata.Equipped = id\nend`);

export const unownedItem = gameRule({
  id: "roblox/unowned-item",
  title: "A player can use an item that they do not own",
  invariant: "What a player equips or uses is shown to be theirs.",
  impact: "Any player can use the best of what others must buy or earn.",
  reference: {
    risk: "That an item is in the catalogue says that it exists, not that this player has it.",
    file: "Loadout.server.luau",
    wrong: equip(""),
    right: equip(" and data.Swords[id]"),
    limits:
      "It needs a sign that such items are owned: a purchase, a starting inventory, a price, or another remote that asks. A free choice has none.",
  },
  find: (entry, map) =>
    unownedIn(entry, map).map(({ change, input, evidence }) => ({
      ...DOUBTFUL,
      effect: change,
      exploit: `A player can put any ${quoted(input)} into ${named(change)} without owning it`,
      because: `${quoted(input)} is never held against what the player has, though ${quoted(evidence)} shows that such things are bought or earned`,
      as: `a player who does not own the ${quoted(input)}`,
      fix: `Refuse unless the player's own saved collection holds ${quoted(input)}.`,
    })),
});
