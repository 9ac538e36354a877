import { sinksAt, sinksIn } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { isFromKnownServer, reportOf, textFlows } from "./exposure.js";
import { choosesHost, destinationFaultOf, type DestinationFault } from "./judges/destinations.js";

const FAULTS: Readonly<Record<DestinationFault, { readonly fails?: string; readonly payload: string }>> = {
  unchecked: { payload: "http://localhost:8080/admin" },
  "whole-url": {
    fails: "The address test is given the whole URL, not its host, so it never matches.",
    payload: "http://localhost:8080/admin",
  },
  spelling: {
    fails: "Only the host's spelling is checked, and any name can resolve to a private address.",
    payload: "http://resolves-to-loopback.example/",
  },
  "first-hop": {
    fails: "Only the first hop is checked, and the client follows redirects.",
    payload: "https://redirects-to-loopback.example/",
  },
};

export const ssrf: Rule = {
  id: "injection/ssrf",
  category: "ssrf",
  severity: "high",
  title: "Untrusted input picks the host of a request",
  invariant: "A request goes to a host that the program names, or to an address shown to be public on every hop.",
  surfaces: [],
  platform: "host",
  reference: {
    risk: "A caller who picks the host reaches whatever the server can: local services, the private network and cloud credentials.",
    file: "server.ts",
    wrong: 'server.tool("page", { url: z.string() }, ({ url }) => fetch(url));\n',
    right:
      'server.tool("page", { url: z.string() }, ({ url }) => {\n  if (new URL(url).hostname !== "docs.example.com") throw new Error("unknown host");\n  return fetch(url);\n});\n',
    limits:
      "Which addresses a check refuses after a lookup is not judged, and a client with a connection hook of its own is trusted.",
  },
  *checkRuns({ runs }) {
    for (const { call, value } of sinksIn(runs, "request")) {
      for (const flow of textFlows(value, call).filter(choosesHost)) {
        // Following a link in a reply is how most APIs page and download.
        const fault = isFromKnownServer(flow) ? undefined : destinationFaultOf(flow, call);
        if (!fault) continue;
        // Opening any page is what a browser tool is for.
        const browses = call.method === "goto";
        // What a client with no model does with its address is a guess.
        const isGuess = sinksAt(call).length === 0;
        const { fails, payload } = FAULTS[fault.how];
        yield reportOf({
          call,
          flow,
          severity: fault.how === "spelling" || fault.how === "first-hop" || browses || isGuess ? "medium" : "high",
          problem: "picks the host of a request",
          arrival: "the request is sent",
          payload,
          defence: fails === undefined ? undefined : { at: fault.at, fails },
          impact: "The caller can reach local and private services through this process.",
          fix: "Allow only known hosts. Otherwise resolve the host, require every address to be public, and check each redirect the same way.",
          regressionTest:
            "Give it the URL of a local test server, directly and behind a redirect, and assert that the server gets no request.",
        });
      }
    }
  },
};
