import {
  conditionsOf,
  contentsAt,
  eventsBefore,
  flowsInto,
  isInput,
  phraseOf,
  resultOf,
  rows,
  stringOf,
  type Event,
  type Flow,
  type Model,
  type Point,
  type Run,
  type Value,
} from "../../../src/analysis/index.js";
import { sourceOf } from "../../trace.js";

/** Text that a player typed, and whether it has been through Roblox's filter. */

const FILTERS = "FilterStringAsync FilterAndTranslateStringAsync FilterStringForBroadcast FilterStringForPlayerAsync";
const FILTERING = /filter|censor|moderat/i;
/** Ids and asset names are strings too, so free text is known by what the game calls it. */
const PROSE =
  /(?:^| )(?:message|msg|text|chat|description|bio|caption|comment|note|reason|motto|greeting|announcement|nickname|(?:new|custom|display|nick|room|lobby|party|clan|guild|server|group|tribe|crew|house|rp) name)$/;
const MAX_FIELD_DEPTH = 3;
const NOT_TEXT = ["allow-listed", "number", "Instance", "table", "Vector3", "CFrame"];

export const filterModel: Model = {
  platform: "roblox",
  calls: rows(FILTERS, (call, machine) => resultOf(machine, call)),
};

/** Whether the event puts the flow's text to the filter. */
export function filters(event: Event, { input }: Flow): boolean {
  const isFilter = event.kind === "call" && FILTERS.split(" ").includes(event.method);
  return isFilter && flowsInto(event.args[0], event).some((flow) => flow.input === input);
}

/** The keys under which the tables on its way hold it. */
export function fieldsOf({ steps }: Flow, at: Point): string[] {
  return steps.flatMap((step, index) =>
    step.kind === "object"
      ? contentsAt(step, at).flatMap(({ key, value }) => (value === steps[index - 1] ? (stringOf(key) ?? []) : []))
      : [],
  );
}

/** What was said in chat, and not one word of it: that is a command's argument. */
export function isChatMessage({ input, steps }: Flow): boolean {
  return input.origin === "chat" && steps.every(({ kind }) => kind !== "member");
}

export function isProse(flow: Flow): boolean {
  return isChatMessage(flow) || namesProse(sourceOf(flow));
}

export const namesProse = (name: string): boolean => PROSE.test(phraseOf(name));

/** A cheap test, since few handlers take text: whether this is chat, or an argument or a field read of one is so named. */
export function takesText({ entry, args }: Run, isNamed: (name: string) => boolean): boolean {
  const holds = (value: Value, depth: number): boolean =>
    isNamed(value.label ?? "") ||
    [...(depth > 0 ? (value.cells ?? []) : [])].some(
      ([name, { member }]) => isNamed(name) || (member && holds(member, depth - 1)),
    );
  return entry?.kind === "chat" || (args?.args ?? []).some((arg) => isInput(arg) && holds(arg, MAX_FIELD_DEPTH));
}

/** Roblox's filter does not run in Studio, so games skip it there. */
function isStudioOnly({ facts }: Flow): boolean {
  return conditionsOf(facts).some(
    ({ subject, holds }) => holds && subject.kind === "result" && subject.call.method === "IsStudio",
  );
}

/** The ways in which a client's string is in `value` with no filter having passed it. */
export function rawFlowsInto(value: Value | undefined, at: Point, isText: (flow: Flow) => boolean): Flow[] {
  return flowsInto(value, at).filter((flow) => {
    const { proofs, steps, facts } = flow;
    if (!isText(flow) || NOT_TEXT.some((name) => proofs.has(name)) || isStudioOnly(flow)) return false;
    if (steps.some((step) => step.kind === "result" && step.passes === "opaque" && FILTERING.test(step.call.name)))
      return false;
    // A game may ask the filter, refuse what it would change, and then use the original.
    return !eventsBefore(facts).some((event) => filters(event, flow));
  });
}
