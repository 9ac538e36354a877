import {
  canHold,
  filterOn,
  originOf,
  sinksIn,
  surroundingsOf,
  termsOf,
  type Call,
  type Flow,
  type Sink,
} from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";
import { eventsLeadingTo, isPython, passesThrough, reportOf, textFlows, type Exposure } from "./exposure.js";
import { asStatedPurpose, isStatedPurpose } from "./purpose.js";

/** Arithmetic alone is harmless, and so is a value written out as a literal. */
const canBeCode = (flow: Flow): boolean =>
  canHold(flow, "a") && canHold(flow, "(") && !passesThrough(flow, /^(?:stringify|dumps|repr)$/);

function syntaxCheckOf(flow: Flow, call: Call): Exposure["defence"] {
  const origin = originOf(flow);
  const parse = eventsLeadingTo(call).find(
    (event) =>
      event.kind === "call" && event.name === "ast.parse" && event.args.some((arg) => termsOf(arg).includes(origin)),
  );
  return (
    parse && {
      at: parse.site,
      fails: "Its syntax is checked, but whatever the check allows still reaches a full evaluator.",
    }
  );
}

function defenceOf(flow: Flow, call: Call): Exposure["defence"] {
  if (call.name.startsWith("vm."))
    return { at: undefined, fails: "A `vm` context is no sandbox: any object in it leads back out." };
  if (isPython(call) && (call.args.length > 1 || call.named?.has("global_dict")))
    return {
      at: undefined,
      fails: "Limiting the names in scope does not stop attribute access from reaching the built-ins.",
    };
  const at = filterOn(flow)?.site;
  return at && { at, fails: "The filter on its way leaves enough to write a call." };
}

/** A module runs when it is loaded. In Python a name that starts with the program's own package stays inside it. */
function* loadedModules({ call, value }: Sink): Generator<Report> {
  for (const flow of textFlows(value, call)) {
    const isWhole = surroundingsOf(flow).before === "";
    const isPath = !/import|module|locate|resolve_name/.test(call.method) || !isPython(call);
    if (isWhole ? !canHold(flow, "a") : !isPath || !canHold(flow, "../") || passesThrough(flow, /^basename$/)) continue;
    if (flow.proofs.has("contained")) continue;
    yield reportOf({
      call,
      flow,
      severity: isWhole ? "high" : "medium",
      problem: `names the code that \`${call.method}\` loads`,
      arrival: "the module is loaded and run",
      payload: isPath ? "../uploads/own" : "os",
      impact: "The caller can run any module or script that this process can read.",
      fix: "Pick the module from a fixed table.",
      regressionTest: "Pass the name of a module that is not meant to be loaded, and assert that it is refused.",
    });
  }
}

export const codeEvaluation: Rule = {
  id: "injection/code-evaluation",
  category: "unsafe-parsing",
  severity: "critical",
  title: "Untrusted input is evaluated as code",
  invariant: "Untrusted text is never given to `eval`, a template compiler or a parser that evaluates it.",
  surfaces: [],
  platform: "host",
  reference: {
    risk: "`eval`, `new Function`, `vm`, template compilers and SymPy's parsers run their input. Emptied built-ins and lists of forbidden words do not confine it.",
    file: "server.ts",
    wrong: 'server.tool("total", { items: z.string() }, ({ items }) => eval(items));\n',
    right: 'server.tool("total", { items: z.string() }, ({ items }) => JSON.parse(items));\n',
    limits: "A check of the syntax tree before evaluation is not judged: the finding stays, as medium.",
  },
  *checkRuns({ runs }) {
    for (const sink of sinksIn(runs, "module")) yield* loadedModules(sink);
    for (const { call, value } of sinksIn(runs, "code")) {
      for (const flow of textFlows(value, call).filter(canBeCode)) {
        const syntaxCheck = syntaxCheckOf(flow, call);
        const report = reportOf({
          call,
          flow,
          severity: syntaxCheck ? "medium" : "critical",
          problem: `is evaluated by \`${call.method}\``,
          arrival: "it runs as code",
          payload: isPython(call) ? "__import__('os').getcwd()" : "process.env",
          defence: syntaxCheck ?? defenceOf(flow, call),
          impact: "The caller can run any code in this process.",
          fix: "Parse the text as data. For arithmetic, walk its syntax tree and compute only numbers and operators.",
          regressionTest: "Pass an expression that reads the environment, and assert that it is refused.",
        });
        yield isStatedPurpose(flow, call) ? asStatedPurpose(report, flow, call, "code") : report;
      }
    }
  },
};
