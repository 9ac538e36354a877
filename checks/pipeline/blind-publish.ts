import { phraseOf } from "../../src/analysis/defences/vocabulary.js";
import { termsOf } from "../../src/analysis/flow/terms.js";
import type { Rule } from "../rule.js";
import { traceTo } from "../trace.js";
import { namesChecked, outermostRuns, runsAround } from "../workflow/evidence.js";
import { meaning } from "../workflow/names.js";
import { accessesIn, writtenTo } from "../workflow/records.js";

const SERIALISES = /transaction|\b(?:begin|atomic|lock|mutex|for update)\b/;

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
      "It sees database rows, not pointer files. It takes any transaction or lock to be enough, and cannot prove the absence of races.",
  },
  *checkRuns(analysis, settings) {
    const isGeneration = (name: string): boolean => meaning(settings, "generation")(name) && name !== "etag";
    for (const run of outermostRuns(analysis)) {
      for (const access of accessesIn(run).filter(({ verb }) => verb === "update")) {
        const next = writtenTo(access, isGeneration);
        const terms = next?.kind === "operation" && next.operator === "+" ? termsOf(next) : [];
        const read = accessesIn(run).find(
          ({ verb, event }) => verb === "select" && terms.some((term) => term.kind === "result" && term.call === event),
        );
        if (!read || namesChecked(run).some(isGeneration)) continue;
        const code = [run, ...runsAround(analysis, run)].flatMap(({ functions }) => [...functions]);
        if (code.some(([{ start, end }, { text }]) => SERIALISES.test(phraseOf(text.slice(start, end))))) continue;
        yield {
          at: access.event.site,
          run,
          trace: [
            ...traceTo(read.event, "the generation is read"),
            { at: access.event.site, note: "its successor is written" },
          ],
          message:
            "This writes the successor of a generation that was read earlier, without checking that it is still current.",
          impact: "Of two concurrent publishers, one loses its work and is told that it succeeded.",
          reproduction: "Pause one publisher after its read, let another finish, then resume the first.",
          fix: "Add the generation that was read to the `WHERE`, and retry or fail if no row changes.",
          regressionTest: "Interleave two publishers and expect exactly one to succeed.",
        };
      }
    }
  },
};
