import { functionsIn, languageOf, lastNameIn, walk, type Program } from "../../src/analysis/index.js";
import { lastPart } from "./calls.js";

const MAX_NAMES = 200;

/** The names that some functions call, and that those call in turn. A helper's own file cannot tell who calls it. */
export function namesCalledFrom(program: Program, callers: readonly string[]): Set<string> {
  const paths = program.paths.filter((path) => languageOf(path));
  program.preload(paths);
  const names = new Set(callers.map(lastPart));
  for (const name of names) {
    if (names.size > MAX_NAMES) break;
    const modules = paths.flatMap((path) => (program.file(path)?.text.includes(name) && program.module(path)) || []);
    for (const form of modules.flatMap(functionsIn).filter((each) => lastPart(each.name) === name)) {
      walk(form, (node) => {
        if (node.kind === "call" && lastNameIn(node) !== "") names.add(lastNameIn(node));
        return true;
      });
    }
  }
  return names;
}
