import { describe, expect, it, vi } from "vitest";
import { rules } from "../../checks/index.js";
import { ReviewCache } from "../../src/review/cache.js";
import { review } from "../../src/review/review.js";
import { Side } from "../../src/review/side.js";
import { failsCheck } from "../../src/review/verdict.js";
import { DEFAULT_LIMITS } from "../../src/settings/limits.js";
import { DEFAULT_SETTINGS } from "../../src/settings/settings.js";
import { fixturesOf } from "../support/fixtures.js";
import { MemoryTree } from "../support/memory-tree.js";
import { reviewFiles, scanFiles } from "../support/run.js";

const RULE = "injection/shell-command";
const CHECK = '  if (name !== "main" && name !== "next") throw new Error("unknown branch");\n';
const server = (name = "log") =>
  `import { z } from "zod";\nimport { log } from "./git.js";\n\nserver.tool("${name}", { name: z.string() }, ({ name }) => log(name));\n`;
const helper = (check = "") =>
  `import { execSync } from "node:child_process";\n\nexport function log(name) {\n${check}  return execSync(\`git log \${name}\`);\n}\n`;
const SAFE = { "server.ts": server(), "git.ts": helper(CHECK) };
const FLAWED = { "server.ts": server(), "git.ts": helper() };

const fingerprintsOf = async (files) => (await scanFiles(files)).findings.map(({ fingerprint }) => fingerprint);
const digestOf = async (files) => (await scanFiles(files)).findings[0]!.digest;

