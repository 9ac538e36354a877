import { closest } from "fastest-levenshtein";
import { rules } from "../../checks/index.js";
import type { Rule } from "../../checks/rule.js";
import { UserError } from "../errors.js";

export function summaryOf({ id, category, severity, title, invariant, surfaces }: Rule): object {
  return { id, category, severity, title, invariant, surfaces };
}

export function ruleNamed(id: string): Rule {
  const rule = rules.find((candidate) => candidate.id === id);
  if (!rule)
    throw new UserError(
      `There is no rule "${id}". Did you mean ${closest(
        id,
        rules.map((known) => known.id),
      )}? "gatehouse rules" lists them all.`,
    );
  return rule;
}

export function explanationOf(id: string): object {
  const rule = ruleNamed(id);
  return { version: 1, ...summaryOf(rule), ...rule.reference };
}
