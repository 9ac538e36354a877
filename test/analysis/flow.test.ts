import { describe, expect, it } from "vitest";
import { analyse } from "../../src/analysis/analyse.js";
import { flowsInto } from "../../src/analysis/flow/flows.js";
import type { Model } from "../../src/analysis/flow/model.js";
import { input, NIL } from "../../src/analysis/flow/values.js";
import { platformOf } from "../../src/analysis/linking/realm.js";
import { Program } from "../../src/analysis/program.js";
import { MemoryTree } from "../support/memory-tree.js";

/** `entry(f)` calls `f` with two untrusted values. */
const model: Model = {
  calls: {
    entry({ args: [handler], site }, machine) {
      machine.addEntry({
        kind: "test",
        surface: "",
        label: "",
        site,
        handler: handler!,
        bind: () => ({ args: [input("test", site), input("test", site)] }),
      });
      return NIL;
    },
  },
};

/** For each way that input reaches `sink(…)`: the names of what was proved of it. */
async function flows(files: Record<string, string>) {
  const program = new Program(new MemoryTree(files), 1 << 20);
  await program.prepare(program.paths);
  const root = Object.keys(files)[0]!;
  const { runs } = analyse(program, { platform: platformOf(program, root), roots: [root] }, [model]);
  expect(program.unparsed()).toEqual([]);
  expect(runs.some(({ entry }) => entry)).toBe(true);
  const sinks = runs.flatMap(({ events }) =>
    events.filter((event) => event.kind === "call" && event.method === "sink"),
  );
  return sinks
    .flatMap((sink) => flowsInto(sink.kind === "call" ? sink.args[0] : undefined, sink))
    .map((flow) => [...flow.proofs.keys(), ...(flow.proven ? [] : ["unproven"])]);
}

/** `open`: it arrives unchecked. `listed`: only as one of the program's own values. `clean`: not at all. */
async function outcome(files: Record<string, string>) {
  const found = await flows(files);
  if (found.length === 0) return "clean";
  return found.every((proofs) => proofs.includes("allow-listed")) ? "listed" : "open";
}

const luau = (body: string, top = "") => ({ "main.server.luau": `${top}\nentry(function(x, y)\n${body}\nend)` });
const ts = (body: string, top = "") => ({
  "main.ts": `const OK = ["a", "b"];\n${top}\nentry(async (x, y) => {\n${body}\n});`,
});
const py = (body: string, top = "") => ({
  "main.py": `OK = ["a", "b"]\n${top}\nasync def handler(x, y):\n${body.replace(/^/gm, "  ")}\nentry(handler)`,
});

const THROWING_LUAU = "local function need(v) assert(v == 'a') end";
const THROWING_TS = "async function need(v) { if (!OK.includes(v)) throw new Error(); }";
const THROWING_PY = "def need(v):\n  if v not in OK: raise ValueError()";

