import { describe, expect, it } from "vitest";
import { rules } from "../../checks/index.js";
import { renderWorkflowCommands } from "../../src/report/github.js";
import { renderMarkdown } from "../../src/report/markdown.js";
import { renderSarif } from "../../src/report/sarif.js";
import { renderText } from "../../src/report/text.js";
import { reviewFiles, scanFiles, type Files } from "../support/run.js";

const reviewed = (base: Files, head: Files) =>
  reviewFiles(base, head, { rules: { "pipeline/new-side-effect": "off" } });
const SHELL = "injection/shell-command";
const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join("\n");
const chain = (length: number, end = "execSync(v);") =>
  `import { execSync } from "node:child_process";
${lines(length, (n) => `export function f${n}(v) { return f${n + 1}(v); }`)}
export function f${length}(v) {\n${end}\n}\n`;
const tool = (body: string, name = "run") =>
  `server.tool("${name}", { cmd: z.string() }, async ({ cmd }) => {\n${body}\n});\n`;
const server = (...parts: string[]) => `import { z } from "zod";\nimport { f0 } from "./chain.js";\n${parts.join("")}`;
const BUSY = "log(1, 2, 3, 4, 5, 6, 7, 8);\n".repeat(2500);
const CAUGHT = { findings: [{ rule: SHELL }], unreviewed: [], notes: [] };
const QUIET = { verdict: "ship", findings: [], unreviewed: [], notes: [] };

describe("untrusted data at the edge of a budget", () => {
  it.each([1, 25, 60])("is followed through %i helpers to a shell", async (length) => {
    const head = { "server.ts": server(tool("f0(cmd);")), "chain.ts": chain(length, "execSync(`git log ${v}`);") };
    expect(await reviewed({}, head)).toMatchObject({
      ...CAUGHT,
      verdict: "fix-first",
      findings: [{ rule: SHELL, confidence: "confirmed" }],
    });
  });

  it("is followed as deep in Python and Luau", async () => {
    const python = `import os\nfrom mcp.server.fastmcp import FastMCP\nmcp = FastMCP("x")
${lines(60, (n) => `def f${n}(v):\n  if v:\n    return f${n + 1}(v)`)}\ndef f60(v):\n  os.system(v)
@mcp.tool()\ndef run(cmd: str):\n  f0(cmd)\n`;
    expect(await reviewed({}, { "server.py": python })).toMatchObject(CAUGHT);
    const luau = `local M = {}\n${lines(60, (n) => `function M.f${n}(p, v) M.f${n + 1}(p, v) end`)}
function M.f60(p, v) p.leaderstats.Coins.Value += v end\ngame.ReplicatedStorage.Pay.OnServerEvent:Connect(M.f0)\n`;
    expect((await reviewed({}, { "Pay.server.luau": luau })).verdict).toBe("block");
  });

  const wrappers = `${lines(8, (n) => `function w${n}(work) { return w${n + 1}(work); }`)}
function w8(work) { return work(); }\n`;
  it.each([
    ["in a closure", "w0(() => f0(cmd));", 0],
    ["in a closure, late in a long run", `${BUSY}w0(() => log(cmd));\nw0(() => f0(cmd));`, 0],
    ["through a wrapper inside itself", "w8(() => w8(() => f0(cmd)));", 0],
    ["deep inside an object", "const job = { step: {} };\njob.step.cmd = cmd;\nf0(job);", 8, "execSync(v.step.cmd);"],
  ])("is followed %s", async (_, body, length, end?: string) => {
    const head = { "server.ts": server(wrappers, tool(body)), "chain.ts": chain(length, end) };
    expect(await reviewed({}, head)).toMatchObject(CAUGHT);
  });

  it("is followed in a long run into cheap helpers that another tool has used safely", async () => {
    const safe = tool('if (cmd === "ls") f0(cmd);', "list");
    const base = { "server.ts": server(safe), "chain.ts": chain(9) };
    const head = { ...base, "server.ts": server(safe, tool(`${BUSY}f0(cmd);`)) };
    expect(await reviewed(base, head)).toMatchObject(CAUGHT);
  });

  const asking = (busy: string) =>
    server(`import OpenAI from "openai";\nimport "node:child_process";\nexport async function act() {\n${busy}
const reply = await new OpenAI().chat.completions.create({ messages: [] });\nf0(reply.choices[0].message.content);\n}`);
  it("is followed into another file when it comes from a model, late in a function", async () => {
    expect(await reviewed({}, { "agent.ts": asking(BUSY), "chain.ts": chain(2) })).toMatchObject(CAUGHT);
    expect(await reviewed({}, { "agent.ts": asking(BUSY.repeat(4)), "chain.ts": chain(2) })).toMatchObject({
      verdict: "fix-first",
      unreviewed: [{ path: "chain.ts", line: 2, reason: expect.stringContaining("limit of steps") }],
    });
  });

  it("leaves no gap in recursion or in a repeat", async () => {
    const costly = "log(v);\n".repeat(200);
    const head = {
      "server.ts": server(tool(`${BUSY}f0(cmd);\nf0(cmd + 1);`)),
      "chain.ts": chain(9, `${costly}f0(v);`),
    };
    expect(await reviewed({}, head)).toMatchObject(QUIET);
  });
});

describe("a call that carries untrusted data and is not followed", () => {
  const deep = { "server.ts": server(tool("f0(cmd);")), "chain.ts": chain(80) };
  const NOTE = { path: "chain.ts", line: 64, reason: expect.stringContaining("64 nested calls") };

  it("leaves new code behind it unreviewed", async () => {
    expect(await reviewed({}, deep)).toMatchObject({
      verdict: "fix-first",
      unreviewed: [{ ...NOTE, line: 65 }],
      notes: [],
    });
  });

  it("leaves changed code unreviewed, however far behind it", async () => {
    const files = (last: string) => ({
      ...deep,
      "chain.ts": `import { last } from "./last.js";\n${chain(80, "last(v);")}`,
      "last.ts": `import { execSync } from "node:child_process";\nexport function last(v) {\n${last}\n}\n`,
    });
    expect(await reviewed(files("log(v);"), files("execSync(v);"))).toMatchObject({
      verdict: "fix-first",
      unreviewed: [{ path: "last.ts", line: 2 }],
    });
  });

  it("is a note, in every format, when a new tool leads to old code", async () => {
    const result = await reviewed({ ...deep, "server.ts": server() }, deep);
    expect(result).toMatchObject({ verdict: "ship", unreviewed: [], notes: [NOTE] });
    const reports = [renderText(result, false), renderMarkdown(result), renderWorkflowCommands(result)];
    for (const report of [...reports, renderSarif(result, rules, "1.0.0")]) expect(report).toContain("64 nested calls");
  });

  it("is a note in a scan", async () => {
    expect(await scanFiles(deep)).toMatchObject({ verdict: "ship", notes: [NOTE] });
  });

  it("is not mentioned by a change that has nothing to do with it", async () => {
    const head = { ...deep, "server.ts": deep["server.ts"] + tool("log(cmd);", "other") };
    expect(await reviewed(deep, head)).toMatchObject(QUIET);
  });
});
