import {
  fileNameOf,
  fileWritesIn,
  functionNamesAt,
  isDurable,
  isPointer,
  isPointerFile,
  isScratch,
  isWithin,
  MANIFEST_FILE,
  outermostRuns,
  renamesIn,
  stringOf,
  WRITES_FIRST_VALUE,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { traceTo } from "../trace.js";

export const pointerInPlace: Rule = {
  id: "pipeline/pointer-in-place",
  category: "promotion",
  severity: "high",
  title: "A pointer is written in place",
  invariant: "A pointer or a live manifest is replaced by a rename, never rewritten.",
  surfaces: ["promotion"],
  platform: "host",
  reference: {
    risk: "Opening a file to write empties it first. A reader at that moment, or anyone after a crash, finds no live generation.",
    file: "ledger.py",
    wrong: `def activate(root, generation):\n    (root / "CURRENT").write_text(generation)\n`,
    right: `import os\n\ndef activate(root, generation):\n    with open(root / "CURRENT.tmp", "w") as out:\n        out.write(generation)\n        out.flush()\n        os.fsync(out.fileno())\n    os.replace(root / "CURRENT.tmp", root / "CURRENT")\n`,
    limits:
      "It knows a pointer by its name. A manifest counts, as medium, only in a project that syncs what it promotes. It cannot tell whether anything reads the file meanwhile.",
  },
  *checkRuns(analysis, settings) {
    for (const run of outermostRuns(analysis)) {
      for (const { call, path, from: data } of fileWritesIn(run)) {
        const file = fileNameOf(path);
        const isManifest = MANIFEST_FILE.test(file) && !isScratch(path);
        const isLive = isPointer(path, settings);
        if (!isLive && !(isManifest && isDurable(analysis.program, settings))) continue;
        if (renamesIn(run).some(({ from }) => from && isWithin(path, from))) continue;
        // Fixed content is a first value, which nobody is reading yet.
        if (stringOf(data) !== undefined || functionNamesAt(call).some((name) => WRITES_FIRST_VALUE.test(name)))
          continue;
        yield {
          at: call.site,
          run,
          // A settings file can be called a pointer too.
          severity:
            isLive && (isPointerFile(path, settings) || isDurable(analysis.program, settings)) ? "high" : "medium",
          trace: traceTo(call, "the file is emptied and rewritten"),
          message: `\`${file}\` tells readers what is live, and this rewrites it in place.`,
          impact: "A crash or a concurrent reader finds it empty or half written.",
          reproduction: "Kill the process between the open and the write, then read the file.",
          fix: "Write a temporary file in the same folder, `fsync` it, and rename it over this one.",
          regressionTest: "Make the write fail halfway and expect the old content to be intact.",
        };
      }
    }
  },
};
