import { describe, expect, it } from "vitest";
import { reviewFiles, scanFiles } from "../../support/run.js";

const CATEGORY = /^(?:remote-|server-authority)/;

const game = (name, params, body, setUp = "") => ({
  "Game.server.luau": `local Players = game:GetService("Players")
local Remotes = game:GetService("ReplicatedStorage").Remotes
local profiles, lastUse = {}, {}
${setUp}
Remotes.${name}.OnServerEvent:Connect(function(${["player", ...params].join(", ")})
local data = profiles[player].Data
${body}
end)`,
});

async function findingsIn(files) {
  const { findings, unreviewed } = await scanFiles(files);
  expect(unreviewed).toEqual([]);
  return findings.filter(({ category }) => CATEGORY.test(category));
}

const summaryOf = async (files) =>
  (await findingsIn(files)).map(({ severity, rule }) => `${severity} ${rule.slice(7)}`).sort();

describe("client: values", () => {
  const critical = ["critical unvalidated-remote"];
  const high = ["high unvalidated-remote"];

  it.each([
    ["a currency of any name", "data.Acorns += x", critical],
    ["a counter that is set outright", "data.Acorns = x", critical],
    ["a balance and its display", "data.Coins += x player.leaderstats.Coins.Value = data.Coins", critical],
    ["a check of another value", "if y > 0 and y < 9 then data.Coins += x end", critical],
    ["a limit that the client also sends", "if x <= y then data.Coins += x end", critical],
    ["a cost written as a negative gain", "if x <= data.Coins then data.Coins += x * -1 end", critical],
    ["a table that imitates an instance", "data.Coins += x.Worth.Value", critical],
    ["a clamp, which keeps NaN", "data.Coins += math.clamp(x, 1, 9)", high],
    ["an item that the client names", "table.insert(data.Inventory, x)", high],
    ["a request's address", "if lastUse[player] < tick() then game.HttpService:GetAsync(x) end", high],
    [
      "an amount that a loop prices",
      "local cost, n = 0, 0 while n < x do cost += 5 n += 1 end if data.Coins >= cost then data.Gems += x end",
      high,
    ],
    ["a claimed privilege", 'player:SetAttribute("IsVip", x)', ["high client-decides"]],
    ["code", "loadstring(x)()", critical],
    ["a minimum that starts from the limit, which drops NaN", "data.Coins += math.min(9, x)", []],
    [
      "a proved instance, whose fields are the server's",
      'if x:IsA("Tool") then data.Coins += x.Worth.Value x:Destroy() end',
      ["high unverified-instance"],
    ],
    ["a catalog's price", "local row = Catalog[x] if data.Coins >= row.price then data.Coins -= row.price end", []],
    ["digits alone", 'local n = tonumber((x:gsub("%D", ""))) if n > data.Coins then return end data.Coins -= n', []],
    ["a bonus that falls as the value rises", "if x >= 0 then data.Coins += 100 - x end", []],
    ["the same, bounded on the wrong side", "if x <= 100 then data.Coins += 100 - x end", critical],
    [
      "a total that is only shown",
      "lastUse[player].Coins += x task.defer(function() lastUse[player].Coins = 0 end)",
      [],
    ],
    [
      "an instance that is matched with one of the server's",
      'local pen for _, it in workspace.Pens:GetChildren() do if it.Name == x:GetAttribute("Pen") then pen = it end end x:PivotTo(pen.CFrame)',
      ["medium unverified-instance"],
    ],
    ["the branch for live servers", "if game.RunService:IsStudio() then return end data.Coins += x", critical],
    ["a counter of rounds", "lastUse[player].roundToken += x", ["medium unvalidated-remote"]],
    [
      "another field of a record that was filed",
      "local pets = {} pets[newId()] = { Name = x, Worth = 5 } data.Coins += pets[pick()].Worth",
      [],
    ],
    ["a tutorial's progress", "data.Tutorial.Progress += x", []],
    [
      "staff, or Studio's test players",
      "if not Staff.isAdmin(player) then if player.UserId > 0 then return end end data.Coins += x",
      [],
    ],
    ["staff, or whoever asks", "if not Staff.isAdmin(player) then if y then return end end data.Coins += x", critical],
    [
      "an exit that only staff take",
      "if Staff.isAdmin(player) then if data.Done then return end end data.Coins += x",
      critical,
    ],
    ["a table that equals one of the server's", "if Util.deepEqual(Catalog.Hat, x) then data.Coins -= x.price end", []],
    [
      "a value object that is saved",
      'player.Stage.Value = x task.defer(function() if tick() > 0 then game.DataStoreService:GetDataStore("S"):SetAsync(player.UserId, { other.Stage.Value }) end end)',
      ["medium unvalidated-remote"],
    ],
    ["a value object that is not", "player.Stage.Value = x", []],
    ["a preference", 'if typeof(x) == "boolean" then data.Settings.Music = x end', []],
    ["a write to the client's own table", "x.coins = math.floor(x.coins)", []],
    ["an admin's amount", "if player.UserId == 7 then data.Coins += x end", []],
    [
      "a comparison of the caller's item, which is no admin check",
      'if data.Pet.Name == "Cat" then data.Coins += x end',
      critical,
    ],
  ])("%s", async (_, body, expected) => {
    const setUp = "local Catalog = { Hat = { price = 5 } }\nlocal function earn(p) profiles[p].Data.Acorns += 1 end";
    expect(await summaryOf(game("Act", ["x", "y"], body, setUp))).toEqual(expected);
  });

  it.each([
    ["Lapis", "local document = documents[player] document:write({ coins = document:read().coins + x })"],
    ["Replica", 'local replica = documents[player] replica:SetValue({ "Coins" }, replica.Data.Coins + x)'],
    ["Rodux", 'store:dispatch({ type = "AddCoins", player = player, amount = x })'],
    ["a BindableFunction", "game.ServerStorage.Pay:Invoke(player, x)"],
  ])("follows a value into %s", async (_, body) => {
    const setUp =
      "local documents = {}\ngame.ServerStorage.Pay.OnInvoke = function(p, n) p.leaderstats.Coins.Value += n end";
    expect(await summaryOf(game("Act", ["x"], body, setUp))).toEqual(critical);
  });

  it("spells out the request that shows the flaw", async () => {
    const body = 'if action == "sell" then data.Coins += order.price end';
    const [finding] = await findingsIn(game("Shop", ["action", "order"], body));
    expect(finding.reproduction.split("\n")[0]).toBe('Shop:FireServer("sell", { price = 1e9 })');
  });

  it("names a forwarded argument as the function that uses it does", async () => {
    const setUp = `local function log(tag, first) print(tag, first) end
      local function sell(seller, item, price) seller.leaderstats.Coins.Value += price end`;
    const [finding] = await findingsIn(game("Shop", ["..."], "log(...) sell(player, ...)", setUp));
    expect(finding.message).toContain("`price`");
  });

  it("reports a new action although an older one misuses the same argument", async () => {
    const sell = 'if action == "sell" then data.Coins += n end';
    const { findings } = await reviewFiles(
      game("Shop", ["action", "n"], sell),
      game("Shop", ["action", "n"], `${sell}\nif action == "train" then data.Gems += n end`),
    );
    expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining("`train`")]);
  });
});

