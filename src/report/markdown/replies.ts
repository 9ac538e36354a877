import { closest } from "fastest-levenshtein";
import { rules } from "../../../checks/index.js";
import type { Example } from "../../../checks/rule.js";
import { highlightFor } from "./finding.js";
import { blocks, code, codeBlock, prose } from "./text.js";

export const HELP = `| Command | What it does | Who can |
| --- | --- | --- |
| \`/gatehouse review\` | Reviews the pull request again | Its author, or anyone with write permission |
| \`/gatehouse explain RULE\` | Says what a rule looks for, with an example | Anyone |
| \`/gatehouse waive ID REASON\` | Accepts one finding or unreviewed file, until its code changes | A person with write permission; the author only if an admin |
| \`/gatehouse waive COMMIT REASON\` | Accepts the whole review of that head commit | An admin |
| \`/gatehouse help\` | Shows this | Anyone |

Start a comment or a paragraph with the command. Each finding shows its waiver, ready to paste.`;

function exampleOf(label: string, example: Example, file: string): string {
  const files = typeof example === "string" ? { [file]: example } : example;
  return blocks(
    `**${label}**`,
    ...Object.entries(files).map(([path, text]) => blocks(code(path), codeBlock(text, highlightFor(path)))),
  );
}

export function explanationOf(name: string): string {
  const rule = rules.find(({ id }) => id === name);
  if (!rule) {
    const ids = rules.map(({ id }) => id);
    const nearest = ids.find((id) => id.endsWith(`/${name}`)) ?? closest(name, ids);
    const problem = name ? `There is no rule named ${code(name)}.` : "Name the rule to explain.";
    return `${problem} Try ${code(`/gatehouse explain ${nearest}`)}.`;
  }
  const { risk, file, before, wrong, right, limits } = rule.reference;
  return blocks(
    `### ${prose(rule.title)}`,
    `${code(rule.id)} · ${rule.severity} by default`,
    prose(risk),
    `**What must hold.** ${prose(rule.invariant)}`,
    before && exampleOf("Before the change", before, file),
    exampleOf("Flagged", wrong, file),
    exampleOf("Accepted", right, file),
    `**Limits.** ${prose(limits)}`,
  );
}
