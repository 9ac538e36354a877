import { sourceModels } from "../../src/analysis/index.js";
import type { Pack } from "../rule.js";
import { actsAsHuman } from "./acts-as-human.js";
import { claimedIdentity } from "./claimed-identity.js";
import { gateSwitch } from "./gate-switch.js";
import { leakedSecret } from "./leaked-secret.js";
import { leakedStack } from "./leaked-stack.js";
import { loggedSecret } from "./logged-secret.js";
import { openSchema } from "./open-schema.js";
import { poisonedDescription } from "./poisoned-description.js";
import { isInstructionFile, poisonedInstructions } from "./poisoned-instructions.js";
import { skippedGate } from "./skipped-gate.js";
import { unenforcedSchema } from "./unenforced-schema.js";
import { untrustedSystemPrompt } from "./untrusted-system-prompt.js";
import { weakenings } from "./weakenings.js";

export const mcp: Pack = {
  name: "mcp",
  rules: [
    unenforcedSchema,
    openSchema,
    ...weakenings,
    claimedIdentity,
    actsAsHuman,
    skippedGate,
    gateSwitch,
    leakedSecret,
    leakedStack,
    loggedSecret,
    untrustedSystemPrompt,
    poisonedDescription,
    poisonedInstructions,
  ],
  models: sourceModels,
  surfaces: ({ files }) => (files.some(({ path }) => isInstructionFile(path)) ? ["prompts"] : []),
};
