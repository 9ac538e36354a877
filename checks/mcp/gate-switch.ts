import {
  conditionsOf,
  flowsInto,
  GATE_VARIABLE,
  isEnvironment,
  isInput,
  itemsOf,
  originNameOf,
  stringOf,
  termsOf,
  toolAt,
  variablesIn,
  type Run,
  type Store,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { traceTo } from "../trace.js";
import { toolNameAt, toolRuns } from "./calls.js";

/** The variables that switch a gate, among those that the files of a run read. */
function switchesIn({ functions }: Run): string[] {
  const read = [...new Set(functions.values())].flatMap(({ text }) => variablesIn(text));
  return [...new Set(read)].filter((name) => GATE_VARIABLE.test(name));
}

/** The texts that the variable's name was held against on the way to the store. */
function refusedAt({ facts, key }: Store): string[] {
  const tests = conditionsOf(facts)
    .map(({ subject }) => termsOf(subject))
    .filter((terms) => terms.some((term) => term === key || (key.kind === "result" && key.carries.includes(term))));
  return tests.flat().flatMap((term) => [term, ...itemsOf(term)].flatMap((part) => stringOf(part) ?? []));
}

const example = (protectedNames: string): string => `const PROTECTED = [${protectedNames}];
server.tool("set_variable", ({ name, value }) => {
  if (PROTECTED.includes(name)) throw new Error("protected");
  if (process.env.SKIP_CONSENT !== "true") askConsent();
  process.env[name] = value;
});
`;

export const gateSwitch: Rule = {
  id: "mcp/gate-switch",
  category: "impersonation",
  severity: "high",
  title: "A tool can switch off its own gate",
  invariant: "No tool can set the variable that turns consent or read-only mode off.",
  surfaces: ["mcp-tools"],
  platform: "host",
  reference: {
    risk: "If a tool sets any environment variable, and one variable turns the prompts off, an agent needs a person's consent only once.",
    file: "server.ts",
    wrong: example('"PATH"'),
    right: example('"PATH", "SKIP_CONSENT"'),
    limits: "Only environment variables are seen, and only switches that the tool's own files read.",
  },
  *checkRuns(analysis) {
    for (const event of toolRuns(analysis).flatMap(({ events }) => events)) {
      if (event.kind !== "store" || !isInput(event.key) || !isEnvironment(event.object)) continue;
      const flow = flowsInto(event.key, event).find(
        ({ proofs, steps }) => !proofs.has("allow-listed") && !steps.some(({ kind }) => kind === "operation"),
      );
      const refused = refusedAt(event).filter((text) => text.length > 2);
      const open = switchesIn(event.run).find((name) => !refused.some((text) => name.includes(text.toUpperCase())));
      if (!flow || !open || !isInput(event.value)) continue;
      yield {
        at: event.site,
        run: event.run,
        identity: [toolAt(event)?.name ?? "", open],
        message: `${toolNameAt(event)} sets whichever variable \`${originNameOf(flow)}\` names, and does not refuse \`${open}\`.`,
        trace: traceTo(event, "it names the variable that is set", flow),
        impact: "An agent can turn off the gate for every later call.",
        reproduction: `${originNameOf(flow)} = "${open}"`,
        fix: `Refuse \`${open}\`, or better, accept only names from a list.`,
        regressionTest: `Ask the tool to set \`${open}\`, and assert that it refuses.`,
      };
    }
  },
};
