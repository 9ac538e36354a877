import type { Surroundings } from "../../flow/run.js";
import { Diagram, NEVER, withinBudget } from "../diagram.js";
import { and, not, type Formula } from "../formula.js";

const MAX_STEPS = 100_000;
const EVERYWHERE = Symbol();

/**
 * Where paths meet after a loop or a `try`, the interpreter keeps only the facts that they share. This puts back the
 * rest: whatever is reached was not turned away before.
 */
export class Exits {
  /** For a call, a loop, a `try` or a callback: that nothing has left it so far. */
  private readonly stayed = new Map<unknown, Formula>();
  private readonly diagram = new Diagram();

  constructor() {
    this.diagram.allow(MAX_STEPS);
  }

  leave(at: Surroundings, when: Formula, how: "throw" | "caught" | "return" | "break" | "continue"): void {
    const scopes = { throw: at.deferral ?? EVERYWHERE, caught: at.protection, return: at.stack, continue: at.loop };
    const scope = how === "break" ? undefined : scopes[how];
    const stayed = and(this.stayed.get(scope) ?? true, not(when));
    // A loop that always leaves may still have had nothing to loop over.
    if (scope && this.isPossible(stayed)) this.stayed.set(scope, stayed);
  }

  /** All that holds at a place where `path` does. A `finally` block is reached by those that have left, too. */
  at({ stack, loop, protection, deferral }: Surroundings, path: Formula): Formula {
    const scopes: unknown[] = [EVERYWHERE, protection, deferral];
    for (let call = stack; call; call = call.parent) scopes.push(call);
    for (let round = loop; round; round = round.parent) scopes.push(round);
    const stayed = and(...scopes.map((scope) => this.stayed.get(scope) ?? true));
    const when = and(path, stayed);
    return stayed === true || !this.isPossible(when) ? path : when;
  }

  /** What is too tangled to decide is left to the interpreter's facts. */
  private isPossible(formula: Formula): boolean {
    return withinBudget(() => this.diagram.of(formula) !== NEVER) ?? false;
  }
}
