import { memoized } from "../../memoized.js";
import { namesPrice } from "../../names.js";
import { has, type Term } from "../terms.js";
import { mostOf } from "./amounts.js";
import { causesOf, grantsIn, isClients, itemOf, picksOf, sentIn, surePayments, type Causes } from "./causes.js";
import type { Change, GameEffect, GameEntry } from "./entry.js";
import { deepens, isReversed, isStamp, marksIn, periodOf } from "./gates.js";
import { faultAmong, unsetMark, type Repeatable } from "./marks.js";
import {
  inputsIn,
  isSameQuantity,
  isWithin,
  itemKeysOf,
  leavesOf,
  lookUpsIn,
  overlaps,
  slotOf,
  slotsIn,
  termOfSlot,
  type Slot,
} from "./slots.js";
import { floorsOf, hasSense, summandsOf, termsOfTest, type Test } from "./tests.js";

/** A call that grants a prize leaves the next call refused. What is small and paced is the game's own clicking. */

/** The least that is a prize where calls can come at any rate, and where they can come every few seconds. */
const PRIZE = 25;
const PACED_PRIZE = 100;
const FEW_SECONDS = 10;
/** A wait that is not known is taken to be this long. */
const FAIR_WAIT = 60;

/** Anyone can join a group. */
const isMembership = ({ atom }: Test): boolean => atom.left.kind === "derived" && atom.left.by.startsWith("IsInGroup");

/** The seconds that must pass between two calls. */
function waitOf({ gates }: Causes, { effects, state }: GameEntry): number {
  const waits = gates.map(({ test, change, isLock }) => {
    if (isLock)
      return Math.max(
        0,
        ...effects.flatMap(({ act, value }) => (act === "pause" ? (mostOf(value, state.tables) ?? FAIR_WAIT) : [])),
      );
    if (test.sense !== "clock" || test.slots.some((slot) => state.isAllowance(slot) || state.isWindowed(slot)))
      return 0;
    const added = change.value.kind === "derived" && change.value.by === "+" ? change.value.parts : [];
    const period = [...summandsOf(test.atom).map(({ term }) => term), ...added].find(({ kind }) => kind === "derived");
    return periodOf(test, change) ?? (period && mostOf(period, state.tables)) ?? FAIR_WAIT;
  });
  return Math.max(0, ...waits);
}

/** An entry of one player's collection goes into another's, and stays where it was. */
function copiedFrom(grant: Change, { tests, beside }: Causes, { state }: GameEntry): Repeatable | undefined {
  if (grant.act === "gain") return undefined;
  const isOthers = (slot: Slot | undefined): slot is Slot =>
    slot?.field === grant.slot.field &&
    slot.owner !== grant.slot.owner &&
    slot.owner !== "shared" &&
    itemKeysOf(slot).length > 0;
  const test = tests.find(({ sense, slots }) => sense !== "absent" && sense !== "amount" && slots.some(isOthers));
  const mark = test?.slots.find(isOthers);
  const isTaken = beside.some(({ slot }) => slot.owner === mark?.owner && slot.field === mark.field);
  return mark && state.isValuable(mark) && !isTaken ? { grant, fault: "kept", test, mark } : undefined;
}

/** The player is shown to afford a price, and nothing takes it. */
function priceKept(grant: Change, { tests, beside, gates }: Causes, { state }: GameEntry): Repeatable | undefined {
  for (const test of tests.filter(({ sense, required }) => sense === "amount" && required)) {
    const mark = floorsOf(test).find(
      (slot) => slot.owner === "caller" && state.isValuable(slot) && !isSameQuantity(slot, grant.slot),
    );
    if (!mark || beside.some((other) => other.slot.field === mark.field && !deepens(test, other))) continue;
    const isPrice = leavesOf(...termsOfTest(test)).some(
      (leaf) => leaf.kind === "constant" && typeof leaf.value === "string" && namesPrice(leaf.value),
    );
    const isMarked =
      grant.act === "set" ||
      marksIn({ gates }).length > 0 ||
      beside.some((other) => other.act === "set" && !isStamp(other));
    if (isPrice || (state.is("priced", mark) && !isMarked)) return { grant, fault: "price", test, mark };
  }
  return undefined;
}