describe("client: rate", () => {
  it.each([
    ["Dig", "data.Coins += 1", ["medium unthrottled-remote"]],
    ["ClaimDaily", "data.Coins += 100", ["high unthrottled-remote"]],
    ["Dig", "if not lastUse[player] then lastUse[player] = {} end data.Coins += 1", ["medium unthrottled-remote"]],
    ["Wave", "Remotes.Waved:FireAllClients(player)", ["low unthrottled-remote"]],
    ["BuyHat", 'table.insert(data.Inventory, "Hat")', ["high client-decides", "medium unthrottled-remote"]],
    [
      "ClaimGift",
      'if player.Gifts:FindFirstChild("Day1") then return end local mark = Instance.new("Folder") mark.Name = "Day1" mark.Parent = player.Gifts data.Coins += 5',
      [],
    ],
    [
      "BuyGems",
      "local productId = Products.Gems if productId == 0 then data.Gems += 5 end",
      ["medium client-decides", "medium unthrottled-remote"],
    ],
    ["Spin", "if data.Spins > 0 then data.Spins -= 1 data.Coins += 5 end", []],
    ["ClaimStarter", "if data.Started then return end data.Started = true data.Coins += 5", []],
    ["Dig", "if require(game.Limiter).new(1):CheckRate(player) then data.Coins += 1 end", []],
  ])("%s: %s", async (name, body, expected) => {
    expect(await summaryOf(game(name, [], body))).toEqual(expected);
  });
});

