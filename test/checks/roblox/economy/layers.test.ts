import { expect, it } from "vitest";
import { rulesIn, twinsOf } from "./game.js";

const START = `local Players = game:GetService("Players")
local RS = game:GetService("ReplicatedStorage")
local R = RS.Remotes
local HATS = { cap = { fee = 30 }, crown = { fee = 900 } }`;

it.each([
  [
    "a path with dots",
    `local store = require(game.ServerStorage.ProfileStore).New("S", { purse = { moss = 0 }, hats = {}, flags = {} })
local profiles = {}
Players.PlayerAdded:Connect(function(p) profiles[p] = store:StartSessionAsync(tostring(p.UserId)) end)
local function walk(p, path)
  local node, keys = profiles[p].Data, string.split(path, ".")
  for i = 1, #keys - 1 do node = node[keys[i]] end
  return node, keys[#keys]
end
local function get(p, path) local n, k = walk(p, path) return n[k] end
local function set(p, path, v) local n, k = walk(p, path) n[k] = v end
R.Buy.OnServerEvent:Connect(function(p, id)
  local hat = HATS[id]
  if not hat or get(p, "hats." .. id) then return end
+ if get(p, "purse.moss") < hat.fee then return end
  set(p, "purse.moss", get(p, "purse.moss") - hat.fee)
  set(p, \`hats.{id}\`, true)
end)
R.Claim.OnServerEvent:Connect(function(p)
  if get(p, "flags.welcomed") then return end
+ set(p, "flags.welcomed", true)
  set(p, "purse.moss", get(p, "purse.moss") + 500)
end)
R.Wear.OnServerEvent:Connect(function(p, id)
  if not HATS[id] then return end
+ if not get(p, "hats")[id] then return end
  set(p, "worn", id)
end)`,
  ],
  [
    "a package that is not known",
    `local store = require(RS.Packages.Lyra).createPlayerStore({ name = "S", template = { moss = 0, hats = {} } })
Players.PlayerAdded:Connect(function(p) store:loadAsync(p) end)
R.Buy.OnServerEvent:Connect(function(p, id)
  local hat = HATS[id]
  if not hat then return end
  store:updateAsync(p, function(d)
    if d.hats[id] then return false end
+   if d.moss < hat.fee then return false end
    d.moss -= hat.fee
    d.hats[id] = true
    return true
  end)
end)
R.Claim.OnServerEvent:Connect(function(p)
  store:update(p, function(d)
    if d.welcomed then return false end
+   d.welcomed = true
    d.moss += 500
    return true
  end):expect()
end)
R.Wear.OnServerEvent:Connect(function(p, id)
  if not HATS[id] then return end
+ if not store:getAsync(p).hats[id] then return end
  store:updateAsync(p, function(d) d.worn = id return true end)
end)`,
  ],
  [
    "a router with middleware",
    `local ds = game:GetService("DataStoreService"):GetDataStore("S")
local Session = {}
Session.__index = Session
local sessions = {}
function Session.open(p)
  local ok, saved = pcall(function() return ds:GetAsync(p.UserId) end)
  if not ok then p:Kick() return end
  sessions[p.UserId] = setmetatable({ player = p, _state = saved or { moss = 0, hats = {} }, _seen = 0 }, Session)
end
function Session:read(k) return self._state[k] end
function Session:write(k, v) self._state[k] = v self._dirty = true end
Players.PlayerAdded:Connect(Session.open)
Players.PlayerRemoving:Connect(function(p) local s = sessions[p.UserId] if s then pcall(function() ds:UpdateAsync(p.UserId, function() return s._state end) end) end sessions[p.UserId] = nil end)
local Router = {}
Router.__index = Router
function Router.new() return setmetatable({ routes = {}, chain = {} }, Router) end
function Router:use(f) table.insert(self.chain, f) return self end
function Router:on(name, spec) self.routes[name] = spec return self end
function Router:start()
  R.Rpc.OnServerInvoke = function(player, name, body)
    local route = self.routes[name]
    if not route then return false end
    local ctx = { player = player, body = body, name = name }
    for _, step in self.chain do if not step(ctx) then return false end end
    for _, guard in route.guards or {} do if not guard(ctx) then return false end end
    local ok, result = pcall(route.run, ctx)
    return ok and result
  end
end
local router = Router.new()
router:use(function(ctx) ctx.session = sessions[ctx.player.UserId] return ctx.session ~= nil end)
router:use(function(ctx) if os.clock() - ctx.session._seen < 0.2 then return false end ctx.session._seen = os.clock() return true end)
local function owns(ctx) return ctx.session:read("hats")[ctx.body.id] == true end
local function listed(ctx) return HATS[ctx.body.id] ~= nil end
router:on("buy", { guards = { listed }, run = function(ctx)
  local s, hat = ctx.session, HATS[ctx.body.id]
+ if s:read("moss") < hat.fee then return false end
  s:write("moss", s:read("moss") - hat.fee)
  s:read("hats")[ctx.body.id] = true
end })
router:on("claim", { run = function(ctx)
  if ctx.session:read("welcomed") then return end
+ ctx.session:write("welcomed", true)
  ctx.session:write("moss", ctx.session:read("moss") + 500)
end })
- router:on("wear", { guards = { listed }, run = function(ctx)
+ router:on("wear", { guards = { listed, owns }, run = function(ctx)
  ctx.session:write("worn", ctx.body.id)
end })
router:start()`,
  ],
  [
    "a queue that a loop empties",
    `local store = require(game.ServerStorage.ProfileStore).New("S", {})
local profiles, inbox = {}, {}
Players.PlayerAdded:Connect(function(p) profiles[p] = store:StartSessionAsync(tostring(p.UserId)) end)
R.Intent.OnServerEvent:Connect(function(p, kind, id)
  if type(kind) ~= "string" or #inbox > 500 then return end
  table.insert(inbox, { player = p, kind = kind, id = id })
end)
local systems = {}
function systems.buy(d, intent)
  local hat = HATS[intent.id]
  if not hat or d.hats[intent.id] then return end
+ if d.moss < hat.fee then return end
  d.moss -= hat.fee
  d.hats[intent.id] = true
end
function systems.claim(d)
  if d.welcomed then return end
+ d.welcomed = true
  d.moss += 500
end
function systems.wear(d, intent)
  if not HATS[intent.id] then return end
+ if not d.hats[intent.id] then return end
  d.worn = intent.id
end
game:GetService("RunService").Heartbeat:Connect(function()
  while #inbox > 0 do
    local intent = table.remove(inbox, 1)
    local profile, system = profiles[intent.player], systems[intent.kind]
    if profile and system then system(profile.Data, intent) end
  end
end)`,
  ],
  [
    "a bus of events",
    `local store = require(game.ServerStorage.ProfileStore).New("S", {})
local profiles = {}
Players.PlayerAdded:Connect(function(p) profiles[p] = store:StartSessionAsync(tostring(p.UserId)) end)
local Bus = { topics = {} }
function Bus.on(topic, f) Bus.topics[topic] = Bus.topics[topic] or {} table.insert(Bus.topics[topic], f) end
function Bus.emit(topic, ...) for _, f in Bus.topics[topic] or {} do task.spawn(f, ...) end end
for _, name in { "Buy", "Claim", "Wear" } do
  local remote = Instance.new("RemoteEvent")
  remote.Name = name
  remote.Parent = RS
  remote.OnServerEvent:Connect(function(p, ...) Bus.emit(name, p, ...) end)
end
Bus.on("Pay", function(p, n) profiles[p].Data.moss += n end)
Bus.on("Buy", function(p, id)
  local d, hat = profiles[p].Data, HATS[id]
  if not hat or d.hats[id] then return end
+ if d.moss < hat.fee then return end
  d.moss -= hat.fee
  d.hats[id] = true
end)
Bus.on("Claim", function(p)
  local d = profiles[p].Data
  if d.welcomed then return end
+ d.welcomed = true
  Bus.emit("Pay", p, 500)
end)
Bus.on("Wear", function(p, id)
  local d = profiles[p].Data
  if not HATS[id] then return end
+ if not d.hats[id] then return end
  d.worn = id
end)`,
  ],
  [
    "closures",
    `local store = require(game.ServerStorage.ProfileStore).New("S", {})
local function cell(data, key) return { get = function() return data[key] end, set = function(v) data[key] = v end } end
local function account(p)
  local data = store:StartSessionAsync(tostring(p.UserId)).Data
  local self = { moss = cell(data, "moss"), welcomed = cell(data, "welcomed") }
  function self.has(id) return data.hats[id] == true end
  function self.give(id) data.hats[id] = true end
  function self.wear(id) data.worn = id end
  return self
end
local accounts = {}
Players.PlayerAdded:Connect(function(p) accounts[p] = account(p) end)
R.Buy.OnServerEvent:Connect(function(p, id)
  local a, hat = accounts[p], HATS[id]
  if not a or not hat or a.has(id) then return end
+ if a.moss.get() < hat.fee then return end
  a.moss.set(a.moss.get() - hat.fee)
  a.give(id)
end)
R.Claim.OnServerEvent:Connect(function(p)
  local a = accounts[p]
  if not a or a.welcomed.get() then return end
+ a.welcomed.set(true)
  a.moss.set(a.moss.get() + 500)
end)
R.Wear.OnServerEvent:Connect(function(p, id)
  local a = accounts[p]
  if not a or not HATS[id] then return end
+ if not a.has(id) then return end
  a.wear(id)
end)`,
  ],
])("sees a purchase, a claim and a choice through %s", async (_, source) => {
  const [flawed, safe] = twinsOf(`${START}\n${source}`);
  expect(await rulesIn(flawed)).toEqual(
    expect.arrayContaining([
      "unfunded-spend",
      expect.stringMatching(/^(?:repeatable-reward|unthrottled-remote)$/),
      "unowned-item",
    ]),
  );
  expect(await rulesIn(safe)).toEqual([]);
});
