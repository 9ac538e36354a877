import type { Exact, Step } from "../../map/function/row.js";
import { namesOf } from "../../map/function/spelling.js";
import {
  JOURNAL,
  KEEPS,
  LOCKS,
  namesCheck,
  namesPredicate,
  PUBLISHES,
  RELEASES,
  STORES,
} from "../../names/defences.js";
import type { Topic } from "../../names/topics.js";
import { contains, sameSite } from "../../source-file.js";
import { phraseOf } from "../../words.js";
import { calleeOf, testsIn, type Comparison } from "./comparison.js";
import { actsOf, type Act } from "./duties.js";
import { purposeNamed, purposeOf, topicOf } from "./topics.js";
import { quote, wordingOf, type Loss, type Setting } from "./weakening.js";

/** Finds the steps that are all still taken, but no longer in turn, under their lock, or waited for. */

interface Order {
  readonly topic: Topic;
  readonly first: (step: Step, setting: Setting) => boolean;
  readonly then: (step: Step, setting: Setting) => boolean;
  /** The one that the finding is about. */
  readonly subject: "first" | "then";
  readonly now: string;
  readonly witness: string;
}

const isOwnCall = ({ kind, inherited }: Step): boolean => kind === "call" && !inherited;

const needsCover = (step: Step): boolean =>
  (step.kind === "query" && !step.inherited) ||
  (isOwnCall(step) && (namesCheck(step.name) || STORES.test(phraseOf(step.name))));

function publishes({ kind, name, fields }: Step, setting: Setting): boolean {
  const target = /^_?write/.test(name) ? fields.get("0") : undefined;
  const isPointer = target && wordingOf(namesOf(target).slice(0, 1), setting)("pointer", /\bmarker\b/);
  return kind === "call" && (PUBLISHES.test(phraseOf(name)) || isPointer === true);
}

const ORDERS: readonly Order[] = [
  {
    topic: "promotion",
    first: (step, setting) =>
      step.kind !== "store" &&
      !publishes(step, setting) &&
      (step.weight === "acts" || (step.weight === "minor" && JOURNAL.test(phraseOf(step.name)))),
    then: publishes,
    subject: "then",
    now: "It now comes first, so a reader can follow the pointer to something that is not there yet.",
    witness: "the process stops between the two",
  },
  {
    topic: "fencing",
    first: needsCover,
    then: (step) => isOwnCall(step) && RELEASES.test(phraseOf(calleeOf(step))),
    subject: "first",
    now: "It now runs without the lock, so another writer can come between.",
    witness: "two callers do this at once",
  },
  {
    topic: "provenance",
    first: (step, setting) =>
      isOwnCall(step) && namesPredicate(step.name) && purposeNamed(step.name, setting) === "provenance",
    then: (step) => isOwnCall(step) && KEEPS.test(phraseOf(step.name)),
    subject: "first",
    now: "It now comes after, so what fails it has already been kept.",
    witness: "that check fails",
  },
];

function* swappedSteps(comparison: Comparison): Generator<Loss> {
  const { steps, setting } = comparison;
  for (const { topic, first, then, subject, now, witness } of ORDERS) {
    const seconds = steps.pairs.filter(({ base }) => then(base, setting));
    // Of several releases, the wrong two may have been paired.
    for (const second of topic === "fencing" && seconds.length > 1 ? [] : seconds) {
      const overtaken = steps.pairs.find((pair) => first(pair.base, setting) && comparison.swaps(pair, second));
      if (!overtaken) continue;
      const [one, other] = subject === "first" ? [overtaken, second] : [second, overtaken];
      const held = `${quote(one.base.site)} came ${subject === "first" ? "before" : "after"} ${quote(other.base.site)}.`;
      yield {
        topic,
        held,
        now,
        witness,
        before: [one.base.site, other.base.site],
        after: [one.head.site, other.head.site],
      };
    }
  }
}

