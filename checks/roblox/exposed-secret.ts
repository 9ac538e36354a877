import { findCredentials, platformOf, realmOf, siteOf } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
export const exposedSecret: Rule = {
  id: "roblox/exposed-secret",
  category: "secret",
  severity: "high",
  title: "A script holds a credential",
  invariant: "Keys, tokens, cookies and webhook URLs come from the secret store, and never from a script.",
  surfaces: [],
  reference: {
    risk: "Any client can decompile a client or replicated script, even one that never runs, so a credential there is public (critical). In a server script it is open to all who can read the repository or the place.",
    file: "shared/Config.luau",
    wrong: 'return { token = "ghp_{{noise 36}}" }\n',
    right: 'return { tokenName = "ReleaseNotes" }\n',
    limits: "It never asks whether a credential is live, and misses one that is split or encoded.",
  },
  *checkFile(file, program) {
    if (!file.language || platformOf(program, file.path) !== "roblox") return;
    for (const credential of findCredentials(file.text)) {
      const realm = realmOf(program, file.path);
      const isPublic = realm === "client" || realm === "replicated";
      const at = siteOf(file, credential);
      yield {
        at,
        isCredential: true,
        severity: isPublic ? "critical" : "high",
        message: isPublic
          ? `This ${realm} script holds a ${credential.kind}, and every player's client is sent a copy.`
          : `This script holds a ${credential.kind}.`,
        impact: `${isPublic ? "Any player" : "Anyone who can read the repository or the place"} can act as the credential's owner.`,
        reproduction: `${isPublic ? "Join the game and decompile this script." : "Clone the repository and open this script."}\nUse the credential from anywhere.`,
        fix: "Revoke it, put its successor in the experience's secret store, and use it from a server script only.",
        regressionTest:
          "Build the place, search its scripts for the credential's prefix, and assert that there is none.",
      };
    }
  },
};
