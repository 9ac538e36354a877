import { shapesIn, toolsOf } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { headOf, toolRuns } from "./calls.js";

export const openSchema: Rule = {
  id: "mcp/open-schema",
  category: "tool-validation",
  severity: "medium",
  title: "A tool's schema accepts anything",
  invariant: "A tool's schema names its arguments and gives each a type.",
  surfaces: ["mcp-tools"],
  platform: "host",
  reference: {
    risk: "An `any` or pass-through schema looks like validation and checks nothing. Fields that the author never meant to offer reach whatever the arguments are handed to.",
    file: "server.ts",
    wrong: `import { z } from "zod";
server.registerTool("edit", { inputSchema: z.object({ title: z.string() }).passthrough() }, (args) => notes.update(args));
`,
    right: `import { z } from "zod";
server.registerTool("edit", { inputSchema: z.object({ title: z.string() }) }, (args) => notes.update(args));
`,
    limits:
      "A single argument of any type is only a low note, and what is nested deeper is not reported: free-form data is often the point of a tool.",
  },
  *checkRuns(analysis) {
    for (const run of toolRuns(analysis)) {
      for (const { name, schema, enforced, role, site } of toolsOf(run)) {
        for (const [path, shape] of schema && enforced && role === "tool" ? shapesIn(schema) : []) {
          const whole = path === "";
          const open = shape.type === "any" || (whole && (shape.passthrough === true || shape.element?.type === "any"));
          if (!open || /[.[]/.test(path)) continue;
          const tool = name ? `\`${name}\`` : "a tool";
          yield {
            at: headOf(shape.site ?? site),
            run,
            identity: [name, path],
            severity: whole ? "medium" : "low",
            message: whole
              ? `The schema of ${tool} lets through arguments that it does not name.`
              : `The schema of ${tool} accepts any value for \`${path}\`.`,
            impact: "The caller decides the shape of what the tool passes on.",
            reproduction: `Call ${name || "it"} with ${path || "an extra field"} = {"unexpected": true}`,
            fix: "Name each argument with its type, and let the schema drop the rest.",
          };
        }
      }
    }
  },
};
