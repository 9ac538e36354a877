import { languageOf } from "../languages/index.js";
import { isGenerated, isTest, isVendored } from "./file-roles.js";
import type { Unit } from "./flow/analyse.js";
import type { Model } from "./flow/model.js";
import { importsOf } from "./linking/imports.js";
import { platformOf, realmOf } from "./linking/realm.js";
import type { Program } from "./program.js";

/** Decides what to analyse. A game is one unit, since its scripts meet through instances; elsewhere each root is its own. */

function ownSource(program: Program, include: (path: string) => boolean, changed: ReadonlySet<string>): string[] {
  const paths = program.paths.filter(
    (path) => languageOf(path) && include(path) && (changed.has(path) || !(isVendored(path) || isGenerated(path))),
  );
  program.preload(paths);
  return paths;
}

/** The files that import any of `changed`, at any distance, and `changed` itself. */
export function dependentsOf(program: Program, paths: readonly string[], changed: Iterable<string>): Set<string> {
  const importers = new Map<string, string[]>();
  for (const path of paths) {
    const file = program.file(path);
    for (const imported of file ? importsOf(program, file) : [])
      importers.get(imported)?.push(path) ?? importers.set(imported, [path]);
  }
  const reached = new Set(changed);
  for (const path of reached) for (const importer of importers.get(path) ?? []) reached.add(importer);
  return reached;
}

export interface Selection {
  /** The paths that a change touches. They are analysed whatever their folder or header says. */
  readonly changed?: ReadonlySet<string>;
  /** Also take the units that the change cannot affect. */
  readonly everything?: boolean;
  /** Roots to take whether or not they depend on the change here: those taken on the other side. */
  readonly also?: ReadonlySet<string>;
}

export function selectUnits(
  program: Program,
  models: readonly Model[],
  { changed = new Set(), everything = false, also = new Set() }: Selection,
): Unit[] {
  const touched = [...changed, ...also];
  const languages = new Set(touched.map(languageOf));
  // A game can hold both languages, and its project files decide what links to what.
  if (
    languages.has("luau") ||
    touched.some(
      (path) =>
        /\.(?:(?:project|meta|model)\.jsonc?|luaurc|zap|blink)$/i.test(path) || platformOf(program, path) === "roblox",
    )
  )
    languages.add("luau").add("typescript");
  const paths = ownSource(program, (path) => everything || languages.has(languageOf(path)), changed);
  const mayBeRoot = (path: string): boolean =>
    changed.has(path) || !(isTest(path) || isGenerated(path, program.file(path)?.text));
  const game = paths.filter((path) => platformOf(program, path) === "roblox");
  const host = paths.filter((path) => platformOf(program, path) === "host");

  const units: Unit[] = [];
  const gameRoots = game.filter((path) => mayBeRoot(path) && realmOf(program, path) !== "client");
  if (
    gameRoots.length > 0 &&
    (everything || languages.has("luau")) &&
    models.some((model) => model.platform === "roblox")
  )
    units.push({ platform: "roblox", roots: gameRoots });

  const triggers = models.flatMap((model) => (model.platform !== "roblox" && model.triggers ? [model.triggers] : []));
  const roots = host.filter(
    (path) => mayBeRoot(path) && triggers.some((trigger) => trigger.test(program.file(path)?.text ?? "")),
  );
  const affected = everything || roots.length === 0 ? undefined : dependentsOf(program, host, changed);
  for (const root of roots)
    if (!affected || affected.has(root) || also.has(root)) units.push({ platform: "host", roots: [root] });
  return units;
}
