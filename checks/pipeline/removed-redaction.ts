import { weakeningRule } from "../weakening/weakening-rule.js";

export const removedRedaction = weakeningRule({
  id: "pipeline/removed-redaction",
  category: "secret-leak",
  topic: "redaction",
  surfaces: ["redaction"],
  title: "A redaction step or pattern is gone",
  invariant: "Text is cleared of secrets before it is stored, logged or sent.",
  impact: "A credential that used to be masked reaches a log, a store or another party.",
  expectation: "a made-up credential does not appear in the output",
  reference: {
    risk: "Redaction is invisible when it works and when it is missing, until somebody reads the log.",
    file: "src/audit.ts",
    before: `export function audit(event) {
  sink.write(redact(event.text));
}
`,
    wrong: `export function audit(event) {
  sink.write(event.text);
}
`,
    right: `export function audit(event) {
  const clean = redact(event.text);
  sink.write(clean);
}
`,
    limits: "It cannot prove that the patterns which remain match every secret.",
  },
});
