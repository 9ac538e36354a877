import type { Pack } from "../rule.js";
import { dataModels, dataRules, dataSurfaces } from "./data-rules.js";
import { entryModels } from "./entries/index.js";
import { checkersModel } from "./models/checkers.js";
import { dataLibrariesModel } from "./models/data-libraries.js";
import { instancesModel } from "./models/instances.js";
import { signalsModel } from "./models/signals.js";
import { unvalidatedRemote } from "./unvalidated-remote.js";

export const roblox: Pack = {
  name: "roblox",
  rules: [unvalidatedRemote, ...dataRules],
  models: () => [...entryModels, ...dataModels, checkersModel, dataLibrariesModel, instancesModel, signalsModel],
  surfaces: dataSurfaces,
};
