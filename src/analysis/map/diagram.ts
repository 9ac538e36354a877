import type { Atom, Formula } from "./formula.js";
import { Triples } from "./triple-table.js";

const MAX_STEPS = 40_000;
export const [NEVER, ALWAYS] = [0, 1];

/** The conditions were too tangled to decide within the budget. */
export class TooComplex extends Error {}

/** Made once: a stack trace for each costs more than the question did. */
const TOO_COMPLEX = new TooComplex();

/** A set of cases. Equal sets are the same number. */
export type Cases = number;

/** What a set of cases asks of one test. */
export interface Outcome {
  readonly atom: Atom;
  /** The outcome that allows more, or true if neither does. */
  readonly holds: boolean;
  /** The other outcome allows nothing. */
  readonly required: boolean;
}

interface Decision {
  readonly variable: number;
  readonly low: Cases;
  readonly high: Cases;
}

/** Binary decision diagrams, in which no order, nesting or spelling of a condition matters. */
export class Diagram {
  private readonly decisions: Decision[] = [NEVER, ALWAYS].map((end) => ({ variable: -1, low: end, high: end }));
  private readonly unique = new Triples();
  private readonly combined = new Triples();
  private readonly implied = new Triples();
  private readonly outcomes = new Map<Cases, readonly Outcome[]>();
  private readonly compiled = new Map<Formula, Cases>();
  private readonly variables = new Map<string, number>();
  private readonly atoms: Atom[] = [];
  private steps = 0;

  /** `aliases` gives, for the key of an atom, another atom that it is to be read as. */
  constructor(private readonly aliases: ReadonlyMap<string, Atom> = new Map()) {}

  /** Replaces what is left of the budget. */
  allow(steps: number): void {
    this.steps = MAX_STEPS - steps;
  }

  of(formula: Formula): Cases {
    if (typeof formula === "boolean") return formula ? ALWAYS : NEVER;
    let cases = this.compiled.get(formula);
    if (cases !== undefined) return cases;
    if (formula.kind === "atom") cases = this.decide(this.variableOf(formula), NEVER, ALWAYS);
    else if (formula.kind === "not") cases = this.not(this.of(formula.of));
    else cases = this[formula.kind](...formula.parts.map((part) => this.of(part)));
    this.compiled.set(formula, cases);
    return cases;
  }

  not(cases: Cases): Cases {
    return this.choose(cases, NEVER, ALWAYS);
  }

  and(...all: readonly Cases[]): Cases {
    return all.reduce((both, cases) => this.choose(cases, both, NEVER), ALWAYS);
  }

  or(...all: readonly Cases[]): Cases {
    return all.reduce((either, cases) => this.choose(cases, ALWAYS, either), NEVER);
  }

  /** The cases once a test is known to come out as `holds`. */
  given(cases: Cases, test: Atom, holds: boolean): Cases {
    return this.without(cases, [test], (low, high) => (holds ? high : low));
  }

  /** The cases that some outcome of these tests allows. */
  forSome(cases: Cases, tests: readonly Atom[]): Cases {
    return this.without(cases, tests, (low, high) => this.or(low, high));
  }

  /** The cases that every outcome of these tests allows. */
  forAll(cases: Cases, tests: readonly Atom[]): Cases {
    return this.without(cases, tests, (low, high) => this.and(low, high));
  }

  /** The tests that make a difference, earliest first. */
  support(cases: Cases): Atom[] {
    return [...this.levelsOf(cases).keys()].map((variable) => this.atoms[variable] as Atom);
  }

  /** What the cases ask of each test that makes a difference, earliest first, in one pass over them. */
  outcomesIn(cases: Cases): readonly Outcome[] {
    const known = this.outcomes.get(cases);
    if (known) return known;
    const outcomes: Outcome[] = [];
    // The lowest variable that an edge from above leads to. A path can skip any that lies higher.
    let reached = Infinity;
    for (const [variable, level] of [...this.levelsOf(cases)].reverse()) {
      const holds = this.passingAt(level) ?? true;
      const required = reached >= variable && level.every(({ low, high }) => (holds ? low : high) === NEVER);
      outcomes.push({ atom: this.atoms[variable] as Atom, holds, required });
      for (const { low, high } of level)
        for (const next of [low, high]) if (next !== NEVER) reached = Math.min(reached, this.at(next).variable);
    }
    this.outcomes.set(cases, outcomes.reverse());
    return outcomes;
  }

