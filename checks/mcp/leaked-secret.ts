import { phraseOf } from "../../src/analysis/defences/vocabulary.js";
import { findFact } from "../../src/analysis/flow/facts.js";
import { nameOf, stringOf } from "../../src/analysis/flow/resolve.js";
import { labelOf, termsOf } from "../../src/analysis/flow/terms.js";
import type { Value } from "../../src/analysis/flow/values.js";
import type { Rule } from "../rule.js";
import { toolAt } from "../sources/index.js";
import { headOf, toolNameAt, toolRuns } from "./calls.js";
import { shownBy } from "./replies.js";
import { isSecretName, isSecretVariable } from "./secrets.js";

const ENVIRONMENT = /^(?:process\.env|Bun\.env|os\.environ)$/;
const READS_VARIABLE = /^(?:os\.getenv|os\.environ\.get|Deno\.env\.get)$/;
const GIVES_SECRETS = /^(?:(?:get|print|show|list) )?(?:\w+ )?(?:env|environment|token|credentials|connection string)$/;
const CONFIGURATION = /config|settings|credentials|options|^\?(?:self|this)\b/i;

/** What secret a value is, as a message names it. */
function secretIn(value: Value): string | undefined {
  if (value.marks !== 0) return undefined;
  if (value.kind === "result") {
    const variable = READS_VARIABLE.test(value.call.name) ? stringOf(value.call.args[0]) : undefined;
    return variable !== undefined && isSecretVariable(variable) ? `\`${variable}\`` : undefined;
  }
  if (value.kind !== "member") return undefined;
  if (ENVIRONMENT.test(nameOf(value))) return "the whole environment";
  const key = stringOf(value.key) ?? "";
  if (ENVIRONMENT.test(nameOf(value.object))) return isSecretVariable(key) ? `\`${key}\`` : undefined;
  // A key that a service has just made for the caller is the tool's answer, not the server's secret.
  const isOwn =
    isSecretName(key) &&
    CONFIGURATION.test(nameOf(value.object)) &&
    !termsOf(value).some(({ kind }) => kind === "result");
  return isOwn ? `\`${labelOf(value)}\`` : undefined;
}

export const leakedSecret: Rule = {
  id: "mcp/leaked-secret",
  category: "secret-leak",
  severity: "high",
  title: "A tool gives out the server's secret",
  invariant: "A tool's results and errors hold no credential, connection string or environment.",
  surfaces: ["mcp-tools"],
  platform: "host",
  reference: {
    risk: "What a tool returns goes into the model's context, its provider's logs and whatever the model is talked into sending next.",
    file: "server.ts",
    wrong: 'server.tool("status", () => `Connected with ${process.env.SERVICE_API_KEY}`);\n',
    right: 'server.tool("status", () => (process.env.SERVICE_API_KEY ? "Connected" : "No key is set"));\n',
    limits:
      "Secrets are recognised by name. A value that was sliced, replaced or passed through an unknown function is taken to be masked.",
  },
  *checkRuns(analysis) {
    for (const shown of toolRuns(analysis).flatMap(shownBy)) {
      const secret = secretIn(shown.value);
      // On the path where it is unset there is nothing to show.
      if (!secret || findFact(shown.facts, "false", shown.value)) continue;
      const tool = toolAt(shown);
      const byDesign = GIVES_SECRETS.test(phraseOf(tool?.name ?? ""));
      yield {
        // Its name is only its author's word, so a person accepts it once.
        ...(byDesign && { severity: "low", severityWhenAdded: "high" }),
        at: headOf(shown.site),
        run: shown.run,
        identity: [tool?.name ?? ""],
        message: `${toolNameAt(shown)} gives ${secret} to its caller.`,
        trace: [
          { at: shown.value.site ?? shown.site, note: "the secret is read" },
          { at: headOf(shown.site), note: "it goes to the model" },
        ],
        impact: "Whoever can steer the model, or read its transcript, gets the server's credential.",
        reproduction: "Call the tool and read its reply.",
        fix: "Leave the value out. Say only whether it is set.",
        regressionTest:
          "Set the secret to a marker, call the tool, and assert that the reply does not hold the marker.",
      };
    }
  },
};
