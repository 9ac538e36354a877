import type { Rule } from "../rule.js";
import { loosenedSchema } from "./loosened-schema.js";
import { removedGate } from "./removed-gate.js";

export const weakenings: readonly Rule[] = [removedGate, loosenedSchema];
