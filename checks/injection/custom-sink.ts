import { customSinksIn, type CustomSink } from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";
import { reportOf, textFlows } from "./exposure.js";

function* reportsAt({ row: { function: name, category }, call, values }: CustomSink): Generator<Report> {
  const [flow] = values.flatMap((value) => textFlows(value, call));
  if (!flow) return;
  const report = reportOf({
    call,
    flow,
    severity: "high",
    problem: `reaches \`${name}\`, which this repository's settings list as a sink for ${category}`,
    arrival: `\`${name}\` is called`,
    payload: "<any text>",
    impact: `The caller decides what \`${name}\` acts on.`,
    fix: "Pick the value from a fixed list, or pass it through a validator that the settings name.",
    regressionTest: `Pass a value that is not allowed, and assert that \`${name}\` is not called.`,
  });
  yield { ...report, category };
}

const example = (type: string): string =>
  `import { z } from "zod";\nserver.tool("deploy", { target: ${type} }, ({ target }) => runRemote(target));\n`;

export const customSink: Rule = {
  id: "injection/custom-sink",
  category: "command-injection",
  severity: "high",
  title: "Untrusted input reaches a function that the settings list as dangerous",
  invariant: "A function under `models.sinks` is given no untrusted value.",
  surfaces: [],
  reference: {
    risk: "A project knows its own dangerous functions better than any list of libraries does.",
    file: "server.ts",
    wrong: example("z.string()"),
    right: example('z.enum(["staging", "production"])'),
    settings: {
      models: { sources: [], validators: [], sinks: [{ function: "runRemote", category: "command-injection" }] },
    },
    limits:
      "What the function does with the value is not known, so only a list, a number or a named validator clears it.",
  },
  *checkRuns({ runs }, { models }) {
    for (const sink of customSinksIn(runs, models)) yield* reportsAt(sink);
  },
};
