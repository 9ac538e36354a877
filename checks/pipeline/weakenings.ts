import type { Rule } from "../rule.js";
import { loosenedLimit } from "./loosened-limit.js";
import { removedRedaction } from "./removed-redaction.js";
import { weakenedFencing } from "./weakened-fencing.js";
import { weakenedPromotion } from "./weakened-promotion.js";
import { weakenedProvenance } from "./weakened-provenance.js";

export const weakenings: readonly Rule[] = [
  weakenedProvenance,
  weakenedFencing,
  weakenedPromotion,
  loosenedLimit,
  removedRedaction,
];
