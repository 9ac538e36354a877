import { weakeningRule } from "../weakening/weakening-rule.js";

export const removedQueryEscaping = weakeningRule({
  id: "injection/removed-query-escaping",
  category: "sql-injection",
  topic: "query",
  surfaces: ["queries"],
  title: "Text reaches a query without its escaping",
  invariant: "A name or search text is escaped before it becomes part of a query.",
  impact: "A caller can change what the query does.",
  expectation: "the text is matched as it stands",
  reference: {
    risk: "Identifiers and full-text expressions cannot be bound as parameters, so one escaping call is their only defence.",
    file: "src/tables.ts",
    before: `export function count(db, table) {
  return db.query(\`SELECT count(*) FROM \${quoteIdentifier(table)}\`);
}
`,
    wrong: `export function count(db, table) {
  return db.query(\`SELECT count(*) FROM \${table}\`);
}
`,
    right: `export function count(db, table) {
  return db.query(\`SELECT count(1) FROM \${quoteIdentifier(table)}\`);
}
`,
    limits: "It knows an escaping function by its name, and cannot prove that it escapes correctly.",
  },
});
