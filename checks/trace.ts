import {
  callsTo,
  contains,
  labelOf,
  type Event,
  type Flow,
  type Site,
  type Stack,
  type Value,
} from "../src/analysis/index.js";
import type { Step } from "./rule.js";

const MAX_DATA_STEPS = 8;

/** What came in as `...` has the label of the first function that saw it, which may be a logger on another path. */
function forwardedName(input: Value, event: Event): string | undefined {
  const { handler, args, events } = event.run;
  const rest = handler?.form.params.findIndex((param) => param.rest) ?? -1;
  if (rest < 0 || (args?.args.indexOf(input) ?? -1) < rest) return undefined;
  for (const { site, function: callee } of callsTo(event).slice(1)) {
    const call = events.findLast((each) => each.index < event.index && each.site === site);
    const position = call?.kind === "call" ? call.args.indexOf(input) : -1;
    const param = callee.form.params.filter(({ variable }) => variable.name !== "self")[position];
    if (param && !param.rest) return param.variable.name;
  }
  return undefined;
}

/** The untrusted value as its handler names it: `args.path`. With `event`, as the calls on the way there name it. */
export function sourceOf({ steps, input }: Flow, event?: Event): string {
  const members = steps.filter((step) => step.kind === "member" || step.kind === "choice");
  const named =
    members.find((step) => step.kind === "member" && step.label) ?? members.find((step) => step.kind === "member");
  if (named) return named.label ?? labelOf(named);
  return (event && forwardedName(input, event)) ?? input.label ?? "an argument";
}

/** From the entry point, through each call and each step of `flow`, to the event, where it says `note`. */
export function traceTo(event: Event, note: string, flow?: Flow): Step[] {
  const { entry } = event.run;
  const trace: Step[] = entry
    ? [{ at: entry.site, note: `${entry.kind}${entry.label ? ` \`${entry.label}\`` : ""} is registered` }]
    : [];
  const data =
    flow?.steps
      .filter((step) => step.site && (step.kind === "operation" || step.kind === "result"))
      .slice(-MAX_DATA_STEPS) ?? [];
  const addDataBefore = (inner: readonly Stack[]): void => {
    for (let step = data[0]; step?.site; step = data[0]) {
      const { site } = step;
      if (inner.some((call) => contains(call.function.site, site))) return;
      trace.push({ at: site, note: step.label ? `flows into \`${step.label}\`` : "flows on" });
      data.shift();
    }
  };
  const calls = callsTo(event);
  calls.forEach((call, depth) => {
    const start: Site = { ...call.function.site, end: call.function.site.start };
    if (depth === 0)
      trace.push({ at: start, note: flow ? `\`${sourceOf(flow, event)}\` is untrusted` : "the handler starts" });
    else {
      addDataBefore(calls.slice(depth));
      trace.push({
        at: call.site,
        note: call.function.form.name ? `calls \`${call.function.form.name}\`` : "calls a function",
      });
    }
  });
  addDataBefore([]);
  return [...trace, { at: event.site, note }];
}
