import type { Program } from "../program.js";
import type { SourceFile } from "../source-file.js";
import { folderOf } from "./paths.js";
import { pythonSpecifiers, resolvePython } from "./python.js";
import { resolveTypeScript, typeScriptSpecifiers } from "./typescript.js";

const resolved = (): Map<string, string | undefined> => new Map();

/** The file that an import names, or nothing for a library. Luau's `require` takes a value, so it is linked as it runs. */
export function resolveImport(program: Program, from: SourceFile, specifier: string): string | undefined {
  const cache = program.once(resolved);
  const key = `${from.language ?? ""}\0${folderOf(from.path)}\0${specifier}`;
  if (!cache.has(key))
    cache.set(key, (from.language === "python" ? resolvePython : resolveTypeScript)(program, from.path, specifier));
  const path = cache.get(key);
  // A script named after the library that it imports means the library.
  return path === from.path && !specifier.startsWith(".") ? undefined : path;
}

/** The files that `file` may import. */
export function importsOf(program: Program, file: SourceFile): string[] {
  const specifiers = (file.language === "python" ? pythonSpecifiers : typeScriptSpecifiers)(file.text);
  return specifiers.flatMap((specifier) => resolveImport(program, file, specifier) ?? []);
}
