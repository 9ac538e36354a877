import type { Change } from "../analysis/change.js";
import type { Analysis, Unit } from "../analysis/flow/analyse.js";
import type { Hunk } from "../analysis/hunks.js";
import type { SourceFile } from "../analysis/source-file.js";
import { functionsIn } from "../analysis/symbols.js";
import { isGameLayout } from "../analysis/units.js";
import { languageOf } from "../languages/index.js";
import { withoutRepeats, type Candidate } from "./candidate.js";
import { newFlaws } from "./difference.js";
import type { Side } from "./side.js";
import type { Sides } from "./sides.js";

/** Whether any run met a changed line. Until one does, a unit runs on the head exactly as it does on the base. */
function meetsChange(change: Change, { program, runs }: Analysis): boolean {
  const ran = new Set(runs.flatMap(({ functions }) => [...functions.keys()]));
  const isInIdleFunction = (file: SourceFile, { newStart, newLines }: Hunk): boolean => {
    const module = program.module(file.path);
    const around = (module ? functionsIn(module) : []).filter(
      ({ start, end }) => file.lines.lineAt(start) < newStart && newStart + newLines <= file.lines.lineAt(end),
    );
    return around.some((form) => !ran.has(form) && form.doc === undefined);
  };
  return runs.some(
    ({ kind, file }) => kind === "module" && change.hunksOf(file.path).some((hunk) => !isInIdleFunction(file, hunk)),
  );
}

/** Files that come, go or stop parsing change what links to what without being run. */
function changesLinking({ files, head }: Change): boolean {
  return files.some(
    ({ path, status }) =>
      isGameLayout(path) ||
      (languageOf(path) && ((status !== "modified" && status !== "added") || head.problemWith(path))),
  );
}

/** Most changes add no flaw, and it takes only the units and rules that found one in the head to show it. */
function addsNoFlaw(change: Change, { head, base }: Sides): boolean {
  const met = changesLinking(change)
    ? head.units
    : head.units.filter((unit) => meetsChange(change, head.analysisOf(unit)));
  const flaws = withoutRepeats([...met.flatMap((unit) => head.flawsIn(unit)), ...head.flawsInFiles()]);
  if (flaws.length === 0) return true;
  const flawedRoots = new Set(met.filter((unit) => head.flawsIn(unit).length > 0).flatMap(({ roots }) => roots));
  const isTwin = ({ roots }: Unit): boolean => roots.some((root) => flawedRoots.has(change.newPathOf(root)));
  const rules = [...new Set(flaws.map(({ rule }) => rule))];
  const old = [
    ...base()
      .units.filter(isTwin)
      .flatMap((unit) => base().flawsIn(unit, rules)),
    ...base().flawsInFiles(),
  ];
  return newFlaws(change, withoutRepeats(old), flaws).length === 0;
}

/** The flaws that the head has and the base has not. */
export function addedFlaws(change: Change, sides: Sides, exhaustive = false): Candidate[] {
  if (!exhaustive && addsNoFlaw(change, sides)) return [];
  const flawsOn = (side: Side, rules?: Candidate["rule"][]): Candidate[] =>
    withoutRepeats([...side.units.flatMap((unit) => side.flawsIn(unit, rules)), ...side.flawsInFiles()]);
  const flaws = flawsOn(sides.head);
  return newFlaws(change, flawsOn(sides.base(), [...new Set(flaws.map(({ rule }) => rule))]), flaws);
}
