import {
  CALLER,
  eventsOf,
  sendOf,
  termsOf,
  type Analysis,
  type Event,
  type Run,
  type Send,
  type Site,
  type Value,
} from "../../../src/analysis/index.js";
import { ANY, locationOf } from "./locations.js";
import { ingredientsOf } from "./values.js";

/** Something that reaches a client: an event that is fired, or a remote function's answer. */
export type Output = Send & Pick<Event, "run" | "site" | "facts">;

export function outputsOf(run: Run): Output[] {
  const fired = eventsOf(run, "call").flatMap((event) => {
    const send = sendOf(event);
    return send ? [{ ...send, run, site: event.site, facts: event.facts }] : [];
  });
  const returns = run.entry?.kind === "remote" && run.entry.details?.answers ? run.returns : [];
  const answers = returns.flatMap(({ value, facts, site }): Output[] =>
    facts && site ? [{ audience: "one", to: undefined, payload: [value], run, site, facts }] : [],
  );
  return [...fired, ...answers];
}

/** For each table, its fields and where they are sent. `*` is the whole table. */
type Published = Map<Value, Map<string, Site>>;

const known = new WeakMap<Analysis, Published>();

/** What clients are sent of the server's shared tables, other than each player's own entry. */
export function publishedFields(analysis: Analysis): Published {
  const published = known.get(analysis) ?? new Map<Value, Map<string, Site>>();
  if (known.has(analysis)) return published;
  known.set(analysis, published);
  // Where a table is sent in several places, the last is kept, so replies to the caller go first.
  const isReply = ({ to }: Output): number => Number(to?.marks === CALLER);
  for (const output of analysis.runs.flatMap(outputsOf).sort((a, b) => isReply(b) - isReply(a))) {
    const note = (table: Value, field: string): unknown =>
      published.set(table, (published.get(table) ?? new Map<string, Site>()).set(field, output.site));
    for (const value of output.payload) {
      if (value.kind === "object") note(value, ANY);
      for (const term of [...ingredientsOf(value, output)].filter(({ kind }) => kind === "member")) {
        const { root, keys, path } = locationOf(term, output.run);
        const field = path.at(-1) ?? ANY;
        const isOwn = keys.some((key) => key.marks & CALLER || (output.to && termsOf(key).includes(output.to)));
        if (field !== ANY && !isOwn) note(root, field);
      }
    }
  }
  return published;
}
