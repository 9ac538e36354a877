import type { Analysis } from "../../src/analysis/analyse.js";
import { callsTo } from "../../src/analysis/flow/events.js";
import { contentsAt } from "../../src/analysis/flow/flows.js";
import { constantOf, stringOf } from "../../src/analysis/flow/resolve.js";
import type { Call, Event, Run } from "../../src/analysis/flow/run.js";
import { termsOf } from "../../src/analysis/flow/terms.js";
import type { Value } from "../../src/analysis/flow/values.js";
import { itemsOf, optionOf } from "../../src/analysis/models/literals.js";
import { originalOf } from "../../src/analysis/models/schemas/signature.js";
import { caseAt, toolAt } from "../../src/analysis/models/tools/identify.js";
import type { Tool } from "../../src/analysis/models/tools/tool.js";
import { contains, type Site } from "../../src/analysis/source-file.js";
import { anyWord, phraseOf } from "../../src/analysis/words.js";
import type { Expr, Span, Variable } from "../../src/languages/form.js";
import { walk } from "../../src/languages/walk.js";

/** Questions about what a tool does, which several rules ask. */

const MAX_NESTING = 3;
const COMPARISONS = ["==", "!=", "in"];
const CHANGING = anyWord(
  "create|add|insert|update|edit|set|write|save|put|patch|post|append|upload|delete|remove|drop|purge|move|rename",
  "approve|reject|cancel|merge|push|commit|assign|transition|change|grant|revoke|send|publish|deploy|install|kill|record",
);
const READING = /^(?:get|list|read|search|find|fetch|show|describe|check|query|view|count|download|is|has|can)\b/;

export function toolRuns({ runs }: Analysis): Run[] {
  return runs.filter(({ entry }) => entry?.kind === "tool");
}

export function callsIn({ events }: Run): Call[] {
  return events.filter((event) => event.kind === "call");
}

/** How a message names the tool that is running. */
export function toolNameAt(point: Parameters<typeof toolAt>[0]): string {
  const name = toolAt(point)?.name;
  return name ? `\`${name}\`` : "The tool";
}

export function namesAChange(name: string): boolean {
  const phrase = phraseOf(name);
  return CHANGING.test(phrase) && !READING.test(phrase);
}

/** Whether a tool changes state: by its own annotations where it has them, and otherwise by its name. */
export function changesState({ name, definition, role }: Tool): boolean {
  const annotations = optionOf(definition, "annotations") ?? definition;
  const readOnly = constantOf(optionOf(annotations, "readOnlyHint"));
  const tags = itemsOf(optionOf(definition, "tags")).map(stringOf);
  if (role !== "tool" || readOnly === true || tags.includes("read")) return false;
  return tags.includes("write") || namesAChange(name);
}

function fieldsIn(value: Value, call: Call, depth: number): [string, Value][] {
  if (value.kind !== "object" || value.run !== call.run || depth > MAX_NESTING) return [];
  return contentsAt(value, call).flatMap(({ key, value: field }): [string, Value][] => [
    [stringOf(key) ?? "", field],
    ...fieldsIn(field, call, depth + 1),
  ]);
}

/** What a call passes, under every name that it has there: a parameter's, a keyword or a field of a literal. */
export function namedOperandsOf(call: Call): [string, Value][] {
  const [target] = call.targets;
  const params = target?.kind === "function" ? target.form.params : [];
  const direct = call.args.map((arg, position): [string, Value] => [params[position]?.variable.name ?? "", arg]);
  const given = [...direct, ...(call.named ?? [])];
  return [...given, ...given.flatMap(([, value]) => fieldsIn(value, call, 1))].filter(([name]) => name !== "");
}

/** Whether what a call gives back is compared or branched on, and not only recorded. */
export function isCompared({ result, run, index, site, stack }: Call): boolean {
  const holdsCall = ({ start, end }: Span): boolean => start <= site.start && site.end <= end;
  const holders = new Set<Variable>();
  const isResult = (operand: Expr): boolean =>
    holdsCall(operand) || (operand.kind === "name" && holders.has(operand.variable));
  let compared = false;
  if (stack)
    walk(stack.function.form, (node) => {
      const target = node.kind === "assign" && holdsCall(node) ? node.targets[0] : undefined;
      if (target?.kind === "name") holders.add(target.variable);
      compared ||= node.kind === "operation" && COMPARISONS.includes(node.operator) && node.operands.some(isResult);
      return !compared;
    });
  const tests = run.events.slice(index).flatMap((event) => (event.kind === "test" ? [event.value] : []));
  return compared || (result !== undefined && tests.some((test) => termsOf(test).includes(result)));
}

/** The line of the tool's own code that leads to an event: where the tool's mistake is made and mended. */
export function siteInHandler(event: Event): Site {
  const handler = event.run.handler && originalOf(event.run.handler);
  const declared = toolAt(event)?.site.file;
  const sites = [...callsTo(event).slice(1), event].map(({ site }) => site);
  const picked = caseAt(event);
  const inCase = picked && sites[callsTo(event).findLastIndex((call) => contains(call.function.site, picked))];
  const isInHandler = (site: Site): boolean => handler !== undefined && contains(handler.site, site);
  const near = sites.filter(({ file }) => file === declared);
  return inCase ?? near.find(isInHandler) ?? near[0] ?? sites.find(isInHandler) ?? event.site;
}

/** The first line of a site, so that a finding on a declaration neither quotes its body nor changes with it. */
export function headOf(site: Site): Site {
  const lineEnd = site.file.text.indexOf("\n", site.start);
  return lineEnd < 0 || lineEnd > site.end ? site : { ...site, end: lineEnd };
}
