import {
  destinationOf,
  flowsInto,
  isInput,
  libraryCalls,
  libraryCallsTo,
  memoized,
  namesChecked,
  phraseOf,
  piecesOf,
  SIZE,
  stringOf,
  textOf,
  type Call,
  type Flow,
  type Run,
} from "../../src/analysis/index.js";
import { choosesHost } from "../injection/judges/destinations.js";
import type { Rule } from "../rule.js";
import { sourceOf, traceTo } from "../trace.js";

const INFLATES = /^(?:zlib|gzip|bz2|lzma)\.(?:decompress|(?:gunzip|inflate|unzip|brotliDecompress)(?:Sync)?)$/;
const BUFFERS_AT_ONCE = /^(?:requests|httpx|axios|got)\b/;
const READS_WHOLE = /^(?:text|json|arrayBuffer|blob|buffer|bytes|read)$/;
const HAS_CAP = /max_?(?:Content|Output|Body)?_?Length|stream\s*=\s*True|\.stream\(|["']stream["']|\bsize:/i;

const wholeReadsIn = memoized((run: Run) => {
  const reads = libraryCallsTo(run, READS_WHOLE).filter(({ args }) => args.length === 0);
  return new Set(reads.map(({ receiver }) => receiver));
});

const checksSize = memoized((run: Run) => namesChecked(run).some((name) => SIZE.test(phraseOf(name))));

/** What a call takes into memory whole, and the caller's value that decides how much that is. */
function readBy(call: Call): { what: string; flow: Flow | undefined } | undefined {
  const { name, method, receiver, args } = call;
  if (INFLATES.test(name)) return { what: "what it unpacks to", flow: flowsInto(args[0], call)[0] };
  if (method === "on" && stringOf(args[0]) === "data" && call.run.entry?.kind === "http" && /^\??req/.test(name))
    return { what: "the request's body", flow: flowsInto(receiver, call)[0] };
  const url = destinationOf(call);
  const [start] = url ? piecesOf(url) : [];
  if (typeof start !== "object" || !isInput(start)) return undefined;
  const isReadWhole = BUFFERS_AT_ONCE.test(name) || wholeReadsIn(call.run).has(call.result);
  return isReadWhole
    ? {
        what: "the response",
        flow: flowsInto(start, call).find((flow) => !flow.proofs.has("allow-listed") && choosesHost(flow)),
      }
    : undefined;
}

export const unboundedRead: Rule = {
  id: "pipeline/unbounded-read",
  category: "resource-limit",
  severity: "medium",
  title: "Untrusted data is read with no limit",
  invariant: "Whatever an untrusted party sizes is read under a cap.",
  surfaces: ["mcp-tools", "http"],
  platform: "host",
  reference: {
    risk: "One endless response, or a few kilobytes that unpack to gigabytes, exhausts the memory of a process that others depend on.",
    file: "server.py",
    wrong: `from mcp.server.fastmcp import FastMCP\nfrom urllib.request import urlopen\n\nserver = FastMCP("pages")\n\n@server.tool()\ndef page(url: str):\n    return urlopen(url).read()\n`,
    right: `from mcp.server.fastmcp import FastMCP\nfrom urllib.request import urlopen\n\nserver = FastMCP("pages")\n\n@server.tool()\ndef page(url: str):\n    return urlopen(url).read(1_000_000)\n`,
    limits:
      "It sees responses from a host that the caller picks, decompression, and request bodies gathered by hand. Decompression is high in the change that adds it. For the others it takes any test of a size on the way to be a cap, and does not see limits set by a proxy.",
  },
  *checkRuns({ runs }) {
    for (const run of runs.filter(({ entry }) => entry)) {
      for (const call of libraryCalls(run)) {
        const { what = "", flow } = readBy(call) ?? {};
        if (!flow || HAS_CAP.test(textOf(call.site))) continue;
        // A cap on what was packed says nothing of what it unpacks to.
        const inflates = INFLATES.test(call.name);
        if (!inflates && checksSize(run)) continue;
        yield {
          at: call.site,
          run,
          ...(inflates && { severityWhenAdded: "high", waivedAs: "medium" }),
          regressionTest: "Supply a source that yields more than the limit, and assert that it is refused.",
          confidence: flow.proven ? "confirmed" : "unproven",
          trace: traceTo(call, "it is read whole", flow),
          message: `\`${sourceOf(flow)}\` decides the size of ${what}, which is read into memory with no limit.`,
          impact: "One call can exhaust the process's memory.",
          reproduction: "Supply a source that yields several gigabytes.",
          fix: "Read it as a stream, count the bytes, and stop at a fixed limit.",
        };
      }
    }
  },
};
