import {
  accessesIn,
  areCompatible,
  callsTo,
  fileWritesIn,
  isPointer,
  JOURNAL_TABLE,
  libraryCalls,
  outermostRuns,
  piecesOf,
  renamesIn,
  termsOf,
  type Call,
  type Run,
  type Value,
} from "../../src/analysis/index.js";
import type { Rule, Settings } from "../rule.js";
import { traceTo } from "../trace.js";

/** The moments at which a pointer changes, each with what was written for it. */
function swapsIn(run: Run, settings: Settings): { call: Call; content: Value[] }[] {
  const targets = [...fileWritesIn(run), ...renamesIn(run)];
  return targets
    .filter(({ path }) => isPointer(path, settings))
    .map(({ call }) => {
      const handed = libraryCalls(run).findLast(({ method, index }) => method === "write" && index < call.index);
      const data = fileWritesIn(run).findLast((write) => write.call.index <= call.index)?.from ?? handed?.args.at(-1);
      return { call, content: data ? termsOf(data).filter(({ kind }) => kind !== "constant") : [] };
    });
}

export const earlyPointer: Rule = {
  id: "pipeline/early-pointer",
  category: "promotion",
  severity: "high",
  title: "A pointer is published before what it points to",
  invariant: "A generation's data and its log record are written before the pointer names it.",
  surfaces: ["promotion"],
  platform: "host",
  reference: {
    risk: "Between the two writes, and for good after a crash, readers follow the pointer to nothing.",
    file: "ledger.py",
    wrong: `def promote(root, name, data):\n    (root / "CURRENT").write_text(name)\n    (root / "generations" / name).write_bytes(data)\n`,
    right: `def promote(root, name, data):\n    (root / "generations" / name).write_bytes(data)\n    (root / "CURRENT").write_text(name)\n`,
    limits:
      "It sees the order of writes within one call, where the data's path holds what the pointer holds. It cannot prove that recovery is right.",
  },
  *checkRuns(analysis, settings) {
    for (const run of outermostRuns(analysis)) {
      for (const { call, content } of swapsIn(run, settings)) {
        const placed = [...fileWritesIn(run), ...renamesIn(run)];
        const data = placed.filter(
          ({ path }) =>
            !isPointer(path, settings) &&
            piecesOf(path)
              .slice(1)
              .some((piece) => typeof piece === "object" && content.includes(piece)),
        );
        const log = accessesIn(run).filter(({ verb, table }) => verb === "create" && JOURNAL_TABLE.test(table));
        const [late] = [data.map((write) => write.call), log.map(({ event }) => event)]
          .flatMap((events) => events.slice(0, 1))
          .filter((first) => first.index > call.index && areCompatible(call, first));
        if (!late) continue;
        // The order is decided in the innermost function that does both.
        const shared = new Set(callsTo(late));
        yield {
          at: callsTo(call).find((frame) => !shared.has(frame))?.site ?? call.site,
          run,
          trace: [...traceTo(call, "the pointer moves"), { at: late.site, note: "only now is this written" }],
          message: "The pointer moves here, before the generation's data or its log record has been written.",
          impact: "A reader, or recovery after a crash, follows the pointer to a generation that does not exist.",
          reproduction: "Stop the process just after this line and read the live generation.",
          fix: "Write and sync the data and the log record first. Move the pointer last.",
          regressionTest: "Make the later write fail and expect the pointer to name the old generation.",
        };
      }
    }
  },
};
