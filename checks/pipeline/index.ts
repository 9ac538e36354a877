import {
  meaning,
  phraseOf,
  PIPELINE_WORDS,
  PROMOTION,
  PROVENANCE,
  sourceModels,
  startingFrom,
  surfacesNamed,
} from "../../src/analysis/index.js";
import type { Pack } from "../rule.js";
import { blindPublish } from "./blind-publish.js";
import { carelessRecovery } from "./careless-recovery.js";
import { durabilityOff } from "./durability-off.js";
import { earlyPointer } from "./early-pointer.js";
import { newSideEffect } from "./new-side-effect.js";
import { pointerInPlace } from "./pointer-in-place.js";
import { splitTransaction } from "./split-transaction.js";
import { staleToken } from "./stale-token.js";
import { timingLeak } from "./timing-leak.js";
import { unboundedRead } from "./unbounded-read.js";
import { unfencedWrite } from "./unfenced-write.js";
import { unsyncedRename } from "./unsynced-rename.js";
import { unverifiedContent } from "./unverified-content.js";
import { weakenings } from "./weakenings.js";

export const pipeline: Pack = {
  name: "pipeline",
  rules: [
    ...weakenings,
    unverifiedContent,
    timingLeak,
    unfencedWrite,
    staleToken,
    blindPublish,
    pointerInPlace,
    unsyncedRename,
    earlyPointer,
    splitTransaction,
    durabilityOff,
    carelessRecovery,
    unboundedRead,
    newSideEffect,
  ],
  models: (settings) => [
    ...sourceModels(settings),
    startingFrom(PIPELINE_WORDS, settings, ["lease", "fencingToken", "generation", "pointer"]),
  ],
  surfaces: (change, { settings }) =>
    surfacesNamed(change, {
      provenance: (name) => PROVENANCE.test(phraseOf(name)),
      leases: (name) => meaning(settings, "lease")(name) || /\bfencing\b/.test(phraseOf(name)),
      promotion: (name) => PROMOTION.test(phraseOf(name)) || meaning(settings, "idempotencyKey")(name),
    }),
};
