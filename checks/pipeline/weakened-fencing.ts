import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedFencing = weakeningRule({
  id: "pipeline/weakened-fencing",
  category: "fencing",
  topic: "fencing",
  surfaces: ["leases"],
  title: "A lease or fencing check is weaker",
  invariant: "A write under a lease checks its owner, its fencing token and its expiry.",
  impact: "A worker that has lost its lease, or read an old generation, can overwrite the work of its successor.",
  expectation: "the stale writer changes nothing",
  reference: {
    risk: "A paused worker wakes up believing that it still holds its lease. Only the comparison of owner, token and expiry at the moment of writing stops it.",
    file: "leases.py",
    before: `def holds_lease(row, lease, now):
    return row.owner == lease.owner and row.fencing_token == lease.fencing_token and row.expires_at > now
`,
    wrong: `def holds_lease(row, lease, now):
    return row.owner == lease.owner and row.expires_at > now
`,
    right: `def holds_lease(row, lease, now):
    if row.owner != lease.owner:
        return False
    return row.fencing_token == lease.fencing_token and row.expires_at > now
`,
    limits: "It cannot prove the absence of races: only that a comparison or a lock which the base had is still there.",
  },
});
