import type { Pack } from "../rule.js";
import { shellCommand } from "./shell-command.js";
import { toolsModel } from "./sources.js";

export const injection: Pack = { name: "injection", rules: [shellCommand], models: () => [toolsModel] };