describe("the difference between base and head", () => {
  it("stops a change that only deletes a check in a helper, and anchors on the deleted line", async () => {
    const { verdict, findings, surfaces } = await reviewFiles(SAFE, FLAWED);
    expect(verdict).toBe("block");
    expect(surfaces).toContain("mcp-tools");
    expect(findings).toMatchObject([
      { rule: RULE, path: "git.ts", line: 4, anchor: { path: "git.ts", line: 4, side: "base" } },
    ]);
    expect(findings[0]!.trace.map(({ path }) => path)).toContain("server.ts");
  });

  it("does the same for a remote in another file", async () => {
    const remote =
      "local Wallet = require(script.Parent.Wallet)\ngame.ReplicatedStorage.Pay.OnServerEvent:Connect(function(player, amount)\n\tWallet.spend(player, amount)\nend)\n";
    const wallet = (check) =>
      `local Wallet = {}\nfunction Wallet.spend(player, amount)\n\tlocal coins = player.leaderstats.Coins\n${check}\tcoins.Value -= amount\nend\nreturn Wallet\n`;
    const check = '\tif typeof(amount) ~= "number" or not (amount > 0 and amount <= coins.Value) then return end\n';
    const { verdict, findings } = await reviewFiles(
      { "Pay.server.luau": remote, "Wallet.luau": wallet(check) },
      { "Pay.server.luau": remote, "Wallet.luau": wallet("") },
    );
    expect(verdict).toBe("block");
    expect(findings[0]).toMatchObject({
      rule: "roblox/unvalidated-remote",
      anchor: { path: "Wallet.luau", line: 4, side: "base" },
    });
    expect(findings[0]!.trace.map(({ path }) => path)).toContain("Pay.server.luau");
  });

  it.each([
    ["lines move", { ...FLAWED, "git.ts": `// Git.\n\n${helper()}` }],
    ["the file moves", { "server.ts": server().replace("./git", "./lib/vcs"), "lib/vcs.ts": helper() }],
    [
      "the function is renamed",
      {
        "server.ts": server().replace("{ log }", "{ history }").replace("log(name)", "history(name)"),
        "git.ts": helper().replace("function log", "function history"),
      },
    ],
    ["the tool is renamed", { ...FLAWED, "server.ts": server("history") }],
    ["the flawed line is edited", { ...FLAWED, "git.ts": helper().replace("git log", "git log --oneline") }],
  ])("is silent about an old flaw when %s", async (_, head) => {
    expect(await reviewFiles(FLAWED, head)).toMatchObject({ verdict: "ship", findings: [] });
  });

  it("excuses an old flaw that goes into a new helper under other names", async () => {
    const run = "function run(branch) {\n  return execSync(`git log ${branch}`);\n}\n";
    const moved = `import { execSync } from "node:child_process";\n${run}\n\nexport function log(name) {\n  return run(name);\n}\n`;
    const { findings } = await reviewFiles(FLAWED, { ...FLAWED, "git.ts": moved });
    expect(findings.filter(({ rule }) => rule === RULE)).toEqual([]);
  });

  it("excuses an old flaw that goes into a new file under other names, and not a copy of it", async () => {
    const shell =
      'import { execSync } from "node:child_process";\nexport const run = (ref) => execSync(`git log ${ref}`);\n';
    const verdictOf = async (body) =>
      (
        await reviewFiles(FLAWED, {
          ...FLAWED,
          "shell.ts": shell,
          "git.ts": `import { run } from "./shell.js";\n${body}`,
        })
      ).verdict;
    expect(await verdictOf("export const log = (name) => run(name);\n")).toBe("ship");
    expect(await verdictOf(helper("  run(name);\n"))).toBe("block");
  });

  it("excuses the second report that comes of splitting a function, and not a call that is new", async () => {
    const tool = (body) => ({
      "files.ts": `import fs from "node:fs";\n${body}\nserver.tool("touch", { name: z.string() }, ({ name }) => touch(name));\n`,
    });
    const write = "function touch(name) {\n  fs.writeFileSync(name, '');\n";
    const split = tool(`function show(file) {\n  return fs.readFileSync(file);\n}\n${write}  return show(name);\n}`);
    const escapes = async (base) =>
      (await reviewFiles(base, split)).findings.filter(({ rule }) => rule === "injection/path-escape");
    expect(await escapes(tool(`${write}  return fs.readFileSync(name);\n}`))).toEqual([]);
    expect(await escapes(tool(`${write}}`))).toHaveLength(1);
  });

  it("takes a second copy of an old flaw, and a new way to it, as new", async () => {
    const copied = await reviewFiles(FLAWED, { ...FLAWED, "git.ts": helper("  execSync(`git log ${name}`);\n") });
    expect(copied.findings.filter(({ rule }) => rule === RULE)).toMatchObject([{ line: 4 }]);
    const reached = await reviewFiles(FLAWED, { ...FLAWED, "other.ts": server("show") });
    expect(reached.findings.filter(({ rule }) => rule === RULE)).toMatchObject([
      { anchor: { path: "other.ts", side: "head" } },
    ]);
  });

  it("keeps a fingerprint and a digest across moves, and lets the digest lapse with the code", async () => {
    const moved = { "src/server.ts": server(), "src/git.ts": `\n\n${helper()}` };
    expect(await fingerprintsOf(moved)).toEqual(await fingerprintsOf(FLAWED));
    expect(await digestOf(moved)).toBe(await digestOf(FLAWED));
    expect(await digestOf({ ...FLAWED, "git.ts": helper("  console.log(1);\n") })).not.toBe(await digestOf(FLAWED));
  });

  it("lets the digest lapse when the helper that lost its check changes again", async () => {
    const tool = { "server.ts": server(), "git.ts": `import { need } from "./need.js";\n${helper("  need(name);\n")}` };
    const need = (body) => ({ ...tool, "need.ts": `export function need(name) {\n${body}  return name;\n}\n` });
    const digestWith = async (body) =>
      (await reviewFiles(need(CHECK), need(body))).findings.find(({ rule }) => rule === RULE)!.digest;
    expect(await digestWith("  console.log(name);\n")).not.toBe(await digestWith(""));
  });

  it.each(["vendor/server.ts", "dist/server.ts", "test/server.test.ts"])(
    "reads %s, about which a scan keeps quiet",
    async (path) => {
      const files = { [path]: `// @generated\n${server()}`, [path.replace(/server.*/, "git.ts")]: helper() };
      expect((await scanFiles(files)).findings).toEqual([]);
      expect((await reviewFiles({}, files)).verdict).toBe("block");
    },
  );

  it("loads no parser for a change to docs", async () => {
    const cache = new ReviewCache();
    const result = await review(new MemoryTree(FLAWED), new MemoryTree({ ...FLAWED, "README.md": "Hello" }), {
      settings: DEFAULT_SETTINGS,
      cache,
    });
    expect(result).toMatchObject({ verdict: "ship", files: { source: 0, other: 1 } });
    expect(cache.frontEnds.size).toBe(0);
  });

  it("finds what a full analysis of both sides finds, with a cache that earlier reviews have used", async () => {
    const cache = new ReviewCache();
    const bystander = { "bystander/server.ts": server("old"), "bystander/git.ts": helper() };
    for (const { name, base, fixed, flawed, settings } of rules.flatMap(({ id }) => fixturesOf(id))) {
      const trees = [
        new MemoryTree({ ...bystander, ...(base ?? fixed) }),
        new MemoryTree({ ...bystander, ...flawed }),
      ] as const;
      const options = { settings: { ...DEFAULT_SETTINGS, ...settings } };
      const full = await review(...trees, { ...options, exhaustive: true });
      expect((await review(...trees, { ...options, cache })).findings, name).toEqual(full.findings);
      expect.soft((await review(...trees, { ...options, eager: true })).findings, name).toEqual(full.findings);
    }
  });
});

