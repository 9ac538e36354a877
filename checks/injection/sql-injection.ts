import {
  canHold,
  conditionsOf,
  eventsBefore,
  filterOn,
  flowsInto,
  FOREIGN,
  isDatabaseCall,
  openQuote,
  originNameOf,
  originOf,
  patternsOf,
  rewriteOf,
  sampleOf,
  sinksIn,
  surroundingsOf,
  type Call,
  type Flow,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { reportOf, textFlows, validatorOf } from "./exposure.js";
import { asStatedPurpose, isStatedPurpose } from "./purpose.js";

const STATEMENT =
  /^[\s(\uE000]*(?:select\s|insert\s+(?:into|or)\s|update\s[\s\S]*\sset\s|delete\s+from\s|(?:create|drop|alter|truncate)\s+(?:or|temp\w*|unique|table|index|view|database|schema|user|role|constraint|\()|(?:optional\s+)?(?:match|merge)\s*\(|with\s[\s\S]*\sas\b|unwind\s|pragma\s)/i;
/** These also start commands and sentences, so only capitals count. */
const SHORT_STATEMENT = /^\s*(?:SHOW|DESCRIBE|DESC|EXPLAIN|USE|CALL|GRANT|REVOKE|SET|COPY|ATTACH|VACUUM|ANALYZE)\s/;
const CLAUSE = /\s(?:WHERE|ORDER BY|GROUP BY|LIMIT)\s/;
const CATALOGUE = /\b(?:sqlite_(?:master|schema)|information_schema|pg_(?:catalog|tables|class))\b/i;

/** Drivers use these names both for running text and for binding or looking up a value. */
const AMBIGUOUS = /^(?:get|all|run|each|fetch\w*)$/;

const QUOTES: Readonly<Record<string, string>> = { "'": "single quotes", '"': "double quotes", "`": "backticks" };

/** A prepared statement binds its arguments. */
const bindsValues = ({ name }: Call): boolean => /\.(?:prepare|query)\(\)\./.test(name);

const readsAsQuery = (before: string, text: string): boolean =>
  STATEMENT.test(text) || SHORT_STATEMENT.test(text) || CLAUSE.test(before);

function canBreakOut(flow: Flow, quote: string | undefined): boolean {
  if (!quote) return canHold(flow, " ") || canHold(flow, "(");
  return canHold(flow, quote) && (rewriteOf(flow, quote) ?? quote) === quote;
}

/** The name was looked up in the database's own catalogue, as a bound value, and the answer was tested. */
function isKnownName(flow: Flow): boolean {
  const origin = originOf(flow);
  const lookup = eventsBefore(flow.facts).find(
    (event) =>
      event.kind === "call" &&
      event.args[0] &&
      CATALOGUE.test(sampleOf(event.args[0])) &&
      flowsInto(event.args[1], event).some(({ steps }) => steps.includes(origin)),
  );
  return !!lookup && conditionsOf(flow.facts).length > conditionsOf(lookup.facts).length;
}

function isWholeQuery(flow: Flow, call: Call, text: string): boolean {
  return (
    /^\s*(?:EXPLAIN\b[\w\s(),]*)?\uE001/.test(text) &&
    ((isDatabaseCall(call) && (!AMBIGUOUS.test(call.method) || /query/i.test(originNameOf(flow)))) ||
      /sql|cypher/i.test(originNameOf(flow)))
  );
}

export const sqlInjection: Rule = {
  id: "injection/sql-injection",
  category: "sql-injection",
  severity: "high",
  title: "Untrusted input is pasted into a query",
  invariant: "Untrusted values are bound, and untrusted identifiers are matched against a pattern or escaped.",
  surfaces: [],
  platform: "host",
  reference: {
    risk: "Text pasted into SQL or Cypher can end the value and go on as the query. Quotes round it do not help unless the same mark is escaped inside it.",
    file: "server.ts",
    wrong:
      "server.tool(\"find\", { name: z.string() }, ({ name }) => db.query(`SELECT * FROM users WHERE name = '${name}'`));\n",
    right:
      'server.tool("find", { name: z.string() }, ({ name }) => db.query("SELECT * FROM users WHERE name = $1", [name]));\n',
    limits:
      "Outside a library's raw forms, a query is known by its text, so one whose start cannot be worked out is not seen. Escaping is not judged by dialect.",
  },
  *checkRuns({ runs }) {
    // A call that several rows fit is judged by the surest.
    const judged = new Set<Call>();
    for (const { kind, call, value } of [...sinksIn(runs, "fragment"), ...sinksIn(runs, "query", "statement")]) {
      const isFragment = kind === "fragment";
      if (call.style === "tag" || (!isFragment && (judged.has(call) || bindsValues(call)))) continue;
      if (patternsOf(call.receiver).length > 0) continue;
      judged.add(call);
      for (const flow of textFlows(value, call)) {
        const { before, after } = surroundingsOf(flow);
        const text = before + FOREIGN + after;
        const whole =
          kind !== "statement" &&
          !before.includes(FOREIGN) &&
          isWholeQuery(flow, call, text) &&
          value.kind !== "object";
        const quote = openQuote(before, "'\"`");
        const isSearch = quote !== undefined && /^[jc]ql$/.test(call.method);
        const isQuery = isFragment || whole || isSearch || readsAsQuery(before, text);
        if (!isQuery || !canBreakOut(flow, quote) || isKnownName(flow)) continue;
        const report = reportOf({
          call,
          flow,
          severity: isSearch ? "medium" : "high",
          problem: whole ? "is run as a query" : "is pasted into a query",
          arrival: "the database parses it",
          payload: whole ? "SELECT 1" : `x${quote ?? ""} OR 1=1 --`,
          defence: quote
            ? {
                at: filterOn(flow)?.site,
                fails: `It stands between ${QUOTES[quote]}, but that mark is not escaped inside it.`,
              }
            : undefined,
          impact: "The caller can read or change whatever this database connection can.",
          fix: "Bind the value as a parameter. Match an identifier against an anchored pattern, or double the quote inside it.",
          regressionTest:
            "Pass a value that holds a quote and ` OR 1=1 --`, and assert that it is refused or matches nothing.",
        });
        const asWritten = whole || (/^(?:sql|query|statement)$/i.test(originNameOf(flow)) && !quote);
        // A database's tool that vets its statements may well have confined that power.
        const vetted = validatorOf(flow, call) && { severityWhenAdded: "medium" as const };
        yield asWritten && isStatedPurpose(flow, call)
          ? { ...asStatedPurpose(report, flow, call, "a query"), ...vetted }
          : report;
      }
    }
  },
};
