import { closest } from "fastest-levenshtein";
import { rules } from "../../checks/index.js";
import type { Rule } from "../../checks/rule.js";
import { UserError } from "../errors.js";
import { renderExplanation, renderRuleList } from "../report/reference.js";
import { printJson, wantsColour } from "./terminal.js";

function describe({ id, category, severity, title, invariant, surfaces }: Rule): object {
  return { id, category, severity, title, invariant, surfaces };
}

export function rulesCommand({ format }: { format: string }): void {
  if (format === "json") printJson({ version: 1, rules: rules.map(describe) });
  else process.stdout.write(renderRuleList(rules));
}

export function explainCommand(id: string, { format }: { format: string }): void {
  const rule = rules.find((candidate) => candidate.id === id);
  if (!rule)
    throw new UserError(
      `There is no rule "${id}". Did you mean ${closest(
        id,
        rules.map((known) => known.id),
      )}? "gatehouse rules" lists them all.`,
    );
  if (format === "json") printJson({ version: 1, ...describe(rule), ...rule.reference });
  else process.stdout.write(renderExplanation(rule, wantsColour()));
}
