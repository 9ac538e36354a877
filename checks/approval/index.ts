import { sourceModels } from "../../src/analysis/models/index.js";
import { phraseOf } from "../../src/analysis/words.js";
import type { Pack } from "../rule.js";
import { meaning, startingFrom } from "../workflow/names.js";
import { surfacesNamed } from "../workflow/surfaces.js";
import { incompleteApproval } from "./incomplete-approval.js";
import { looseActorClass } from "./loose-actor-class.js";
import { uncheckedDispatch } from "./unchecked-dispatch.js";
import { unguardedApproval } from "./unguarded-approval.js";
import { unlabelledComments } from "./unlabelled-comments.js";
import { weakenings } from "./weakenings.js";

const STARTS = [
  [/^approved$|(?:state|status|stage)\s*(?:[!=]+|in\s*\()\s*["']approved\b|dispatchable/],
  [/classify_?(?:actor|caller|user|author)|(?:actor|caller)_?(?:class|kind)/],
  [/(?:build|make|render)_?\w{0,12}prompt$/, /\bcomments\b/],
];

export const approval: Pack = {
  name: "approval",
  rules: [...weakenings, looseActorClass, unguardedApproval, incompleteApproval, uncheckedDispatch, unlabelledComments],
  models: (settings) => [
    ...sourceModels(settings),
    startingFrom(STARTS, settings, ["approved", "classifyActor", "dispatch", "prompt"]),
  ],
  surfaces: (change, { settings }) =>
    surfacesNamed(change, {
      approval: meaning(settings, "approved", "actorClass", "classifyActor"),
      // A bare `dispatch` is as likely a store's or an event bus's.
      dispatch: (name) => phraseOf(name) !== "dispatch" && meaning(settings, "dispatch", "breaker")(name),
      prompts: (name) => phraseOf(name).includes(" ") && meaning(settings, "prompt")(name),
      "blocked-paths": meaning(settings, "blockedPaths"),
    }),
};
