import { isTest } from "../../src/analysis/file-roles.js";
import type { Event, Run } from "../../src/analysis/flow/run.js";
import { labelOf, termsOf } from "../../src/analysis/flow/terms.js";
import { entriesOf } from "../../src/analysis/models/literals.js";
import { originalOf } from "../../src/analysis/models/schemas/signature.js";
import { toolAt } from "../../src/analysis/models/tools/identify.js";
import type { Tool } from "../../src/analysis/models/tools/tool.js";
import type { Program } from "../../src/analysis/program.js";
import type { SourceFile } from "../../src/analysis/source-file.js";
import { anyWord, isListed, phraseOf } from "../../src/analysis/words.js";
import type { Vocabulary } from "../../src/settings/settings.js";

/** Finds the checks that stand between a tool's caller and its effect. */

const RIGHT =
  "(?:auth|authori[sz]ed|authori[sz]ation|permissions?|permitted|scopes?|admin|access|writes?|writable|allowed|read ?only)";
const GATE_FUNCTION = anyWord(
  `(?:check|require|requires|assert|ensure|enforce|verify|guard|with|reject if|deny if|needs)(?: \\w+){0,2} ${RIGHT}`,
  "(?:ask|get|request|require|requires|check|await|with|needs|prompt)(?: \\w+){0,2} (?:consent|confirm|confirmation|approval|user input)",
  "^confirm(?: \\w+)?$|^elicit(?: input)?$|^authori[sz]e$|^can (?:write|access)$|write (?:gate|guard)",
);
/** A check of one argument, which a tool that takes no such argument has no use for. */
const OF_ARGUMENT = anyWord("paths?|roots?|dirs?|director(?:y|ies)|folders?|files?|hosts?|urls?|domains?|extensions?");
const GATE_SETTING = anyWord("read ?only", "(?:allow|enable)d? (?:writes?|destructive)", "writes? (?:enabled|allowed)");
const IDENTIFIER = /\b[A-Za-z_]\w*(?=\()|(?<=@)\w+/g;
const DECLARES_TOOL = /^\s*@(?:\w+\.)?tool\b|^TOOL_SPEC\b|\b(?:registerTool|addTool|tool)\(/m;

export interface Gated {
  readonly tool: Tool;
  readonly run: Run;
  readonly gates: Set<string>;
}

const isGate = (name: string, names: Vocabulary): boolean =>
  (GATE_FUNCTION.test(phraseOf(name)) && !OF_ARGUMENT.test(phraseOf(name))) || isListed(name, names.gate);

export function gatesNamedIn(text: string, names: Vocabulary): string[] {
  return [...new Set(text.match(IDENTIFIER))].filter((name) => isGate(name, names));
}

function gateAt(event: Event, names: Vocabulary): string | undefined {
  if (event.kind === "call") return isGate(event.method, names) ? event.method : undefined;
  if (event.kind !== "test" || event.value.marks !== 0) return undefined;
  const labels = termsOf(event.value).map((term) => (term.kind === "constant" ? String(term.value) : labelOf(term)));
  return labels.find((label) => /^[\w.]+$/.test(label) && GATE_SETTING.test(phraseOf(label)));
}

/** Decorators, wrappers and options, which stand before the handler's first line. */
function gatesAround({ entry, handler }: Run, tool: Tool, names: Vocabulary): string[] {
  const wrappers = handler ? [handler.frame.form.name, handler.frame.closure?.frame.form.name ?? ""] : [];
  const original = handler && originalOf(handler);
  const before =
    entry && original?.site.file === entry.site.file
      ? entry.site.file.text.slice(entry.site.start, original.site.start)
      : "";
  const options = entriesOf(tool.definition).map(([key]) => key);
  return [...[...wrappers, ...options].filter((name) => isGate(name, names)), ...gatesNamedIn(before, names)];
}

/** The tools that a run serves, each with the gates that it passes. One before the dispatch counts for all. */
export function gatedTools(run: Run, names: Vocabulary): Gated[] {
  const tools = new Map<string, Gated>();
  const gatedAt = (point: Parameters<typeof toolAt>[0]): Gated | undefined => {
    const tool = toolAt(point);
    if (tool && !tools.has(tool.name))
      tools.set(tool.name, { tool, run, gates: new Set(gatesAround(run, tool, names)) });
    return tool && tools.get(tool.name);
  };
  // A helper that every tool calls tests the same thing each time.
  const settings = new Map<string, string | undefined>();
  const rememberedGateAt = (event: Event): string | undefined => {
    if (event.kind !== "test") return gateAt(event, names);
    const place = `${event.site.file.path} ${event.site.start} ${event.stack?.site.start ?? ""}`;
    if (!settings.has(place)) settings.set(place, gateAt(event, names));
    return settings.get(place);
  };
  for (const event of run.events) {
    const gate = rememberedGateAt(event);
    if (gate !== undefined) gatedAt(event)?.gates.add(gate);
    else if ((event.stack?.depth ?? 0) <= 2 && event.kind === "call") gatedAt(event);
  }
  const common = tools.get("")?.gates ?? [];
  return [...tools.values()]
    .filter(({ tool }) => tool.name !== "")
    .map((gated) => ({ ...gated, gates: new Set([...gated.gates, ...common]) }));
}

/** The other files in a file's folder that declare tools. */
export function siblingsOf(program: Program, { path, language }: SourceFile): SourceFile[] {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const paths = program.paths.filter(
    (other) => other !== path && other.startsWith(folder) && !other.includes("/", folder.length) && !isTest(other),
  );
  program.preload(paths);
  return paths
    .flatMap((other) => program.file(other) ?? [])
    .filter((file) => file.language === language && DECLARES_TOOL.test(file.text));
}
