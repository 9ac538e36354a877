import type { FunctionExpr } from "../../languages/form.js";
import { holdsFunction } from "./collections.js";
import type { Machine } from "./machine.js";
import type { Call } from "./run.js";
import { CALLER, CHOSEN, INPUT, marksOf, type FunctionValue, type Value } from "./values.js";

/** Decides which calls are followed. Everything is counted in steps, so that reruns agree. */

/** Past this, calls are not followed, and flows through them are unproven. */
export const MAX_CALL_DEPTH = 20;
const MAX_INCIDENTAL_DEPTH = 3;
/** Steps that one function may take in a run, over all of its calls. */
const STEPS = { incidental: 1_000, related: 10_000 };
/** Steps after which an incidental call follows no more calls. */
const INCIDENTAL_REACH = 1_200;
/** Once a run has taken this many steps, it follows only the calls that are essential. */
const THRIFTY_STEPS = 80_000;
/** While loading, a function has shown what it does once it has been run this often and for this long. */
const LOADING_CALLS = 2;
const LOADING_STEPS = 400;
const NEAREST_HELPERS = 2;

/**
 * `essential`: it is passed untrusted data, or is a closure of the code being run. `related`: it is passed the caller,
 * or code. `incidental`: it is passed nothing of interest.
 */
export type Relevance = "essential" | "related" | "incidental";

export interface Cost {
  calls: number;
  steps: number;
}

const loadingCosts = (): Map<FunctionExpr, Cost> => new Map();

export function relevanceOf(
  machine: Machine,
  call: Call,
  target: FunctionValue,
  operands: readonly Value[],
): Relevance {
  const { run } = machine.now;
  const marks = marksOf(operands) | marksOf(target.boundArgs ?? []) | (target.boundSelf?.marks ?? 0);
  if (marks & INPUT || (target.frame.run === run && target.form.depth > 1)) return "essential";
  const isCode = (value: Value): boolean =>
    value.kind === "function" || (run.kind !== "entry" && value !== call.receiver && holdsFunction(value));
  // What a client's key picks in a game is what it is then granted.
  return marks & (machine.platform === "roblox" ? CALLER | CHOSEN : CALLER) || operands.some(isCode)
    ? "related"
    : "incidental";
}

export function canAfford(machine: Machine, { form }: FunctionValue, relevance: Relevance): boolean {
  const { run, steps, costs, around } = machine.now;
  const { depth = 0, incidental = 0, incidentalSince = steps } = around.stack ?? {};
  if (depth >= MAX_CALL_DEPTH) return false;
  if (relevance === "essential") return true;
  if (steps > THRIFTY_STEPS || (costs.get(form)?.steps ?? 0) > STEPS[relevance]) return false;
  if (relevance === "related") return true;
  if (incidental >= MAX_INCIDENTAL_DEPTH || steps - incidentalSince > INCIDENTAL_REACH) return false;
  // An entry point is judged alone, and so is a host function with its nearest helpers: other runs must not count there.
  const alone = run.kind === "entry" || (machine.platform === "host" && incidental < NEAREST_HELPERS);
  const spent = alone ? undefined : machine.stateOf(loadingCosts).get(form);
  return !spent || spent.calls < LOADING_CALLS || spent.steps < LOADING_STEPS;
}

export function charge(machine: Machine, { form }: FunctionValue, steps: number): void {
  const ledgers =
    machine.now.run.kind === "entry" ? [machine.now.costs] : [machine.now.costs, machine.stateOf(loadingCosts)];
  for (const ledger of ledgers) {
    const spent = ledger.get(form);
    ledger.set(form, { calls: (spent?.calls ?? 0) + 1, steps: (spent?.steps ?? 0) + steps });
  }
}