describe("guards", () => {
  it.each([
    ["an early return", luau("if x ~= 'a' and x ~= 'b' then return end sink(x)"), "listed"],
    ["a check of another value", luau("if y ~= 'a' then return end sink(x)"), "open"],
    ["a check after the use", luau("sink(x) if x ~= 'a' then return end"), "open"],
    ["a check that only warns", luau("if x ~= 'a' then warn('odd') end sink(x)"), "open"],
    ["a fallback value", luau("if x ~= 'a' then x = 'b' end sink(x)"), "listed"],
    ["a looked-up row", luau("sink(ITEMS[x].price)", "local ITEMS = { a = { price = 1 } }"), "clean"],
    ["a key that was found", luau("if not ITEMS[x] then return end sink(x)", "local ITEMS = { a = 1 }"), "listed"],
    [
      "a search that sets a flag",
      luau(
        "local found = false for _, v in LIST do if v == x then found = true break end end if found then sink(x) end",
        "local LIST = { 'a' }",
      ),
      "listed",
    ],
    [
      "a helper's second result",
      luau(
        "local _, problem = check(x) if problem then return end sink(x)",
        "local function check(v) if v ~= 'a' then return nil, 'bad' end return v end",
      ),
      "listed",
    ],
    ["a throwing helper", luau("need(x) sink(x)", THROWING_LUAU), "listed"],
    ["a throwing helper under pcall", luau("pcall(need, x) sink(x)", THROWING_LUAU), "open"],
    ["a tested pcall", luau("if pcall(need, x) then sink(x) end", THROWING_LUAU), "listed"],
    ["a spawned helper", luau("task.spawn(need, x) sink(x)", THROWING_LUAU), "open"],
    [
      "a flag that another handler can set",
      luau("if armed then sink(x) end", "local armed = false\nfunction arm() armed = true end"),
      "open",
    ],
    ["a write in the other arm", luau("if y == 1 then T.v = x else sink(T.v) end", "local T = {}"), "clean"],
    ["a cast", ts("sink(x as 'a')"), "open"],
    ["an awaited helper", ts("await need(x); sink(x)", THROWING_TS), "listed"],
    ["a helper awaited later", ts("const pending = need(x); await pending; sink(x)", THROWING_TS), "listed"],
    ["an unawaited helper", ts("need(x); sink(x)", THROWING_TS), "open"],
    ["a swallowed rejection", ts("try { await need(x); } catch {} sink(x)", THROWING_TS), "open"],
    ["a rejection swallowed by a method", ts("await need(x).catch(() => {}); sink(x)", THROWING_TS), "open"],
    ["a catch that returns", ts("try { await need(x); } catch { return; } sink(x)", THROWING_TS), "listed"],
    ["a switch", ts("switch (x) { case 'a': case 'b': sink(x); }"), "listed"],
    ["a switch's default", ts("switch (x) { case 'a': break; default: sink(x); }"), "open"],
    [
      "a result object",
      ts(
        "const r = check(x); if (!r.ok) return; sink(x)",
        "const check = (v) => OK.includes(v) ? { ok: true } : { ok: false };",
      ),
      "listed",
    ],
    ["every element", ts("if (x.every((v) => OK.includes(v))) sink(x.join(' '))"), "listed"],
    ["a filter", ts("sink(x.filter((v) => OK.includes(v)).join(' '))"), "listed"],
    ["a check of one field", ts("if (!OK.includes(x.a)) return; sink(x.b)"), "open"],
    ["an optional value", ts("if (x.a && !OK.includes(x.a)) return; sink(x.a)"), "listed"],
    ["a field beside an untrusted one", ts("const s = new S(); s.token = x; sink(s.id)", "class S {}"), "clean"],
    ["a key that was just stored", py("seen = load()\nseen[x] = 1\nif x in seen: sink(x)"), "open"],
    ["a raising helper", py("need(x)\nsink(x)", THROWING_PY), "listed"],
    ["a suppressed error", py("with contextlib.suppress(ValueError):\n  need(x)\nsink(x)", THROWING_PY), "open"],
    ["a loop over all elements", py("for v in x:\n  need(v)\nsink(' '.join(x))", THROWING_PY), "listed"],
    ["all()", py("if all(v in OK for v in x): sink(' '.join(x))"), "listed"],
    ["a match", py("match x:\n  case 'a' | 'b': sink(x)"), "listed"],
  ])("%s", async (_, files, expected) => {
    expect(await outcome(files)).toBe(expected);
  });

  it("lets only a true comparison exclude NaN", async () => {
    expect((await flows(luau("if x < 0 or x > 9 then return end sink(x)")))[0]!.sort()).toEqual([
      "lower-bound",
      "number",
      "upper-bound",
    ]);
    expect((await flows(luau("if x >= 0 then sink(x) end")))[0]).toContain("not-nan");
  });

  it("turns a bound round for what is subtracted", async () => {
    expect((await flows(luau("sink(math.max(0, 10 - x))")))[0]).toEqual(["number", "upper-bound"]);
  });

  it("calls a flow through an unknown function unproven", async () => {
    expect(await flows(ts("sink(mangle(x))", "import { mangle } from 'library';"))).toEqual([["unproven"]]);
  });
});

