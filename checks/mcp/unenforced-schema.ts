import {
  dispatchOf,
  flowsInto,
  isInput,
  operandsOf,
  originNameOf,
  shapeAppliedBy,
  toolAt,
  type Call,
  type Flow,
  type Run,
  type Tool,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { traceTo } from "../trace.js";
import { callsIn, siteInHandler, toolRuns } from "./calls.js";

const CHECKED = ["parsed", "typed", "number", "allow-listed", "matches", "vetted"];
const COERCION = /^(?:String|str|Boolean|bool)$/;
/** Calls that only look at a value, or report it. */
const HARMLESS =
  /^(?:JSON|json|Object|Array|Number|Math|console|logging)\.|log(?:ger)?(?:\(\))?\.\w+$|Error$|valid|^\w+$/i;
/** A validator that the analysis cannot follow, such as Ajv's or jsonschema's. */
const OTHER_VALIDATOR =
  /^(?:ajv|jsonschema|joi|yup|@sinclair\/typebox|superstruct|arktype)\b|(?:^|\.)(?:safeParse|parse_obj|model_validate)$|schema\.parse$/i;

export interface UncheckedUse {
  readonly tool: Tool;
  readonly call: Call;
  readonly flow: Flow;
}

function isUnchecked({ proofs, steps, input }: Flow, run: Run): boolean {
  if (input.origin !== "tool" || input === dispatchOf(run)?.name) return false;
  const coerced = steps.some((step) => step.kind === "result" && COERCION.test(step.call.name));
  return !coerced && !CHECKED.some((fact) => proofs.has(fact));
}

/** For each tool of a run that nothing holds to a schema, the first call that hands an argument to a library. */
export function uncheckedUses(run: Run): UncheckedUse[] {
  const declared = run.entry?.details?.tool as Tool | undefined;
  // Whether a project's own registry checks arguments cannot be told from the tool.
  const ownRegistry = !dispatchOf(run) && declared?.schema?.advertised !== true;
  if (declared?.role !== "tool" || declared.enforced || ownRegistry) return [];
  const settled = new Set<string>();
  const uses: UncheckedUse[] = [];
  for (const call of callsIn(run)) {
    const operands = operandsOf(call).filter((operand) => operand !== call.receiver && isInput(operand));
    const validates = shapeAppliedBy(call) !== undefined || OTHER_VALIDATOR.test(call.name);
    const uninteresting =
      call.targets.length > 0 || isInput(call.receiver) || (HARMLESS.test(call.name) && call.name !== "fetch");
    const tool = operands.length > 0 && (validates || !uninteresting) ? toolAt(call) : undefined;
    if (!tool || settled.has(tool.name)) continue;
    if (validates && tool.name === "") return uses;
    const flow = validates
      ? undefined
      : operands.flatMap((operand) => flowsInto(operand, call)).find((way) => isUnchecked(way, run));
    if (flow && tool.name !== "") uses.push({ tool, call, flow });
    if (flow || validates) settled.add(tool.name);
  }
  return uses;
}

export const unenforcedSchema: Rule = {
  id: "mcp/unenforced-schema",
  category: "tool-validation",
  severity: "medium",
  title: "A tool's schema is only advertised",
  invariant: "A tool's arguments pass an enforced schema before they are used.",
  surfaces: ["mcp-tools"],
  platform: "host",
  reference: {
    risk: "A low-level handler gets whatever the model sent. The listed JSON Schema is advice to the model, and a cast checks nothing, so a number can arrive as text or as an object.",
    file: "server.ts",
    wrong: `server.setRequestHandler("tools/call", ({ params }) => {
  if (params.name === "stop") return jobs.stop(params.arguments.id as number);
});
`,
    right: `import { z } from "zod";
const Stop = z.object({ id: z.number() });
server.setRequestHandler("tools/call", ({ params }) => {
  if (params.name === "stop") return jobs.stop(Stop.parse(params.arguments).id);
});
`,
    limits:
      "Tools that a project's own registry calls are not judged. Python's `call_tool` decorator is taken to validate, as it has since version 1.10 of the SDK.",
  },
  *checkRuns(analysis) {
    for (const { tool, call, flow } of toolRuns(analysis).flatMap(uncheckedUses)) {
      const argument = originNameOf(flow);
      yield {
        at: siteInHandler(call),
        run: call.run,
        identity: [tool.name],
        message: `\`${tool.name}\` uses \`${argument}\` unchecked: nothing holds its arguments to a schema.`,
        trace: traceTo(call, "it is used as it came", flow),
        impact: "The caller can pass any type, size or extra field, whatever the listed schema says.",
        reproduction: `Call ${tool.name} with ${argument} = {"unexpected": true}`,
        fix: "Parse the arguments with a Zod or Pydantic schema first, and use only the result.",
      };
    }
  },
};