/** What a grant is paid out of and leaves as it was: a time gone by, a store that fills, a run, an order, a drop. */
function sourceKept(grant: Change, { tests, witnesses, beside }: Causes, { state }: GameEntry): Repeatable | undefined {
  const sources = leavesOf(grant.value, ...itemOf(grant)).flatMap((leaf) => slotOf(leaf) ?? []);
  const isChanged = (slot: Slot): boolean => beside.some((other) => overlaps(other.slot, slot));
  const isTimed = grant.act === "gain" && has(grant.value, ({ kind }) => kind === "clock");
  const since = isTimed ? sources.find((slot) => slot.owner !== "shared" && state.isStamped(slot)) : undefined;
  if (since && !isChanged(since)) return { grant, fault: "none", test: undefined, mark: since };
  const picks = picksOf(tests, grant.value, ...itemOf(grant));
  const isPicked = (slot: Slot): boolean => inputsIn(termOfSlot(slot)).some((input) => picks.includes(input));
  const pays = (slot: Slot): boolean => sources.some((source) => isWithin(source, slot)) || isPicked(slot);
  const isRecord = (slot: Slot): boolean =>
    state.isDurable(slot) ? isPicked(slot) && !hasSense(tests, "near") : state.isStarted(slot);
  const test = [...witnesses, ...tests].find((one) => {
    const isFilled = floorsOf(one).some(
      (slot) =>
        sources.some(({ key }) => key === slot.key) &&
        !isChanged(slot) &&
        (isPicked(slot) || state.is("accrued", slot)),
    );
    const isThere =
      one.holds && hasSense([one], "present", "state", "tie") && one.slots.some((slot) => pays(slot) && isRecord(slot));
    const isRipe =
      one.sense === "clock" &&
      one.atom.relation === "<=" &&
      !isReversed(one) &&
      one.slots.some(
        (slot) =>
          (slot.owner !== "shared" && slot.owner !== "caller") || (itemKeysOf(slot).length > 0 && isPicked(slot)),
      );
    const isKept = one.slots.every(
      (slot) => !overlaps(slot, grant.slot) && (slot.root === "player" || !isChanged(slot)),
    );
    return (
      one.required &&
      (isFilled || (isRipe && isKept) || (isThere && isKept && (grant.act !== "set" || state.isTraded(grant.slot))))
    );
  });
  return test && (grant.value.key !== "1" || itemKeysOf(grant.slot).length > 0)
    ? { grant, fault: "none", test, mark: undefined }
    : undefined;
}

/** The blow that finishes a target is rewarded, and so is each one after it. */
function finishedAgain(grant: Change, { tests, beside, gates }: Causes, { looks }: GameEntry): Repeatable | undefined {
  for (const blow of beside.filter(({ slot, act }) => slot.owner === "named" && act === "loss")) {
    const test = tests.find((one) => one.required && deepens(one, blow));
    const isAskedFirst = looks.some(
      ({ event, slots }) => event.index < blow.index && slots.some(({ key }) => key === blow.slot.key),
    );
    const isShut = gates.some(
      (gate) => gate.test.sense !== "clock" && !gate.isLock && gate.change.event.deferral === grant.event.deferral,
    );
    if (test && !isAskedFirst && !isShut) return { grant, fault: "none", test, mark: undefined };
  }
  return undefined;
}

