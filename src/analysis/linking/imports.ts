import type { Program } from "../program.js";
import type { SourceFile } from "../source-file.js";
import { resolveTypeScript, typeScriptSpecifiers } from "./typescript.js";

/** The file that an import names, or nothing for a library. Luau's `require` takes a value, so it is linked as it runs. */
export function resolveImport(program: Program, from: SourceFile, specifier: string): string | undefined {
  return resolveTypeScript(program, from.path, specifier);
}

/** How a package's own file would import its member `name` as a module. Only Python has such members. */
export function submoduleSpecifier(file: SourceFile, name: string): string | undefined {
  return file.path.endsWith("__init__.py") ? `.${name}` : undefined;
}

/** The files that `file` may import. */
export function importsOf(program: Program, file: SourceFile): string[] {
  return typeScriptSpecifiers(file.text).flatMap((specifier) => resolveImport(program, file, specifier) ?? []);
}
