import type { Rule } from "../rule.js";
import { removedQueryEscaping } from "./removed-query-escaping.js";
import { weakenedArchiveCheck } from "./weakened-archive-check.js";
import { weakenedCommandCheck } from "./weakened-command-check.js";
import { weakenedParser } from "./weakened-parser.js";
import { weakenedPathCheck } from "./weakened-path-check.js";
import { weakenedRequestCheck } from "./weakened-request-check.js";

export const weakenings: readonly Rule[] = [
  weakenedPathCheck,
  weakenedParser,
  weakenedCommandCheck,
  removedQueryEscaping,
  weakenedRequestCheck,
  weakenedArchiveCheck,
];
