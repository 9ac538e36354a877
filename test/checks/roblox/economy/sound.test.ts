import { expect, it } from "vitest";
import { GAME, rulesIn } from "./game.js";

it.each([
  [
    "a flag that gathers the tests of a loop",
    `local RECIPES = { rope = { flax = 3, wax = 1 } }
R.Craft.OnServerEvent:Connect(function(p, id)
  local d, enough = get(p), true
  if not d or not RECIPES[id] then return end
  for item, n in RECIPES[id] do enough = enough and d.Items[item] >= n end
  if not enough then return end
  for item, n in RECIPES[id] do d.Items[item] -= n end
  d.Items[id] += 1
end)`,
  ],
  [
    "a new level that uses up the experience just earned",
    `R.Finish.OnServerEvent:Connect(function(p)
  local d = get(p)
  if not d or not d.Quest then return end
  local worth = d.Quest.worth
  d.Quest = nil
  d.Amber += worth
  d.Xp += worth
  if d.Xp >= 500 * d.Level then
    d.Xp -= 500 * d.Level
    d.Level += 1
  end
end)`,
  ],
  [
    "a threshold that unlocks a zone",
    `local ZONES = { cliff = { amber = 1000 } }
R.Zone.OnServerEvent:Connect(function(p, id)
  local d, z = get(p), ZONES[id]
  if not d or not z or d.Zones[id] or d.Amber < z.amber then return end
  d.Zones[id] = true
end)`,
  ],
  [
    "a daily streak",
    `local DAYS = { 100, 200, 900 }
R.Daily.OnServerEvent:Connect(function(p)
  local d = get(p)
  if not d then return end
  local today = math.floor(os.time() / 86400)
  if d.Day == today then return end
  d.Streak = if d.Day == today - 1 then d.Streak + 1 else 1
  d.Day = today
  d.Amber += DAYS[math.min(d.Streak, #DAYS)]
end)`,
  ],
  [
    "a mark by date",
    `R.Daily.OnServerEvent:Connect(function(p)
  local d = get(p)
  local today = os.date("!%Y-%m-%d")
  if not d or d.Claimed[today] then return end
  d.Claimed = { [today] = true }
  d.Amber += 500
end)`,
  ],
  [
    "several eggs, paid before the wait",
    `local EGGS = { a = { cost = 10, pets = { "x", "y" } } }
R.Hatch.OnServerEvent:Connect(function(p, id, n)
  local d, e = get(p), EGGS[id]
  if not d or not e or not int(n, 3) or d.Amber < e.cost * n then return end
  d.Amber -= e.cost * n
  local got = {}
  for i = 1, n do table.insert(got, e.pets[math.random(#e.pets)]) end
  task.wait(2)
  for _, pet in got do d.Pets[game.HttpService:GenerateGUID()] = { kind = pet, level = 1 } end
end)`,
  ],
  [
    "selling a whole bag",
    `local WORTH = { ore = 5 }
R.Sell.OnServerEvent:Connect(function(p)
  local d = get(p)
  if not d then return end
  local total = 0
  for id, n in d.Bag do total += (WORTH[id] or 0) * n end
  if total <= 0 then return end
  d.Bag = {}
  d.Amber += total
end)`,
  ],
  [
    "selling part of a stack",
    `local WORTH = { ore = 5 }
R.Sell.OnServerEvent:Connect(function(p, id, n)
  local d = get(p)
  if not d or not WORTH[id] or not int(n, 99) then return end
  local held = d.Bag[id] or 0
  if held < n then return end
  d.Bag[id] = if held == n then nil else held - n
  d.Amber += WORTH[id] * n
end)`,
  ],
  [
    "selling no more than is held",
    `local WORTH = { ore = 5 }
R.Sell.OnServerEvent:Connect(function(p, id, n)
  local d = get(p)
  if not d or not WORTH[id] or not int(n, 99) then return end
  n = math.min(n, d.Bag[id] or 0)
  if n == 0 then return end
  d.Bag[id] -= n
  d.Amber += WORTH[id] * n
end)`,
  ],
  [
    "a bank",
    `R.Bank.OnServerEvent:Connect(function(p, deposit, n)
  local d = get(p)
  if not d or not int(n, 1e6) then return end
  local from, to = "Amber", "Vault"
  if deposit ~= true then from, to = to, from end
  if d[from] < n then return end
  d[from] -= n
  d[to] += n
end)`,
  ],
  [
    "a choice of currency",
    `R.Buy2.OnServerEvent:Connect(function(p, id, useGems)
  local d, k = get(p), KITES[id]
  if not d or not k or d.Kites[id] then return end
  if useGems == true then
    local gems = math.ceil(k.cost / 100)
    if d.Gems < gems then return end
    d.Gems -= gems
  else
    if d.Amber < k.cost then return end
    d.Amber -= k.cost
  end
  d.Kites[id] = true
end)`,
  ],
  [
    "a free spin or a bought one",
    `local WHEEL = { 10, 500 }
R.Spin.OnServerEvent:Connect(function(p, free)
  local d = get(p)
  if not d then return end
  if free == true then
    if os.time() - d.LastSpin < 86400 then return end
    d.LastSpin = os.time()
  elseif d.Spins > 0 then
    d.Spins -= 1
  else return end
  d.Amber += WHEEL[math.random(#WHEEL)]
end)`,
  ],
  [
    "a wait under a lock",
    `local busy = {}
R.Forge.OnServerEvent:Connect(function(p)
  local d = get(p)
  if not d or busy[p] or d.Amber < 90 then return end
  busy[p] = true
  local ok = pcall(function()
    task.wait(3)
    if d.Amber < 90 then return end
    d.Amber -= 90
    d.Bag.ingot = (d.Bag.ingot or 0) + 1
  end)
  busy[p] = nil
end)`,
  ],
  [
    "a refund after a failed request",
    `local board = game:GetService("DataStoreService"):GetDataStore("Guild")
R.Donate.OnServerEvent:Connect(function(p, n)
  local d = get(p)
  if not d or not int(n, 1000) or d.Amber < n then return end
  d.Amber -= n
  local ok = pcall(board.IncrementAsync, board, "pot", n)
  if not ok then d.Amber += n return end
  d.Donated += n
end)`,
  ],
  [
    "a rank that is earned",
    `local RANKS = { { flights = 5, pay = 100 }, { flights = 50, pay = 900 } }
R.Rank.OnServerEvent:Connect(function(p)
  local d = get(p)
  local r = d and RANKS[d.Rank + 1]
  if not r or d.Flights < r.flights then return end
  d.Rank += 1
  d.Amber += r.pay
end)`,
  ],
  [
    "tiers claimed in order",
    `local TIERS = { { xp = 5, pay = 100 }, { xp = 50, pay = 900 } }
R.Tier.OnServerEvent:Connect(function(p, n)
  local d = get(p)
  if not d or n ~= d.Tier + 1 or not TIERS[n] or d.Xp < TIERS[n].xp then return end
  d.Tier = n
  d.Amber += TIERS[n].pay
end)`,
  ],
  [
    "codes kept in a list",
    `local CODES = { A = 100 }
R.Code.OnServerEvent:Connect(function(p, code)
  local d = get(p)
  if not d or typeof(code) ~= "string" or #code > 20 then return end
  code = code:upper():gsub("%s", "")
  if not CODES[code] or table.find(d.Codes, code) then return end
  table.insert(d.Codes, code)
  d.Amber += CODES[code]
end)`,
  ],
  [
    "a rock that pays when it breaks",
    `local rocks = {}
task.spawn(function() while task.wait(5) do rocks[math.random(9)] = { hp = 9, pay = 40, at = Vector3.zero } end end)
R.Hit.OnServerEvent:Connect(function(p, id)
  local d, r = get(p), rocks[id]
  if not d or not r or r.hp <= 0 or p:DistanceFromCharacter(r.at) > 9 then return end
  r.hp -= KITES[d.Kite].speed
  if r.hp <= 0 then d.Amber += r.pay end
end)`,
  ],
  [
    "a tutorial that pays once",
    `R.Done.OnServerEvent:Connect(function(p, skipped)
  local d = get(p)
  if not d or d.Tutored then return end
  d.Tutored = true
  d.Amber += 50
end)`,
  ],
  [
    "a choice of gift",
    `local GIFTS = { amber = { field = "Amber", n = 500 }, gems = { field = "Gems", n = 5 } }
R.Gift.OnServerEvent:Connect(function(p, id)
  local d, g = get(p), GIFTS[id]
  if not d or not g or d.Vouchers < 1 then return end
  d.Vouchers -= 1
  d[g.field] += g.n
end)`,
  ],
  [
    "listed settings",
    `local ALLOWED = { Music = true, Shadows = true }
R.Set.OnServerEvent:Connect(function(p, k, v)
  local d = get(p)
  if not d or not ALLOWED[k] or typeof(v) ~= "boolean" then return end
  d[k] = v
end)`,
  ],
  [
    "a free colour",
    `local COLOURS = { red = Color3.new(1,0,0) }
R.Dye.OnServerEvent:Connect(function(p, c)
  local d = get(p)
  if d and COLOURS[c] then d.Colour = c end
end)`,
  ],
  [
    "equipping what is owned",
    `R.Equip.OnServerEvent:Connect(function(p, id)
  local d = get(p)
  if not d or typeof(id) ~= "string" or not d.Kites[id] or #d.Flying >= 3 or table.find(d.Flying, id) then return end
  table.insert(d.Flying, id)
  game.ServerStorage.Kites[id]:Clone().Parent = p.Backpack
end)`,
  ],
  [
    "a market",
    `local market = {}
R.List.OnServerEvent:Connect(function(p, id, price)
  local d = get(p)
  if not d or not KITES[id] or not d.Kites[id] or not int(price, 9999) then return end
  d.Kites[id] = nil
  market[game.HttpService:GenerateGUID()] = { seller = p, kite = id, price = price }
end)
R.Take.OnServerEvent:Connect(function(p, key)
  local d, l = get(p), market[key]
  local s = l and profiles[l.seller]
  if not d or not s or l.seller == p or d.Amber < l.price then return end
  market[key] = nil
  d.Amber -= l.price
  s.Data.Amber += math.floor(l.price * 0.9)
  d.Kites[l.kite] = true
end)`,
  ],
  [
    "a race that the server times",
    `local runs = {}
R.Start.OnServerEvent:Connect(function(p) if get(p) and p:DistanceFromCharacter(workspace.Start.Position) < 9 then runs[p] = os.clock() end end)
R.End.OnServerEvent:Connect(function(p)
  local d, t = get(p), runs[p]
  if not d or not t or p:DistanceFromCharacter(workspace.End.Position) > 9 then return end
  runs[p] = nil
  local took = os.clock() - t
  if took < 20 then return end
  d.Amber += math.max(10, 300 - math.floor(took))
  d.Best = math.min(d.Best or took, took)
end)`,
  ],
  [
    "a gift for time played",
    `local joined, claimed = {}, {}
Players.PlayerAdded:Connect(function(p) joined[p] = os.clock() claimed[p] = {} end)
local G = { { after = 300, pay = 100 } }
R.Time.OnServerEvent:Connect(function(p, i)
  local d, g = get(p), G[i]
  if not d or not g or claimed[p][i] or os.clock() - joined[p] < g.after then return end
  claimed[p][i] = true
  d.Amber += g.pay
end)`,
  ],
  [
    "a private server's owner",
    `local parties = {}
R.Make.OnServerEvent:Connect(function(p) parties[p] = { leader = p, members = {} } end)
R.Boot.OnServerEvent:Connect(function(p, t)
  if p.UserId ~= game.PrivateServerOwnerId or typeof(t) ~= "Instance" or not t:IsA("Player") then return end
  t:Kick()
end)`,
  ],
  [
    "a pass's bonus",
    `R.Daily.OnServerEvent:Connect(function(p)
  local d = get(p)
  if not d or os.time() < d.NextDaily then return end
  d.NextDaily = os.time() + 20 * 3600
  d.Amber += 200
  local ok, vip = pcall(MarketplaceService.UserOwnsGamePassAsync, MarketplaceService, p.UserId, 5)
  if ok and vip then d.Amber += 200 end
end)`,
  ],
  [
    "an upgrade",
    `R.Train.OnServerEvent:Connect(function(p, uid)
  local d = get(p)
  local pet = d and d.Pets[uid]
  if not pet or pet.level >= 10 then return end
  local cost = pet.level * 40
  if d.Amber < cost then return end
  d.Amber -= cost
  pet.level += 1
end)`,
  ],
  [
    "mail that opens once",
    `R.Mail.OnServerEvent:Connect(function(p, id)
  local d = get(p)
  if not d then return end
  for i, m in d.Mail do
    if m.id == id and not m.opened then
      m.opened = true
      d.Amber += m.amber
      break
    end
  end
end)`,
  ],
  [
    "a bulk discount",
    `R.Bulk.OnServerEvent:Connect(function(p, id, n)
  local d, k = get(p), KITES[id]
  if not d or not k or not int(n, 50) then return end
  local price = k.cost * n
  if n >= 10 then price = math.ceil(price * 0.9) end
  if price > 0 and d.Amber < price then return end
  d.Amber -= price
  d.Bag[id] = (d.Bag[id] or 0) + n
end)`,
  ],
  [
    "a refund of a price that may be nothing",
    `local function spend(d, n)
  if n <= 0 then return true end
  if d.Amber < n then return false end
  d.Amber -= n
  return true
end
R.Order.OnServerEvent:Connect(function(p, id)
  local d, k = get(p), KITES[id]
  if not d or not k or not spend(d, k.cost) then return end
  if #d.Bag >= 9 then d.Amber += k.cost else table.insert(d.Bag, id) end
end)`,
  ],
  [
    "taking on a quest",
    `local QUESTS = { rats = { amber = 50 }, bats = { amber = 90 } }
R.Accept.OnServerEvent:Connect(function(p, id)
  local d = get(p)
  if d and QUESTS[id] and not d.Done[id] then d.Quests[id] = { kills = 0 } end
end)
R.HandIn.OnServerEvent:Connect(function(p, id)
  local d = get(p)
  if not d or not d.Quests[id] or d.Quests[id].kills < 9 then return end
  d.Quests[id], d.Done[id] = nil, true
  d.Amber += QUESTS[id].amber
end)`,
  ],
  [
    "a meter that fills to a limit",
    `R.Charge.OnServerEvent:Connect(function(p)
  local d = get(p)
  if d then d.Charge = math.min(d.Charge + 25, 100) end
end)
R.Zap.OnServerEvent:Connect(function(p)
  local d = get(p)
  if d and d.Charge >= 10 then d.Charge -= 10 end
end)`,
  ],
])("is quiet about %s", async (_, source) => {
  expect(await rulesIn(`${GAME}\n${source}`)).toEqual([]);
});
