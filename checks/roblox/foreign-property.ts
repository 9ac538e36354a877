import { foreignIn } from "../../src/analysis/index.js";
import { DOUBTFUL, gameRule, named, quoted } from "./economy/exploit.js";

const towers = (test: string): string => `local towers = {}
Place.OnServerEvent:Connect(function(player)
	towers[HttpService:GenerateGUID()] = { Owner = player }
end)
Aim.OnServerEvent:Connect(function(player, id, mode)
	if towers[id]${test} then
		towers[id].Mode = mode
	end
end)
`;

export const foreignProperty = gameRule({
  id: "roblox/foreign-property",
  title: "A player can change or sell what belongs to another",
  invariant: "What is sold, upgraded or torn down is shown to be the caller's.",
  impact: "Any player can wreck other players' property, or take its worth.",
  reference: {
    risk: "A client can send the id of anything in the game, not only of what its own screen offers.",
    file: "Towers.server.luau",
    wrong: towers(""),
    right: towers(" and towers[id].Owner == player"),
    limits:
      "It needs the game to record an owner on such things. Damage, joining and paying the owner are not reported.",
  },
  find: (entry) =>
    foreignIn(entry).map(({ change, input, field }) => ({
      ...DOUBTFUL,
      effect: change,
      exploit: `A player can ${change.act === "remove" ? "remove" : `change ${named(change)} of`} what another player owns`,
      because: `the client's ${quoted(input)} picks it, and its ${quoted(field)} is never compared with the caller`,
      as: `a player who sends someone else's ${quoted(input)}`,
      fix: `Refuse unless its ${quoted(field)} is the caller.`,
    })),
});