describe("carriers", () => {
  it.each([
    [
      "varargs through a wrapper",
      {
        "main.server.luau":
          "local function on(f) entry(function(...) f(select(2, ...)) end) end\non(function(y) sink(y) end)",
      },
    ],
    ["a dispatch table", luau("ACTIONS[x](y)", "local ACTIONS = { sell = function(v) sink(v) end }")],
    [
      "a metatable's method",
      luau(
        "Shop.new(x):go()",
        "local Shop = {} Shop.__index = Shop\nfunction Shop.new(v) return setmetatable({ v = v }, Shop) end\nfunction Shop:go() sink(self.v) end",
      ),
    ],
    ["a variable set in a closure", luau("local held pcall(function() held = `{x}` end) sink(held)")],
    ["a map of handlers", ts("handlers.get(y)(x)", "const handlers = new Map(); handlers.set(Ids.A, (v) => sink(v));")],
    ["push, spread and join", ts("const parts = ['git']; parts.push(...x.files); sink([...parts].join(' '))")],
    ["an object's keys", ts("sink(Object.keys(x).map((k) => `${k} = ?`).join())")],
    ["a spread over defaults", ts("const { a } = { a: 1, ...x }; sink(a)")],
    [
      "a parent class",
      ts(
        "new B(x).go()",
        "class A { constructor(private v) {} go() { sink(this.v); } }\nclass B extends A { constructor(v) { super(v); } }",
      ),
    ],
    ["a promise", ts("sink(await new Promise((resolve) => resolve(x)).then((v) => v.trim()))")],
    [
      "an annotated parameter",
      {
        "main.ts":
          "class Git { run(v) { sink(v); } }\nexport function register(git: Git) { entry((x) => git.run(x)); }",
      },
    ],
    ["keyword arguments", py("go(**x)", "def go(*, name='a'): sink(name)")],
    ["a dataclass", py("sink(Job(name=x).name)", "@dataclass\nclass Job:\n  name: str = 'a'")],
    [
      "a decorator and a thread",
      py(
        "await asyncio.to_thread(go, x)",
        "import asyncio, functools\ndef logged(f):\n  @functools.wraps(f)\n  def inner(*a, **k): return f(*a, **k)\n  return inner\n@logged\ndef go(v): sink('%s' % v)",
      ),
    ],
    ["super()", py("B().go(x)", "class A:\n  def go(self, v): sink(v)\nclass B(A):\n  def go(self, v): super().go(v)")],
  ])("%s", async (_, files) => {
    expect(await outcome(files)).toBe("open");
  });

  it("ends on timers that set themselves again and tables that hold each other", async () => {
    const top = "local function tick() task.delay(1, tick) end tick()\nlocal a = {} a[k] = a[j] a[j] = a[k][j]";
    expect(await outcome(luau("a[x][k]() sink(y)", top))).toBe("open");
  });
});

describe("linking", () => {
  const LUAU_MODULE = "return { go = function(v) sink(v) end }";
  const DECOY = "return { go = function() end }";
  const TS_MODULE = "export function go(v) { sink(v); }";
  const PY_MODULE = "def go(v): sink(v)";
  it.each([
    [
      "a Rojo project",
      {
        ...luau("require(game:GetService('ServerStorage').Lib.Wallet).go(x)"),
        "default.project.json": '{ "tree": { "ServerStorage": { "Lib": { "$path": "code" } } }, }',
        "code/Wallet/init.luau": LUAU_MODULE,
        "Wallet.luau": DECOY,
      },
    ],
    [
      "a .luaurc alias",
      {
        ...luau("require('@lib/Wallet').go(x)"),
        ".luaurc": '{ "aliases": { "lib": "code" } }',
        "code/Wallet.luau": LUAU_MODULE,
        "Wallet.luau": DECOY,
      },
    ],
    [
      "a loader over a folder",
      {
        "main.server.luau": "for _, child in script.Parent.Routes:GetChildren() do entry(require(child).go) end",
        "Routes/Sell.lua": LUAU_MODULE,
      },
    ],
    [
      "a barrel behind tsconfig paths",
      {
        ...ts("lib.go(x)", "import * as lib from '@/lib';"),
        "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["src/*"] } } }',
        "src/lib/index.ts": "export * from './go.js';",
        "src/lib/go.ts": TS_MODULE,
      },
    ],
    [
      "a workspace package",
      {
        ...ts("(await import('@acme/git')).go(x)"),
        "packages/git/package.json": '{ "name": "@acme/git" }',
        "packages/git/src/index.ts": TS_MODULE,
      },
    ],
    [
      "every export of a module",
      {
        "main.ts": "import * as all from './go.js'; for (const f of Object.values(all)) entry(f);",
        "go.ts": TS_MODULE,
      },
    ],
    [
      "CommonJS",
      { "main.js": "const { go } = require('./go'); entry(go);", "go.js": "module.exports = { go: (v) => sink(v) };" },
    ],
    [
      "a package under src",
      {
        ...py("go(x)", "from tools import go"),
        "src/tools/__init__.py": "from .go import go",
        "src/tools/go.py": PY_MODULE,
      },
    ],
    ["a submodule", { ...py("git.go(x)", "from tools import git"), "tools/git.py": PY_MODULE }],
  ])("%s", async (_, files) => {
    expect(await outcome(files)).toBe("open");
  });
});

describe("a long run", () => {
  it("still follows untrusted data deep into code that it has not been through", async () => {
    const chain = Array.from({ length: 10 }, (_, n) => `function f${n}(v) { f${n + 1}(v); }`).join("\n");
    const busy = "log(1, 2, 3, 4, 5, 6, 7, 8);\n".repeat(2500);
    const main = `${chain}\nfunction f10(v) { sink(v); }\nentry((x) => {\n${busy}f0(x);\n});`;
    expect(await outcome({ "main.ts": main })).toBe("open");
  });
});
