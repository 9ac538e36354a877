import { closest } from "fastest-levenshtein";
import { rules } from "../../checks/index.js";
import type { Program } from "../analysis/program.js";
import { phraseOf } from "../analysis/words.js";
import { languageOf } from "../languages/index.js";
import { pathMatcher } from "../settings/globs.js";
import { parseSettings } from "../settings/parse.js";
import type { LayerSettings } from "../settings/schema.js";
import { SETTINGS_PATH, type Settings } from "../settings/settings.js";
import type { Note } from "./result.js";

/** A misspelt name turns its rule off without a sound, so each name in the settings is looked for in the code. */

interface Mention {
  readonly key: string;
  readonly name: string;
}

const NAME = /^[\w$.: -]+$/;
const MAX_WORD_LENGTH = 60;
/** A longer word is more likely to be a credential than a name. */
const WORD = new RegExp(`(?<![\\w$])[A-Za-z_$][\\w$]{0,${MAX_WORD_LENGTH}}(?![\\w$])`, "g");

function mentionsIn({ houseRules = [], guarded = {}, models = {}, economy = {} }: LayerSettings | Settings): Mention[] {
  const under = (key: string, names: readonly (string | undefined)[]): Mention[] =>
    names.flatMap((name) => (name === undefined ? [] : { key, name }));
  return [
    ...Object.entries(economy).flatMap(([key, names]) => under(`economy.${key}`, names)),
    ...houseRules.flatMap(({ mustCall, call, write, onlyFrom = [], in: globs = [] }) => [
      // `neverCall` is kept when nothing matches it, and `onlyFrom` may also hold labels and paths.
      ...under("houseRules", [mustCall, call, write, ...onlyFrom.filter((door) => NAME.test(door))]),
      ...under(
        "in",
        globs.filter((glob) => !glob.startsWith("!")),
      ),
    ]),
    ...Object.entries(guarded).flatMap(([key, names]) => under(`guarded.${key}`, names)),
    ...Object.entries(models as Record<string, readonly { function: string }[]>).flatMap(([key, rows]) =>
      under(
        `models.${key}`,
        rows.map((row) => row.function),
      ),
    ),
  ];
}

/** The words of the source and of its paths, since a module is named by its file. */
function wordsIn(program: Program): Set<string> {
  const paths = program.paths.filter((path) => languageOf(path));
  program.preload(paths);
  return new Set(paths.flatMap((path) => `${path} ${program.file(path)?.text ?? ""}`.match(WORD) ?? []));
}

function nearestTo({ key, name }: Mention, program: Program): string | undefined {
  if (key === "in") {
    if (program.paths.some(pathMatcher([name]))) return undefined;
    const folders = new Set(program.paths.map((path) => path.replace(/\/[^/]*$/, "/**")));
    return folders.size > 0 ? closest(name, [...folders]) : "";
  }
  const words = program.once(wordsIn);
  const parts = name.replace(/^node:|\(\)$/g, "").split(/[.:]/);
  // These lists match a name in any style of spelling.
  const isLoose = key.startsWith("guarded.");
  const isKnown = (part: string): boolean =>
    words.has(part) ||
    !/^[\w$ ]+$/.test(part) ||
    (isLoose && [...words].some((word) => phraseOf(word) === phraseOf(part)));
  if (parts.every(isKnown)) return undefined;
  return words.size > 0 ? parts.map((part) => (isKnown(part) ? part : closest(part, [...words]))).join(".") : "";
}

/** It covers the settings in force and the tree's own file, which in a review is not yet in force. */
export function unmatchedNames(program: Program, settings: Settings): Note[] {
  const text = program.file(SETTINGS_PATH)?.text ?? "";
  const own =
    text === ""
      ? {}
      : parseSettings(
          text,
          rules.map(({ id }) => id),
        ).settings;
  const mentions = new Map([...mentionsIn(settings), ...mentionsIn(own)].map((each) => [each.name, each]));
  const byLine = new Map<number | undefined, string[]>();
  for (const mention of mentions.values()) {
    const nearest = nearestTo(mention, program);
    if (nearest === undefined) continue;
    const { key, name } = mention;
    const line = text.split("\n").findIndex((each) => each.replace(/#.*/, "").includes(name)) + 1 || undefined;
    const advice = nearest === "" ? "" : ` The nearest is \`${nearest}\`.`;
    byLine.set(line, [
      ...(byLine.get(line) ?? []),
      `names \`${name}\` under \`${key}\`, which matches nothing.${advice}`,
    ]);
  }
  return [...byLine].map(([line, reasons]) => ({ path: SETTINGS_PATH, line, reason: reasons.join(" It also ") }));
}
