import { sourceModels, storesModel } from "../../src/analysis/index.js";
import type { Pack } from "../rule.js";
import { callerDecides } from "./caller-decides.js";
import { claimedOwner } from "./claimed-owner.js";
import { fallbackKey } from "./fallback-key.js";
import { guessableCredential } from "./guessable-credential.js";
import { lostGuard } from "./lost-guard.js";
import { lostProtection } from "./lost-protection.js";
import { missingPrivilege } from "./missing-privilege.js";
import { missingScope } from "./missing-scope.js";
import { missingSignIn } from "./missing-sign-in.js";
import { openOrigin } from "./open-origin.js";
import { poisonedLink } from "./poisoned-link.js";
import { privilegedField } from "./privileged-field.js";
import { shownCredential } from "./shown-credential.js";
import { storedInput } from "./stored-input.js";
import { unverifiedToken } from "./unverified-token.js";

export const access: Pack = {
  name: "access",
  rules: [
    lostGuard,
    lostProtection,
    unverifiedToken,
    missingSignIn,
    missingScope,
    privilegedField,
    missingPrivilege,
    claimedOwner,
    callerDecides,
    storedInput,
    shownCredential,
    guessableCredential,
    fallbackKey,
    openOrigin,
    poisonedLink,
  ],
  models: (settings) => [...sourceModels(settings), storesModel],
};