  /** The decisions that make up the cases, by variable, earliest first. */
  private levelsOf(cases: Cases): Map<number, Decision[]> {
    const levels = new Map<number, Decision[]>();
    const nodes = new Set([cases]);
    for (const node of nodes) {
      if (node <= ALWAYS) continue;
      const decision = this.at(node);
      if (!levels.get(decision.variable)?.push(decision)) levels.set(decision.variable, [decision]);
      nodes.add(decision.low).add(decision.high);
    }
    return new Map([...levels].sort(([a], [b]) => a - b));
  }

  private passingAt(level: readonly Decision[]): boolean | undefined {
    if (level.every(({ low, high }) => this.implies(low, high))) return true;
    return level.every(({ low, high }) => this.implies(high, low)) ? false : undefined;
  }

  private implies(first: Cases, second: Cases): boolean {
    if (first === NEVER || second === ALWAYS || first === second) return true;
    if (first === ALWAYS || second === NEVER) return false;
    const known = this.implied.get(first, second, 0);
    if (known !== undefined) return known === 1;
    this.step();
    const variable = Math.max(this.at(first).variable, this.at(second).variable);
    const holds =
      this.implies(this.low(first, variable), this.low(second, variable)) &&
      this.implies(this.high(first, variable), this.high(second, variable));
    return this.implied.add(first, second, 0, Number(holds)) === 1;
  }

  private without(cases: Cases, tests: readonly Atom[], merge: (low: Cases, high: Cases) => Cases): Cases {
    const free = new Set(tests.map((test) => this.variableOf(test)));
    const lowest = Math.min(...free);
    const done = new Map<Cases, Cases>();
    const visit = (node: Cases): Cases => {
      const { variable, low, high } = this.at(node);
      if (variable < lowest) return node;
      let result = done.get(node);
      result ??= free.has(variable) ? merge(visit(low), visit(high)) : this.decide(variable, visit(low), visit(high));
      done.set(node, result);
      return result;
    };
    return visit(cases);
  }

  private at(node: Cases): Decision {
    return this.decisions[node] as Decision;
  }

  private variableOf(test: Atom): number {
    const meant = this.aliases.get(test.key) ?? test;
    if (!this.variables.has(meant.key)) this.variables.set(meant.key, this.atoms.push(meant) - 1);
    return this.variables.get(meant.key) as number;
  }

  private decide(variable: number, low: Cases, high: Cases): Cases {
    if (low === high) return low;
    return (
      this.unique.get(variable, low, high) ??
      this.unique.add(variable, low, high, this.decisions.push({ variable, low, high }) - 1)
    );
  }

  private low(node: Cases, variable: number): Cases {
    const decision = this.at(node);
    return decision.variable === variable ? decision.low : node;
  }

  private high(node: Cases, variable: number): Cases {
    const decision = this.at(node);
    return decision.variable === variable ? decision.high : node;
  }

  private step(): void {
    if (++this.steps > MAX_STEPS) throw TOO_COMPLEX;
  }

  /** If `test` then `yes` else `no`. The newest variable is on top, so that one more guard in a row costs one step. */
  private choose(test: Cases, yes: Cases, no: Cases): Cases {
    if (test === ALWAYS || yes === no) return yes;
    if (test === NEVER) return no;
    if (yes === ALWAYS && no === NEVER) return test;
    const known = this.combined.get(test, yes, no);
    if (known !== undefined) return known;
    this.step();
    const variable = Math.max(this.at(test).variable, this.at(yes).variable, this.at(no).variable);
    const low = this.choose(this.low(test, variable), this.low(yes, variable), this.low(no, variable));
    const high = this.choose(this.high(test, variable), this.high(yes, variable), this.high(no, variable));
    return this.combined.add(test, yes, no, this.decide(variable, low, high));
  }
}

/** The answer, or nothing where the conditions are too tangled or too deep. */
export function withinBudget<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof TooComplex || error instanceof RangeError) return undefined;
    throw error;
  }
}
