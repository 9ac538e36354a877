import type { Rule } from "../rule.js";
import { removedAdminCheck } from "./removed-admin-check.js";
import { removedCooldown } from "./removed-cooldown.js";
import { removedReceiptRecord } from "./removed-receipt-record.js";

export const weakenings: readonly Rule[] = [removedCooldown, removedAdminCheck, removedReceiptRecord];
