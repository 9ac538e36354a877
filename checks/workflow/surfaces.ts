import type { Change } from "../../src/analysis/change.js";
import { isTest } from "../../src/analysis/file-roles.js";
import type { Program } from "../../src/analysis/program.js";
import { siteOfLine } from "../../src/analysis/source-file.js";
import { functionsAround } from "../../src/analysis/symbols.js";
import { languageOf } from "../../src/languages/index.js";
import { namesIn, type NameTest } from "./names.js";

const COMMENT = /^\s*(?:\/\/|\/?\*|#)/;

function namesOnLines(program: Program, path: string | undefined, first: number, count: number): string[] {
  const file = path === undefined ? undefined : program.file(path);
  if (!file || count === 0) return [];
  const lines = Array.from({ length: count }, (_, index) => file.lines.textOf(first + index));
  const around = functionsAround(program, siteOfLine(file, first)).map(({ name }) => name);
  return [...around, ...lines.flatMap((line) => (COMMENT.test(line) ? [] : namesIn(line)))];
}

/** The surfaces whose names are on the changed lines of host code, or on the functions round them. */
export function surfacesNamed(change: Change, surfaces: Readonly<Record<string, NameTest>>): string[] {
  const files = change.files.filter(({ path }) => (languageOf(path) ?? "luau") !== "luau" && !isTest(path));
  const names = new Set(
    files.flatMap(({ path, oldPath }) =>
      change
        .hunksOf(path)
        .flatMap((hunk) => [
          ...namesOnLines(change.base, oldPath, hunk.oldStart, hunk.oldLines),
          ...namesOnLines(change.head, path, hunk.newStart, hunk.newLines),
        ]),
    ),
  );
  return Object.entries(surfaces).flatMap(([surface, isOn]) => ([...names].some(isOn) ? [surface] : []));
}
