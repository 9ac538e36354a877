import { optionAt, sinksIn, textOf, type Call } from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";
import { traceTo } from "../trace.js";
import { isPython } from "./exposure.js";
import { testOf, trustsEntries } from "./judges/archives.js";
import { pathEscapes } from "./path-escape.js";

const LINK_TESTS = /^(?:issym|islnk|isfile|isreg|linkname|data_filter)$/;
const NAME_TESTS = /^(?:getmembers|getnames)$/;

function withDataFilter(call: Call): Report["replacement"] {
  if (!isPython(call) || optionAt(call, "filter") || call.moreNamed || call.name.startsWith("shutil")) return undefined;
  const text = textOf(call.site);
  const open = text.replace(/,?\s*\)$/, "");
  return text.includes("#")
    ? undefined
    : { at: call.site, text: `${open}${open.endsWith("(") ? "" : ", "}filter="data")` };
}

function unfiltered(call: Call): Report {
  const names = testOf(call, NAME_TESTS);
  return {
    at: call.site,
    run: call.run,
    // `shutil` picks the format by the file's name, and a zip file is safe.
    severity: call.name.startsWith("shutil") ? "medium" : "high",
    message: names
      ? "The archive's entries are looked at before it is unpacked, but not its links: a link entry lets later ones land outside the destination."
      : "The archive is unpacked with no filter, so an entry named `../x`, or a link, lands outside the destination.",
    trace: traceTo(call, "the entries are written"),
    impact: "Whoever makes the archive can overwrite any file that this process can.",
    reproduction: names
      ? "An archive with a link `a` to `/`, then a file `a/tmp/marker`"
      : "An archive with an entry `../marker`",
    fix: isPython(call) ? 'Unpack with `filter="data"`.' : "Drop `preservePaths`.",
    regressionTest:
      "Unpack an archive with a `../` entry and one with a link out, and assert that nothing is written outside.",
    replacement: withDataFilter(call),
  };
}

const example = (filter: string): string =>
  `import tarfile\n\ndef install(bundle, destination):\n    with tarfile.open(bundle) as archive:\n        archive.extractall(destination${filter})\n`;

export const archiveEscape: Rule = {
  id: "injection/archive-escape",
  category: "archive",
  severity: "high",
  title: "An archive's entries can leave the destination",
  invariant: "Every entry of an archive, and every link's target, stays under the destination.",
  surfaces: [],
  platform: "host",
  reference: {
    risk: "An archive names its own files. One called `../x`, or written through a link, overwrites a file outside the destination.",
    file: "install.py",
    wrong: example(""),
    right: example(', filter="data"'),
    limits: "Every archive is taken to be untrusted, and Python to be older than 3.14, which filters by default.",
  },
  *checkRuns(analysis) {
    for (const { call } of sinksIn(analysis.runs, "extract"))
      if (trustsEntries(call) && !testOf(call, LINK_TESTS)) yield unfiltered(call);
    yield* pathEscapes(analysis, ({ input }) => input.origin === "archive");
  },
};
