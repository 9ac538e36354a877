import type { Language } from "../../../languages/form.js";
import { languageOf } from "../../../languages/index.js";
import type { Settings } from "../../../settings/settings.js";
import { isOwnCode } from "../../file-roles.js";
import { withinBudget } from "../../map/diagram.js";
import { rowOf } from "../../map/function/reader.js";
import { byOf, partsOf, textIn } from "../../map/function/spelling.js";
import { means } from "../../names.js";
import type { Program } from "../../program.js";
import type { Site } from "../../source-file.js";
import { shallowPlan } from "./plans.js";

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
  settings: Settings,
): BlockedList[] {
  const isBlocked = (name = ""): boolean => means(name, "blockedPaths", settings.names);
  const paths = program.paths.filter((path) => languageOf(path) && languages.has(languageOf(path)) && isOwnCode(path));
  program.preload(paths);
  return paths.flatMap((path) => {
    const file = program.file(path);
    const form =
      [...(file?.text ?? "").matchAll(ASSIGNED_NAME)].some(([, name]) => isBlocked(name)) && program.module(path)?.main;
    const row =
      file && form ? withinBudget(() => rowOf(program, "host", { file, form }, shallowPlan(settings))) : undefined;
    return (row?.steps ?? []).flatMap(({ kind, name, fields, site }) => {
      const list = kind === "bind" && isBlocked(name) ? fields.get(name) : undefined;
      const entries = byOf(list) === "list" ? partsOf(list).flatMap((item) => textIn(item) ?? []) : [];
      return entries.length > 0 ? [{ name, site: list?.site ?? site, entries }] : [];
    });
  });
}
