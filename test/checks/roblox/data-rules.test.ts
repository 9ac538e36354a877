import { describe, expect, it } from "vitest";
import { dataRules } from "../../../checks/roblox/data-rules.js";
import { withCredentials } from "../../support/credentials.js";
import { reviewFiles, scanFiles } from "../../support/run.js";

const ids = new Set(dataRules.map(({ id }) => id));

/** The findings of one of these rules, by severity. */
async function severities(rule: string, files: string | Record<string, string>) {
  expect(ids).toContain(`roblox/${rule}`);
  const { findings, unreviewed } = await scanFiles(typeof files === "string" ? { "Main.server.luau": files } : files);
  expect(unreviewed).toEqual([]);
  return findings.filter((finding) => finding.rule === `roblox/${rule}`).map(({ severity }) => severity);
}

const STORE = 'local store = game:GetService("DataStoreService"):GetDataStore("Players")\nlocal cache = {}\n';
const SAVE_COINS = "store:SetAsync(player.UserId, { Coins = player.stats.Coins.Value })";
const GRANTED = "return Enum.ProductPurchaseDecision.PurchaseGranted";
const session = (load: string, save = "pcall(store.SetAsync, store, player.UserId, cache[player])") => `${STORE}
  Players.PlayerAdded:Connect(function(player)
    local ok, data = pcall(store.GetAsync, store, player.UserId)
    ${load}
  end)
  Players.PlayerRemoving:Connect(function(player) ${save} end)`;
const receipt = (body: string) => `${STORE}MarketplaceService.ProcessReceipt = function(info) ${body} end`;
const remote = (parameters: string, body: string) =>
  `${STORE}Remotes.Go.OnServerEvent:Connect(function(player, ${parameters}) ${body} end)`;

