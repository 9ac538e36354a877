import { gateSkippedBy } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { headOf } from "./calls.js";

const EXAMPLE = `server.tool("add_note", (args) => { requireWriteAccess(); return notes.add(args); });
server.tool("edit_note", (args) => { requireWriteAccess(); return notes.edit(args); });
`;

export const skippedGate: Rule = {
  id: "mcp/skipped-gate",
  category: "impersonation",
  severity: "high",
  title: "A tool skips the gate that its siblings use",
  invariant: "Every tool that makes changes passes the project's consent, approval or write gate.",
  surfaces: ["mcp-tools"],
  platform: "host",
  reference: {
    risk: "A read-only mode or a consent prompt is only as good as the one tool that forgets it.",
    file: "server.ts",
    wrong: `${EXAMPLE}server.tool("delete_note", (args) => notes.delete(args));\n`,
    right: `${EXAMPLE}server.tool("delete_note", (args) => { requireWriteAccess(); return notes.delete(args); });\n`,
    limits:
      "A test of the environment is a gate if all the siblings, two or more, make it before they change a store. Other gates are recognised by name, and `names.gate` in the settings adds more: two siblings, and half of those that make such changes, must use the same one, and the tool none.",
  },
  *checkEntry({ tools = [] }, map) {
    for (const tool of tools) {
      const skipped = gateSkippedBy(tool, map);
      if (!skipped) continue;
      const { gate, count } = skipped;
      yield {
        at: headOf(tool.site),
        identity: [tool.name],
        message: `\`${tool.name}\` makes changes without \`${gate}\`, which ${count} of its siblings go through first.`,
        impact: "An agent that the gate would stop can make changes through this tool instead.",
        reproduction: `Set things up so that ${gate} refuses, then call ${tool.name}.`,
        fix: `Put \`${gate}\` before this tool's first change, as its siblings do.`,
        regressionTest: `With \`${gate}\` refusing, call \`${tool.name}\` and assert that nothing changes.`,
      };
    }
  },
};
