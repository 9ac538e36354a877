import {
  accessesIn,
  fileNameOf,
  fileReadsIn,
  fileWritesIn,
  isPointer,
  libraryCalls,
  meaning,
  namesChecked,
  outermostRuns,
  phraseOf,
  renamesIn,
  runsAround,
  SERIALISES,
  termsOf,
  writtenTo,
  type Event,
  type Run,
  type Value,
} from "../../src/analysis/index.js";
import type { Rule, Settings } from "../rule.js";
import { traceTo } from "../trace.js";

/** A read of a generation, and the unconditional write of what was computed from it. */
interface Swap {
  readonly read: Event;
  readonly write: Event;
  readonly fix: string;
}

const comesFrom = (value: Value | undefined, read: Event): boolean =>
  value !== undefined && termsOf(value).some((term) => term.kind === "result" && term.call === read);

function* rowSwaps(run: Run, settings: Settings): Generator<Swap> {
  const isGeneration = (name: string): boolean => meaning(settings, "generation")(name) && name !== "etag";
  for (const access of accessesIn(run).filter(({ verb }) => verb === "write")) {
    const next = writtenTo(access, isGeneration);
    if (next?.kind !== "operation" || next.operator !== "+") continue;
    const read = accessesIn(run).find(({ verb, event }) => verb === "read" && comesFrom(next, event));
    if (!read || namesChecked(run).some(isGeneration)) continue;
    const fix = "Add the generation that was read to the `WHERE`, and retry or fail if no row changes.";
    yield { read: read.event, write: access.event, fix };
  }
}

function* pointerSwaps(run: Run, settings: Settings): Generator<Swap> {
  for (const { call, from, path: to } of renamesIn(run).filter((rename) => isPointer(rename.path, settings))) {
    const [read, again] = fileReadsIn(run).filter(
      (each) => each.call.index < call.index && fileNameOf(each.path) === fileNameOf(to),
    );
    const draft = fileWritesIn(run).find(({ path }) => path === from);
    if (!read || again || !draft) continue;
    const written = libraryCalls(run).filter(({ method, index }) => method === "write" && index > draft.call.index);
    const isSuccessor = [draft.from, ...written.map(({ args }) => args[0])].some((data) => comesFrom(data, read.call));
    const fix =
      "Hold a lock from the read to the rename, or read the pointer again under one and refuse if it has changed.";
    if (isSuccessor) yield { read: read.call, write: call, fix };
  }
}

export const blindPublish: Rule = {
  id: "pipeline/blind-publish",
  category: "fencing",
  severity: "high",
  title: "A generation is published with no compare-and-swap",
  invariant: "A generation is replaced only if it is still the one that was read.",
  surfaces: ["promotion"],
  platform: "host",
  reference: {
    risk: "Two publishers read the same generation and both write its successor. The second silently discards the first one's work.",
    file: "heads.py",
    wrong: `def publish(db, body):\n    row = db.execute("SELECT generation FROM head").fetchone()\n    db.execute("UPDATE head SET generation = ?, body = ?", (row["generation"] + 1, body))\n`,
    right: `def publish(db, body):\n    row = db.execute("SELECT generation FROM head").fetchone()\n    db.execute("UPDATE head SET generation = ?, body = ? WHERE generation = ?", (row["generation"] + 1, body, row["generation"]))\n`,
    limits:
      "It sees database rows, and pointer files whose new text is computed from the old. It takes any transaction, lock or second read to be enough, and cannot prove the absence of races.",
  },
  *checkRuns(analysis, settings) {
    for (const run of outermostRuns(analysis)) {
      for (const { read, write, fix } of [...rowSwaps(run, settings), ...pointerSwaps(run, settings)]) {
        const code = [run, ...runsAround(analysis, run)].flatMap(({ functions }) => [...functions]);
        if (code.some(([{ start, end }, { text }]) => SERIALISES.test(phraseOf(text.slice(start, end))))) continue;
        yield {
          at: write.site,
          run,
          trace: [...traceTo(read, "the generation is read"), { at: write.site, note: "its successor is written" }],
          message:
            "This writes the successor of a generation that was read earlier, without checking that it is still current.",
          impact: "Of two concurrent publishers, one loses its work and is told that it succeeded.",
          reproduction: "Pause one publisher after its read, let another finish, then resume the first.",
          fix,
          regressionTest: "Interleave two publishers and expect exactly one to succeed.",
        };
      }
    }
  },
};
