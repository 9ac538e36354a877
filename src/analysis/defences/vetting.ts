import { contains } from "../source-file.js";
import { labelOf, type Comparison } from "./comparison.js";
import { not } from "./formula.js";
import type { Guard, Outcome } from "./profile.js";
import { piecesOf, type Term } from "./terms.js";
import type { Topic } from "./weakening.js";

/** Functions that take a value, refuse a bad one, and return the rest for use. */

const inputsOf = (value: Term | undefined): string[] =>
  (value ? piecesOf(value, 8) : []).flatMap(({ operator, key, parts }) =>
    operator === "name" && parts.length === 0 ? [key] : [],
  );

/** Whether a new `return` gives the caller, untested, what the guard used to vet. */
export function handsBack(
  { fields, when }: Outcome,
  guard: Guard,
  topic: Topic,
  vetted: readonly Outcome[],
  { solver }: Comparison,
): boolean {
  const given = fields.get("result");
  const results = vetted.flatMap((outcome) => outcome.fields.get("result") ?? []);
  if (guard.manner !== "rejects" || !given) return false;
  if (given.operator === "name")
    return !solver.allows(not(guard.refuses), when) && results.some((result) => inputsOf(result).includes(given.key));
  return topic === "path" && given.operator === "call" && results.some(({ tip }) => tip === given.tip);
}

/** Whether a guard is in a helper that only vetted a value, and whose caller now takes that value as it is. */
export function isBypassedHelper({ calls: [call, deeper], manner }: Guard, comparison: Comparison): boolean {
  const { base, head, outcomes } = comparison;
  if (!call || deeper || manner !== "rejects" || !comparison.isSmall) return false;
  const invoked = outcomes.base.find(({ kind, site }) => kind === "call" && site === call);
  const given = [...(invoked?.fields ?? [])].flatMap(([name, value]) =>
    name === "receiver" || value.value !== undefined ? [] : [value.key],
  );
  if (base.outcomes.some(({ calls, weight, kind }) => calls[0] === call && (weight === "acts" || kind === "query")))
    return false;
  const takers = new Set(
    base.outcomes.filter(({ calls, site }) => calls.length === 0 && contains(site, call)).map(labelOf),
  );
  const isGiven = (value: Term): boolean => piecesOf(value, 2).some(({ key }) => given.includes(key));
  return head.outcomes.some((outcome) => takers.has(labelOf(outcome)) && [...outcome.fields.values()].some(isGiven));
}
