import { describe, expect, it } from "vitest";
import { analyse } from "../../../src/analysis/analyse.js";
import { findFact } from "../../../src/analysis/flow/facts.js";
import { flowsInto } from "../../../src/analysis/flow/flows.js";
import { CALLER } from "../../../src/analysis/flow/values.js";
import { triggerOf } from "../../../src/analysis/models/roblox/entries/entry.js";
import { entryModels } from "../../../src/analysis/models/roblox/entries/index.js";
import { parseSchemas } from "../../../src/analysis/models/roblox/entries/schema-parser.js";
import { Program } from "../../../src/analysis/program.js";
import { selectUnits } from "../../../src/analysis/units.js";
import { MemoryTree } from "../../support/memory-tree.js";

/** Each `use(player, value)` that an entry point reaches with its caller, as `kind label: what is proved`. */
async function reached(files: Record<string, string>) {
  const program = new Program(new MemoryTree(files), 1 << 20);
  await program.prepare(program.paths);
  const runs = selectUnits(program, entryModels, { everything: true }).flatMap(
    (unit) => analyse(program, unit, entryModels).runs,
  );
  return runs.flatMap(({ entry, events }) =>
    events.flatMap((event) => {
      if (!entry || event.kind !== "call" || event.method !== "use" || !(event.args[0]!.marks & CALLER)) return [];
      const [flow] = flowsInto(event.args[1], event);
      const proved = flow ? ["input", ...[...flow.proofs.keys()].filter((name) => name !== "typed").sort()] : [];
      const path = ["throttled", "authorized"].filter((name) => findFact(event.facts, name));
      return [{ entry, text: `${entry.kind} ${entry.label}: ${[...proved, ...path].join(" ")}`.trim() }];
    }),
  );
}

const H = "function(player, x) use(player, x) end";
const TS = "(player, x) => use(player, x)";
const luau = (text: string, others = {}) => ({ "Main.server.luau": text, ...others });
const using = (library: string, text: string) =>
  luau(`local ${library} = require(game.ReplicatedStorage.Packages.${library})\n${text}`);
const robloxTs = (text: string, others = {}) => ({
  "tsconfig.json": '{ "compilerOptions": { "baseUrl": "src", "typeRoots": ["node_modules/@rbxts"] } }',
  "src/server/main.server.ts": text,
  ...others,
});
const UNSIGNED = "input integer lower-bound not-nan number";

