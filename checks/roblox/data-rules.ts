import type { Model } from "../../src/analysis/flow/model.js";
import type { Pack, Rule } from "../rule.js";

/** The rules about purchases, saved data, secrets, text and privacy. */
export const dataRules: readonly Rule[] = [];

export const dataModels: readonly Model[] = [];

export const dataSurfaces: NonNullable<Pack["surfaces"]> = () => [];
