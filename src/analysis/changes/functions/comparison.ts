import { Diagram, NEVER, type Cases } from "../../map/diagram.js";
import { atom, atomsOf, digestOf, unseenAtomsOf, type Formula } from "../../map/formula.js";
import type { FunctionRow, Step, Test } from "../../map/function/row.js";
import {
  byOf,
  literalOf,
  namesOf,
  operandsOf,
  partsOf,
  piecesOf,
  tipOf,
  treatmentsOf,
} from "../../map/function/spelling.js";
import { memoized } from "../../memoized.js";
import { namesLog } from "../../names/defences.js";
import { textOf } from "../../source-file.js";
import { lawsOf } from "../stand-ins.js";
import { gistOf, isSameTest } from "./lesser.js";
import { isTuned } from "./limits.js";
import { matchUp, overlap, sharedCount, wordsOf, type Matched } from "./matching.js";
import type { Setting } from "./weakening.js";

const MAX_NEW_STEPS = 2;
const MAX_DIAGRAM_STEPS = 600_000;
/** How alike two steps of one name must be to be one step. */
const SAME_STEP = 0.35;

export type Paired = Matched<Step>["pairs"][number];

export const testsIn = (...formulas: readonly Formula[]): Test[] => atomsOf(...formulas) as Test[];
export const labelOf = ({ kind, name }: Step): string => `${kind} ${name}`;
export const wordsIn = memoized(({ fields }: Step) =>
  wordsOf([...fields].flatMap(([name, term]) => [name, ...namesOf(term)])),
);
export const detailOf = memoized((step: Step): string => {
  const fields = [...step.fields].map(([name, term]) => `${name}=${term.key}/${treatmentsOf(term).length}`);
  return `${labelOf(step)} ${fields.join(" ")}`;
});

/** The name of a call with what it is made on. */
export const calleeOf = ({ name, fields }: Step): string => `${tipOf(fields.get("receiver"))} ${name}`;

function likeness(a: Step, b: Step): number {
  const [old, now] = [wordsIn(a), wordsIn(b)];
  return (overlap(old, now) + sharedCount(old, now) / Math.max(1, Math.min(old.size, now.size))) / 2;
}

/** In the order in which the code last makes each. */
function allTestsOf({ paths, refusals, steps }: FunctionRow): Map<string, Test> {
  const [tests, seen] = [new Map<string, Test>(), new Set<Formula>()];
  for (const test of paths.flatMap((path) => unseenAtomsOf([path], seen) as Test[])) {
    const first = tests.get(test.key) ?? test;
    tests.delete(test.key);
    tests.set(test.key, first);
  }
  const others = unseenAtomsOf([...steps.map(({ when }) => when), ...refusals.map(({ refuses }) => refuses)], seen);
  for (const test of others as Test[]) if (!tests.has(test.key)) tests.set(test.key, test);
  return tests;
}

/** A test of a list's first item that is now made of each. */
function coversEveryItem(old: Test, now: Test): boolean {
  const pieces = (test: Test): ReturnType<typeof piecesOf> =>
    operandsOf(test).flatMap((operand) => piecesOf(operand, 6));
  const each = pieces(now).find((piece) => byOf(piece) === "each");
  const first = pieces(old).find(
    (piece) => literalOf(partsOf(piece)[1]) === 0 && partsOf(piece)[0]?.key === partsOf(each)[0]?.key,
  );
  return each !== undefined && first !== undefined && old.key.replaceAll(first.key, each.key) === now.key;
}

const isOfTry = ({ left }: Test): boolean => byOf(left) === "try";

/** How many kinds of call or query the head has that the base had not. */
function countNewSteps(base: FunctionRow, head: FunctionRow): number {
  const known = new Set(base.steps.map(labelOf));
  const work = head.steps.filter(
    (step) => (step.kind === "call" || step.kind === "query") && !namesLog(calleeOf(step)),
  );
  return new Set(work.map(labelOf).filter((label) => !known.has(label))).size;
}

const isWrittenAlike = (old: Test, now: Test): boolean =>
  !old.inQuery && !!old.site && !!now.site && gistOf(old) === gistOf(now) && textOf(old.site) === textOf(now.site);

/** The two sides of one function, with their tests and steps lined up. */
export class Comparison {
  /** The keys of the base's tests that the head has in no form. */
  readonly vanished: ReadonlySet<string>;
  /** The keys of the head's tests that the base had in no form. */
  readonly fresh: ReadonlySet<string>;
  readonly steps: Matched<Step>;
  /** The steps of the head that are new, or are taken in other cases than before. */
  readonly altered: readonly Step[];
  /** Whether so much that the function does is new that only the plainest defences can be followed through it. */
  readonly isReworked: boolean;
  /** Whether the edit is so small that nothing in it can make up for what it takes away. */
  readonly isSmall: boolean;
  /** For each new test that is an old one with another source for its values, or a slightly other bound: the old one. */
  private readonly aliases = new Map<string, Test>();
  private readonly diagram: Diagram;
  private readonly answers = new Map<Cases, boolean>();

