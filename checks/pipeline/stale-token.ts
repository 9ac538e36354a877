import {
  accessesIn,
  acquires,
  callsTo,
  COUNTS_UP,
  hasFencing,
  isNil,
  isOwner,
  meaning,
  NIL,
  outermostRuns,
  termsOf,
  tokenTest,
  writtenTo,
  type Value,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";

/** Whether a token may be larger than the last: a sum, in code or in SQL, a counter, a clock, or the caller's to pick. */
function mayGrow(token: Value): boolean {
  if (token.kind === "external") return !/^\?(?:\w+\.)?\w*fenc\w*$/.test(token.name) || token.site !== undefined;
  return termsOf(token).some(
    (term) =>
      (term.kind === "operation" && term.operator === "+") ||
      (term.kind === "result" && COUNTS_UP.test(term.call.method)) ||
      (term.kind === "object" && term.cells?.has("increment")),
  );
}

export const staleToken: Rule = {
  id: "pipeline/stale-token",
  category: "fencing",
  severity: "high",
  title: "A lease changes hands and its token does not grow",
  invariant: "Each takeover of a lease gives a larger fencing token.",
  surfaces: ["leases"],
  platform: "host",
  reference: {
    risk: "The token is how a store tells the new holder from the old. If both have the same one, the old holder's late write passes every check of it.",
    file: "leases.ts",
    wrong: `export function acquireLease(db, owner) {\n  return db.prepare("UPDATE leases SET owner = ? WHERE expires_at < unixepoch() RETURNING fencing_token").get(owner);\n}\n`,
    right: `export function acquireLease(db, owner) {\n  return db.prepare("UPDATE leases SET owner = ?, fencing_token = fencing_token + 1 WHERE expires_at < unixepoch()").run(owner);\n}\n`,
    limits:
      "It sees that the token can grow, not that it does on every path. It does not see triggers or sequences in the database.",
  },
  *checkRuns(analysis, settings) {
    const isToken = tokenTest(settings);
    for (const run of outermostRuns(analysis)) {
      const writes = accessesIn(run).filter(({ verb, table, event }) => {
        const name = callsTo(event).at(-1)?.function.form.name ?? "";
        return verb === "write" && acquires(meaning(settings, "lease")(table) ? `${name} lease` : name, settings);
      });
      const takeover = writes.find((write) => !write.open && !isNil(writtenTo(write, isOwner) ?? NIL));
      if (!takeover || !hasFencing(analysis.program, settings)) continue;
      if (
        accessesIn(run).some(({ fields }) => [...fields].some(([column, value]) => isToken(column) && mayGrow(value)))
      )
        continue;
      yield {
        at: takeover.event.site,
        run,
        message: "This gives the lease a new owner and leaves its fencing token no larger than it was.",
        impact: "The previous holder's token stays valid, so its late writes are accepted.",
        reproduction: "Take the lease, let it expire, take it as another owner, and compare the two tokens.",
        fix: "Add one to the token in the statement that changes the owner.",
        regressionTest: "Take over an expired lease. Expect a larger token, and the old one to be refused.",
      };
    }
  },
};
