import {
  CONTENT_HASH,
  contentsAt,
  destinationOf,
  digestOf,
  equalitiesIn,
  EXPECTED,
  external,
  fileReadsIn,
  libraryCalls,
  meaning,
  operandsOf,
  outermostRuns,
  ownNameOf,
  phraseOf,
  piecesOf,
  VERIFIES,
  weakDigestIn,
  type Call,
  type Run,
  type Value,
} from "../../src/analysis/index.js";
import type { Report, Rule, Settings } from "../rule.js";
import { traceTo } from "../trace.js";

const HARMLESS = /^\??(?:console|print|log(?:ger|ging)?)\b|\.log(?:ger)?\./;

/** The hashes that a run was given for what it reads: a parameter, or a member of the record that says where to read. */
function promisedHashes(read: Call, location: Value, settings: Settings): Value[] {
  const records = piecesOf(location).flatMap((piece) =>
    typeof piece === "object" && piece.kind === "member" ? [piece.object] : [],
  );
  const members = records.flatMap(({ cells }) => [...(cells?.values() ?? [])].flatMap(({ member }) => member ?? []));
  const parameters = read.run.handler?.form.params.map(({ variable }) => external(`?${variable.name}`)) ?? [];
  return [...parameters, ...members].filter(
    (value) => CONTENT_HASH.test(phraseOf(ownNameOf(value))) && meaning(settings, "hash")(ownNameOf(value)),
  );
}

/** Whether a hash is compared, or handed to a call that may compare it. */
function isUsed(hash: Value, run: Run): boolean {
  const name = ownNameOf(hash);
  const isIt = (value: Value, at: Call): boolean =>
    ownNameOf(value) === name ||
    (value.kind === "object" && contentsAt(value, at).some((write) => ownNameOf(write.value) === name));
  return (
    equalitiesIn(run).some(
      ({ value, other }) => digestOf(value) ?? (ownNameOf(value) === name && other.kind !== "constant"),
    ) ||
    run.events.some(
      (event) =>
        event.kind === "call" &&
        !HARMLESS.test(event.name) &&
        (VERIFIES.test(event.method) || operandsOf(event).some((operand) => isIt(operand, event))),
    )
  );
}

const REMEDY = {
  impact: "Whoever controls the source, or the way to it, decides what is used.",
  fix: "Compute the SHA-256 of the bytes, compare it with the expected one, and refuse before any use if they differ.",
  regressionTest: "Serve different bytes under the same expected hash. Expect a refusal and nothing written.",
};

function* uncompared(run: Run, settings: Settings): Generator<Report> {
  for (const read of libraryCalls(run)) {
    const location = fileReadsIn(run).find(({ call }) => call === read)?.path ?? destinationOf(read);
    const [hash, ...others] = location ? promisedHashes(read, location, settings) : [];
    if (!hash || [hash, ...others].some((value) => isUsed(value, run))) continue;
    yield {
      at: read.site,
      run,
      // A record's hash may be there only to be shown.
      severity: hash.kind === "member" ? "medium" : "high",
      trace: traceTo(read, "the content is read"),
      message: `The content read here comes with \`${ownNameOf(hash)}\`, which is never compared with its hash.`,
      reproduction: "Change the content and keep the hash: it is accepted.",
      ...REMEDY,
    };
    return;
  }
}

export const unverifiedContent: Rule = {
  id: "pipeline/unverified-content",
  category: "provenance",
  severity: "high",
  title: "Content is used without a sound check of its hash",
  invariant: "Content that comes with a hash is used only after a strong hash of it has matched.",
  surfaces: ["provenance"],
  platform: "host",
  reference: {
    risk: "A hash that is recorded and never compared protects nothing, and one that can be made to collide protects little.",
    file: "fetch.py",
    wrong: `import requests\n\ndef download(url, expected_sha256):\n    return requests.get(url).content\n`,
    right: `import hashlib, requests\n\ndef download(url, expected_sha256):\n    data = requests.get(url).content\n    if hashlib.sha256(data).hexdigest() != expected_sha256:\n        raise ValueError("hash mismatch")\n    return data\n`,
    limits:
      "It needs the expected hash in sight: a parameter, or a member of the record that names the content. It sees that a comparison is made, not that it comes before the use or that a mismatch is refused.",
  },
  *checkRuns(analysis, settings) {
    for (const run of outermostRuns(analysis)) {
      yield* uncompared(run, settings);
      for (const { site, value, other } of equalitiesIn(run)) {
        const algorithm = weakDigestIn(value);
        if (!algorithm || !EXPECTED.test(phraseOf(ownNameOf(other)))) continue;
        const message = `Content is verified with ${algorithm}, for which two different inputs can be given one hash.`;
        yield {
          at: site,
          run,
          severity: "medium",
          message,
          reproduction: "Submit one of a colliding pair, then swap in the other.",
          ...REMEDY,
        };
      }
    }
  },
};
