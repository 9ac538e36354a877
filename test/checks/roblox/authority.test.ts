import { describe, expect, it } from "vitest";
import { reviewFiles, scanFiles } from "../../support/run.js";

const HELPERS = `local Staff = require(game.ServerStorage.Staff)
local ADMINS, IDS, BANNED = { [7] = true }, { 7, 8 }, { [9] = true }
local function isAdmin(player) return ADMINS[player.UserId] == true end
local function isNotAdmin(player) return not ADMINS[player.UserId] end
local function outsider(player) if ADMINS[player.UserId] then return false end return true end
local function listed(player) for _, id in IDS do if id == player.UserId then return true end end return false end
local function checkAdmin(player) if table.find(IDS, player.UserId) then return true end return false end
local function requireAdmin(player) if BANNED[player.UserId] then return "banned" end return Staff.complaint(player) end
local function isStaff(player) if Staff.levelOf(player) >= Staff.ADMIN_LEVEL then return true end return false end
local function isModerator(player) if BANNED[player.UserId] then return false end return Staff.has(player) end`;
const GRANT = "player.leaderstats.Coins.Value += amount";

async function isAuthorised(body: string) {
  const { findings, unreviewed } = await scanFiles({
    "Give.server.luau": `${HELPERS}\ngame.ReplicatedStorage.Give.OnServerEvent:Connect(function(player, amount)\n${body}\nend)`,
  });
  expect(unreviewed).toEqual([]);
  return !findings.some(({ rule }) => rule === "roblox/unvalidated-remote");
}

describe("which way round a staff check is", () => {
  it.each([
    "isAdmin(player)",
    "isAdmin(player) == true",
    "isAdmin(player) ~= false",
    "Staff.isAdmin(player)",
    "Staff:HasPermission(player)",
    "not isNotAdmin(player)",
    "not Staff.isNotAdmin(player)",
    "not outsider(player)",
    "listed(player)",
    "checkAdmin(player)",
    "isStaff(player)",
    "isModerator(player)",
    "ADMINS[player.UserId]",
    "ADMINS[player.UserId] ~= nil",
    "Staff.Admins[player.UserId]",
    "table.find(IDS, player.UserId)",
    "player.UserId == 7",
    "not (player.UserId ~= 7)",
    "player.UserId == game.CreatorId",
    "player:IsInGroup(5)",
    "player:GetRankInGroup(5) >= 200",
    "200 < player:GetRankInGroup(5)",
    "not (player:GetRankInGroup(5) < 200)",
    "player:GetRankInGroup(5) == 255",
    "isAdmin(player) or player.UserId == 1",
  ])("%s counts only where it holds", async (test) => {
    const outcomes = [
      `if ${test} then ${GRANT} end`,
      `if not (${test}) then return end ${GRANT}`,
      `local ok = ${test} if not ok then return end ${GRANT}`,
      `if ${test} then return end ${GRANT}`,
      `if not (${test}) then ${GRANT} end`,
      `local ok = ${test} if ok then print(1) else ${GRANT} end`,
    ].map(isAuthorised);
    expect(await Promise.all(outcomes)).toEqual([true, true, true, false, false, false]);
  });

  it.each([
    ["a complaint that did not come", "if requireAdmin(player) then return end"],
    ["a library's complaint", "if Staff.checkAdmin(player) then return end"],
    ["a name that may mean the opposite", "if Staff.isPermissionDenied(player) then return end"],
    ["a game's own levels", "if Staff.adminLevel(player) > 2 then return end"],
    ["a rank that outsiders have", "if player:GetRankInGroup(5) == 0 then return end"],
    ["a band of ranks", "local rank = player:GetRankInGroup(5) if rank >= 250 or rank < 100 then return end"],
    ["a lesser role", "if isAdmin(player) or not isModerator(player) then return end"],
    ["either of two checks", "if not isAdmin(player) and not listed(player) then return end"],
    ["staff who may not act on staff", "if isStaff(workspace.Target) or not isStaff(player) then return end"],
  ])("gives the benefit of the doubt to %s", async (_, guard) => {
    expect(await isAuthorised(`${guard} ${GRANT}`)).toBe(true);
  });

  it("does not take a list of banned players for one of staff", async () => {
    expect(await isAuthorised(`if BANNED[player.UserId] then return end ${GRANT}`)).toBe(false);
  });
});

it.each([
  ["alone in its table", ""],
  ["beside another", 'orders.wave = { Tier = "Everyone", Apply = function() print("hello") end }'],
])("reports a command that is moved out of the staff's tier, %s", async (_, other) => {
  const game = (tier: string) => ({
    "Console.server.luau": `local orders = {}
orders.rate = { Tier = "${tier}", Apply = function() workspace:SetAttribute("DropRate", 2) end }
${other}
game.ReplicatedStorage.Order.OnServerEvent:Connect(function(player, word)
	local order = orders[word]
	if not order or (order.Tier == "Admin" and player:GetRankInGroup(7) < 200) then return end
	order.Apply(player)
end)`,
  });
  const { findings } = await reviewFiles(game("Admin"), game("Everyone"));
  expect(findings.map(({ rule }) => rule)).toContain("access/lost-guard");
});
