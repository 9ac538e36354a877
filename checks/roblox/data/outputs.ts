import type { Event, Run } from "../../../src/analysis/flow/run.js";
import { sendOf, type Send } from "../entries/sends.js";
import { eventsOf } from "./values.js";

/** Something that reaches a client: an event that is fired, or a remote function's answer. */
export type Output = Send & Pick<Event, "run" | "site" | "facts"> & { readonly event?: Event };

export function outputsOf(run: Run): Output[] {
  const fired = eventsOf(run, "call").flatMap((event) => {
    const send = sendOf(event);
    return send ? [{ ...send, run, site: event.site, facts: event.facts, event }] : [];
  });
  const returns = run.entry?.kind === "remote" && run.entry.details?.answers ? run.returns : [];
  const answers = returns.flatMap(({ value, facts, site }): Output[] =>
    facts && site ? [{ audience: "one", to: undefined, payload: [value], run, site, facts }] : [],
  );
  return [...fired, ...answers];
}
