import { Program } from "../analysis/program.js";
import type { Tree } from "../analysis/tree.js";
import { Nesting } from "../languages/parse-error.js";
import { DEFAULT_LIMITS, type Limits } from "../settings/limits.js";
import type { Settings } from "../settings/settings.js";
import type { ReviewCache } from "./cache.js";
import type { Progress } from "./side.js";

export interface Options {
  readonly settings: Settings;
  readonly limits?: Limits;
  /** Pass the same one again to reuse parsed files and the flaws of the base. */
  readonly cache?: ReviewCache;
  readonly progress?: Progress;
}

export function openProgram(tree: Tree, { limits = DEFAULT_LIMITS, cache }: Options): Program {
  Nesting.limit = limits.nesting;
  return new Program(tree, limits.fileBytes, cache);
}

export interface ReviewOptions extends Options {
  /** Analyse all of both sides, not only what the change can affect. The findings are the same. */
  readonly exhaustive?: boolean;
}
