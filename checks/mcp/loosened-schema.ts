import { weakeningRule } from "../weakening/weakening-rule.js";

export const loosenedSchema = weakeningRule({
  id: "mcp/loosened-schema",
  category: "tool-validation",
  topic: "schema",
  surfaces: ["mcp-tools"],
  title: "A tool's schema accepts more",
  invariant: "A tool's arguments stay as constrained as they were.",
  impact: "A model can pass values that the tool's code was never written to handle.",
  expectation: "the schema refuses the value",
  reference: {
    risk: "A handler trusts its schema. When a bound or a type goes, the handler does not change, and is wrong.",
    file: "src/server.ts",
    before: `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

new McpServer({}).tool("open", { id: z.string().uuid() }, open);
`,
    wrong: `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

new McpServer({}).tool("open", { id: z.any() }, open);
`,
    right: `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

new McpServer({}).tool("open", { id: z.string().uuid().describe("The item") }, open);
`,
    limits:
      "It reads Zod chains, Pydantic fields and `additionalProperties`. It reports a constraint that is gone, not one whose number or pattern changed.",
  },
});
