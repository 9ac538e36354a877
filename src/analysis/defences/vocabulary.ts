export type { Concept } from "../../settings/settings.js";
export { means } from "../names.js";
export { anyWord, isListed, phraseOf } from "../words.js";
