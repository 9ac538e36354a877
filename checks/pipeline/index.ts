import { sourceModels } from "../../src/analysis/models/index.js";
import { phraseOf } from "../../src/analysis/words.js";
import type { Pack } from "../rule.js";
import { meaning, startingFrom } from "../workflow/names.js";
import { surfacesNamed } from "../workflow/surfaces.js";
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

const STARTS = [
  [/createHmac|^hmac\.(?:new|digest)$|expected_?(?:sha|hash|digest|checksum|md5)/],
  [/acquire_?lease|^leases?$|\bleases?\s+SET\b|\bSET\s[^;]{0,200}generation\w*\s*=/],
  [/^os\.replace$|^rename(?:Sync)?$|te?mp\w*\.replace$/],
  [/(?:^|\/)(?:CURRENT|ACTIVE|LATEST)$|manifest/, /^(?:write_?(?:file\w*|text|bytes)|wb?)$/],
  [/pointer_?(?:path|file)/],
  [/synchronous(?:_commit)?\s*(?:=|to)\s*'?(?:off|0)|journal_mode\s*=\s*(?:off|memory)|into\s+\w*outbox/],
];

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
    startingFrom(STARTS, settings, ["lease", "fencingToken", "generation", "pointer"]),
  ],
  surfaces: (change, { settings }) =>
    surfacesNamed(change, {
      provenance: (name) => /\b(?:sha ?256|checksum|hexdigest|hmac|compare digest|timing safe)\b/.test(phraseOf(name)),
      leases: (name) => meaning(settings, "lease")(name) || /\bfencing\b/.test(phraseOf(name)),
      promotion: (name) =>
        /\b(?:fsync|promote|outbox|os replace|rename sync)\b/.test(phraseOf(name)) ||
        meaning(settings, "idempotencyKey")(name),
    }),
};
