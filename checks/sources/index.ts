import type { Model } from "../../src/analysis/flow/model.js";
import type { CustomModels, Settings } from "../../src/settings/settings.js";
import { customModel } from "./custom.js";
import { requestModel } from "./http/request.js";
import { routesModel } from "./http/routes.js";
import { validatorsModel } from "./http/validators.js";
import { parsingModel } from "./schemas/parsing.js";
import { decoratorsModel } from "./signature.js";
import { dispatchModel } from "./tools/dispatch.js";
import { exportedToolsModel } from "./tools/exported.js";
import { lookupModel } from "./tools/lookup.js";
import { pythonToolsModel } from "./tools/python.js";
import { typescriptToolsModel } from "./tools/typescript.js";

export { isCallTo } from "./custom.js";
export { toolAt, toolsOf } from "./tools/identify.js";
export type { Tool } from "./tools/tool.js";

const BUILT_IN: readonly Model[] = [
  parsingModel,
  decoratorsModel,
  typescriptToolsModel,
  pythonToolsModel,
  dispatchModel,
  lookupModel,
  exportedToolsModel,
  requestModel,
  routesModel,
  validatorsModel,
];

const customModels = new WeakMap<CustomModels, Model>();

/** Where untrusted input enters outside Roblox, and what schemas prove of it. The same objects each time, so that packs share them. */
export function sourceModels({ models }: Settings): readonly Model[] {
  if (models.sources.length + models.validators.length === 0) return BUILT_IN;
  const custom = customModels.get(models) ?? customModel(models);
  customModels.set(models, custom);
  return [custom, ...BUILT_IN];
}
