import {
  conditionsOf,
  listFacts,
  sameSite,
  termsOf,
  type Event,
  type Facts,
  type Site,
  type Value,
} from "../../../src/analysis/index.js";

/** What a path knows of how a `pcall` or a `try` came out. */

export function happened(event: Event, facts: Facts): boolean {
  return listFacts(facts).some((fact) => fact.event === event);
}

export function wasCaught(protection: Site | undefined, facts: Facts): boolean {
  return listFacts(facts).some(({ name, site }) => name === "caught" && sameSite(site, protection));
}

/** The first result of the `pcall` at `protection`. */
export function isSuccessFlag(value: Value, protection: Site | undefined): boolean {
  const last = value.kind === "choice" && sameSite(value.site, protection) ? value.options.at(-1)?.value : undefined;
  return last?.kind === "constant" && last.value === false;
}

export function tellsOutcome(value: Value, protection: Site | undefined): boolean {
  return termsOf(value).some((term) => isSuccessFlag(term, protection));
}

/** The path has branched on whether `event` went through. */
export function knowsOutcome(event: Event, facts: Facts): boolean {
  return (
    happened(event, facts) ||
    wasCaught(event.protection, facts) ||
    conditionsOf(facts).some(({ subject }) => tellsOutcome(subject, event.protection))
  );
}