describe("what is not reviewed", () => {
  it.each([
    ["a.luau", "local a = 1\nif a then\nlocal = 2", 3],
    ["a.ts", "const a = 1;\nconst = 2;", 2],
    ["default.project.json", '{\n"tree": {', 2],
    ["a.py", "a = 1\n\ndef f(:\n  pass", 3],
  ])("names %s and the line where it does not parse", async (path, text, line) => {
    const result = await reviewFiles({}, { [path]: text });
    expect(result).toMatchObject({ verdict: "fix-first", unreviewed: [{ path, line }] });
    expect(failsCheck(result, "block")).toBe(true);
    expect(failsCheck(result, "never")).toBe(false);
  });

  it("counts links and pointers only where they stand for source", async () => {
    const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00ff\nsize 12\n";
    const result = await reviewFiles(
      {},
      { "a.ts": "{{link b.txt}}", "c.py": pointer, "logo.png": pointer, docs: "{{link b.txt}}" },
    );
    expect(result.unreviewed.map(({ path }) => path)).toEqual(["a.ts", "c.py"]);
    expect(result.notFollowed.map(({ path }) => path)).toEqual(["a.ts", "docs"]);
  });

  it.each([
    [{ fileBytes: 100 }, "larger than the limit"],
    [{ changedFiles: 1 }, "more than the limit of 1"],
    [{ nesting: 2 }, "nested deeper than the limit of 2"],
  ])("names the limit %o", async (limit, reason) => {
    const result = await review(new MemoryTree({}), new MemoryTree(SAFE), {
      settings: DEFAULT_SETTINGS,
      limits: { ...DEFAULT_LIMITS, ...limit },
    });
    expect(result.verdict).toBe("fix-first");
    expect(result.unreviewed[0]!.reason).toContain(reason);
  });
});

