import {
  ABOUT_LEASE,
  accessesIn,
  acquires,
  callsTo,
  fileWritesIn,
  hasFencing,
  isOwner,
  isPointer,
  mayBeCheckedByCaller,
  meaning,
  namesChecked,
  namesExpiry,
  outermostRuns,
  phraseOf,
  RELEASES_LEASE,
  renamesIn,
  runsAround,
  tokenTest,
  VERIFIES_LEASE,
  type Event,
  type NameTest,
  type Run,
} from "../../src/analysis/index.js";
import type { Rule, Settings } from "../rule.js";
import { traceTo } from "../trace.js";

/** From which event on the run holds a lease: it was handed one, or it took one. */
function leaseStart({ handler, events }: Run, settings: Settings): number | undefined {
  const isLease = (name: string): boolean => meaning(settings, "lease")(name) && !ABOUT_LEASE.test(phraseOf(name));
  if (handler?.form.params.some(({ variable }) => isLease(variable.name))) return 0;
  return events.find(
    (event) => event.kind === "call" && acquires(event.name.replace(/^.*\.(?=\w+\.\w+$)/, ""), settings),
  )?.index;
}

export const unfencedWrite: Rule = {
  id: "pipeline/unfenced-write",
  category: "fencing",
  severity: "high",
  title: "A write under a lease is not fenced",
  invariant: "A write under a lease checks the lease's owner, fencing token and expiry.",
  surfaces: ["leases"],
  platform: "host",
  reference: {
    risk: "A worker that stalls past its lease wakes up still believing that it holds it, and overwrites its successor's work.",
    file: "jobs.py",
    wrong: `def finish(db, lease, result):\n    log(lease.fencing_token)\n    db.execute("UPDATE jobs SET result = ? WHERE owner = ?", (result, lease.owner))\n`,
    right: `def finish(db, lease, result):\n    db.execute(\n        "UPDATE jobs SET result = ? WHERE owner = ? AND fencing_token = ? AND expires_at > unixepoch()",\n        (result, lease.owner, lease.fencing_token),\n    )\n`,
    limits:
      "It speaks only in projects that have fencing tokens, and not of work under an idempotency key. It sees that the checks are made, not that they and the write are atomic: it cannot prove the absence of races. With the token checked, a missing owner or expiry is medium.",
  },
  *checkRuns(analysis, settings) {
    const isToken = tokenTest(settings);
    const needs: readonly (readonly [string, NameTest])[] = [
      ["owner", isOwner],
      ["fencing token", isToken],
      ["expiry", namesExpiry],
    ];
    for (const run of outermostRuns(analysis)) {
      const start = leaseStart(run, settings);
      if (start === undefined) continue;
      // Taking and giving back the lease have checks and writes of their own.
      const isUnderLease = (event: Event): boolean =>
        event.index >= start &&
        !callsTo(event).some(
          ({ function: { form } }) => acquires(form.name, settings) || RELEASES_LEASE.test(form.name),
        );
      const [write] = [
        ...accessesIn(run).flatMap(({ verb, event }) => (verb === "write" || verb === "delete" ? [event] : [])),
        ...[...renamesIn(run), ...fileWritesIn(run)].map(({ call }) => call),
      ].filter(isUnderLease);
      if (!write || !hasFencing(analysis.program, settings)) continue;
      const checked = [
        ...namesChecked(run, isUnderLease),
        ...runsAround(analysis, run).flatMap((outer) => namesChecked(outer)),
      ];
      // Work under an idempotency key writes the same thing twice at worst, unless it moves a pointer.
      const movesPointer = renamesIn(run).some(({ path }) => isPointer(path, settings));
      if (!movesPointer && checked.some(meaning(settings, "idempotencyKey"))) continue;
      // A check of the whole lease, by a function that cannot be followed.
      const isVerified = checked.some((name) => VERIFIES_LEASE.test(phraseOf(name)));
      const missing = needs.filter(([, isCheck]) => !checked.some(isCheck)).map(([what]) => what);
      if (missing.length === 0 || isVerified || mayBeCheckedByCaller(analysis, run, meaning(settings, "fencingToken")))
        continue;
      yield {
        at: callsTo(write).find(({ function: { site } }) => site.file !== run.file)?.site ?? write.site,
        run,
        severity: checked.some(isToken) ? "medium" : "high",
        trace: traceTo(write, "the write is made"),
        message: `This write is made under a lease, and nothing checks the lease's ${new Intl.ListFormat("en", { type: "disjunction" }).format(missing)}.`,
        impact: "A worker whose lease has passed to another can still overwrite that one's work.",
        reproduction: "Take the lease, let it expire, have another worker take it, then make this write as the first.",
        fix: "Make the write conditional on the owner, the fencing token and the expiry, and fail if it changes nothing.",
        regressionTest: "Write with a lease that has been taken over. Expect a refusal and no change.",
      };
    }
  },
};
