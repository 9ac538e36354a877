import { memoized } from "../memoized.js";
import type { Call, Event, Run, Stack } from "./run.js";

/** The calls of a finished run that leave the program. */
export const libraryCalls = memoized(({ events }: Run): readonly Call[] =>
  events.filter((event): event is Call => event.kind === "call" && event.targets.length === 0),
);

/** The calls that led to an event, outermost first. */
export function callsTo({ stack }: Pick<Event, "stack">): Stack[] {
  const calls: Stack[] = [];
  for (let call = stack; call; call = call.parent) calls.unshift(call);
  return calls;
}
