import { languageOf } from "../../languages/index.js";
import type { Change } from "../change.js";
import { isTest } from "../file-roles.js";
import type { Program } from "../program.js";
import { siteOfLine } from "../source-file.js";
import { functionsAround } from "../symbols.js";
import { namesIn, type NameTest } from "./concepts.js";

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
