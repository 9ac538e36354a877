import type { Language } from "../../languages/form.js";
import { languageOf } from "../../languages/index.js";
import { isGenerated, isOwnCode, isVendored } from "../file-roles.js";
import type { Program } from "../program.js";
import { importsOf } from "./imports.js";

type Importers = ReadonlyMap<string, readonly string[]>;

/** The project's own source, and whatever that imports from any folder, each with the files that import it. */
function index(program: Program, language: Language): Importers {
  const own = program.paths.filter((path) => languageOf(path) === language && !isVendored(path) && !isGenerated(path));
  program.preload(own);
  const importers = new Map(own.map((path) => [path, [] as string[]]));
  for (const path of importers.keys()) {
    const file = program.file(path) ?? program.oversize(path);
    for (const imported of new Set(file ? importsOf(program, file) : [])) {
      if (!importers.has(imported)) importers.set(imported, []);
      importers.get(imported)?.push(path);
    }
  }
  return importers;
}

const ofTypeScript = (program: Program): Importers => index(program, "typescript");
const ofPython = (program: Program): Importers => index(program, "python");

/** Luau has none: its `require` is linked as it runs. */
export function importersIn(program: Program, language: Language | undefined): Importers {
  if (language === "typescript") return program.once(ofTypeScript);
  return language === "python" ? program.once(ofPython) : new Map();
}

/** A file and those that import it, at any distance. */
export function withImporters(program: Program, path: string): Set<string> {
  const importers = importersIn(program, languageOf(path));
  const reached = new Set([path]);
  for (const file of reached) for (const importer of importers.get(file) ?? []) reached.add(importer);
  return reached;
}

/** What the project's own code imports is part of the product too, whatever its folder. */
export const isProductCode = (program: Program, path: string): boolean =>
  isOwnCode(path) || [...withImporters(program, path)].some(isOwnCode);
