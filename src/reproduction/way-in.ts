import type { Entry, Event, Run } from "../analysis/flow/run.js";
import { changesState, type Effect, type MappedEntry } from "../analysis/index.js";
import { mapOf } from "../analysis/map/entry-map.js";
import { contains, type Site } from "../analysis/source-file.js";
import type { Subject } from "../review/options.js";

/** The run by which a caller reaches a finding. */
export interface WayIn {
  readonly run: Run;
  readonly entry: Entry;
  /** What the flaw lets happen. */
  readonly event: Event;
  readonly effect: Effect | undefined;
}

function runOf({ candidate: { report }, runsFor }: Subject): Run | undefined {
  if (report.run) return report.run;
  const isTraced = ({ site }: MappedEntry): boolean =>
    report.trace?.some(({ at }) => "file" in at && at.file === site.file && at.start === site.start) ?? false;
  const mapped = report.entries?.find(isTraced) ?? report.entries?.[0];
  const start = mapped?.site ?? report.trace?.[0]?.at;
  if (!start || !("file" in start)) return undefined;
  return runsFor(mapped).find(
    ({ entry }) =>
      entry?.site.file === start.file &&
      entry.site.start === start.start &&
      (!mapped || (entry.route ?? entry.label) === mapped.label),
  );
}

export function wayInTo(subject: Subject): WayIn | undefined {
  const { exposure, trace } = subject.candidate.report;
  const run = runOf(subject);
  if (!run?.entry) return undefined;
  const last = trace?.at(-1)?.at;
  const isThere = ({ site }: { site: Site }): boolean => !!last && "file" in last && contains(last, site);
  const effects = mapOf({ runs: [run], program: subject.program }, run).flatMap((entry) => entry.effects);
  const there = effects.filter(isThere);
  const likeliest = there.length > 0 ? there : effects;
  const effect =
    likeliest.findLast(changesState) ?? likeliest.findLast(({ kind }) => kind !== "call") ?? likeliest.at(-1);
  const event = exposure?.event ?? run.events.findLast(isThere) ?? run.events[effect?.index ?? -1] ?? run.events.at(-1);
  return event && { run, entry: run.entry, event, effect };
}
