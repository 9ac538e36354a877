import { termsOf } from "../../flow/terms.js";
import { canSkip, itemOf, picksOf, sentIn, type Causes } from "./causes.js";
import type { Change, GameEntry } from "./entry.js";
import { isLongWait, isReversed, isStamp, type Gate } from "./gates.js";
import { inputsIn, isWithin, itemKeysOf, leavesOf, overlaps, slotOf, type Slot } from "./slots.js";
import { hasSense, isListed, mentions, termsOfTest, type Test } from "./tests.js";

/** The mark that is tested is set, under the same key, and lasts as long as the reward does. */

export interface Repeatable {
  readonly grant: Change;
  /**
   * The mark is never `set`, can be `skipped`, is set under another `key`, is `fleeting`, or there is `none`; or what is
   * given, or its `price`, is `kept`.
   */
  readonly fault: "kept" | "price" | "set" | "skipped" | "key" | "fleeting" | "none";
  readonly test: Test | undefined;
  readonly mark: Slot | undefined;
}

/** A test that a reward has not been had, which the call does not go on to make fail. */
export function unsetMark(
  grant: Change,
  { tests, beside, gates }: Causes,
  { state }: GameEntry,
): Repeatable | undefined {
  const picks = picksOf(tests, grant.value, ...itemOf(grant));
  for (const test of tests) {
    const stamp =
      isReversed(test) && beside.find((one) => isStamp(one) && test.slots.some(({ key }) => key === one.slot.key));
    if (stamp && isLongWait(test, stamp) && !gates.some(({ change }) => change === stamp))
      return { grant, fault: "none", test, mark: stamp.slot };
    const isTimed = isLongWait(test) && !isReversed(test);
    const mark = test.slots.find((slot) => slot.owner !== "shared" && !isWithin(grant.slot, slot));
    if (!mark || !(test.sense === "absent" || isTimed)) continue;
    const isSet = gates.some((gate) => gate.test.slots.some(({ key }) => key === mark.key));
    if (isSet || beside.some(({ slot }) => isWithin(slot, mark))) continue;
    const isSibling = ({ slot }: Change): boolean =>
      slot.root === mark.root && slot.field === mark.field && slot.steps.length === mark.steps.length;
    if (beside.some(isSibling)) return { grant, fault: "key", test, mark };
    const keys = inputsIn(...itemKeysOf(mark), mark.owner === "named" ? mark.who : undefined);
    const isOwn = mark.owner === "caller" && (mark.medium !== "instance" || state.isDurable(mark));
    const isNeverSet = !state.is("raised", mark) || (isTimed && !beside.some(isStamp));
    if (keys.some((input) => picks.includes(input)) || (isOwn && isNeverSet))
      return { grant, fault: "set", test, mark };
  }
  return undefined;
}

/** The client can spell the mark's key in many ways that all give the one reward. */
function isLoose({ change }: Gate, grant: Change, { tests }: Causes, { moves }: GameEntry): boolean {
  const key = itemKeysOf(change.slot).find(({ kind }) => kind === "input")?.key;
  // The word that picked the handler has one spelling.
  const isWord = [...moves.terms.words.keys()].some((word) => moves.terms.of(word).key === key);
  const isPinned = ({ holds, atom }: Test): boolean =>
    (atom.relation === "<=" || (holds && atom.relation === "==")) && [atom.left.key, atom.right?.key].includes(key);
  if (key === undefined || isWord || tests.some(isPinned)) return false;
  return !leavesOf(grant.value, ...tests.flatMap(termsOfTest))
    .flatMap((leaf) => {
      if (leaf.kind === "derived") return /^(?:at|in)$/.test(leaf.by) ? leaf.parts : [];
      return slotOf(leaf)?.field === change.slot.field ? [] : (slotOf(leaf)?.steps ?? []);
    })
    .some((one) => typeof one !== "string" && one.key === key);
}

/** The mark is a value from the client, such as the day, that only has to be new. */
function isDictated({ change, test: asked }: Gate, grant: Change, { tests }: Causes): boolean {
  const [input] = change.act === "set" && itemKeysOf(change.slot).length === 0 ? sentIn(change.value) : [];
  if (input === undefined) return false;
  const isPinned = (test: Test): boolean =>
    test.holds && test.atom.relation === "==" && termsOfTest(test).filter(({ key }) => key === input).length === 1;
  // Two values that the client sends in turn each differ from the last.
  if (asked.atom.relation === "==" && mentions(asked, input))
    return !tests.some((test) => isPinned(test) || (test.sense === "clock" && mentions(test, input)));
  const limits = (test: Test): boolean =>
    isPinned(test) ||
    (mentions(test, input) &&
      (test.sense === "clock" || isListed(test) || test.slots.some((slot) => !overlaps(slot, change.slot))));
  return mentions(asked, input) && !inputsIn(grant.value).includes(input) && !tests.some(limits);
}

/** It is gone, or means nothing, once the player is on another server. */
function isShortLived({ change, test }: Gate, { state }: GameEntry): boolean {
  const { slot, stored } = change;
  if (slot.owner !== "caller" || !hasSense([test], "absent", "clock")) return false;
  const isUptime = termsOf(stored).some(
    (part) => part.kind === "result" && /^(?:os\.clock|time)$/.test(part.call.name),
  );
  if (test.sense === "clock" && isUptime && state.isDurable(slot)) return true;
  return state.isFleeting(slot) && (test.sense === "clock" || !state.isEverCleared(slot));
}

/** What is wrong with the marks that a grant has. */
export function faultAmong(
  marks: readonly Gate[],
  grant: Change,
  causes: Causes,
  entry: GameEntry,
): Repeatable | undefined {
  const { state } = entry;
  const { tests, gates, witnesses, beside } = causes;
  const found = { grant, test: marks[0]?.test, mark: marks[0]?.change.slot };
  if (marks.every((one) => isLoose(one, grant, causes, entry) || isDictated(one, grant, causes)))
    return { ...found, fault: "key" };
  const setters = beside.filter(({ slot }) => marks.some(({ change }) => overlaps(change.slot, slot)));
  if (marks.every(({ test }) => test.required && test.sense !== "amount") && canSkip(grant, setters, entry))
    return { ...found, fault: "skipped" };
  // Progress that is itself lost on leaving has to be made again.
  const isEarnedAgain =
    witnesses.some(({ slots }) => slots.some((slot) => slot.owner !== "shared" && !state.isDurable(slot))) ||
    tests.some(
      (test) =>
        test.sense === "clock" &&
        test.required &&
        test.slots.some(({ owner }) => owner !== "shared") &&
        !gates.some((one) => one.test === test),
    );
  const isFleeting = state.isDurable(grant.slot) && marks.every((mark) => isShortLived(mark, entry)) && !isEarnedAgain;
  return isFleeting ? { ...found, fault: "fleeting" } : undefined;
}
