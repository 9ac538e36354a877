import {
  callsTo,
  caseAt,
  contains,
  eventsOf,
  originalOf,
  termsOf,
  toolAt,
  walk,
  type Analysis,
  type Call,
  type Event,
  type Expr,
  type Run,
  type Site,
  type Span,
  type Variable,
} from "../../src/analysis/index.js";

/** Questions about what a tool does, which several rules ask. */

const COMPARISONS = ["==", "!=", "in"];

export function toolRuns({ runs }: Analysis): Run[] {
  return runs.filter(({ entry }) => entry?.kind === "tool");
}

export const callsIn = (run: Run): readonly Call[] => eventsOf(run, "call");

/** How a message names the tool that is running. */
export function toolNameAt(point: Parameters<typeof toolAt>[0]): string {
  const name = toolAt(point)?.name;
  return name ? `\`${name}\`` : "The tool";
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
