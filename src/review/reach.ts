import type { Analysis } from "../analysis/analyse.js";
import type { Change } from "../analysis/change.js";
import type { Hunk } from "../analysis/hunks.js";
import { platformOf } from "../analysis/linking/realm.js";
import type { Roots } from "../analysis/roots.js";
import type { SourceFile } from "../analysis/source-file.js";
import { writtenFunctionsIn } from "../analysis/symbols.js";
import { isGameLayout } from "../analysis/units.js";
import { languageOf } from "../languages/index.js";

/** Whether any run met a changed line. Until one does, a unit runs on the head exactly as it does on the base. */
export function meetsChange(change: Change, { program, runs }: Analysis): boolean {
  const ran = new Set(runs.flatMap(({ functions }) => [...functions.keys()]));
  const isInIdleFunction = (file: SourceFile, { newStart, newLines }: Hunk): boolean => {
    const module = program.module(file.path);
    const around = (module ? writtenFunctionsIn(module) : []).filter(
      ({ start, end }) => file.lines.lineAt(start) < newStart && newStart + newLines <= file.lines.lineAt(end),
    );
    return around.some((form) => !ran.has(form) && form.doc === undefined);
  };
  return runs.some(
    ({ kind, file }) => kind === "module" && change.hunksOf(file.path).some((hunk) => !isInIdleFunction(file, hunk)),
  );
}

/** Whether some file that is gone, or that no longer parses, changes what an unchanged file links to. */
export function changesLinking(change: Change, baseRoots: Roots): boolean {
  return change.files.some(({ path, oldPath = path, status }) => {
    const language = languageOf(oldPath);
    if (isGameLayout(path) || (languageOf(path) && change.head.problemWith(path))) return true;
    if (!language || status === "modified" || status === "added") return false;
    // A script is found by its place, which only a run can follow.
    if (platformOf(change.base, oldPath) === "roblox") return true;
    const importers = baseRoots.graphOf(language).importers.get(oldPath) ?? [];
    return importers.some((importer) => !change.fileAt(change.newPathOf(importer)));
  });
}
