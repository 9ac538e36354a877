import type { Model } from "../../../flow/model.js";
import { knitEntries } from "./knit.js";
import { libraryEntries } from "./libraries.js";
import { matterEntries } from "./matter.js";
import { platformEntries } from "./platform.js";
import { schemaEntries } from "./schema-files.js";

/** Every way into a game's server. See docs/roblox-entry-points.md. */
export const entryModels: readonly Model[] = [
  platformEntries,
  knitEntries,
  matterEntries,
  schemaEntries,
  libraryEntries,
];
