import type { Pack } from "../rule.js";
import { remotesModel } from "./models/remotes.js";
import { unvalidatedRemote } from "./unvalidated-remote.js";

export const roblox: Pack = { name: "roblox", rules: [unvalidatedRemote], models: () => [remotesModel] };
