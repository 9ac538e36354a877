import { libraryCalls, outermostRuns, sqlOf, stringOf } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";

const SWITCH =
  /\b(?:synchronous\s*=\s*(?:off|0)|journal_mode\s*=\s*(?:off|memory)|synchronous_commit\s*(?:=|to)\s*'?off)\b/i;

export const durabilityOff: Rule = {
  id: "pipeline/durability-off",
  category: "promotion",
  severity: "medium",
  title: "A database's durability is switched off",
  invariant: "A commit that was acknowledged survives a crash.",
  surfaces: ["promotion"],
  platform: "host",
  reference: {
    risk: "With no sync or no journal, a crash loses commits that were acknowledged, or corrupts the file.",
    file: "store.py",
    wrong: `def configure(db):\n    db.execute("PRAGMA synchronous=OFF")\n`,
    right: `def configure(db):\n    db.execute("PRAGMA synchronous=FULL")\n`,
    limits: "It cannot tell a database of record from one that can be rebuilt, unless it is opened in memory.",
  },
  *checkRuns(analysis) {
    for (const run of outermostRuns(analysis)) {
      for (const call of libraryCalls(run)) {
        const [setting] = SWITCH.exec(sqlOf(call)) ?? [];
        const opened = call.receiver?.kind === "result" ? stringOf(call.receiver.call.args[0]) : undefined;
        if (setting === undefined || opened === ":memory:") continue;
        yield {
          at: call.site,
          run,
          message: `\`${setting}\` lets a commit return before it is safe on disk.`,
          impact: "A crash can lose acknowledged writes or corrupt the database.",
          reproduction: "Cut the power after a commit and reopen the database.",
          fix: "Keep the journal and syncing on. To write faster, batch writes in one transaction.",
        };
      }
    }
  },
};
