import {
  accessesIn,
  areCompatible,
  hasHumanApproval,
  isNil,
  mayBeCheckedByCaller,
  meaning,
  namesChecked,
  outermostRuns,
  stringOf,
  uses,
  weakDigestIn,
  writtenTo,
  type Access,
} from "../../src/analysis/index.js";
import type { Concept } from "../../src/settings/settings.js";
import type { Rule, Settings } from "../rule.js";
import { traceTo } from "../trace.js";
import { approves, wordsOf } from "./states.js";

const RECORDED: readonly (readonly [Concept, string])[] = [
  ["approvedBy", "the real actor"],
  ["approvedByClass", "the actor's class"],
  ["approvedAt", "the time"],
  ["approvedHash", "a SHA-256 of the description"],
];

function records(writes: readonly Access[], concept: Concept, settings: Settings): boolean {
  return writes.some((write) => {
    const value = writtenTo(write, meaning(settings, concept));
    if (!value || isNil(value)) return false;
    if (concept === "approvedBy") {
      // A fixed name can be an agent's own, but it is not the person who approved.
      const actorClass = writtenTo(write, meaning(settings, "approvedByClass"));
      return stringOf(value) === undefined || !actorClass || !wordsOf(actorClass).includes("human");
    }
    return concept !== "approvedHash" || !weakDigestIn(value);
  });
}

export const incompleteApproval: Rule = {
  id: "approval/incomplete-approval",
  category: "approval",
  severity: "high",
  title: "An approval records too little",
  invariant: "An approval records the real actor, its class, the time and a SHA-256 of the description.",
  surfaces: ["approval"],
  platform: "host",
  reference: {
    risk: "Dispatch can only trust what approval wrote down. With no hash, the text can be changed after a person read it; with no class, nobody can tell that a person did.",
    file: "items.py",
    wrong: `def approve(item, actor, actor_class):\n    assert actor_class == "human"\n    item.state = "approved"\n    item.approved_by_class = actor_class\n`,
    right: `import hashlib, time\n\ndef approve(item, actor, actor_class):\n    assert actor_class == "human"\n    item.state = "approved"\n    item.approved_by = actor\n    item.approved_by_class = actor_class\n    item.approved_at = time.time()\n    item.approved_hash = hashlib.sha256(item.description.encode()).hexdigest()\n`,
    limits:
      "It does not check what the hash covers, and does not see triggers or columns that are named at run time. It is high where the project has a column for what is left out, and medium where it has none.",
  },
  *checkRuns(analysis, settings) {
    const { program } = analysis;
    for (const run of outermostRuns(analysis)) {
      for (const { event } of accessesIn(run).filter((access) => approves(access, settings))) {
        const writes = accessesIn(run).filter((other) => areCompatible(event, other.event));
        const missing = RECORDED.filter(([concept]) => !records(writes, concept, settings));
        if (missing.length === 0 || writes.some(({ open, verb }) => open && verb !== "read")) continue;
        if (!hasHumanApproval(program, settings)) continue;
        // Code that compares the stored hash is renewing an approval, and rightly keeps its record.
        const isStoredHash = meaning(settings, "approvedHash");
        if (namesChecked(run).some(isStoredHash) || mayBeCheckedByCaller(analysis, run, isStoredHash)) continue;
        yield {
          at: event.site,
          run,
          identity: [run.entry?.label ?? ""],
          severity: missing.some(([concept]) => uses(program, settings, concept)) ? "high" : "medium",
          trace: traceTo(event, "the item is approved"),
          message: `This approval does not record ${new Intl.ListFormat("en", { type: "disjunction" }).format(missing.map(([, what]) => what))}.`,
          impact: "Dispatch cannot tell that a person approved this very text, and an audit cannot tell who did.",
          reproduction: "Approve an item by this path and read its row.",
          fix: "Write the actor, its class, the time and the description's SHA-256 together with the state.",
          regressionTest:
            "Approve by this path and expect all four fields, with the hash equal to that of the description.",
        };
      }
    }
  },
};