function isPrize(
  grant: Change,
  { tests, witnesses, payments }: Causes,
  wait: number,
  { state, moves }: GameEntry,
): boolean {
  const { act, slot, value } = grant;
  const isAtWork = hasSense(tests, "near");
  if (wait > FEW_SECONDS || (act === "set" && value.key === "true")) return false;
  // A meter that fills to a small limit, as a tool's charge does, cannot be hoarded.
  const total = moves.terms.of(grant.stored);
  const isSmall = (part: Term): boolean =>
    part.kind === "constant" && Number(part.value) > 0 && Number(part.value) <= PACED_PRIZE;
  if (total.kind === "derived" && /^(?:min|clamp)$/.test(total.by) && total.parts.some(isSmall)) return false;
  // It ends what another request begins, whether or not that was begun.
  if (wait < 1 && payments.some((ended) => ended.slot.owner === "caller" && state.is("played", ended.slot)))
    return true;
  const isEarned = witnesses.some(
    (test) =>
      test.required && (test.sense !== "amount" || floorsOf(test).length > 0) && test.slots.some(state.isDurable),
  );
  const isItem = act !== "gain" || itemKeysOf(slot).length > 0;
  if (isItem && wait < 1 && !isAtWork && state.isTraded(slot) && (isEarned || act === "insert")) return true;
  // What the player's own tool or level yields grows with them.
  const isByPower = lookUpsIn(value).some(({ key }) => slotsIn(key).some(state.isDurable));
  const least = wait >= 1 || isByPower || (isAtWork && wait > 0) ? PACED_PRIZE : PRIZE;
  return act === "gain" && (mostOf(value, state.tables, 1) ?? 0) >= least;
}

function repeatable(grant: Change, entry: GameEntry): Repeatable | undefined {
  const causes = causesOf(grant, entry);
  if (!causes || hasSense(causes.tests, "unseen")) return undefined;
  const { tests, payments, witnesses, gates, isExcused } = causes;
  const copied = isClients(entry) && !isExcused ? copiedFrom(grant, causes, entry) : undefined;
  if (copied) return copied;
  // One thing that a player has put up can be paid for, and handed over, only once.
  if (surePayments(grant, causes).length > 0) {
    const isPutUp = itemOf(grant)
      .flatMap(slotsIn)
      .some((slot) => slot.owner === "named" && entry.state.isStarted(slot) && !entry.state.isDurable(slot));
    const isMoved = payments.some(({ slot }) => slot.field === grant.slot.field);
    return isPutUp && !isMoved && !isExcused ? sourceKept(grant, causes, entry) : undefined;
  }
  if (tests.some((test) => test.sense === "privilege" && !isMembership(test))) return undefined;
  // Code out of sight may set the mark, unless it is only told of the new balance.
  const mayMark = (other: GameEffect): boolean =>
    other.act === "unseen" &&
    entry.paths.meet(grant, other) &&
    !slotsIn(other.value).some((slot) => overlaps(slot, grant.slot) && slot.steps.length >= grant.slot.steps.length);
  if (entry.effects.some(mayMark) || entry.unknown.some(({ index }) => index === 0)) return undefined;
  const untaken = isExcused ? undefined : priceKept(grant, causes, entry);
  const isOwnMark = tests.some(
    ({ sense, slots }) => sense === "absent" && slots.some((slot) => isWithin(slot, grant.slot)),
  );
  const isCapped = tests.some(
    (test) =>
      test.required &&
      test.sense === "amount" &&
      !deepens(test, grant) &&
      !isWithin(grant.slot, test.slots[0] ?? grant.slot) &&
      test.slots.some((slot) => isSameQuantity(slot, grant.slot)),
  );
  if (untaken ?? ((isOwnMark && grant.act !== "gain") || isCapped)) return untaken;
  const finished = finishedAgain(grant, causes, entry);
  if (finished) return finished;
  const marks = marksIn(causes);
  if (marks.length > 0) return entry.kind === "touch" ? undefined : faultAmong(marks, grant, causes, entry);
  const wait = waitOf(causes, entry);
  const found = unsetMark(grant, causes, entry) ?? (wait < FAIR_WAIT ? sourceKept(grant, causes, entry) : undefined);
  if (found ?? (sentIn(grant.value).length > 0 || !isPrize(grant, causes, wait, entry))) return found;
  const isStanding = (test: Test): boolean =>
    hasSense([test], "purchase", "privilege")
      ? test.holds
      : test.sense === "clock" &&
        (isReversed(test) || test.required) &&
        !gates.some((gate) => gate.test === test) &&
        test.slots.length > 0;
  return {
    grant,
    fault: "none",
    test: tests.find(isStanding) ?? witnesses.find(({ required }) => required),
    mark: undefined,
  };
}

/** One with neither a test nor a mark is had just by asking. */
export const repeatablesIn = memoized((entry: GameEntry): Repeatable[] =>
  grantsIn(entry).flatMap((grant) => repeatable(grant, entry) ?? []),
);
