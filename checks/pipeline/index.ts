import type { Pack } from "../rule.js";

export const pipeline: Pack = { name: "pipeline", rules: [] };
