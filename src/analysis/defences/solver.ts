import { and, not, or, type Atom, type Formula } from "./formula.js";
import { groupBy } from "./similarity.js";
import type { Term } from "./terms.js";
import { affixTest, impliesAffix } from "./variants.js";

const MAX_STEPS = 300_000;
const [NEVER, ALWAYS] = [0, 1];

/** The conditions of a function were too tangled to compare within the budget. */
export class TooComplex extends Error {}

interface Decision {
  readonly variable: number;
  readonly low: number;
  readonly high: number;
}

/** The subject and the constant of `subject == constant` or `subject < constant`. */
export function againstConstant({ relation, operands }: Atom): { subject: Term; constant: Term } | undefined {
  const constant =
    relation === "==" || relation === "<" ? operands.find(({ value }) => value !== undefined) : undefined;
  const subject = operands.find((operand) => operand !== constant);
  return constant && subject && { subject, constant };
}

/** Equal for atoms that compare the same values. */
function subjectOf(test: Atom): string {
  if (test.relation !== "==" && test.relation !== "<") return affixTest(test)?.key ?? test.key;
  return (
    againstConstant(test)?.subject.key ??
    test.operands
      .map(({ key }) => key)
      .sort()
      .join(" with ")
  );
}

/** What the meaning of `==` and `<` rules out for two atoms with one subject. */
function lawFor(first: Atom, second: Atom): Formula {
  if (first.relation === "true")
    return and(
      !impliesAffix(first, second) || or(not(first), second),
      !impliesAffix(second, first) || or(first, not(second)),
    );
  const [a, b] = [againstConstant(first), againstConstant(second)];
  if (!a || !b || (first.relation === "==" && second.relation === "==")) return not(and(first, second));
  if (second.relation === "==") return lawFor(second, first);
  const below = Number(a.constant.value) < Number(b.constant.value);
  if (first.relation === "==") return or(not(first), below ? second : not(second));
  return below ? or(not(first), second) : or(first, not(second));
}

/** Decides conditions with binary decision diagrams, so that no order, nesting or spelling of one matters. */
export class Solver {
  private readonly decisions: Decision[] = [NEVER, ALWAYS].map((end) => ({ variable: Infinity, low: end, high: end }));
  private readonly unique = new Map<string, number>();
  private readonly combined = new Map<string, number>();
  private readonly compiled = new Map<Formula, number>();
  private readonly variables = new Map<string, number>();
  private readonly answers = new Map<string, boolean>();
  private readonly atoms: Atom[] = [];
  private steps = 0;

  /** `aliases` gives, for the key of an atom, another atom that it is to be read as. */
  constructor(private readonly aliases: ReadonlyMap<string, Atom>) {}

  /** Whether `given` and `goal` can hold together, whatever the atoms in `whatever` turn out to be. */
  allows(given: Formula, goal: Formula, whatever: readonly Atom[] = []): boolean {
    const premise = this.compile(given);
    let target = this.compile(goal);
    for (const free of whatever) target = this.forAll(target, this.variableOf(free), new Map());
    const key = `${premise} ${target}`;
    if (!this.answers.has(key)) this.answers.set(key, this.canBoth(premise, target));
    return this.answers.get(key) === true;
  }

  private canBoth(premise: number, target: number): boolean {
    let both = this.choose(premise, target, NEVER);
    if (both === NEVER) return false;
    const involved = [...new Set([...this.support(premise), ...this.support(target)])];
    for (const related of groupBy(involved, subjectOf).values()) {
      for (const [index, first] of related.entries())
        for (const second of related.slice(index + 1))
          both = this.choose(both, this.compile(lawFor(first, second)), NEVER);
    }
    return both !== NEVER;
  }

  private at(node: number): Decision {
    return this.decisions[node] as Decision;
  }

  private variableOf(test: Atom): number {
    const meant = this.aliases.get(test.key) ?? test;
    if (!this.variables.has(meant.key)) this.variables.set(meant.key, this.atoms.push(meant) - 1);
    return this.variables.get(meant.key) as number;
  }

  private decide(variable: number, low: number, high: number): number {
    if (low === high) return low;
    const key = `${variable} ${low} ${high}`;
    if (!this.unique.has(key)) this.unique.set(key, this.decisions.push({ variable, low, high }) - 1);
    return this.unique.get(key) as number;
  }

  /** If `test` then `yes` else `no`. */
  private choose(test: number, yes: number, no: number): number {
    if (test === ALWAYS || yes === no) return yes;
    if (test === NEVER) return no;
    if (yes === ALWAYS && no === NEVER) return test;
    const key = `${test} ${yes} ${no}`;
    let result = this.combined.get(key);
    if (result === undefined) {
      if (++this.steps > MAX_STEPS) throw new TooComplex();
      const variable = Math.min(this.at(test).variable, this.at(yes).variable, this.at(no).variable);
      const side = (edge: "low" | "high"): number => {
        const follow = (node: number): number => (this.at(node).variable === variable ? this.at(node)[edge] : node);
        return this.choose(follow(test), follow(yes), follow(no));
      };
      this.combined.set(key, (result = this.decide(variable, side("low"), side("high"))));
    }
    return result;
  }

  private compile(formula: Formula): number {
    if (typeof formula === "boolean") return formula ? ALWAYS : NEVER;
    let node = this.compiled.get(formula);
    if (node !== undefined) return node;
    if (formula.kind === "atom") node = this.decide(this.variableOf(formula), NEVER, ALWAYS);
    else if (formula.kind === "not") node = this.choose(this.compile(formula.of), NEVER, ALWAYS);
    else {
      node = formula.parts
        .map((part) => this.compile(part))
        .reduceRight((rest, part) =>
          formula.kind === "and" ? this.choose(part, rest, NEVER) : this.choose(part, ALWAYS, rest),
        );
    }
    this.compiled.set(formula, node);
    return node;
  }

  private forAll(node: number, free: number, done: Map<number, number>): number {
    const { variable, low, high } = this.at(node);
    if (variable > free) return node;
    if (variable === free) return this.choose(low, high, NEVER);
    if (!done.has(node))
      done.set(node, this.decide(variable, this.forAll(low, free, done), this.forAll(high, free, done)));
    return done.get(node) as number;
  }

  private support(root: number): Atom[] {
    const nodes = new Set([root]);
    for (const node of nodes) nodes.add(this.at(node).low).add(this.at(node).high);
    return [...nodes].flatMap((node) => this.atoms[this.at(node).variable] ?? []);
  }
}
