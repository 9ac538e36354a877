import type { Rule } from "../rule.js";
import { uncoveredCriticalFile } from "./uncovered-critical-file.js";
import { weakenedApproval } from "./weakened-approval.js";
import { weakenedBlockedList } from "./weakened-blocked-list.js";
import { weakenedDispatch } from "./weakened-dispatch.js";
import { weakenedPrompt } from "./weakened-prompt.js";

export const weakenings: readonly Rule[] = [
  weakenedApproval,
  weakenedDispatch,
  weakenedBlockedList,
  weakenedPrompt,
  uncoveredCriticalFile,
];
