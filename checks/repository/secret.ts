import {
  findCredentials,
  isTest,
  platformOf,
  siteOf,
  walk,
  type Program,
  type SourceFile,
} from "../../src/analysis/index.js";
import type { Rule, Settings } from "../rule.js";

const MANUAL = /\.(?:mdx?|rst|adoc|example|sample|template|snap)$|(?:^|\/)(?:docs?|examples?|samples?)\//i;
/** A test of code that hides credentials needs lifelike ones. */
const MASKS = /redact|saniti[sz]|scrub|\bmask/i;

/** Its name or its code says so. A comment does not. */
function namesMasking({ path, language }: SourceFile, program: Program): boolean {
  let found = MASKS.test(path);
  const main = language && program.module(path)?.main;
  if (main)
    walk(main, (node) => {
      const word = node.kind === "name" ? node.variable.name : node.kind === "constant" ? node.value : undefined;
      found ||= typeof word === "string" && MASKS.test(word);
      return !found;
    });
  return found;
}

/** `roblox/exposed-secret` knows whether a script reaches players, so it speaks for them. */
function isLeftToRobloxPack({ path, language }: SourceFile, program: Program, { packs, rules }: Settings): boolean {
  const isScript = language !== undefined && platformOf(program, path) === "roblox";
  return (isScript || /\.rbx[lm]x$/i.test(path)) && packs.roblox !== false && rules["roblox/exposed-secret"] !== "off";
}

export const secret: Rule = {
  id: "repository/secret",
  category: "secret",
  severity: "high",
  title: "A credential is committed",
  invariant: "No file in the repository holds a live credential.",
  surfaces: [],
  reference: {
    risk: "Whoever can read the repository, a fork or an old clone can use the credential. Deleting the line leaves it in the history, so it has to be revoked.",
    file: "deploy.env",
    wrong: "GITHUB_TOKEN=ghp_{{noise 36}}\n",
    right: "GITHUB_TOKEN=${DEPLOY_TOKEN}\n",
    limits:
      "It never asks a provider whether a credential is live. It misses short or wordy passwords, values that are split or encoded, binary files, and what an earlier commit of the branch added and a later one removed. In tests and manuals, kinds that are often made up are medium, as is any credential in a test of redaction.",
  },
  *checkFile(file, program, settings) {
    const credentials = findCredentials(file.text);
    if (credentials.length === 0 || isLeftToRobloxPack(file, program, settings)) return;
    const isIllustration = isTest(file.path) || MANUAL.test(file.path);
    const testsMasking = isTest(file.path) && namesMasking(file, program);
    for (const credential of credentials) {
      const isDoubtful = testsMasking || (credential.oftenHarmless && isIllustration);
      yield {
        at: siteOf(file, credential),
        isCredential: true,
        severity: isDoubtful ? "medium" : "high",
        confidence: isDoubtful ? "unproven" : "confirmed",
        message: `This line holds a ${credential.kind}.`,
        impact: "Anyone who can read the repository or its history can act as the credential's owner.",
        reproduction: "Clone the repository and read this line.",
        fix: "Revoke the credential, then read its successor from the environment or a secret store.",
        regressionTest:
          "Start the program without the variable and expect it to refuse, so that no default can return.",
      };
    }
  },
};
