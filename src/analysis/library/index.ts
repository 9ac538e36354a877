import type { Model } from "../flow/model.js";
import { collectionsModel } from "./collections.js";
import { javascriptModel } from "./javascript.js";
import { luauModel } from "./luau.js";
import { luauPromiseModel } from "./luau-promise.js";
import { promisesModel } from "./promises.js";
import { numbersModel } from "./numbers.js";
import { pythonModel } from "./python.js";
import { stringsModel } from "./strings.js";

/** The languages' own libraries, most specific first. A pack's models come before all of them. */
export const libraryModels: readonly Model[] = [
  luauModel,
  luauPromiseModel,
  promisesModel,
  pythonModel,
  javascriptModel,
  numbersModel,
  collectionsModel,
  stringsModel,
];
