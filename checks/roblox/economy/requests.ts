import {
  fingerprintOfRequest,
  isInput,
  requestOf,
  stringOf,
  subjectOf,
  triggerOf,
  WORD,
  wordsAt,
  type Event,
  type Flow,
  type GameEffect,
  type Site,
  type Value,
} from "../../../src/analysis/index.js";
import { SEVERITIES } from "../../../src/settings/settings.js";
import type { Report, Severity } from "../../rule.js";
import { traceTo } from "../../trace.js";

/** The request behind an event: what it is called, how a client makes it, and how to report it once. */

/** The request in prose: "`Shop` (`buy`)". */
export function describeRequest(event: Event, [label, ...actions]: readonly string[] = requestOf(event)): string {
  const name =
    label && event.run.entry?.kind !== "chat" ? `\`${label}\`` : `this ${event.run.entry?.kind ?? "remote"} handler`;
  return actions.length > 0 ? `${name} (\`${actions.join(" ")}\`)` : name;
}

/** The client's line that reaches `event`, with `payload` where the flow starts. */
export function callFor(event: Event, flow?: Flow, payload = ""): string {
  const { entry, args } = event.run;
  if (!entry) return `remote.OnClientInvoke = function() return ${payload} end`;
  const selectors = wordsAt(event);
  const spelled = (args?.args ?? []).filter(isInput).map((arg) => {
    if (arg === flow?.input) return nested(subjectOf(flow), payload, event.site);
    return selectors.has(arg) ? `"${selectors.get(arg) ?? ""}"` : arg.label;
  });
  const given = spelled.slice(0, spelled.findLastIndex((text) => text !== undefined) + 1);
  return triggerOf(entry, given.map((text) => text ?? "_").join(", "));
}

function nested(subject: Value, payload: string, site: Site): string {
  if (subject.kind !== "member") return payload;
  const key = stringOf(subject.key);
  const field =
    key && WORD.test(key) ? inLanguage(site, `{ ${key} = ${payload} }`, `{ ${key}: ${payload} }`) : undefined;
  return nested(subject.object, field ?? inLanguage(site, `{ ${payload} }`, `[${payload}]`), site);
}

export function inLanguage({ file }: Site, luau: string, typescript: string): string {
  return file.language === "luau" ? luau : typescript;
}

/** A client's line and, as a comment, what comes of it. */
export function reproduction(site: Site, line: string, outcome: string): string {
  return `${line}\n${inLanguage(site, "--", "//")} ${outcome}`;
}

/** The parts of a report that every finding about a request has. */
export function located(event: Event, note: string, flow?: Flow): Pick<Report, "at" | "run" | "identity" | "trace"> {
  return { at: event.site, run: event.run, identity: fingerprintOfRequest(event), trace: traceTo(event, note, flow) };
}

/** The most severe of each group, the earliest among equals. */
export function worstOfEach<T extends { severity: Severity }>(items: readonly T[], groupOf: (item: T) => string): T[] {
  const worst = new Map<string, T>();
  for (const item of items) {
    const group = groupOf(item);
    const known = worst.get(group);
    if (!known || SEVERITIES.indexOf(item.severity) > SEVERITIES.indexOf(known.severity)) worst.set(group, item);
  }
  return [...worst.values()];
}

/** For each request, the most severe item that `holds`. The test is costly, so it is made as seldom as it can be. */
export function oncePerRequest<T extends { readonly effect: GameEffect; readonly severity?: Severity }>(
  items: readonly T[],
  holds: (item: T) => boolean = () => true,
): T[] {
  const found = new Map<string, T>();
  const rankOf = ({ severity = "high" }: T): number => SEVERITIES.indexOf(severity);
  for (const item of items.toSorted((a, b) => rankOf(b) - rankOf(a))) {
    const request = item.effect.request.join();
    // Words that are compared on the way, such as a plot's name, can make many requests of one path through the code.
    const isSamePath = ({ effect }: T): boolean => wayOf(effect) === wayOf(item.effect) && effect.via.length > 0;
    if (!found.has(request) && ![...found.values()].some(isSamePath) && holds(item)) found.set(request, item);
  }
  return [...found.values()];
}

/** The calls that lead to an effect, from the one at `from` on. */
export const wayOf = ({ site, via }: GameEffect, from = 0): string =>
  [...via.slice(from), site].map(({ file, start }) => `${file.path}:${start}`).join();
