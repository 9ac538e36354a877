import { posix } from "node:path";
import { importsLauncher } from "../models/sinks/processes.js";
import { namesAChange } from "../names.js";
import type { SourceFile } from "../source-file.js";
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

/** The tools of its own server. Where each tool has a file to itself, those of its folder that do the same kind of thing. */
function siblingsOf({ name, site, server, changes, runsText }: ServedTool, map: ProjectMap): ServedTool[] {
  const toolsIn = (isWanted: (root: SourceFile) => boolean): ServedTool[] =>
    toolsOf(map.entriesFrom(isWanted)).filter((other) => other.name !== name);
  const served = changes ? toolsIn(({ path }) => path === server).filter((other) => other.changes) : [];
  if (served.length > 0) return served;
  const isAlike = ({ path, text }: SourceFile): boolean =>
    runsText ? importsLauncher(text) : namesAChange(posix.basename(path));
  return toolsIn((root) => posix.dirname(root.path) === posix.dirname(site.file.path) && isAlike(root));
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
