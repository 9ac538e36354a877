import { flowsInto, optionAt, sinksIn, type Call, type Value } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { traceTo } from "../trace.js";
import { testOf } from "./judges/archives.js";

const SIZES = /^(?:size|file_size|uncompressedSize)$/;

/** An archive that a caller sent or named, or that was downloaded on the way here. */
function comesFromOutside(call: Call, archive: Value): boolean {
  const opened = archive.kind === "result" ? archive.call.args : [archive];
  const downloads = sinksIn([call.run], "request").some((request) => request.call.index < call.index);
  return downloads || opened.some((source) => flowsInto(source, call).length > 0);
}

const example = (check: string): string =>
  `import io, zipfile, requests\n\ndef install(url, destination):\n    archive = zipfile.ZipFile(io.BytesIO(requests.get(url).content))\n${check}    archive.extractall(destination)\n`;

export const archiveBomb: Rule = {
  id: "injection/archive-bomb",
  category: "archive",
  severity: "low",
  title: "An untrusted archive is unpacked with no cap",
  invariant: "The number and unpacked size of an untrusted archive's entries are capped before it is unpacked.",
  surfaces: [],
  platform: "host",
  reference: {
    risk: "A few kilobytes of archive can unpack to more than the disk holds.",
    file: "install.py",
    wrong: example(""),
    right: example(
      '    for entry in archive.infolist():\n        if entry.file_size > LIMIT:\n            raise ValueError("too large")\n',
    ),
    limits: "Any test of an entry's size counts as a cap, whatever its value.",
  },
  *checkRuns({ runs }) {
    for (const { call, value } of sinksIn(runs, "extract")) {
      if (testOf(call, SIZES) || optionAt(call, "filter")?.kind === "function" || !comesFromOutside(call, value))
        continue;
      yield {
        at: call.site,
        run: call.run,
        severity: call.run.entry ? "medium" : "low",
        message: "An archive from outside is unpacked with no cap on the number of its entries or their size.",
        trace: traceTo(call, "the entries are written"),
        impact: "A small archive can fill the disk.",
        reproduction: "An archive that holds many gigabytes of zeros",
        fix: "Count the entries and add up their unpacked sizes first, and refuse the archive past a limit.",
      };
    }
  },
};
