import {
  candidatesOf,
  constantOf,
  digestOf,
  equalitiesIn,
  isInput,
  isKeyed,
  nameOf,
  outermostRuns,
  phraseOf,
  piecesOf,
  PRESENTED_SECRET,
  stringOf,
  variableBehind,
  type Value,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";

/** The environment variable that a value comes from, if it is named as a secret. */
function secretIn(value: Value): string | undefined {
  return piecesOf(value)
    .flatMap((piece) => (typeof piece === "string" ? [] : candidatesOf(piece)))
    .map((source) => stringOf(variableBehind(source)) ?? /\benv\.(\w+)$/.exec(nameOf(source))?.[1] ?? "")
    .find((name) => PRESENTED_SECRET.test(phraseOf(name)));
}

export const timingLeak: Rule = {
  id: "pipeline/timing-leak",
  category: "provenance",
  severity: "high",
  title: "A secret is compared in non-constant time",
  invariant: "Signatures and tokens are compared in constant time.",
  surfaces: ["provenance"],
  platform: "host",
  reference: {
    risk: "Ordinary equality stops at the first difference, so the time that it takes tells a caller how much of a guess was right.",
    file: "hooks.py",
    wrong: `import hmac\n\ndef is_signed(key, body, signature):\n    return hmac.new(key, body, "sha256").hexdigest() == signature\n`,
    right: `import hmac\n\ndef is_signed(key, body, signature):\n    return hmac.compare_digest(hmac.new(key, body, "sha256").hexdigest(), signature)\n`,
    limits:
      "It knows an HMAC (high), and a secret from the environment that is compared with a caller's value (medium). It does not measure whether the difference can be seen over a network.",
  },
  *checkRuns(analysis) {
    for (const run of outermostRuns(analysis)) {
      for (const { site, value, other } of equalitiesIn(run)) {
        const digest = digestOf(value);
        const isSignature = digest !== undefined && isKeyed(digest) && !digestOf(other);
        const variable = !isSignature && isInput(other) ? secretIn(value) : undefined;
        if (!(isSignature || variable) || constantOf(other) !== undefined) continue;
        yield {
          at: site,
          run,
          severity: isSignature ? "high" : "medium",
          message: `${variable ? `The secret \`${variable}\`` : "An HMAC"} is compared with ordinary equality, which stops at the first difference.`,
          impact: "A caller who can time the answer can work out the expected value a piece at a time.",
          reproduction: "Send many guesses that differ in one character and compare the times.",
          fix: "Use the library's constant-time comparison.",
          regressionTest:
            "Spy on the constant-time comparison and expect it to decide a wrong value of the right length.",
        };
      }
    }
  },
};
