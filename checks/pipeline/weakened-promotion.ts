import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedPromotion = weakeningRule({
  id: "pipeline/weakened-promotion",
  category: "promotion",
  topic: "promotion",
  surfaces: ["files"],
  title: "A write is no longer atomic, durable or idempotent",
  invariant: "What is published is whole, on disk, and applied once.",
  impact: "A crash or a retry leaves a half-written or doubled result that readers take for a finished one.",
  expectation: "a crash or a retry at that point leaves the old state or the new, never a mixture",
  reference: {
    risk: "A flush, a rename, a transaction and an idempotency key change nothing in a run that succeeds, so no ordinary test notices when one goes.",
    file: "files.py",
    before: `def save(handle, data, draft, path):
    handle.write(data)
    os.fsync(handle.fileno())
    os.replace(draft, path)
`,
    wrong: `def save(handle, data, draft, path):
    handle.write(data)
    os.replace(draft, path)
`,
    right: `def save(handle, data, draft, path):
    handle.write(data)
    descriptor = handle.fileno()
    os.fsync(descriptor)
    os.replace(draft, path)
`,
    limits: "It sees that a step is gone, late or conditional. It cannot prove that what remains survives a crash.",
  },
});
