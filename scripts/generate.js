// Writes the files that follow from the rules: the JSON Schema of app.yml, and the page that lists them.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";

const gatehouse = (...args) => execFileSync(process.execPath, ["dist/gatehouse.js", ...args], { encoding: "utf8" });

async function write(filepath, text) {
  writeFileSync(filepath, await format(text, { ...(await resolveConfig(filepath)), filepath }));
}

const { rules } = JSON.parse(gatehouse("rules", "--format", "json"));
const packOf = ({ id }) => id.split("/")[0];
const sections = [...new Set(rules.map(packOf))].map((pack) => {
  const rows = rules
    .filter((rule) => packOf(rule) === pack)
    .map(({ id, severity, category, title }) => `| \`${id}\` | ${severity} | ${category} | ${title} |`);
  return `## ${pack}\n\n| Rule | Severity | Category | Reports |\n|-|-|-|-|\n${rows.join("\n")}`;
});
const introduction =
  "`gatehouse explain RULE` prints a rule's risk, a wrong and a right example, and its limits. " +
  "The severity here is the rule's usual one; a finding's own depends on its impact. `npm run generate` writes this page.";

await write("app.schema.json", gatehouse("config", "--schema"));
await write("docs/rules.md", ["# Rules", introduction, ...sections].join("\n\n"));
