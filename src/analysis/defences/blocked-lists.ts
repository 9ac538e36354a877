import type { Language } from "../../languages/form.js";
import { languageOf } from "../../languages/index.js";
import type { Vocabulary } from "../../settings/settings.js";
import { isOwnCode } from "../file-roles.js";
import type { Program } from "../program.js";
import type { Site } from "../source-file.js";
import { outlineOf } from "./definitions.js";
import { constantOf, shallowPlan } from "./plan.js";
import { means } from "./vocabulary.js";

const ASSIGNED_NAME = /^(?:export )?(?:const )?(\w+)[^=\n]{0,60}=/gm;

export interface BlockedList {
  readonly name: string;
  readonly site: Site;
  readonly entries: readonly string[];
}

/** The lists of blocked paths that a program's code keeps, in the languages whose parsers are loaded. */
export function blockedListsIn(
  program: Program,
  languages: ReadonlySet<Language | undefined>,
  names: Vocabulary,
): BlockedList[] {
  const paths = program.paths.filter((path) => languageOf(path) && languages.has(languageOf(path)) && isOwnCode(path));
  program.preload(paths);
  return paths.flatMap((path) => {
    const assigned = [...(program.file(path)?.text ?? "").matchAll(ASSIGNED_NAME)];
    const outline = assigned.some(([, name = ""]) => means(name, "blockedPaths", names))
      ? outlineOf(program, path)
      : undefined;
    return [...(outline?.values ?? [])].flatMap(([{ name }, expr]) => {
      if (!outline || expr.kind === "function" || !means(name, "blockedPaths", names)) return [];
      const { items = [], site } = constantOf(program, outline, expr, shallowPlan(names));
      return items.length > 0 ? [{ name, site, entries: items.flatMap(({ text }) => text || []) }] : [];
    });
  });
}
