import { nameOf, shownBy, stringOf, type Value } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { headOf, toolNameAt, toolRuns } from "./calls.js";

const FORMATS_TRACEBACK = /^traceback\.format_(?:exc|exception|tb|stack)$/;

function isStackTrace(value: Value): boolean {
  if (value.kind === "result") return FORMATS_TRACEBACK.test(value.call.name);
  return value.kind === "member" && stringOf(value.key) === "stack" && /^<error>|Error\(\)$/.test(nameOf(value.object));
}

const example = (part: string): string => `server.tool("sync", async () => {
  try {
    return await sync();
  } catch (error) {
    return \`Failed: \${error.${part}}\`;
  }
});
`;

export const leakedStack: Rule = {
  id: "mcp/leaked-stack",
  category: "secret-leak",
  severity: "medium",
  title: "A tool returns a stack trace",
  invariant: "A tool tells its caller what failed, and keeps the stack trace for the log.",
  surfaces: ["mcp-tools"],
  platform: "host",
  reference: {
    risk: "A stack trace shows the server's paths, libraries and lines of source, and often the values that caused the error.",
    file: "server.ts",
    wrong: example("stack"),
    right: example("message"),
    limits: "A secret in an error's message is left to `mcp/leaked-secret`.",
  },
  *checkRuns(analysis) {
    for (const shown of toolRuns(analysis).flatMap(shownBy)) {
      if (!isStackTrace(shown.value)) continue;
      // One shared error handler serves many tools, and is mended once.
      yield {
        at: headOf(shown.holder ?? shown.site),
        run: shown.run,
        message: `${toolNameAt(shown)} puts a stack trace in its reply.`,
        impact: "The caller learns the server's paths and internals.",
        reproduction: "Call the tool with arguments that make it fail.",
        fix: "Log the trace, and return a short message.",
      };
    }
  },
};