const CASES: [string, Record<string, string>, ...string[]][] = [
  ["Connect", luau(`game.ReplicatedStorage:WaitForChild("Buy").OnServerEvent:Connect(${H})`), "remote Buy: input"],
  ["a named handler", luau(`local f = ${H}\nRemotes.Buy.OnServerEvent:connect(f)`), "remote Buy: input"],
  ["a function statement", luau("function Remotes.Buy.OnServerInvoke(p, x) use(p, x) end"), "remote Buy: input"],
  [
    "a remote made at start-up",
    luau(`local r = Instance.new("RemoteFunction")\nr.Name = "Buy"\nr.OnServerInvoke = ${H}`),
    "remote Buy: input",
  ],
  ["a maid", luau(`trove:Connect(Remotes.Buy.OnServerEvent, ${H})`), "remote Buy: input"],
  ["a commented-out handler", luau(`--[[ Remotes.Buy.OnServerEvent:Connect(${H}) ]]`)],
  [
    "the client's half of a shared module",
    luau(`if game:GetService("RunService"):IsClient() then a.Touched:Connect(${H}) end`),
  ],
  ["a prompt", luau(`workspace.Chest.Triggered:Connect(${H})`.replace(", x)", ")")), "prompt Chest:"],
  [
    "every prompt",
    luau("game.ProximityPromptService.PromptTriggered:Connect(function(_, p) use(p) end)"),
    "prompt ProximityPromptService:",
  ],
  ["a click", luau(`workspace.Button.MouseClick:Connect(${H})`), "click Button:"],
  [
    "a touch",
    luau("workspace.Pad.Touched:Connect(function(hit) use(game.Players:GetPlayerFromCharacter(hit.Parent)) end)"),
    "touch Pad:",
  ],
  [
    "chat",
    luau("game.Players.PlayerAdded:Connect(function(p) p.Chatted:Connect(function(text) use(p, text) end) end)"),
    "chat Chatted: input length-bound string",
  ],
  ["a chat command", luau(`Commands.Give.Triggered:Connect(${H})`), "chat Give: input length-bound string"],
  ["ProcessReceipt", luau(`game.MarketplaceService.ProcessReceipt = ${H}`), "receipt ProcessReceipt:"],
  ["BindReceiptHandler", luau(`game.MarketplaceService:BindReceiptHandler(kind, ${H})`), "receipt BindReceiptHandler:"],
  [
    "a wrapper that is given unnamed remotes",
    luau(`local function on(remote, f) remote.OnServerEvent:Connect(function(...) f(...) end) end
      on(make(), ${H})
      on(make(), function(p, _, y) use(p, tonumber(y)) end)`),
    "remote remote: input",
    "remote remote: input number",
  ],
  [
    "a table of handlers given to a factory",
    luau(`require(script.Parent.Net).serve({ Buy = ${H}, Sell = ${H} })`, {
      "Net.luau": `return { serve = function(handlers) for name, f in handlers do
        local remote = Instance.new("RemoteEvent")
        remote.Name = name
        remote.OnServerEvent:Connect(function(p, ...) f(p, ...) end)
      end end }`,
    }),
    "remote Buy: input",
    "remote Sell: input",
  ],
  [
    "one remote with an action string",
    luau(`require(script.Parent.Net).on("Buy", ${H})`, {
      "Net.luau": `local handlers = {}
        Remotes.Main.OnServerEvent:Connect(function(p, action, ...) handlers[action](p, ...) end)
        return { on = function(name, f) handlers[name] = f end }`,
    }),
    "remote Main: input",
  ],
  [
    "an endpoint module for each remote",
    luau("for _, m in script.Parent.Endpoints:GetChildren() do Remotes[m.Name].OnServerInvoke = require(m) end", {
      "Endpoints/Buy.luau": `return ${H}`,
    }),
    "remote : input",
  ],
  [
    "Knit methods, signals and other services",
    using(
      "Knit",
      `local Shop = Knit.CreateService({ Name = "Shop", Client = { Sold = Knit.CreateSignal() } })
      local Bank = Knit.CreateService({ Name = "Bank" })
      function Bank:Pay(p, x) use(p, x) end
      function Shop:Buy(p, x) Knit.GetService("Bank"):Pay(p, x) end
      function Shop.Client:Buy(p, x) return self.Server:Buy(p, x) end
      function Shop:KnitStart() self.Client.Sold:Connect(${H}) end`,
    ),
    "remote Shop.Buy: input",
    "remote Shop.Sold: input",
  ],
  [
    "Knit middleware",
    using(
      "Knit",
      `local function rateLimit() return true end
      local Shop = Knit.CreateService({ Name = "Shop", Middleware = { Inbound = { rateLimit } } })
      function Shop.Client:Buy(p, x) use(p, x) end`,
    ),
    "remote Shop.Buy: input throttled",
  ],
  [
    "Comm",
    using(
      "Comm",
      `local comm = Comm.ServerComm.new(folder, "Shop")
      local shop = {}
      function shop:Sell(p, x) use(p, x) end
      comm:BindFunction("Buy", ${H}, { Middleware.adminOnly })
      comm:WrapMethod(shop, "Sell")
      comm:CreateSignal("Drop"):Connect(${H})`,
    ),
    "remote Buy: input authorized",
    "remote Sell: input",
    "remote Drop: input",
  ],
  [
    "Net",
    using("Net", `Net:Connect("A", ${H})\nNet:Handle("B", ${H})\nNet:RemoteEvent("C").OnServerEvent:Connect(${H})`),
    "remote A: input",
    "remote B: input",
    "remote C: input",
  ],
  ["BridgeNet2", using("BridgeNet2", `BridgeNet2.ReferenceBridge("Buy"):Connect(${H})`), "remote Buy: input"],
  [
    "BridgeNet2 with a rate limit",
    using(
      "BridgeNet2",
      `local buy = BridgeNet2.ServerBridge("Buy")\nbuy:Connect(${H}, "shop")\nbuy:RateLimit(2, warn)`,
    ),
    "remote Buy: input throttled",
  ],
  [
    "Packet, by a type's name",
    using("Packet", `Packet("Buy", "NumberU8").OnServerEvent:Connect(${H})`),
    `remote Buy: ${UNSIGNED}`,
  ],
  [
    "a client's listener in a script that is named as the server's",
    using(
      "BridgeNet2",
      'local me = game.Players.LocalPlayer\nBridgeNet2.ReferenceBridge("Hp"):Connect(function(hp) use(hp) end)',
    ),
  ],
  [
    "a handler that forgets the player",
    luau("Remotes.Won.OnServerEvent:Connect(function(winData) use(winData.Winner) end)"),
  ],
  [
    "a client's listener in shared code",
    { "shared/Hud.luau": 'require(Packages.BridgeNet2).ReferenceBridge("Hp"):Connect(function(hp) use(hp) end)' },
  ],
  [
    "ByteNet",
    using(
      "ByteNet",
      `local packets = ByteNet.defineNamespace("shop", function()
        return { buy = ByteNet.definePacket({ value = ByteNet.struct({ count = ByteNet.uint8 }) }) }
      end)
      packets.buy.listen(function(data, player) use(player, data.count) end)`,
    ),
    `remote buy: ${UNSIGNED}`,
  ],
  [
    "Red",
    using(
      "Red",
      `Red.Event("Buy", function(x) assert(typeof(x) == "string") end):Server():On(${H})
      Red.Function("Ask", function() end, function() end):SetCallback(${H})`,
    ),
    "remote Buy: input string",
    "remote Ask: input",
  ],
  [
    "Warp",
    using(
      "Warp",
      `Warp.Server("Old", { rateLimit = { maxEntrance = 5 } }):Connect(${H})\nWarp.Server().Connect("New", ${H})`,
    ),
    "remote Old: input throttled",
    "remote New: input",
  ],
  ["Packet", using("Packet", `Packet("Buy", Packet.NumberU8).OnServerEvent:Connect(${H})`), `remote Buy: ${UNSIGNED}`],
  [
    "Zap, whose generated code is not committed",
    luau(`local Zap = require(script.Parent.Zap)\nZap.set_speed.set_callback(${H})\nZap.Told.On(${H})`, {
      "net.zap": `type Speed = f32(0..50) -- studs
        event SetSpeed = { from: Client, type: Reliable, call: SingleSync, data: (speed: Speed, unknown) }
        event Told = { from: Server, type: Reliable, call: ManySync, data: u8 }`,
    }),
    "remote SetSpeed: input lower-bound not-nan number upper-bound",
  ],
  [
    "Blink, whose ranges let NaN through",
    luau("require(script.Parent.Network).Shop.Move.On(function(p, data) use(p, data.Speeds[1]) end)", {
      "Network.luau": "-- File generated by Blink\nreturn { Shop = { Move = { On = function(listener) end } } }",
      "net.blink": `struct Moves { Speeds: f32(0..50)[..4], Name: string? }
        scope Shop { event Move { From: Client, Type: Reliable, Call: SingleSync, Data: Moves } }`,
    }),
    "remote Move: input lower-bound number upper-bound",
  ],
  [
    "Zap, whose generated code is committed",
    luau(`require(script.Parent.Net).Buy.On(${H})`, {
      "Net.luau": `local listener\nr.OnServerEvent:Connect(${H})\nreturn { Buy = { On = function(f) listener = f end } }`,
      "net.zap":
        'opt server_output = "./Net.luau"\nevent Buy = { from: Client, type: Reliable, call: SingleSync, data: u8 }',
    }),
    `remote Buy: ${UNSIGNED}`,
  ],
  ["raw roblox-ts", robloxTs(`Remotes.Buy.OnServerEvent.Connect(${TS});`), "remote Buy: input"],
  [
    "Flamework",
    robloxTs(
      `import { Events, Functions } from "shared/network";
      class Shop { onStart() {
        Events.shop.buy.connect((player, order) => use(player, order.count));
        Events.pick.connect(${TS});
        Functions.ask.setCallback(${TS});
      } }`,
      {
        "src/shared/types.ts": "export interface Order { count: number }",
        "src/shared/network.ts": `import { Networking } from "@flamework/networking";
          import { Order } from "./types";
          const throttle = () => () => {};
          interface ToServer { shop: { buy(order: Order): void }; pick: (team: "red" | "blue") => void }
          export const Events = Networking.createEvent<ToServer, {}>().createServer({ middleware: { pick: [throttle()] } });
          export const Functions = Networking.createFunction<{ ask(x: unknown): void }, {}>().createServer({});`,
      },
    ),
    "remote shop.buy: input not-nan number",
    "remote pick: input allow-listed throttled",
    "remote ask: input",
  ],
  [
    "remo",
    robloxTs(`import { createRemotes, namespace, remote, throttleMiddleware } from "@rbxts/remo";
      import { t } from "@rbxts/t";
      const remotes = createRemotes({
        shop: namespace({ buy: remote(t.string).middleware(throttleMiddleware()) }),
        ask: remote().returns(t.string),
      });
      remotes.shop.buy.connect(${TS});
      remotes.ask.onRequest(${TS});`),
    "remote shop.buy: input string throttled",
    "remote ask: input",
  ],
  [
    "@rbxts/net",
    robloxTs(`import Net from "@rbxts/net";
      import { t } from "@rbxts/t";
      const Remotes = Net.Definitions.Create({
        Buy: Net.Definitions.ClientToServerEvent([Net.Middleware.TypeChecking(t.string), Net.Middleware.RateLimit({})]),
        Bank: Net.Definitions.Namespace({ Ask: Net.Definitions.ServerAsyncFunction() }),
      });
      Remotes.Server.Get("Buy").Connect(${TS});
      Remotes.Server.GetNamespace("Bank").OnFunction("Ask", ${TS});`),
    "remote Buy: input string throttled",
    "remote Bank.Ask: input",
  ],
  [
    "Proton",
    robloxTs(`import { NetEvent } from "@rbxts/proton";\nconst buy = new NetEvent();\nbuy.server.connect(${TS});`),
    "remote buy: input",
  ],
];

