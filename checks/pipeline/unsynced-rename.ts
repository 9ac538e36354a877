import {
  fieldOf,
  fileWritesIn,
  functionNamesAt,
  isDurable,
  isPointer,
  isWithin,
  outermostRuns,
  PUBLISHES,
  renamesIn,
  termsOf,
  textOf,
  type Call,
  type FileOperation,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { traceTo } from "../trace.js";

const SYNCS = /^_*f?(?:data)?sync/i;
const MAKES_TEMPORARY = /^tempfile\.(?:mkstemp|NamedTemporaryFile)$/;

/** The call that made the file which is being renamed, if this run made it. */
function makerOf({ call, from }: FileOperation): Call | undefined {
  if (!from) return undefined;
  const written = fileWritesIn(call.run).findLast(
    (write) => write.call.index < call.index && isWithin(write.path, from) && isWithin(from, write.path),
  );
  const temporary = termsOf(from).find((term) => term.kind === "result" && MAKES_TEMPORARY.test(term.call.name));
  return written?.call ?? (temporary?.kind === "result" ? temporary.call : undefined);
}

function isSynced(maker: Call, rename: Call): boolean {
  const between = rename.run.events.slice(maker.index, rename.index);
  return (
    fieldOf(maker.args[2], "flush") !== undefined ||
    /\bflush: true|O_D?SYNC/.test(textOf(maker.site)) ||
    between.some((event) => event.kind === "call" && SYNCS.test(event.method))
  );
}

export const unsyncedRename: Rule = {
  id: "pipeline/unsynced-rename",
  category: "promotion",
  severity: "high",
  title: "A file is renamed into place before it is synced",
  invariant: "A file's bytes are on disk before a rename publishes it.",
  surfaces: ["promotion"],
  platform: "host",
  reference: {
    risk: "The rename can reach the disk before the data does. After a power cut the old file is gone and the new one is empty.",
    file: "publish.ts",
    wrong: `import fs from "node:fs";\n\nexport function publish(path, data) {\n  fs.writeFileSync(path + ".tmp", data);\n  fs.renameSync(path + ".tmp", path);\n}\n`,
    right: `import fs from "node:fs";\n\nexport function publish(path, data) {\n  fs.writeFileSync(path + ".tmp", data, { flush: true });\n  fs.renameSync(path + ".tmp", path);\n}\n`,
    limits:
      "It does not check that the sync is of the same file, nor that the folder is synced afterwards, and leaves renamed folders alone. It is low unless the file is a pointer, or the code promotes or publishes it.",
  },
  *checkRuns(analysis, settings) {
    for (const run of outermostRuns(analysis)) {
      for (const rename of renamesIn(run)) {
        const { call, path: to } = rename;
        const maker = makerOf(rename);
        if (!maker || isSynced(maker, call)) continue;
        const matters =
          isPointer(to, settings) ||
          functionNamesAt(call).some((name) => PUBLISHES.test(name)) ||
          isDurable(analysis.program, settings);
        yield {
          at: call.site,
          run,
          severity: matters ? "high" : "low",
          trace: [...traceTo(maker, "the file is written"), { at: call.site, note: "it is renamed, unsynced" }],
          message: "This rename publishes a file that was just written, with no `fsync` in between.",
          impact: "After a power cut the file can be empty, with the old content gone.",
          reproduction: "Trace the system calls: `rename` follows `write` with no `fsync`.",
          fix: "Flush and `fsync` the file before the rename, and its folder after it.",
          regressionTest: "Spy on `fsync` and the rename, and expect them in that order.",
        };
      }
    }
  },
};
