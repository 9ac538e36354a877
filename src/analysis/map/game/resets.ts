import type { MappedEntry } from "../entry-map.js";
import type { ProjectMap } from "../project-map.js";
import { causesOf, firstOfEach, grantsIn, isClients } from "./causes.js";
import { isGameEntry, type Change, type GameEntry } from "./entry.js";
import { empties, isLongWait, marksIn } from "./gates.js";

/** A mark lasts as long as its reward, so no request may clear it for nothing. */

export interface Reset {
  readonly change: Change;
  /** The reward that the mark guards, and where it is claimed. */
  readonly grant: Change;
  readonly claim: GameEntry;
}

function rewardsByMark(entries: readonly MappedEntry[]): Map<string, Omit<Reset, "change">> {
  const found = new Map<string, Omit<Reset, "change">>();
  for (const claim of entries.filter(isGameEntry))
    for (const grant of grantsIn(claim).filter(({ act }) => act === "gain")) {
      const causes = causesOf(grant, claim);
      const marks =
        causes?.payments.length === 0 && causes.witnesses.length === 0 && !causes.isExcused ? marksIn(causes) : [];
      const [mark] = marks;
      if (
        mark &&
        marks.every(({ change }) => change === mark.change) &&
        (mark.test.sense === "absent" || isLongWait(mark.test))
      )
        found.set(mark.change.resource, { grant, claim });
    }
  return found;
}

export function resetsIn(entry: GameEntry, map: ProjectMap): Reset[] {
  const { state } = entry;
  const cleared = entry.changes.filter(
    (change) =>
      empties(change) &&
      change.slot.owner === "caller" &&
      state.isDurable(change.slot) &&
      !state.isValuable(change.slot),
  );
  return (isClients(entry) ? firstOfEach(cleared) : []).flatMap((change) => {
    const causes = causesOf(change, entry);
    const isEarned = causes?.tests.some(
      (test) => test.sense === "amount" || isLongWait(test) || (test.sense === "absent" && test.required),
    );
    const isWipe = causes?.beside.some(({ slot, act }) => act !== "gain" && state.isValuable(slot));
    if (!causes || causes.isExcused || isEarned === true || isWipe) return [];
    const rewards = map.once(rewardsByMark);
    const reward = rewards.get(change.resource) ?? rewards.get(`${change.resource}/*`);
    return reward && reward.grant.request.join() !== change.request.join() ? [{ change, ...reward }] : [];
  });
}
