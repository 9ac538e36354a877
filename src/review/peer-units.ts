import type { Unit } from "../analysis/analyse.js";
import { memoized } from "../analysis/memoized.js";
import type { Program } from "../analysis/program.js";
import type { Roots } from "../analysis/roots.js";
import type { SourceFile } from "../analysis/source-file.js";
import { languageOf } from "../languages/index.js";

/** Puts a large project's units in the order in which they are worth running to find a path's peers. */

const plain = (text: string): string => text.toLowerCase().replace(/[_-]/g, "");
const lettersOf = memoized(({ text }: SourceFile): string => plain(text));

/** `policy` is also spelled `policies`. */
export const spells = (code: SourceFile | string, resource: string): boolean =>
  (typeof code === "string" ? plain(code) : lettersOf(code)).includes(resource.replace(/y$/, ""));

const rootOf = ({ roots: [root = ""] }: Unit): string => root;

/** By the length of the path that they share with `near`. */
export function nearestFirst(units: readonly Unit[], near: string): Unit[] {
  const shared = (path: string): number => path.split("/").findIndex((part, at) => part !== near.split("/")[at]);
  const rank = (unit: Unit): number => (rootOf(unit) === near ? Infinity : shared(rootOf(unit)));
  return units.toSorted((a, b) => rank(b) - rank(a));
}

/** The units whose code spells a resource's name, or imports code that does, fewest imports away first. */
export function unitsNaming(resource: string, units: readonly Unit[], program: Program, roots: Roots): Unit[] {
  const language = languageOf(units[0] ? rootOf(units[0]) : "");
  const naming = [...new Set([...units.map(rootOf), ...roots.graphOf(language).files])].filter((path) => {
    const file = program.file(path);
    return file !== undefined && spells(file, resource);
  });
  const byRoot = new Map(units.map((unit) => [rootOf(unit), unit]));
  return [...roots.dependentsOf(naming, language)].flatMap((path) => byRoot.get(path) ?? []);
}
