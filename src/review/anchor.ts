import type { Change } from "../analysis/change.js";
import { operandsOf } from "../analysis/flow/derive.js";
import type { Run } from "../analysis/flow/run.js";
import { isInput } from "../analysis/flow/values.js";
import { isAddedLine, type Hunk } from "../analysis/hunks.js";
import { lineOf, siteOf, type Site } from "../analysis/source-file.js";
import { placeOf, type Candidate } from "./candidate.js";
import type { Anchor } from "./result.js";

/** The changed line behind a finding, and where that is in the head. */
export interface Cause {
  readonly anchor: Anchor;
  readonly headLine: number;
}

/** The hunks that fall inside a site. A deletion counts if its gap does. */
export function hunksIn(change: Change, site: Site): Hunk[] {
  const first = lineOf(site);
  const last = site.file.lines.lineAt(site.end);
  return change
    .hunksOf(site.file.path)
    .filter(({ newStart, newLines }) => newStart <= last && newStart + newLines > first);
}

function causeAt(path: string, hunk: Hunk, from = 1): Cause {
  const headLine = Math.max(hunk.newStart, hunk.newLines > 0 ? from : 0);
  return {
    anchor: hunk.newLines > 0 ? { path, line: headLine, side: "head" } : { path, line: hunk.oldStart, side: "base" },
    headLine,
  };
}

/** The code that a run went through, most suspect first: what was handed untrusted data, then the rest. */
function suspectsIn(run: Run): Site[] {
  const handed = run.events.flatMap((event) =>
    event.kind === "call" && operandsOf(event).some(isInput) ? event.targets.flatMap(({ site }) => site ?? []) : [],
  );
  const visited = [...run.functions].map(([form, file]) => siteOf(file, form));
  return [...(run.handler ? [run.handler.site] : []), ...handed, ...visited];
}

export function causeOf(change: Change, { report, path, line }: Candidate): Cause | undefined {
  const { at, removed, run, trace = [] } = report;
  const onLine = (place: { path: string; line: number }): Cause | undefined =>
    isAddedLine(change.hunksOf(place.path), place.line)
      ? { anchor: { path: place.path, line: place.line, side: "head" }, headLine: place.line }
      : undefined;
  const direct = onLine({ path, line });
  if (direct) return direct;
  if (removed) {
    const newPath = change.newPathOf(removed.file.path);
    const [first, last] = [lineOf(removed), removed.file.lines.lineAt(removed.end)];
    const hunk = change
      .hunksOf(newPath)
      .find(({ oldStart, oldLines }) => oldLines > 0 && oldStart <= last && first < oldStart + oldLines);
    if (hunk)
      return { anchor: { path: newPath, line: Math.max(first, hunk.oldStart), side: "base" }, headLine: hunk.newStart };
  }
  const within = (sites: readonly Site[], wanted: (hunk: Hunk) => boolean = () => true): Cause | undefined => {
    for (const site of sites) {
      const hunk = hunksIn(change, site).find(wanted);
      if (hunk) return causeAt(site.file.path, hunk, lineOf(site));
    }
    return undefined;
  };
  const suspects = run ? suspectsIn(run) : [];
  const wholeFiles = [...new Set(suspects.map(({ file }) => file))].map((file) => ({
    file,
    start: 0,
    end: file.text.length,
  }));
  return (
    within("file" in at ? [at] : []) ??
    trace.map((step) => onLine(placeOf(step.at))).findLast((cause) => cause) ??
    within(suspects, (hunk) => hunk.oldLines > 0) ??
    within([...suspects, ...wholeFiles])
  );
}
