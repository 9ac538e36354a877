import type { Pack } from "../rule.js";

export const mcp: Pack = { name: "mcp", rules: [] };
