import { rules } from "../../checks/index.js";
import { renderExplanation, renderRuleList } from "../report/reference.js";
import { explanationOf, ruleNamed, summaryOf } from "../report/rule-lookup.js";
import { printJson, wantsColour } from "./terminal.js";

export function rulesCommand({ format }: { format: string }): void {
  if (format === "json") printJson({ version: 1, rules: rules.map(summaryOf) });
  else process.stdout.write(renderRuleList(rules));
}

export function explainCommand(id: string, { format }: { format: string }): void {
  if (format === "json") printJson(explanationOf(id));
  else process.stdout.write(renderExplanation(ruleNamed(id), wantsColour()));
}
