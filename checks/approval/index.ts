import {
  APPROVAL_WORDS,
  meaning,
  phraseOf,
  sourceModels,
  startingFrom,
  surfacesNamed,
} from "../../src/analysis/index.js";
import type { Pack } from "../rule.js";
import { incompleteApproval } from "./incomplete-approval.js";
import { looseActorClass } from "./loose-actor-class.js";
import { uncheckedDispatch } from "./unchecked-dispatch.js";
import { unguardedApproval } from "./unguarded-approval.js";
import { unlabelledComments } from "./unlabelled-comments.js";
import { weakenings } from "./weakenings.js";

export const approval: Pack = {
  name: "approval",
  rules: [...weakenings, looseActorClass, unguardedApproval, incompleteApproval, uncheckedDispatch, unlabelledComments],
  models: (settings) => [
    ...sourceModels(settings),
    startingFrom(APPROVAL_WORDS, settings, ["approved", "classifyActor", "dispatch", "prompt"]),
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
