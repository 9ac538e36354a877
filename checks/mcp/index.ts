import type { Pack } from "../rule.js";
import { sourceModels } from "../sources/index.js";

export const mcp: Pack = { name: "mcp", rules: [], models: sourceModels };
