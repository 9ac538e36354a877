import { phraseOf } from "../../src/analysis/defences/vocabulary.js";
import { weakenings } from "./weakenings.js";
import type { Pack } from "../rule.js";
import { sourceModels } from "../sources/index.js";
import { meaning, triggeredBy } from "../workflow/names.js";
import { surfacesNamed } from "../workflow/surfaces.js";
import { incompleteApproval } from "./incomplete-approval.js";
import { looseActorClass } from "./loose-actor-class.js";
import { uncheckedDispatch } from "./unchecked-dispatch.js";
import { unguardedApproval } from "./unguarded-approval.js";
import { unlabelledComments } from "./unlabelled-comments.js";

const TRIGGERS = [
  /(?:state|status|stage)["'\]]{0,2}\s*[!=:,]{1,3}\s*(?:["']|\w+\.)approved\b/,
  /[[(,]\s*["']approved["']\s*[\])]|dispatchable/,
  /classify_?(?:actor|caller|user|author)|(?:actor|caller)_?(?:class|kind)/,
  /(?:build|make|render)_?\w{0,12}prompt\([^]{0,3000}\bcomments\b/,
];

export const approval: Pack = {
  name: "approval",
  rules: [...weakenings, looseActorClass, unguardedApproval, incompleteApproval, uncheckedDispatch, unlabelledComments],
  models: (settings) => [
    ...sourceModels(settings),
    triggeredBy(TRIGGERS, settings, ["approved", "classifyActor", "dispatch", "prompt"]),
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