describe("the rules about a game's data", () => {
  it.each<[string, string, string, ...string[]]>([
    [
      "failed-load-saved",
      "a cache that stays empty after a failure",
      session("if ok then cache[player] = data or {} end"),
    ],
    ["failed-load-saved", "an error after a failure", session("assert(ok) cache[player] = ok and data or {}")],
    [
      "failed-load-saved",
      "a list of players whose load failed",
      `local failed = {}\n${session("if not ok then failed[player] = true end cache[player] = ok and data or {}")}`,
    ],
    [
      "failed-load-saved",
      "a save that writes something else",
      session("cache[player] = ok and data or {}", "pcall(store.SetAsync, store, player.UserId, os.time())"),
    ],
    [
      "failed-load-saved",
      "a flag that is set whatever happened",
      session('cache[player] = ok and data or {} player:SetAttribute("Loaded", true)'),
      "high",
    ],
    [
      "failed-load-saved",
      "a lone preference",
      session("if ok then cache[player] = data else cache[player] = true end"),
      "medium",
    ],
    [
      "failed-load-saved",
      "two reads that fail together",
      `${STORE}Players.PlayerAdded:Connect(function(player)
        pcall(function()
          player.Coins.Value = store:GetAsync("c" .. player.UserId)
          player.Gems.Value = store:GetAsync("g" .. player.UserId)
        end)
      end)
      Players.PlayerRemoving:Connect(function(player)
        store:SetAsync("c" .. player.UserId, player.Coins.Value)
        store:SetAsync("g" .. player.UserId, player.Gems.Value)
      end)`,
      "high",
    ],
    [
      "failed-load-saved",
      "a second read that stands in for the first",
      session("if not ok then data = store:GetAsync(player.UserId) end cache[player] = data"),
    ],
    [
      "failed-load-saved",
      "a copy in another format, with no default in it",
      session("cache[player] = HttpService:JSONEncode(if ok then data else cache[player])"),
    ],
    [
      "failed-load-saved",
      "any child of the folder that is saved",
      session("if ok then for name, value in data do player.stats[name].Value = value end end", SAVE_COINS),
      "high",
    ],
    [
      "failed-load-saved",
      "any child of another folder",
      session("if ok then workspace.Boards[player.Name].Value = data end", SAVE_COINS),
    ],
    [
      "failed-load-saved",
      "a value object that is filled from a cache when the load fails",
      session("player.stats.Coins.Value = tostring(if ok then data else cache[player])", SAVE_COINS),
    ],
    [
      "failed-load-saved",
      "a loader that gives nothing when it fails",
      `${STORE}local function find(id)
        if cache[id] then return cache[id] end
        local ok, data = pcall(store.GetAsync, store, id)
        if ok and data then return data end
        return nil
      end
      local visits = {}
      local function visit(id) local host = find(id) if not host then return end visits[id] = { coins = host.coins } end
      local function leave(id) pcall(store.SetAsync, store, id, visits[id]) end`,
    ],
    [
      "failed-load-saved",
      "a save that needs an entry of the real list",
      `${STORE}local function rename(id, name)
        local ok, pets = pcall(store.GetAsync, store, id)
        if not ok then pets = {} end
        local found = false
        for _, pet in pets do if pet.name == name then found = true break end end
        if found then pcall(store.SetAsync, store, id, pets) end
      end`,
    ],
    [
      "unfiltered-text",
      "a log that is echoed to whoever adds to it",
      `local log = {}
      Remotes.Log.OnServerEvent:Connect(function(player, message) log.Last = message Remotes.Log:FireClient(player, log) end)`,
      "medium",
    ],
    [
      "unfiltered-text",
      "text that is kept, and sent back only to its writer",
      `local notes = {}
      Remotes.Note.OnServerEvent:Connect(function(player, reason) notes[player] = { Reason = reason } end)
      local function remind(who) Remotes.Note:FireClient(who, notes[who].Reason) end`,
    ],
    ["unrecorded-receipt", "a package that is given the receipt", receipt(`Ledger.grant(info) ${GRANTED}`)],
    [
      "unrecorded-receipt",
      "an unlock",
      receipt(`cache[info.PlayerId].Data.Owned[info.ProductId] = true ${GRANTED}`),
      "medium",
    ],
    ["unrecorded-receipt", "nothing seen to be granted", receipt(GRANTED), "medium"],
    [
      "early-acknowledgement",
      "a player who is looked up only to be told",
      receipt(`cache[info.PlayerId].Data.Coins += 5
        local player = Players:GetPlayerByUserId(info.PlayerId)
        if player then Remotes.Thanks:FireClient(player) end
        ${GRANTED}`),
    ],
    [
      "early-acknowledgement",
      "a protected call that grants nothing",
      receipt(`cache[info.PlayerId].Data.Coins += 5 pcall(function() Analytics:Log(1) end) ${GRANTED}`),
    ],
    [
      "early-acknowledgement",
      "a record that nothing has saved yet",
      receipt(`cache[info.PlayerId].Data.Receipts[info.PurchaseId] = true ${GRANTED}`),
      "medium",
    ],
    [
      "unsafe-store-key",
      "a slot of the caller's own",
      remote("slot, data", 'store:SetAsync(player.UserId .. "/" .. slot, data)'),
    ],
    [
      "unsafe-store-key",
      "an admin's tool",
      remote("id, data", "if player:GetRankInGroup(1) > 200 then store:SetAsync(id, data) end"),
    ],
    [
      "lost-update",
      "a player's own key",
      remote("_", "store:SetAsync(player.UserId, store:GetAsync(player.UserId) + 1)"),
    ],
    [
      "unsafe-retry",
      "an autosave loop that pays a wage",
      remote(
        "_",
        "while player.Parent do cache[player].Coins += 1 local ok = pcall(store.SetAsync, store, 1, 1) if not ok then warn() end end",
      ),
    ],
    [
      "unfiltered-text",
      "chat that is echoed to its speaker",
      "for _, p in Players:GetPlayers() do p.Chatted:Connect(function(text) Remotes.Echo:FireClient(p, text) end) end",
    ],
    ["unfiltered-text", "an id that is relayed", remote("emoteId", "Remotes.Go:FireAllClients(emoteId)")],
    [
      "unfiltered-text",
      "one of the game's own phrases",
      remote("message", "if PHRASES[message] then Remotes.Go:FireAllClients(message) end"),
    ],
    ["unfiltered-text", "a number inside a label", remote("sides", 'workspace.Die.Label.Text = "d" .. sides')],
    [
      "unfiltered-text",
      "text that is refused if the filter would change it",
      remote(
        "message",
        'if not Chat:FilterStringForBroadcast(message, player):find("#") then Remotes.Go:FireAllClients(message) end',
      ),
    ],
    [
      "unfiltered-text",
      "an admin's announcement",
      remote("message", "if player:GetRankInGroup(1) > 200 then Remotes.Go:FireAllClients(message) end"),
      "low",
    ],
  ])("%s: %s", async (rule, _, source, ...expected) => {
    expect(await severities(rule, source)).toEqual(expected);
  });

  it.each([
    ["ServerStorage/Keys.luau", "high"],
    ["ReplicatedStorage/Keys.luau", "critical"],
    ["ReplicatedStorage/Keys.server.luau", "high"],
    ["Keys.client.luau", "critical"],
  ])("reports a credential in %s once, as %s, without its value", async (path, severity) => {
    const token = withCredentials("ghp_{{noise 36}}");
    const review = await scanFiles({ [path]: `return "${token}"` });
    expect(review.findings.map((finding) => [finding.rule, finding.severity])).toEqual([
      ["roblox/exposed-secret", severity],
    ]);
    expect(JSON.stringify(review)).not.toContain(token);
  });

  it.each([
    ["a store that is deleted", 'local a = DataStoreService:GetDataStore("A")', "print(1)"],
    [
      "a test store",
      'local a = DataStoreService:GetDataStore("Test1")',
      'local a = DataStoreService:GetDataStore("Test2")',
    ],
    [
      "a name that is now worked out",
      'local a = DataStoreService:GetDataStore("A")',
      "local a = DataStoreService:GetDataStore(Env.name())",
    ],
    [
      "one feature's store replaced by another's",
      'local a = DataStoreService:GetDataStore("A")',
      'local b = DataStoreService:GetDataStore("B")',
    ],
  ])("orphaned-data lets %s ship", async (_, base, head) => {
    expect((await reviewFiles({ "A.server.luau": base }, { "A.server.luau": head })).findings).toEqual([]);
  });
});
