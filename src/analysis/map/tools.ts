import type { Vocabulary } from "../../settings/settings.js";
import { operandsOf } from "../flow/derive.js";
import { libraryCalls } from "../flow/events.js";
import { flowsInto } from "../flow/flows.js";
import type { Event, Run } from "../flow/run.js";
import { labelOf, termsOf } from "../flow/terms.js";
import { originalOf } from "../models/decorators.js";
import { entriesOf } from "../models/literals.js";
import { feedsProcess } from "../models/sinks/processes.js";
import { sinksAt } from "../models/sinks/index.js";
import { toolAt } from "../models/tools/identify.js";
import { saysItChanges, type Tool } from "../models/tools/tool.js";
import { namesGate, namesGateSetting, namesLogger, namesReading } from "../names.js";
import type { Site } from "../source-file.js";
import { changesState, type Effect } from "./effect.js";

/** An agent's tool on the map. */
export interface ServedTool {
  readonly name: string;
  /** Where it is declared. */
  readonly site: Site;
  /** The root of the unit that serves it. */
  readonly server: string;
  readonly effects: readonly Effect[];
  /** By what it says of itself, or by what it does to a store. */
  readonly changes: boolean;
  /** The caller's own text is a command, or is fed to one. */
  readonly runsText: boolean;
  /** The checks on its way that are named as gates. Consent has no shape: it is whatever a library's prompt answers. */
  readonly gates: readonly string[];
}

const CALLED = /\b[A-Za-z_]\w*(?=\()|(?<=@)\w+/g;

function settingTestedAt(event: Event): string | undefined {
  if (event.kind !== "test" || event.value.marks !== 0) return undefined;
  const labels = termsOf(event.value).map((term) => (term.kind === "constant" ? String(term.value) : labelOf(term)));
  return labels.find((label) => /^[\w.()]+$/.test(label) && namesGateSetting(label));
}

/** Decorators, wrappers and options, which stand before the handler's first line. */
function namesAround({ entry, handler }: Run, { definition }: Tool): string[] {
  const wrappers = handler ? [handler.frame.form.name, handler.frame.closure?.frame.form.name ?? ""] : [];
  const original = handler && originalOf(handler);
  const before =
    entry && original?.site.file === entry.site.file
      ? entry.site.file.text.slice(entry.site.start, original.site.start)
      : "";
  return [...wrappers, ...entriesOf(definition).map(([key]) => key), ...(before.match(CALLED) ?? [])];
}

function runsCallersText(run: Run): boolean {
  return libraryCalls(run).some((call) => {
    const commands = sinksAt(call).flatMap(({ kind, value }) => (kind === "shell" ? [value] : []));
    return (feedsProcess(call) ? operandsOf(call) : commands)
      .flatMap((value) => flowsInto(value, call))
      .some(({ proofs }) => !proofs.has("allow-listed") && !proofs.has("number"));
  });
}

/** The tools that a run serves, each with the gates that it passes. One before the dispatch counts for all. */
export function toolsServedBy(run: Run, effects: readonly Effect[], server: string, names: Vocabulary): ServedTool[] {
  const seen = new Map<string, { tool: Tool; gates: string[]; effects: Effect[] }>();
  const seenAt = (event: Event | undefined): ReturnType<typeof seen.get> => {
    const tool = event && toolAt(event);
    if (tool && !seen.has(tool.name))
      seen.set(tool.name, {
        tool,
        gates: namesAround(run, tool).filter((name) => namesGate(name, names)),
        effects: [],
      });
    return tool && seen.get(tool.name);
  };
  // A helper that every tool calls tests the same thing each time.
  const settings = new Map<string, string | undefined>();
  const gateAt = (event: Event): string | undefined => {
    if (event.kind === "call") return namesGate(event.method, names) ? event.method : undefined;
    const place = `${event.site.file.path} ${event.site.start} ${event.stack?.site.start ?? ""}`;
    if (!settings.has(place)) settings.set(place, settingTestedAt(event));
    return settings.get(place);
  };
  for (const event of run.events.filter(({ kind }) => kind === "call" || kind === "test")) {
    const gate = gateAt(event);
    if (gate !== undefined) seenAt(event)?.gates.push(gate);
    else if ((event.stack?.depth ?? 0) <= 2 && event.kind === "call") seenAt(event);
  }
  for (const effect of effects)
    if (effect.kind === "danger" || (changesState(effect) && !namesLogger(effect.name)))
      seenAt(run.events[effect.index])?.effects.push(effect);
  const runsText = run.entry?.label !== "" && runsCallersText(run);
  // A tool that only reads may still fill a cache in memory.
  const isChange = (effect: Effect, { name }: Tool): boolean =>
    changesState(effect) && (run.events[effect.index]?.kind === "call" || !namesReading(name));
  return [...seen.values()]
    .filter(({ tool }) => tool.name !== "")
    .map(({ tool, gates, effects: own }) => ({
      name: tool.name,
      site: tool.site,
      server,
      effects: own,
      changes: saysItChanges(tool) || own.some((effect) => isChange(effect, tool)),
      runsText,
      gates: [...new Set([...gates, ...(seen.get("")?.gates ?? [])])],
    }));
}
