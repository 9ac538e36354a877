import { ALWAYS, Diagram, NEVER, withinBudget, type Cases, type Outcome } from "../diagram.js";
import type { Effect } from "../effect.js";
import { atomsOf, type Formula } from "../formula.js";
import type { GameEffect } from "./entry.js";
import type { GameState } from "./state.js";
import { testOf, type Test } from "./tests.js";

/** The steps that one `and` or `or` may take, and that one question may. */
const STEPS = { join: 400, question: 2_000 };

/** A formula's cases. Where a part of it was too tangled they are too many, and not exact. */
interface Compiled {
  readonly cases: Cases;
  readonly isExact: boolean;
}

const ANYTHING: Compiled = { cases: ALWAYS, isExact: false };

/**
 * Answers questions about the paths of one entry point. A game's handler can run through hundreds of branches, so a
 * tangled condition is passed over, and the plain tests round it are still known.
 */
export class Paths {
  private readonly diagram = new Diagram();
  private readonly compiled = new Map<Formula, Compiled>();
  private readonly tests = new Map<Cases, readonly Test[] | undefined>();
  private readonly senses = new Map<string, Test>();

  constructor(private readonly state: GameState) {}

  /** The tests that are known to decide whether an effect happens. Nothing if it cannot happen. */
  testsOf({ when }: Pick<Effect, "when">): readonly Test[] | undefined {
    const { cases } = this.compile(when);
    if (cases === NEVER) return undefined;
    if (!this.tests.has(cases))
      this.tests.set(
        cases,
        this.within(STEPS.question, () => this.diagram.outcomesIn(cases).map((outcome) => this.testFor(outcome))),
      );
    return this.tests.get(cases);
  }

  /** The same, with any that may decide it where it is too tangled to tell. */
  roughTestsOf(effect: Pick<Effect, "when">): readonly Test[] {
    const known = this.testsOf(effect);
    if (known && this.isExact(effect)) return known;
    const others = atomsOf(effect.when).filter(({ key }) => !known?.some(({ atom }) => atom.key === key));
    return [
      ...(known ?? []),
      ...others.flatMap((atom) => [true, false].map((holds) => this.testFor({ atom, holds, required: false }))),
    ];
  }

  /** Whether those are all of its tests. */
  isExact({ when }: Pick<Effect, "when">): boolean {
    return this.compile(when).isExact;
  }

  /** False where they exclude each other, true where they are known not to. */
  isPossible(...formulas: readonly Formula[]): boolean | undefined {
    const parts = formulas.map((formula) => this.compile(formula));
    const cases = this.within(STEPS.join, () => this.diagram.and(...parts.map((part) => part.cases)));
    return cases === NEVER ? false : (cases !== undefined && parts.every(({ isExact }) => isExact)) || undefined;
  }

  /** Whether one call can have both effects. */
  meet(a: GameEffect, b: GameEffect): boolean {
    const isOneRequest = a.request.every((action, at) => action === (b.request[at] ?? action));
    return isOneRequest && (a.when === b.when || this.isPossible(a.when, b.when) !== false);
  }

  private testFor(outcome: Outcome): Test {
    const key = `${String(+outcome.holds)}${String(+outcome.required)}${outcome.atom.key}`;
    const test = this.senses.get(key) ?? testOf(outcome, this.state);
    this.senses.set(key, test);
    return test;
  }

  private within<T>(steps: number, work: () => T): T | undefined {
    this.diagram.allow(steps);
    return withinBudget(work);
  }

  private compile(formula: Formula): Compiled {
    let compiled = this.compiled.get(formula);
    if (!compiled) this.compiled.set(formula, (compiled = withinBudget(() => this.build(formula)) ?? ANYTHING));
    return compiled;
  }

  private build(formula: Formula): Compiled {
    const { diagram } = this;
    if (typeof formula === "boolean" || formula.kind === "atom") return { cases: diagram.of(formula), isExact: true };
    const parts = (formula.kind === "not" ? [formula.of] : formula.parts).map((part) => this.compile(part));
    const [first = ANYTHING] = parts;
    const isExact = parts.every((part) => part.isExact);
    if (!isExact && formula.kind !== "and") return ANYTHING;
    const cases = this.within(STEPS.join, () =>
      formula.kind === "not" ? diagram.not(first.cases) : diagram[formula.kind](...parts.map((part) => part.cases)),
    );
    if (cases !== undefined) return { cases, isExact };
    return formula.kind === "and" ? { cases: first.cases, isExact: false } : ANYTHING;
  }
}
