import type { Pack } from "../rule.js";

export const approval: Pack = { name: "approval", rules: [] };
