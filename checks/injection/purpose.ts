import {
  callsTo,
  dispatchOf,
  lineOf,
  originNameOf,
  PROGRAM_TEXT,
  QUERY_TEXT,
  RUNS_PROGRAMS,
  sinksAt,
  siteOfLine,
  toolAt,
  type Call,
  type Flow,
} from "../../src/analysis/index.js";
import type { Report } from "../rule.js";
import { describeSource } from "./exposure.js";

/** Tools that exist to run what their caller writes. */

const inWords = (name: string): string => name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();

/** Whether the argument is named as a command or query, and the tool says that it runs one. */
export function isStatedPurpose(flow: Flow, call: Call): boolean {
  const tool = toolAt(call);
  if (!tool || flow.input.origin !== "tool" || !PROGRAM_TEXT.test(inWords(originNameOf(flow)))) return false;
  if (QUERY_TEXT.test(originNameOf(flow)) && sinksAt(call).some(({ kind }) => kind === "query")) return true;
  // Where the tool is not known, the functions that serve it speak for it.
  const names = tool.name ? [tool.name] : callsTo(call).map((frame) => frame.function.form.name);
  return RUNS_PROGRAMS.test(inWords([...names, tool.description].join(" ")).replace(/[_.-]/g, " "));
}

/** A note in a scan. The change that adds the tool is stopped once, since a description is only its author's word. */
export function asStatedPurpose(report: Report, flow: Flow, call: Call, what: string): Report {
  const tool = toolAt(call);
  const { handler } = call.run;
  // A tool whose name is worked out at run time is known by its handler, and by the function that made that.
  const isOneTool = tool && (tool.name !== "" || !dispatchOf(call.run));
  const identity = tool?.name ? report.identity : [handler?.form.name ?? "", handler?.frame.form.name ?? ""];
  return {
    ...report,
    // However many calls run it, there is one thing to accept.
    ...(isOneTool && { at: siteOfLine(tool.site.file, lineOf(tool.site)), identity }),
    severity: "low",
    severityWhenAdded: "high",
    message: `${describeSource(flow)} is run as ${what}, as the tool says it is. Whoever can steer the model has that power.`,
    fix: "Accept this if the tool is meant to have that power, and confine it: least privilege, a sandbox, a person's consent.",
    replacement: undefined,
    exposure: undefined,
    regressionTest: "Assert that the tool is refused where it is not enabled or not consented to.",
  };
}
