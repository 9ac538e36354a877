import { memoized } from "../memoized.js";
import type { Call, Run } from "./run.js";

/** The calls of a finished run that leave the program. */
export const libraryCalls = memoized(({ events }: Run): readonly Call[] =>
  events.filter((event): event is Call => event.kind === "call" && event.targets.length === 0),
);
