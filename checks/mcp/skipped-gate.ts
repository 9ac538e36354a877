import { operandsOf } from "../../src/analysis/flow/derive.js";
import { flowsInto } from "../../src/analysis/flow/flows.js";
import type { Run } from "../../src/analysis/flow/run.js";
import { sinksIn } from "../../src/analysis/models/sinks/index.js";
import { queriesMadeBy } from "../../src/analysis/models/stores/queries.js";
import { toolAt } from "../../src/analysis/models/tools/identify.js";
import { namesLogger } from "../../src/analysis/names.js";
import type { Program } from "../../src/analysis/program.js";
import type { Vocabulary } from "../../src/settings/settings.js";
import type { Report, Rule } from "../rule.js";
import { callsIn, changesState, headOf, toolRuns } from "./calls.js";
import { gatedTools, gatesNamedIn, siblingsOf, type Gated } from "./gates.js";

const MIN_SIBLINGS = 2;
const STARTS_PROCESSES = /\bchild_process\b|\bexeca\b|^\s*import (?:subprocess|pty)\b/m;
const PROCESS_INPUT = /^(?:subprocess|child_process)\..*\.(?:stdin\.write|communicate)$/;

/** The gate that at least half of some siblings pass. */
function customaryGate(siblings: readonly Iterable<string>[]): { gate: string; count: number } | undefined {
  const counts = new Map<string, number>();
  for (const gates of siblings) for (const gate of gates) counts.set(gate, (counts.get(gate) ?? 0) + 1);
  const [gate, count] = [...counts].sort(([, a], [, b]) => b - a)[0] ?? ["", 0];
  return count >= MIN_SIBLINGS && count * 2 >= siblings.length ? { gate, count } : undefined;
}

/** Whether the caller's own text is a command, or is fed to one. */
function runsCallersText(run: Run): boolean {
  const commands = sinksIn([run], "shell").map(({ call, value }) => ({ call, values: [value] }));
  const fed = callsIn(run)
    .filter(({ name }) => PROCESS_INPUT.test(name))
    .map((call) => ({ call, values: operandsOf(call) }));
  return [...commands, ...fed].some(({ call, values }) =>
    values.some((value) =>
      flowsInto(value, call).some(({ proofs }) => !proofs.has("allow-listed") && !proofs.has("number")),
    ),
  );
}

/** By what it says of itself, or by what it does to a store. */
const makesChanges = ({ tool, run }: Gated): boolean =>
  changesState(tool) ||
  callsIn(run).some(
    (call) =>
      queriesMadeBy(call).some(({ verb, table }) => verb !== "read" && !namesLogger(table)) &&
      toolAt(call)?.name === tool.name,
  );

function siblingGates(gated: Gated, unit: readonly Gated[], program: Program, names: Vocabulary): Iterable<string>[] {
  const writes = makesChanges(gated);
  const near = unit.filter((other) => other.tool.name !== gated.tool.name && makesChanges(other));
  if (writes && near.length > 0) return near.map(({ gates }) => gates);
  // Where each tool has a file to itself, its siblings are in other units, and only their text is at hand.
  const commands = gated.run.entry?.label !== "" && runsCallersText(gated.run);
  if (!writes && !commands) return [];
  const files = siblingsOf(program, gated.tool.site.file);
  const alike = files.filter(({ path, text }) =>
    commands
      ? STARTS_PROCESSES.test(text)
      : changesState({ ...gated.tool, definition: undefined, name: path.slice(path.lastIndexOf("/") + 1) }),
  );
  return alike.map(({ text }) => gatesNamedIn(text, names));
}

function reportOn({ tool, run }: Gated, gate: string, count: number): Report {
  return {
    at: headOf(tool.site),
    run,
    identity: [tool.name],
    message: `\`${tool.name}\` makes changes without \`${gate}\`, which ${count} of its siblings go through first.`,
    impact: "An agent that the gate would stop can make changes through this tool instead.",
    reproduction: `Set things up so that ${gate} refuses, then call ${tool.name}.`,
    fix: `Put \`${gate}\` before this tool's first change, as its siblings do.`,
    regressionTest: `With \`${gate}\` refusing, call \`${tool.name}\` and assert that nothing changes.`,
  };
}

const EXAMPLE = `server.tool("add_note", (args) => { requireWriteAccess(); return notes.add(args); });
server.tool("edit_note", (args) => { requireWriteAccess(); return notes.edit(args); });
`;

export const skippedGate: Rule = {
  id: "mcp/skipped-gate",
  category: "impersonation",
  severity: "high",
  title: "A tool skips the gate that its siblings use",
  invariant: "Every tool that makes changes passes the project's consent, approval or write gate.",
  surfaces: ["mcp-tools"],
  platform: "host",
  reference: {
    risk: "A read-only mode or a consent prompt is only as good as the one tool that forgets it.",
    file: "server.ts",
    wrong: `${EXAMPLE}server.tool("delete_note", (args) => notes.delete(args));\n`,
    right: `${EXAMPLE}server.tool("delete_note", (args) => { requireWriteAccess(); return notes.delete(args); });\n`,
    limits:
      "Gates are recognised by name, and `names.gate` in the settings adds more. At least two siblings, and half of those that make such changes, must use the same one. A tool with any gate of its own is not reported.",
  },
  *checkRuns(analysis, { names }) {
    const toolsIn = (runs: readonly Run[]): Gated[] => [
      ...new Map(runs.flatMap((run) => gatedTools(run, names)).map((gated) => [gated.tool.name, gated])).values(),
    ];
    const met = toolsIn(toolRuns(analysis));
    const ungated = met.filter(({ gates }) => gates.size === 0);
    const others = ungated.some(makesChanges) ? analysis.postponed?.filter(({ entry }) => entry.kind === "tool") : [];
    const unit = [...met, ...toolsIn(others?.flatMap((other) => other.run()) ?? [])];
    for (const gated of ungated) {
      const customary = customaryGate(siblingGates(gated, unit, analysis.program, names));
      if (customary) yield reportOn(gated, customary.gate, customary.count);
    }
  },
};