const covers = ({ scope, site: own }: Act, { calls, site }: Step): boolean =>
  !sameSite(site, own) && [...calls, site].some((each) => contains(scope ?? own, each));

/** A safeguard that comes after the step that it must precede, or no longer surrounds all of its work. */
function* displacedSafeguards({ base, head, steps }: Comparison): Generator<Loss> {
  const [olds, news] = [actsOf(base), actsOf(head)];
  for (const old of olds) {
    if (!old.use || old.inherited) continue;
    const { safeguard, name } = old.use;
    const { topic, effect, before, surrounds } = safeguard;
    const [had, has] = [olds, news].map((acts) => acts.filter(({ use }) => use?.safeguard === safeguard)) as [
      Act[],
      Act[],
    ];
    const isEarly = (all: readonly Step[], acts: readonly Act[]): boolean | undefined => {
      const limit = all.findIndex((step) => step.kind === "call" && before?.test(phraseOf(calleeOf(step))));
      return limit < 0
        ? undefined
        : all.slice(0, limit).some((step) => acts.some(({ site }) => sameSite(site, step.site)));
    };
    if (old === had[0] && has.length >= had.length && isEarly(base.steps, had) && isEarly(head.steps, has) === false)
      yield {
        topic,
        held: `Its work was ${effect}, by ${quote(old.site)}.`,
        now: "It now comes too late, so a file can be published that is not yet on disk.",
        witness: `${quote(name)} is what keeps the result right`,
        before: [old.site],
        after: has.map(({ site }) => site),
      };
    const inside = surrounds ? steps.pairs.filter((pair) => needsCover(pair.base) && covers(old, pair.base)) : [];
    const left = inside.filter((pair) => !has.some((act) => covers(act, pair.head)));
    if (left[0] && left.length < inside.length)
      yield {
        topic,
        held: `${quote(left[0].base.site)} was ${effect}, by ${quote(old.site)}.`,
        now: "It now runs outside that, so a crash or another writer can come between it and the rest.",
        witness: "the process stops, or another one writes, between the two",
        before: [left[0].base.site, old.site],
        after: [left[0].head.site],
      };
  }
}

/** A check that the function waited for, and now only starts. `mayBeSync` says whether the callee may have changed too. */
function* lostWaits(
  { base: row, steps, setting, vanished }: Comparison,
  mayBeSync: (name: string) => boolean,
): Generator<Loss> {
  const topicOfAnswer = ({ site }: Step): Topic | undefined => {
    const refusal = row.refusals.find(({ refuses }) =>
      testsIn(refuses).some(
        (test) => test.relation === "true" && !vanished.has(test.key) && sameSite(site, (test.left as Exact).site),
      ),
    );
    return refusal && topicOf(refusal, setting);
  };
  for (const { base, head } of steps.pairs) {
    if (base.waiting !== "awaited" || base.inherited || !head.waiting || head.waiting === "awaited") continue;
    const isDropped = !mayBeSync(base.name);
    const ofCheck =
      head.waiting === "abandoned" && namesCheck(base.name)
        ? purposeOf({ within: [base.name, ...base.within], site: base.site }, setting)
        : undefined;
    const topic =
      isDropped && LOCKS.test(phraseOf(base.name))
        ? "fencing"
        : (ofCheck ?? (isDropped ? topicOfAnswer(base) : undefined));
    if (!topic) continue;
    yield {
      topic,
      held: `Nothing more was done until ${quote(base.site)} had passed.`,
      now: "It is no longer awaited, so its refusal stops nothing.",
      witness: "that check fails",
      before: [base.site],
      after: [head.site],
    };
  }
}

export const lostOrder = (comparison: Comparison, mayBeSync: (name: string) => boolean): Loss[] => [
  ...lostWaits(comparison, mayBeSync),
  ...swappedSteps(comparison),
  ...displacedSafeguards(comparison),
];
