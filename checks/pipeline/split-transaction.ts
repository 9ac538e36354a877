import {
  accessesIn,
  areCompatible,
  HELD_TRANSACTION,
  mayBeCheckedByCaller,
  OUTBOX,
  outermostRuns,
  runsAround,
  sqlOf,
  TRANSACTION,
  type Analysis,
  type Run,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { traceTo } from "../trace.js";

function hasTransaction(analysis: Analysis, run: Run): boolean {
  return [run, ...runsAround(analysis, run)].some(
    ({ events, functions }) =>
      events.some(
        (event) => event.kind === "call" && (TRANSACTION.test(event.method) || /^\s*begin\b/i.test(sqlOf(event))),
      ) || [...functions].some(([{ start, end }, { text }]) => HELD_TRANSACTION.test(text.slice(start, end))),
  );
}

export const splitTransaction: Rule = {
  id: "pipeline/split-transaction",
  category: "promotion",
  severity: "medium",
  title: "An outbox message is written outside its change's transaction",
  invariant: "A change and the message that announces it commit together.",
  surfaces: ["promotion"],
  platform: "host",
  reference: {
    risk: "A crash between the writes leaves a change that nobody hears of, or a message about a change that never happened.",
    file: "orders.ts",
    wrong: `export function ship(db, id) {\n  db.exec("UPDATE orders SET state = 'shipped'");\n  db.exec("INSERT INTO outbox (topic) VALUES ('shipped')");\n}\n`,
    right: `export function ship(db, id) {\n  db.transaction(() => {\n    db.exec("UPDATE orders SET state = 'shipped'");\n    db.exec("INSERT INTO outbox (topic) VALUES ('shipped')");\n  })();\n}\n`,
    limits:
      "It relates only an outbox to the writes beside it. It sees that a transaction is opened, not that both writes are inside it.",
  },
  *checkRuns(analysis) {
    for (const run of outermostRuns(analysis)) {
      const writes = accessesIn(run).filter(({ verb }) => verb === "create" || verb === "write");
      const message = writes.find(({ verb, table }) => verb === "create" && OUTBOX.test(table));
      const change =
        message && writes.find(({ table, event }) => table !== message.table && areCompatible(event, message.event));
      if (
        !change ||
        hasTransaction(analysis, run) ||
        mayBeCheckedByCaller(analysis, run, (name) => TRANSACTION.test(name))
      )
        continue;
      yield {
        at: message.event.site,
        run,
        trace: [
          ...traceTo(change.event, "the change commits"),
          { at: message.event.site, note: "the message commits apart" },
        ],
        message: `The writes to \`${change.table}\` and \`${message.table}\` are not in one transaction.`,
        impact: "A crash between them loses the message, or announces a change that was not made.",
        reproduction: "Make the second write fail and read both tables.",
        fix: "Put both writes in one transaction.",
      };
    }
  },
};
