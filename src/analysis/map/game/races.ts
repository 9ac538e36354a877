import { causesOf, grantsIn, type Causes } from "./causes.js";
import type { Change, GameEffect, GameEntry, Look } from "./entry.js";
import { isStamp, periodOf, type Gate } from "./gates.js";
import { isSameQuantity, isWithin, overlaps, type Slot } from "./slots.js";
import { isStale } from "./snapshots.js";

/** Nothing yields between a test and the change that makes it fail, without a lock or a second test. */

/** How long a request to Roblox or the web is taken to last, in seconds, when the client makes it slow. */
const REQUEST_SECONDS = 3;

export interface Race {
  /** What makes the test fail, too late. */
  readonly change: Change;
  readonly pause: GameEffect;
}

const secondsOf = ({ value }: GameEffect): number =>
  value.kind === "constant" && typeof value.value === "number" ? value.value : REQUEST_SECONDS;

function pausesBefore(change: Change, { effects, paths }: GameEntry): GameEffect[] {
  return effects.filter(
    (pause) =>
      pause.act === "pause" &&
      pause.index < change.index &&
      // `task.delay` holds up only what it is given.
      (pause.name === "delay"
        ? change.event.deferral?.start === pause.site.start
        : change.event.deferral === pause.event.deferral) &&
      paths.meet(pause, change) &&
      // A wait for data that is missing is over before the test can pass.
      !paths
        .testsOf(pause)
        ?.some((test) => test.required && test.sense === "absent" && !paths.testsOf(change)?.includes(test)),
  );
}

function raceOf({ test, change }: Gate, { gates }: Causes, entry: GameEntry): Race | undefined {
  const isTested = (slot: Slot): boolean =>
    test.slots.some(
      (tested) =>
        (isWithin(tested, change.slot) || isSameQuantity(tested, change.slot)) &&
        overlaps(slot, tested) &&
        slot.steps.length >= change.slot.steps.length,
    );
  const looks = entry.looks.filter(({ event: { index }, slots }) => index < change.index && slots.some(isTested));
  const all = pausesBefore(change, entry);
  const isFresh = ({ event }: Look): boolean =>
    !all.some((pause) => pause.index < event.index && isStale(event, pause.event, change, entry));
  const last = looks.findLast(isFresh)?.event.index ?? Infinity;
  const pauses = all.filter(({ index }) => index > last);
  const [pause] = pauses;
  if (!pause) return undefined;
  const seconds = pauses.some(({ event }) => event.loop)
    ? Math.max(REQUEST_SECONDS, secondsOf(pause))
    : pauses.reduce((sum, one) => sum + secondsOf(one), 0);
  const isLock = ({ test: asked, change: closed }: Gate): boolean => {
    if (closed.index > pause.index || asked.sense === "amount") return false;
    const timed = gates.find((other) => other.change === closed && other.test.sense === "clock");
    return !timed || (periodOf(timed.test, closed) ?? Infinity) >= seconds;
  };
  const isTestedAgain = entry.looks
    .filter(isFresh)
    .some(
      ({ event: { index }, slots }) =>
        index > pause.index &&
        index < change.index &&
        slots.some((slot) =>
          gates.some((gate) => gate.change.index > index && gate.test.required && gate.change.slot.key === slot.key),
        ),
    );
  return gates.some(isLock) || isTestedAgain ? undefined : { change, pause };
}

export function racesIn(entry: GameEntry): Race[] {
  if (!entry.effects.some(({ act }) => act === "pause")) return [];
  return grantsIn(entry).flatMap((grant) => {
    const causes = causesOf(grant, entry);
    if (!causes || causes.isStaff) return [];
    const gates = causes.gates.filter(
      ({ test, change, isLock }) =>
        !isLock &&
        // A job that is filed as running was started by the same statement.
        !(
          test.sense === "absent" &&
          change.value.kind === "derived" &&
          !entry.state.isDurable(change.slot) &&
          !isStamp(change)
        ) &&
        change.slot.medium !== "saved" &&
        change.slot.key !== (grant.act === "gain" ? grant.slot.key : "") &&
        (test.required || test.sense === "clock"),
    );
    return gates.flatMap((gate) => raceOf(gate, causes, entry) ?? []);
  });
}
