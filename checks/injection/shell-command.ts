import { flowsInto } from "../../src/analysis/flow/flows.js";
import type { Rule } from "../rule.js";
import { sourceOf, traceTo } from "../trace.js";

export const shellCommand: Rule = {
  id: "injection/shell-command",
  category: "command-injection",
  severity: "critical",
  title: "Untrusted input reaches a shell",
  invariant: "Untrusted text is never part of a command that a shell parses.",
  surfaces: ["mcp-tools"],
  platform: "host",
  reference: {
    risk: "A shell runs whatever the text says, and a tool's arguments come from a model that can be talked into anything.",
    file: "server.ts",
    wrong:
      'import { exec } from "node:child_process";\nserver.tool("log", ({ file }) => exec(`git log -- ${file}`));\n',
    right:
      'import { execFile } from "node:child_process";\nserver.tool("log", ({ file }) => execFile("git", ["log", "--", file]));\n',
    limits: "A shell started inside a library that has no model is not seen.",
  },
  *checkRuns({ runs }) {
    for (const run of runs) {
      for (const event of run.entry ? run.events : []) {
        if (event.kind !== "call" || !/^child_process\.exec(?:Sync)?$/.test(event.name)) continue;
        const flow = flowsInto(event.args[0], event).find(
          ({ proofs }) => !proofs.has("allow-listed") && !proofs.has("number"),
        );
        if (!flow) continue;
        yield {
          at: event.site,
          run,
          identity: [run.entry?.label ?? ""],
          confidence: flow.proven ? "confirmed" : "unproven",
          message: `\`${sourceOf(flow)}\` is part of a shell command.`,
          trace: traceTo(event, "a shell runs it", flow),
          impact: "The caller can run any command as this process.",
          reproduction: `${sourceOf(flow)} = "x; id"`,
          fix: "Run the program without a shell, with the value as one argument.",
          regressionTest: "Call it with shell characters in the value, and assert that no second command runs.",
        };
      }
    }
  },
};
