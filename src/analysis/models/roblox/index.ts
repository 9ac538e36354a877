import type { Settings } from "../../../settings/settings.js";
import type { Model } from "../../flow/model.js";
import { accessorsModel } from "./accessors.js";
import { checkersModel } from "./checkers.js";
import { containersModel } from "./containers.js";
import { instancesModel } from "./instances.js";
import { methodsModel } from "./methods.js";
import { queuesModel } from "./queues.js";
import { signalsModel } from "./signals.js";
import { worldsModel } from "./worlds.js";

/** What a game's libraries do to its state, and what their checks prove. */
export const stateModels = (settings: Settings): Model[] => [
  checkersModel,
  containersModel,
  worldsModel,
  instancesModel,
  signalsModel,
  queuesModel,
  methodsModel,
  accessorsModel(settings),
];