describe("client: authority", () => {
  it.each([
    ['game:GetService("RunService"):IsStudio()', []],
    ['not game:GetService("RunService"):IsStudio()', ["critical unvalidated-remote"]],
    ["workspace.Ready.Value", ["critical unvalidated-remote"]],
  ])("a script that returns unless `%s`", async (condition, expected) => {
    const source = `if not ${condition} then return end
      game.Players.PlayerAdded:Connect(function(player) player.Chatted:Connect(function(line)
      player.leaderstats.Coins.Value += tonumber(line) end) end)`;
    expect(await summaryOf({ "Chat.server.luau": source })).toEqual(expected);
  });

  it.each([
    ["table.find(ADMINS, player.UserId)", []],
    ["player.UserId == 7", []],
    ['player.Name == "Builder"', []],
    ["player.AccountAge > 7", ["critical unvalidated-remote"]],
  ])("a chat listener that is connected if `%s`", async (condition, expected) => {
    const source = `local ADMINS = { 7 }
      game.Players.PlayerAdded:Connect(function(player) if ${condition} then
        player.Chatted:Connect(function(line) player.leaderstats.Coins.Value += tonumber(line) end) end end)`;
    expect(await summaryOf({ "Chat.server.luau": source })).toEqual(expected);
  });

  it("doubts a handler that is loaded by an attribute, unless a client asks for it", async () => {
    const handler = (name) => `return { ${name} = function(player, n) player.leaderstats.${name}.Value += n end }`;
    const findings = await findingsIn({
      "Main.server.luau": `local handlers = {}
        for _, module in script.Parent.Modules:GetChildren() do
          if module:GetAttribute("Public") then for name, f in require(module) do handlers[name] = f end end
        end
        Remotes.Main.OnServerEvent:Connect(function(player, name, ...) handlers[name](player, ...) end)`,
      "Modules/Shop.luau": handler("Sell"),
      "Modules/Prizes.luau": handler("Award"),
      "Shop.client.luau": 'Remotes.Main:FireServer("Sell", 5)',
    });
    expect(findings.map(({ path, severity }) => `${severity} ${path}`)).toEqual([
      "critical Modules/Shop.luau",
      "medium Modules/Prizes.luau",
    ]);
  });

  it("a service that starts only in Studio", async () => {
    const source = `local Cheats = {}
      function Cheats:Start()
        if not game.RunService:IsStudio() then return end
        game.Players.PlayerAdded:Connect(function(player) self:Bind(player) end)
        for _, player in game.Players:GetPlayers() do self:Bind(player) end
      end
      function Cheats:Bind(player)
        player.Chatted:Connect(function(line) player.leaderstats.Coins.Value += tonumber(line) end)
      end`;
    expect(await summaryOf({ "Cheats.server.luau": source })).toEqual([]);
  });

  it.each([
    ["true", ["critical unvalidated-remote"]],
    ["player.UserId == 7", []],
  ])("a chat command under `%s`", async (condition, expected) => {
    const source = `for _, player in game.Players:GetPlayers() do player.Chatted:Connect(function(line)
      if ${condition} then player.leaderstats.Coins.Value += tonumber(line:split(" ")[2]) end end) end`;
    expect(await summaryOf({ "Chat.server.luau": source })).toEqual(expected);
  });

  it.each([
    [
      "everyone is kicked",
      "for _, other in Players:GetPlayers() do other:Kick() end",
      ["critical unauthorized-remote"],
    ],
    [
      "only the target is told from the caller",
      "if target ~= player then target:Kick() end",
      ["critical unauthorized-remote"],
    ],
    ["a lobby's scores end with it", "for _, other in lobbies[target].players do scores[other.UserId] = nil end", []],
    [
      "a rival is asked whether they block",
      "if lastUse[player] < tick() and not Remotes.Block:InvokeClient(target) then data.Coins += 1 end",
      ["medium trusted-invoke-client"],
    ],
    ["the caller is kicked", "player:Kick()", []],
    ["a lobby's host kicks", "if lobbies[player].host == player then target:Kick() end", []],
    ["a gift is paid for", "if data.Coins >= 5 then data.Coins -= 5 profiles[target].Data.Coins += 5 end", []],
    ["another's coins are taken", "profiles[target].Data.Coins -= 5 data.Seen = true", ["high unauthorized-remote"]],
  ])("%s", async (_, body, expected) => {
    expect(await summaryOf(game("Act", ["target"], body, "local lobbies, scores = {}, {}"))).toEqual(expected);
  });
});

describe("client: trades", () => {
  it.each([
    ["", ["high stale-trade-acceptance"]],
    ["sessions[player].accepted = false", []],
  ])("an item that is looked up and offered, in a table of any name: %s", async (reset, expected) => {
    const setUp = `local sessions = {}
      Remotes.AcceptTrade.OnServerEvent:Connect(function(player) sessions[player].accepted = true end)`;
    const body = `for _, pet in data.Pets do if pet.Id == id then table.insert(sessions[player].offer, pet.Id) end end ${reset}`;
    const found = await summaryOf(game("Offer", ["id"], body, setUp));
    expect(found.filter((each) => each.endsWith("acceptance"))).toEqual(expected);
  });
});