  constructor(
    readonly base: FunctionRow,
    readonly head: FunctionRow,
    readonly setting: Setting,
  ) {
    const [before, after] = [allTestsOf(base), allTestsOf(head)];
    const gone = new Set([...before.values()].filter(({ key }) => !after.has(key)));
    const added = [...after.values()].filter(({ key }) => !before.has(key));
    const { aliases } = this;
    const newSteps = countNewSteps(base, head);
    this.isReworked = newSteps > MAX_NEW_STEPS;
    for (const now of added) {
      const isSame = (old: Test): boolean =>
        isTuned(old, now, setting) ||
        coversEveryItem(old, now) ||
        (isOfTry(old) && isOfTry(now)) ||
        // Where much is new, so are the values of a test that nobody touched.
        (this.isReworked && isWrittenAlike(old, now)) ||
        isSameTest(old, now);
      const old = [...gone].find(isSame);
      if (!old) continue;
      // Of a bound that has moved far, only the subject is the old one's.
      const rebound =
        now.relation === "<="
          ? atom("<=", old.left, undefined, { site: now.site, inQuery: now.inQuery }, now.bound)
          : old;
      const moved: Test = { ...now, left: old.left, key: rebound.key };
      const isKept = now.relation !== "<=" || now.bound === old.bound || isTuned(old, moved, setting);
      aliases.set(now.key, isKept ? old : moved);
      if (isKept) gone.delete(old);
    }
    this.diagram = new Diagram(aliases);
    this.diagram.allow(MAX_DIAGRAM_STEPS);
    // A diagram stays small if its tests are in the order in which the code makes them.
    const places = new Map([...before.keys()].map((key, at) => [key, at]));
    let place = 0;
    for (const { key } of after.values()) places.set(key, (place = places.get(aliases.get(key)?.key ?? key) ?? place));
    for (const test of [...before.values(), ...added].sort(
      (a, b) => (places.get(a.key) ?? 0) - (places.get(b.key) ?? 0),
    ))
      this.diagram.of(test);
    this.vanished = new Set([...gone].map(({ key }) => key));
    this.fresh = new Set(added.map(({ key }) => key).filter((key) => !aliases.has(key)));
    this.steps = matchUp(base.steps, head.steps, [
      { by: detailOf },
      { by: labelOf, score: likeness, least: SAME_STEP },
      { by: (step) => (step.kind === "bind" || step.kind === "return" ? labelOf(step) : detailOf(step)) },
    ]);
    const dropped = this.steps.base.filter(({ weight, inherited }) => weight === "acts" && !inherited);
    const isAlike = ({ base: old, head: step }: Paired): boolean => digestOf(old.when) === digestOf(step.when);
    this.altered = [...this.steps.head, ...this.steps.pairs.flatMap((pair) => (isAlike(pair) ? [] : pair.head))];
    this.isSmall = newSteps <= 1 && this.fresh.size <= MAX_NEW_STEPS && dropped.length <= MAX_NEW_STEPS;
  }

  /** Whether `given` and `goal` can hold together, whatever the tests in `whatever` turn out to be. */
  allows(given: Formula, goal: Formula = true, whatever: readonly Test[] = []): boolean {
    const { diagram } = this;
    const both = diagram.and(
      diagram.of(given),
      whatever.length > 0 ? diagram.forAll(diagram.of(goal), whatever) : diagram.of(goal),
    );
    if (both !== NEVER && !this.answers.has(both))
      this.answers.set(both, diagram.and(both, ...lawsOf(diagram, diagram.support(both))) !== NEVER);
    return this.answers.get(both) ?? false;
  }

  goneFrom(formula: Formula): Test[] {
    return this.vanished.size > 0 ? testsIn(formula).filter(({ key }) => this.vanished.has(key)) : [];
  }

  /** The tests of `now` that `old` does not make. */
  addedTo(old: Formula, now: Formula): Test[] {
    const had = new Set(testsIn(old).map(({ key }) => key));
    return testsIn(now).filter(({ key }) => !had.has(this.aliases.get(key)?.key ?? key));
  }

  newIn(formula: Formula): Test[] {
    return this.fresh.size > 0 ? testsIn(formula).filter(({ key }) => this.fresh.has(key)) : [];
  }

  /** Whether `first` came before `second`, and now comes after it on some path. */
  swaps(first: Paired, second: Paired): boolean {
    const { base, head } = this;
    return (
      base.steps.indexOf(first.base) < base.steps.indexOf(second.base) &&
      head.steps.indexOf(first.head) > head.steps.indexOf(second.head) &&
      this.allows(first.head.when, second.head.when)
    );
  }
}
