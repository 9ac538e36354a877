import { expect } from "vitest";
import type { Settings } from "../../../../src/settings/settings.js";
import { scanFiles } from "../../../support/run.js";

/** A game with a saved record, a cooldown and one sound shop. */
export const GAME = `local Players = game:GetService("Players")
local MarketplaceService = game:GetService("MarketplaceService")
local R = game:GetService("ReplicatedStorage").Remotes
local store = require(game.ServerStorage.ProfileStore).New("S", { Amber = 0, Kites = {Paper = true}, Bag = {}, Done = {} })
local profiles, last = {}, {}
local KITES = { Paper = { cost = 0, speed = 1 }, Silk = { cost = 400, speed = 3 } }
Players.PlayerAdded:Connect(function(p) profiles[p] = store:StartSessionAsync(tostring(p.UserId)) end)
Players.PlayerRemoving:Connect(function(p) profiles[p] = nil last[p] = nil end)
local function get(p)
  if os.clock() - (last[p] or 0) < 0.3 then return nil end
  last[p] = os.clock()
  local pr = profiles[p]
  return pr and pr.Data
end
local function int(n, max) return typeof(n) == "number" and n % 1 == 0 and n >= 1 and n <= max end
R.BuyKite.OnServerEvent:Connect(function(p, id)
  local d, k = get(p), KITES[id]
  if not d or not k or d.Kites[id] or d.Amber < k.cost then return end
  d.Amber -= k.cost
  d.Kites[id] = true
end)`;

export async function rulesIn(source: string, extension = "luau", settings: Partial<Settings> = {}): Promise<string[]> {
  const { findings, unreviewed } = await scanFiles({ [`Game.server.${extension}`]: source }, settings);
  expect(unreviewed).toEqual([]);
  return findings.filter(({ severity }) => severity !== "low").map(({ rule }) => rule.replace("roblox/", ""));
}

/** Lines that start with `-` are only in the flawed version, and those with `+` only in the safe one. */
export function twinsOf(source: string): [flawed: string, safe: string] {
  const without = (sign: string): string =>
    source.replace(new RegExp(`^\\${sign} .*\\n`, "gm"), "").replace(/^[-+] /gm, "");
  return [without("+"), without("-")];
}

export async function expectTwins(rule: string, source: string, extension = "luau"): Promise<void> {
  const [flawed, safe] = twinsOf(source);
  expect(await rulesIn(flawed, extension)).toContain(rule);
  expect(await rulesIn(safe, extension)).toEqual([]);
}