describe("entry points", () => {
  it.each(CASES)("%s", async (_, files, ...expected) => {
    expect((await reached(files)).map(({ text }) => text).sort()).toEqual(expected.sort());
  });

  it("spells the client's line as the library does", async () => {
    const [net] = await reached(using("Net", `Net:Handle("Buy", ${H})`));
    const [raw] = await reached(robloxTs(`Remotes.Buy.OnServerEvent.Connect(${TS});`));
    expect([triggerOf(net!.entry), triggerOf(net!.entry, "1"), triggerOf(raw!.entry, "1")]).toEqual([
      'Net:Invoke("Buy")',
      'Net:Invoke("Buy", 1)',
      "Buy.FireServer(1)",
    ]);
  });

  it.each([
    ["cut short", "event A = { from: Client, data: struct { a: "],
    ["made of types that name each other", "type B = C type C = B event A = { from: Client, data: B }"],
    ["nested without end", `event A = { from: Client, data: ${"(".repeat(50_000)} }`],
  ])("proves no range from a schema that is %s", (_, text) => {
    const [event] = parseSchemas([text], "zap");
    expect(event?.name).toBe("A");
    expect(event!.parameters().flatMap(({ facts }) => facts.filter((fact) => fact !== "typed"))).toEqual([]);
  });
});
