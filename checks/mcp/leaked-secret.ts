import { GIVES_SECRETS, phraseOf, secretShown, shownBy, toolAt } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { headOf, toolNameAt } from "./calls.js";

export const leakedSecret: Rule = {
  id: "mcp/leaked-secret",
  category: "secret-leak",
  severity: "high",
  title: "A reply gives out the server's secret",
  invariant: "A tool's or a route's results and errors hold no credential, connection string or environment.",
  surfaces: [],
  platform: "host",
  reference: {
    risk: "What a tool returns goes into the model's context, its provider's logs and whatever the model is talked into sending next.",
    file: "server.ts",
    wrong: 'server.tool("status", () => `Connected with ${process.env.SERVICE_API_KEY}`);\n',
    right: 'server.tool("status", () => (process.env.SERVICE_API_KEY ? "Connected" : "No key is set"));\n',
    limits:
      "A secret is known by the variable or setting that it comes from. A value that was sliced, replaced or passed through an unknown function is taken to be masked.",
  },
  *checkRuns(analysis) {
    const runs = analysis.runs.filter(({ entry }) => entry?.kind === "tool" || entry?.kind === "http");
    for (const shown of runs.flatMap(shownBy)) {
      const secret = secretShown(shown, analysis.program);
      if (!secret) continue;
      const route = shown.run.entry?.kind === "http" ? shown.run.entry.label : undefined;
      const tool = toolAt(shown);
      const byDesign = GIVES_SECRETS.test(phraseOf(tool?.name ?? ""));
      yield {
        // Its name is only its author's word, so a person accepts it once.
        ...(byDesign && { severity: "low", severityWhenAdded: "high" }),
        at: headOf(shown.site),
        run: shown.run,
        identity: [route ?? tool?.name ?? ""],
        message: `${route === undefined ? toolNameAt(shown) : `\`${route}\``} gives ${secret} to its caller.`,
        trace: [
          { at: shown.value.site ?? shown.site, note: "the secret is read" },
          { at: headOf(shown.site), note: `it goes to the ${tool ? "model" : "client"}` },
        ],
        impact: `Whoever can ${tool ? "steer the model, or read its transcript," : "call the route"} gets the server's credential.`,
        reproduction: "Call it and read its reply.",
        fix: "Leave the value out. Say only whether it is set.",
        regressionTest:
          "Set the secret to a marker, make the call, and assert that the reply does not hold the marker.",
      };
    }
  },
};
