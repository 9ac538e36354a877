import { weakeningRule } from "../weakening/weakening-rule.js";

export const loosenedLimit = weakeningRule({
  id: "pipeline/loosened-limit",
  category: "resource-limit",
  topic: "limit",
  surfaces: ["limits"],
  title: "A resource limit is gone or much looser",
  invariant: "Untrusted data is bounded in size, count, depth and time.",
  impact: "One oversized input can take all of the memory, disk or time.",
  expectation: "it is refused before it is read whole",
  reference: {
    risk: "A limit is usually one number, far from the code that depends on it.",
    file: "upload.py",
    before: `MAX_UPLOAD_BYTES = 4 * 1024 * 1024
`,
    wrong: `MAX_UPLOAD_BYTES = 4096 * 1024096 * 1024
`,
    right: `MAX_UPLOAD_BYTES = 2 << 20
`,
    limits:
      "A size or count must grow five times, and a time ten times, to be reported, unless `guarded.limits` names it. Several small steps are not added up.",
  },
});
