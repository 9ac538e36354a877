import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedProvenance = weakeningRule({
  id: "pipeline/weakened-provenance",
  category: "provenance",
  topic: "provenance",
  surfaces: ["hashes"],
  title: "A hash or signature check is weaker",
  invariant: "Content is used only after a strong hash of all of it has been compared.",
  impact: "Content that was changed after it was hashed or approved is accepted as genuine.",
  expectation: "the altered content is refused",
  reference: {
    risk: "A hash protects only while it is compared, before use, over all of the content. Each of those can be lost in a one-line edit that leaves every test of the normal case passing.",
    file: "store.py",
    before: `def promote(blob, expected_sha256):
    if sha256(blob).hexdigest() != expected_sha256:
        raise ValueError("altered")
    publish(blob)
`,
    wrong: `def promote(blob, expected_sha256):
    publish(blob)
    if sha256(blob).hexdigest() != expected_sha256:
        raise ValueError("altered")
`,
    right: `def promote(blob, expected_sha256):
    actual = sha256(blob).hexdigest()
    if not actual == expected_sha256:
        raise ValueError("altered")
    publish(blob)
`,
    limits: "It cannot prove that the expected hash comes from a place that an attacker cannot write.",
  },
});
