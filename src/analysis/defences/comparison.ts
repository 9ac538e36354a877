import { aliasesFor } from "./alignment.js";
import { atomsOf, and, type Atom } from "./formula.js";
import type { Outcome, Profile } from "./profile.js";
import { isLog } from "./roles.js";
import { matchUp, overlap, sharedCount, wordsOf, type Matched } from "./similarity.js";
import { Solver } from "./solver.js";
import type { Setting } from "./wording.js";

const MAX_NEW_STEPS = 2;

export type Paired = Matched<Outcome>["pairs"][number];

export const namesIn = ({ fields }: Outcome): Set<string> =>
  wordsOf([...fields].flatMap(([name, { names }]) => [name, ...names]));

export const labelOf = ({ kind, name }: Outcome): string => `${kind} ${name}`;

export const detailOf = (outcome: Outcome): string =>
  `${labelOf(outcome)} ${[...outcome.fields].map(([name, { key, via }]) => `${name}=${key}/${via.length}`).join(" ")}`;

function testsIn({ guards, outcomes }: Profile): Map<string, Atom> {
  const all = and(...guards.map(({ refuses }) => refuses), ...outcomes.map(({ when }) => when));
  return new Map(atomsOf(all).map((atom) => [atom.key, atom]));
}

/** How many kinds of call or query the head has that the base had not. */
function newStepsIn(base: Profile, head: Profile): number {
  const steps = ({ outcomes }: Profile): Set<string> =>
    new Set(outcomes.filter(({ kind, name }) => (kind === "call" || kind === "query") && !isLog(name)).map(labelOf));
  const before = steps(base);
  return [...steps(head)].filter((step) => !before.has(step)).length;
}

/** The two sides of one function, with their tests and outcomes lined up. */
export class Comparison {
  readonly solver: Solver;
  /** The keys of the base's tests that the head has in no form. */
  readonly vanished: ReadonlySet<string>;
  /** The keys of the head's tests that the base had in no form. */
  readonly fresh: ReadonlySet<string>;
  readonly outcomes: Matched<Outcome>;
  /** Whether so much that the function does is new that only the plainest defences can be followed through it. */
  readonly isReworked: boolean;
  /** Whether the edit is so small that nothing in it can make up for what it takes away. */
  readonly isSmall: boolean;

  constructor(
    readonly base: Profile,
    readonly head: Profile,
    readonly setting: Setting,
  ) {
    const [before, after] = [testsIn(base), testsIn(head)];
    const gone = [...before.values()].filter(({ key }) => !after.has(key));
    const added = [...after.values()].filter(({ key }) => !before.has(key));
    const aliases = aliasesFor(gone, added, setting);
    const aliased = new Set(aliases.values());
    this.solver = new Solver(aliases);
    this.vanished = new Set(gone.filter((atom) => !aliased.has(atom)).map(({ key }) => key));
    this.fresh = new Set(added.map(({ key }) => key).filter((key) => !aliases.has(key)));
    const score = (a: Outcome, b: Outcome): number => {
      const [old, now] = [namesIn(a), namesIn(b)];
      return (overlap(old, now) + sharedCount(old, now) / Math.max(1, Math.min(old.size, now.size))) / 2;
    };
    this.outcomes = matchUp(base.outcomes, head.outcomes, [
      { by: detailOf },
      { by: labelOf, score, least: 0.35 },
      {
        by: (outcome) => (outcome.kind === "bind" || outcome.kind === "return" ? labelOf(outcome) : detailOf(outcome)),
      },
    ]);
    const newSteps = newStepsIn(base, head);
    const dropped = this.outcomes.base.filter(({ weight, inherited }) => weight === "acts" && !inherited);
    this.isReworked = newSteps > MAX_NEW_STEPS;
    this.isSmall = newSteps <= 1 && this.fresh.size <= MAX_NEW_STEPS && dropped.length <= MAX_NEW_STEPS;
  }

  /** Whether `first` came before `second`, and now comes after it on some path. */
  swaps(first: Paired, second: Paired): boolean {
    const { base, head, solver } = this;
    return (
      base.outcomes.indexOf(first.base) < base.outcomes.indexOf(second.base) &&
      head.outcomes.indexOf(first.head) > head.outcomes.indexOf(second.head) &&
      solver.allows(first.head.when, second.head.when)
    );
  }
}