describe("files as people save them", () => {
  const text = `// Größe\n${helper()}`;
  it.each([
    ["CRLF", text.replaceAll("\n", "\r\n")],
    ["a byte-order mark", `\uFEFF${text}`],
    ["Latin-1", Buffer.from(text, "latin1")],
    ["UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["big-endian UTF-16 with no mark", Buffer.from(text, "utf16le").swap16()],
  ])("%s", async (_, content) => {
    expect((await scanFiles({ ...FLAWED, "git.ts": content })).findings).toEqual(
      (await scanFiles({ ...FLAWED, "git.ts": text })).findings,
    );
  });

  it("any letter case in the extension and any characters in the path", async () => {
    const { findings } = await reviewFiles(
      {},
      { "道具 [1]/`a`\n/SERVER.TS": server(), "道具 [1]/`a`\n/git.TS": helper() },
    );
    expect(findings.filter(({ rule }) => rule === RULE)).toMatchObject([{ line: 4 }]);
  });
});

describe("settings", () => {
  it.each([
    [{ rules: { [RULE]: "medium" } }, ["medium"]],
    [{ rules: { [RULE]: "off" } }, []],
    [{ packs: { injection: false } }, []],
    [{ packs: { injection: false }, rules: { [RULE]: "high" } }, ["high"]],
    [{ ignore: ["./git.ts"] }, []],
    [{ rules: { [RULE]: "high" }, overrides: [{ paths: ["*.ts"], packs: { injection: false } }] }, []],
    [{ overrides: [{ paths: ["legacy/"], rules: { [RULE]: "off" } }] }, ["critical"]],
  ] as const)("%j", async (settings, severities) => {
    expect(
      (await scanFiles(FLAWED, settings)).findings.filter(({ rule }) => rule === RULE).map(({ severity }) => severity),
    ).toEqual(severities);
  });
});

describe("gatehouse-ignore", () => {
  const COMMENT = `  // gatehouse-ignore ${RULE}: only run by hand\n`;
  const ignored = { ...FLAWED, "git.ts": helper(COMMENT) };
  const medium = { rules: { [RULE]: "medium" } } as const;
  const countOf = ({ findings }) => findings.filter(({ rule }) => rule === RULE).length;

  it("silences a finding in a scan, if it gives a reason", async () => {
    expect(countOf(await scanFiles(ignored))).toBe(0);
    expect(countOf(await scanFiles({ ...FLAWED, "git.ts": helper(`  // gatehouse-ignore ${RULE}:\n`) }))).toBe(1);
  });

  it("silences a medium finding in a review only from the base, and a serious one never", async () => {
    const base = { ...SAFE, "git.ts": helper(CHECK + COMMENT) };
    expect(countOf(await reviewFiles(base, ignored, medium))).toBe(0);
    expect(countOf(await reviewFiles(base, ignored))).toBe(1);
    const added = await reviewFiles(SAFE, ignored, medium);
    expect(countOf(added)).toBe(1);
    expect(added.addedIgnores).toEqual([{ path: "git.ts", line: 4, rule: RULE, reason: "only run by hand" }]);
  });
});

describe("an entry point that several units register", () => {
  const routes = (command) =>
    `import express from "express";\nexport function serve(port, run) {\n  express().get("/log", (req) => ${command});\n}\n`;
  const main = (args) =>
    `import { execSync } from "node:child_process";\nimport { serve } from "./routes.js";\napp.get("/", () => "");\nserve(${args});\n`;
  const flawsIn = async (files) => (await scanFiles(files)).findings.filter(({ rule }) => rule === RULE);

  it("is reported once", async () => {
    const own = `import { execSync } from "node:child_process";\n${routes("execSync(`git log ${req.query.name}`)")}`;
    expect(await flawsIn({ "main.ts": main("80"), "routes.ts": own })).toMatchObject([{ path: "routes.ts" }]);
  });

  it("is run with the code that its caller hands it", async () => {
    const files = {
      "main.ts": main("80, { log: (name) => execSync(`git log ${name}`) }"),
      "routes.ts": routes("run.log(req.query.name)"),
    };
    expect(await flawsIn(files)).toMatchObject([{ path: "main.ts" }]);
  });
});

describe("a second push", () => {
  const push = (base, head, cache) =>
    review(new MemoryTree(base), new MemoryTree(head), { settings: DEFAULT_SETTINGS, cache });
  const edited = (line) => ({ ...FLAWED, "git.ts": helper(`  console.log(${line});\n`) });

  it("does not run the base again, and still excuses its flaw", async () => {
    const cache = new ReviewCache();
    await push(FLAWED, edited(1), cache);
    const analysed = vi.spyOn(Side.prototype, "analysisOf");
    expect((await push(FLAWED, edited(2), cache)).verdict).toBe("ship");
    expect(new Set(analysed.mock.contexts).size).toBe(1);
    analysed.mockRestore();
  });

  it("is not excused by the flaws of another base", async () => {
    const cache = new ReviewCache();
    await push(FLAWED, edited(1), cache);
    expect((await push(SAFE, edited(2), cache)).verdict).toBe("block");
  });
});

it("does not take a function's old flaw for new when its first use of a path goes", async () => {
  const tool = (first) => ({
    "server.ts": `import fs from "node:fs";\nfunction show(file) {\n${first}  return fs.readFileSync(file);\n}\nserver.tool("show", { name: z.string() }, ({ name }) => show(ROOT + "/" + name));\n`,
  });
  const base = tool("  fs.readdirSync(file);\n  log();\n");
  expect((await scanFiles(base)).findings).toMatchObject([{ rule: "injection/path-escape", line: 3 }]);
  expect((await reviewFiles(base, tool("  log();\n"))).findings).toEqual([]);
});

it("holds a change that breaks a file, and takes nothing in that file for lost", async () => {
  const owner = 'export function mine(note, user) {\n  if (note.owner !== user.id) throw new Error("no");\n}\n';
  const app = `import express from "express";
import { PrismaClient } from "@prisma/client";
import { mine } from "./owner.js";
const db = new PrismaClient();
express().delete("/notes/:id", async (req, res) => {
  const note = await db.note.findUnique({ where: { id: req.params.id } });
  mine(note, req.user);
  await db.note.delete({ where: { id: note.id } });
});`;
  const base = { "app.ts": app, "owner.ts": owner };
  const { verdict, findings, unreviewed } = await reviewFiles(base, { ...base, "owner.ts": `${owner}const = ;\n` });
  expect([verdict, unreviewed.map(({ path }) => path)]).toEqual(["fix-first", ["owner.ts"]]);
  expect(findings.map(({ rule }) => rule)).not.toContain("access/lost-guard");
});
