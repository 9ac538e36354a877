import type { Unit } from "../analysis/analyse.js";
import type { Change } from "../analysis/change.js";
import { isVendored } from "../analysis/file-roles.js";
import { isProjectFile } from "../analysis/linking/paths.js";
import { NO_TREE, problemWithProject } from "../analysis/linking/rojo.js";
import type { Problem, Program } from "../analysis/program.js";
import type { Note } from "./result.js";

/** Says which Rojo project files could not be used. */

/** Other tools name files `*.project.json` too, so a missing `tree` counts against a change only if there was one. */
export function brokenByChange(change: Change, path: string): Problem | undefined {
  const problem = problemWithProject(change.head, path);
  const oldPath = change.fileAt(path)?.oldPath;
  return problem === NO_TREE && (oldPath === undefined || problemWithProject(change.base, oldPath))
    ? undefined
    : problem;
}

/** Nothing unless a game was analysed. */
export function projectNotes(program: Program, units: readonly Unit[]): Note[] {
  if (!units.some(({ platform }) => platform === "roblox")) return [];
  return [...program.tree.entries.keys()].flatMap((path) => {
    const problem = isProjectFile(path) && !isVendored(path) ? problemWithProject(program, path) : undefined;
    if (!problem) return [];
    const reason = `${problem.reason}, so scripts were placed and linked by their folders, and a \`require\` may have been missed`;
    return [{ path, line: problem.line, reason }];
  });
}
