import type { Pack } from "../rule.js";

export const repository: Pack = { name: "repository", rules: [] };
