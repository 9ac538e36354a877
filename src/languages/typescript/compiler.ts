import { createRequire } from "node:module";
import type { ts as Compiler } from "ts-morph";
import { requireCached } from "../../code-cache.js";

export type { Compiler };

let loaded: typeof Compiler | undefined;

/** The compiler that ts-morph ships, without ts-morph's wrappers: they are slow to load and slower to walk. */
export function compiler(): typeof Compiler {
  const besideTsMorph = (): NodeJS.Require => createRequire(createRequire(import.meta.url).resolve("ts-morph"));
  return (loaded ??= requireCached(besideTsMorph().resolve("@ts-morph/common/dist/typescript.js")) as typeof Compiler);
}
