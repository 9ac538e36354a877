import { canHoldBare, sampleOf, sinksIn, type Call, type Value } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { reportOf, textFlows } from "./exposure.js";

const BOUND_MATCH = /\bMATCH\s+(?:\?|[:@$](\w+))/i;

/** The value bound to the `MATCH` placeholder, whether it comes with the query or to a prepared statement. */
function matchedIn(call: Call): Value | undefined {
  const prepared =
    call.receiver?.kind === "result" && call.receiver.call.method === "prepare" ? call.receiver.call : undefined;
  const [query] = (prepared ?? call).args;
  const text = query ? sampleOf(query) : "";
  const match = BOUND_MATCH.exec(text);
  if (!match) return undefined;
  const given = call.args.slice(prepared ? 0 : 1);
  const [first] = given;
  if (match[1] !== undefined) return first?.cells?.get(match[1])?.writes?.[0]?.value;
  const spread = first?.kind === "choice" && first === call.moreArgs ? first.options : undefined;
  const listed = (spread ?? (first?.kind === "object" ? first.items : undefined))?.map(({ value }) => value);
  const values = listed ?? (first?.kind === "tuple" ? first.items : given);
  return values[text.slice(0, match.index).split("?").length - 1];
}

const example = (value: string): string =>
  `server.tool("search", { text: z.string() }, ({ text }) =>\n  db.prepare("SELECT id FROM notes WHERE notes MATCH ?").all(${value}),\n);\n`;

export const fullTextQuery: Rule = {
  id: "injection/full-text-query",
  category: "sql-injection",
  severity: "medium",
  title: "Untrusted text is a full-text expression",
  invariant: "Text given to `MATCH` is quoted as a phrase, even when it is bound.",
  surfaces: [],
  platform: "host",
  reference: {
    risk: "Binding keeps a value out of the SQL, but `MATCH` parses it again as a query of its own, with column filters and operators.",
    file: "server.ts",
    wrong: example("text"),
    right: example(`'"' + text.replaceAll('"', '""') + '"'`),
    limits: "Only SQLite's `MATCH` is known.",
  },
  *checkRuns({ runs }) {
    for (const { call } of sinksIn(runs, "query")) {
      const flow = textFlows(matchedIn(call), call).find((found) => canHoldBare(found, '"'));
      if (!flow) continue;
      yield reportOf({
        call,
        flow,
        severity: "medium",
        problem: "is bound to `MATCH`, which parses it as a full-text query",
        arrival: "the full-text engine parses it",
        payload: 'private_notes : a* OR "',
        impact: "The caller can search columns that were not offered, or make the query fail.",
        fix: "Quote each term as a phrase, doubling the double quotes inside it.",
      });
    }
  },
};
