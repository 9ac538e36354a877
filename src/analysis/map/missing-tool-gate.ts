import { posix } from "node:path";
import { changesState } from "./effect.js";
import type { MappedEntry } from "./entry-map.js";
import { sidesOf } from "./formula.js";
import { guardsOf, type Guard } from "./guards.js";
import type { ProjectMap } from "./project-map.js";
import { describe } from "./terms.js";
import type { ServedTool } from "./tools.js";

/** A tool that makes changes without the gate that the tools beside it pass. */

const MIN_SIBLINGS = 2;

export interface SkippedGate {
  readonly gate: string;
  /** How many siblings pass it. */
  readonly count: number;
}

const toolsOf = (entries: readonly MappedEntry[]): ServedTool[] => [
  ...new Map(entries.flatMap(({ tools = [] }) => tools).map((tool) => [`${tool.server} ${tool.name}`, tool])).values(),
];

const runsPrograms = ({ effects }: ServedTool): boolean => effects.some(({ resource }) => /^(?:shell|code)$|process$/.test(resource));

/** The tools of its own server. Where each tool has a file to itself, those of its folder. */
function siblingsOf(tool: ServedTool, map: ProjectMap): ServedTool[] {
  const others = (resource?: string): ServedTool[] =>
    map.once(toolsOf, resource).filter(({ name }) => name !== tool.name);
  const served = tool.changes ? others().filter(({ server, changes }) => changes && server === tool.server) : [];
  if (served.length > 0) return served;
  // In a large project, peers are looked for in the files that spell these.
  const launchers = ["shell", tool.site.file.language === "python" ? "subprocess" : "childprocess"];
  const alike = tool.runsText ? [...new Set(launchers.flatMap((name) => others(name)))].filter(runsPrograms) : others().filter(({ changes }) => changes);
  return alike.filter(({ site }) => posix.dirname(site.file.path) === posix.dirname(tool.site.file.path));
}

/** The named gate that at least half of the siblings pass. */
function customaryGate(siblings: readonly ServedTool[]): SkippedGate | undefined {
  const counts = new Map<string, number>();
  for (const gate of siblings.flatMap(({ gates }) => gates)) counts.set(gate, (counts.get(gate) ?? 0) + 1);
  const [gate, count] = [...counts].sort(([, a], [, b]) => b - a)[0] ?? ["", 0];
  return count >= MIN_SIBLINGS && count * 2 >= siblings.length ? { gate, count } : undefined;
}

/** A test of the environment, whatever it is called, without which no sibling changes a store. */
function sharedSwitch(tool: ServedTool, siblings: readonly ServedTool[]): SkippedGate | undefined {
  const switchesOf = ({ effects }: ServedTool): (Guard | undefined)[] =>
    effects.filter(changesState).map((effect) => guardsOf(effect).switches?.[0]);
  const theirs = switchesOf(tool).includes(undefined) ? siblings.flatMap((other) => switchesOf(other).slice(0, 1)) : [];
  const [first] = theirs;
  if (!first || theirs.length < MIN_SIBLINGS || theirs.includes(undefined)) return undefined;
  const variable = sidesOf(first.atom).find(({ kind }) => kind !== "constant") ?? first.atom.left;
  return { gate: describe(variable), count: theirs.length };
}

export function gateSkippedBy(tool: ServedTool, map: ProjectMap): SkippedGate | undefined {
  if (!tool.changes && !tool.runsText) return undefined;
  const siblings = siblingsOf(tool, map);
  return (tool.gates.length === 0 ? customaryGate(siblings) : undefined) ?? sharedSwitch(tool, siblings);
}
