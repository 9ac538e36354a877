/** A small Roblox shop. The pull request "simplifies" a helper, and the remote that relied on it is in another file. */

const rules = (body: string): string => `local Rules = {}

function Rules.isQuantity(quantity)
	${body}
end

return Rules
`;

const PROJECT = { name: "shop", tree: { $className: "DataModel", ServerScriptService: { $path: "src/server" } } };

export const SHOP = {
  "default.project.json": JSON.stringify(PROJECT, null, 2),
  "src/server/Rules.luau": rules(
    'return typeof(quantity) == "number" and quantity % 1 == 0 and quantity >= 1 and quantity <= 99',
  ),
  "src/server/Shop.server.luau": `local ReplicatedStorage = game:GetService("ReplicatedStorage")
local Rules = require(script.Parent.Rules)

local POTION_PRICE = 25

ReplicatedStorage.BuyPotions.OnServerEvent:Connect(function(player, quantity)
	if not Rules.isQuantity(quantity) then
		return
	end
	local coins = player.leaderstats.Coins
	if coins.Value >= POTION_PRICE * quantity then
		coins.Value -= POTION_PRICE * quantity
		player.leaderstats.Potions.Value += quantity
	end
end)
`,
};

export const FLAW = { "src/server/Rules.luau": rules('return typeof(quantity) == "number"') };

export const FIX = {
  "src/server/Rules.luau": rules(
    'return typeof(quantity) == "number" and quantity % 1 == 0 and 1 <= quantity and quantity <= 99',
  ),
};
