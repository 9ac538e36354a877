import picocolors from "picocolors";
import type { Example, Rule } from "../../checks/rule.js";

/** The rules' reference entries, for the terminal. */

export function renderRuleList(rules: readonly Rule[]): string {
  const width = Math.max(...rules.map(({ id }) => id.length));
  return rules.map(({ id, severity, title }) => `${id.padEnd(width)}  ${severity.padEnd(8)}  ${title}\n`).join("");
}

function renderExample(example: Example, file: string): string {
  // The tests fill these in, so that no example is shaped like a credential.
  const shown = (code: string): string =>
    code
      .trimEnd()
      .replace(/\{\{(?:noise|digits) \d+\}\}/g, "…")
      .replace(/\{\{link (.+)\}\}/, "a link to $1");
  const files = Object.entries(typeof example === "string" ? { [file]: example } : example);
  return files.map(([path, code]) => `  ${path}\n${shown(code).replace(/^/gm, "  │ ")}`).join("\n");
}

export function renderExplanation(
  { id, title, severity, category, invariant, reference }: Rule,
  colour: boolean,
): string {
  const { bold, red, green } = picocolors.createColors(colour);
  const { risk, before, wrong, right, limits, file, settings } = reference;
  const sections = [
    `${bold(id)}: ${title}\nseverity ${severity}, category ${category}`,
    `${bold("Must hold")}\n  ${invariant}`,
    `${bold("Risk")}\n  ${risk}`,
    ...(settings ? [`${bold("With settings")}\n  ${JSON.stringify(settings)}`] : []),
    ...(before && Object.keys(before).length > 0
      ? [`${bold("Before the change")}\n${renderExample(before, file)}`]
      : []),
    `${bold(red("Wrong"))}\n${renderExample(wrong, file)}`,
    `${bold(green("Right"))}\n${renderExample(right, file)}`,
    `${bold("Limits")}\n  ${limits}`,
  ];
  return `${sections.join("\n\n")}\n`;
}
