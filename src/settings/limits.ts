import type { ResourceLimits } from "node:worker_threads";
import { UserError } from "../errors.js";

const MIB = 2 ** 20;

/** Above one of these, the file or the review is unreviewed. They are the operator's to set, not a repository's. */
export interface Limits {
  readonly fileBytes: number;
  readonly placeBytes: number;
  readonly unpackedPlaceBytes: number;
  readonly nesting: number;
  readonly changedFiles: number;
  readonly reviewSeconds: number;
  readonly reviewMemoryBytes: number;
  readonly settingsBytes: number;
  /** Past either of these a finding has no fix, and is reviewed all the same. */
  readonly fixSeconds: number;
  readonly fixTrials: number;
}

export function limitsFrom(env: Readonly<Record<string, string | undefined>>): Limits {
  const limit = (name: string, fallback: number): number => {
    const text = env[`GATEHOUSE_MAX_${name}`];
    const value = text ? Number(text) : fallback;
    if (!(value > 0 && Number.isFinite(value)))
      throw new UserError(`GATEHOUSE_MAX_${name} must be a positive number, not "${text ?? ""}".`);
    return value;
  };
  return {
    fileBytes: limit("FILE_MIB", 2) * MIB,
    placeBytes: limit("PLACE_MIB", 50) * MIB,
    unpackedPlaceBytes: limit("UNPACKED_PLACE_MIB", 250) * MIB,
    nesting: limit("NESTING", 500),
    changedFiles: limit("CHANGED_FILES", 10_000),
    reviewSeconds: limit("REVIEW_SECONDS", 300),
    reviewMemoryBytes: limit("REVIEW_MEMORY_MIB", 2048) * MIB,
    settingsBytes: limit("SETTINGS_KIB", 256) * 1024,
    fixSeconds: limit("FIX_SECONDS", 20),
    fixTrials: limit("FIX_TRIALS", 12),
  };
}

/** For a thread that analyses. With Node's small young generation it would copy each run's values again and again. */
export function heapLimitsOf({ reviewMemoryBytes }: Limits): ResourceLimits {
  const mebibytes = reviewMemoryBytes / MIB;
  return { maxOldGenerationSizeMb: mebibytes, maxYoungGenerationSizeMb: Math.min(192, mebibytes / 8) };
}

export function oversizeSettings({ settingsBytes }: Limits): string {
  return `The file is larger than the limit of ${settingsBytes / 1024} KiB.`;
}

export const DEFAULT_LIMITS = limitsFrom({});
