import { namesChance, namesOutcome, namesPrice } from "../../names.js";
import { and, not, or, type Formula } from "../formula.js";
import { has, partsIn } from "../terms.js";
import { canSkip, itemOf, type Causes } from "./causes.js";
import type { Change, GameEntry } from "./entry.js";
import { inputsIn, itemKeysOf, leavesOf, lookUpsIn } from "./slots.js";
import { mentions, summandsOf, termsOfTest, type Test } from "./tests.js";

/** A word from the client that skips a payment, raises a reward or stands for a draw is its word that it deserves to. */

/** The client's value that a test asks about and nothing else, unless it also names the item. */
function flagOf(test: Test, grant: Change): string | undefined {
  const sides = termsOfTest(test);
  const [input] = inputsIn(...sides);
  const isBare = test.sense === "input" && !sides.some((side) => has(side, ({ kind }) => kind === "derived"));
  return isBare && input && !inputsIn(grant.value, ...itemOf(grant)).includes(input) ? input : undefined;
}

/** A count from the client that has to reach a goal, and is put to no other use. */
function countOf(test: Test, { tests, beside }: Causes, grant: Change): string | undefined {
  const floor = summandsOf(test.atom).find(({ term, times }) => term.kind === "input" && times < 0 === test.holds)?.term
    .key;
  const hasGoal = test.required && test.sense === "input" && lookUpsIn(...termsOfTest(test)).length > 0;
  if (!floor || !hasGoal || tests.some((other) => other.slots.length > 0 && mentions(other, floor))) return undefined;
  return [grant, ...beside].some((change) => inputsIn(change.value, ...itemOf(change)).includes(floor))
    ? undefined
    : floor;
}

/** The flag that alone brings a grant's call to meet `also`. */
function flagFor(also: Formula, grant: Change, known: readonly Test[], { paths }: GameEntry): string | undefined {
  const when = and(grant.when, also);
  const isKnown = (test: Test): boolean =>
    known.some((one) => one.atom.key === test.atom.key && one.required === test.required);
  const added = (paths.isExact({ when }) ? paths.testsOf({ when }) : undefined)?.filter((test) => !isKnown(test)) ?? [];
  const flags = added.filter(({ sense }) => sense !== "other").map((test) => flagOf(test, grant));
  return flags.every((flag) => flag) ? flags[0] : undefined;
}

export function flagBehind(grant: Change, causes: Causes, entry: GameEntry): string | undefined {
  const { paths, state } = entry;
  const { tests, payments, beside, gates } = causes;
  const count = tests.map((test) => countOf(test, causes, grant)).find(Boolean);
  if (count) return count;
  const isPriced = payments.some(({ slot }) => slot.owner === "caller" && state.isValuable(slot));
  const skipping = isPriced ? flagFor(not(or(...payments.map(({ when }) => when))), grant, tests, entry) : undefined;
  if (skipping ?? grant.act !== "gain") return skipping;
  // What is used up or marked is the same either way, so the flag only adds the reward.
  const [end] = [...payments, ...gates.filter(({ test }) => test.sense !== "clock").map(({ change }) => change)];
  const isOnlyGain =
    end &&
    !entry.changes.some(
      (other) =>
        other !== grant &&
        other.act !== "loss" &&
        state.isValuable(other.slot) &&
        other.slot.key !== grant.slot.key &&
        paths.meet(other, end) &&
        !paths.meet(other, grant),
    );
  const claimed =
    isOnlyGain && canSkip(end, [grant], entry) ? flagFor(true, grant, paths.testsOf(end) ?? [], entry) : undefined;
  if (claimed && !grant.request.slice(1).some((word) => !end?.request.includes(word) && !namesOutcome(word)))
    return claimed;
  const flags = isPriced ? [] : grant.amounts.map((when) => flagFor(when, grant, tests, entry));
  if (flags.length > 1 && flags.every((flag) => flag)) return flags[0];
  // The same reward is given a second time.
  const first = beside.find(
    (other) => other.act === "gain" && other.slot.key === grant.slot.key && other.index < grant.index,
  );
  return first && flagFor(true, grant, paths.testsOf(first) ?? [], entry);
}

/** The client's value that seeds a draw, or picks a row which is meant to be drawn. */
export function drawBehind(grant: Change, { tests, payments }: Causes, { state }: GameEntry): string | undefined {
  const terms = [grant.value, ...itemOf(grant)];
  const seeds = leavesOf(...terms, ...tests.flatMap(termsOfTest)).flatMap((leaf) =>
    leaf.kind === "derived" && /^Next(?:Integer|Number)$/.test(leaf.by)
      ? leaf.parts
          .slice(0, 1)
          .flatMap(partsIn)
          .flatMap(({ kind, key }) => (kind === "input" ? [key] : []))
      : [],
  );
  const picks = lookUpsIn(...terms, ...tests.flatMap(termsOfTest)).flatMap(({ table, key }) => {
    const isDrawn =
      state.tables.catalogue(table)?.fields.some(namesChance) === true &&
      !state.tables.catalogue(table)?.fields.some(namesPrice);
    return key.kind === "input" &&
      inputsIn(...terms).includes(key.key) &&
      ((isDrawn && (itemOf(grant).length > 0 || payments.every(({ slot }) => itemKeysOf(slot).length === 0))) ||
        namesOutcome(key.path))
      ? [key.key]
      : [];
  });
  const isTied = (input: string): boolean =>
    payments.some((one) => inputsIn(one.value, ...itemOf(one)).includes(input)) ||
    tests.some((test) => test.slots.length > 0 && test.sense !== "absent" && mentions(test, input));
  return seeds[0] ?? picks.find((input) => !isTied(input));
}
