import { roughCausesOf, testsAt } from "./causes.js";
import type { Change, GameEffect, GameEntry } from "./entry.js";
import { hasSense, type Test } from "./tests.js";

/** It asks how much of the effect there is already, or whether the entry that it adds is there. */
const isLimit = ({ atom, slots }: Test, { act, slot }: GameEffect): boolean =>
  (atom.relation !== "true" || act === "set" || act === "insert") && slots.some(({ key }) => key === slot?.key);

/** Nothing stops a handler from having an effect again straight away: no clock, no gate, nothing used up. */
export function isRepeatable(effect: GameEffect, entry: GameEntry): boolean {
  const tests = testsAt(effect, entry);
  if (hasSense(tests, "privilege", "clock", "unseen") || tests.some((test) => isLimit(test, effect))) return false;
  const counts = ({ slot }: Change): boolean => slot.medium !== "saved" || effect.slot !== undefined;
  const wearsOut = (other: Change): boolean =>
    other !== effect && (other.act === "remove" || (other.act === "loss" && other.slot.owner !== "caller"));
  if (entry.changes.some((other) => wearsOut(other) && counts(other) && entry.paths.meet(effect, other))) return false;
  const { gates, payments } = roughCausesOf(effect, entry);
  if (gates.length > 0 || payments.some(counts)) return false;
  const isEnded = entry.run.events.some(
    (event) =>
      event.kind === "call" &&
      /^(?:Destroy|Disconnect)$/.test(event.method) &&
      entry.paths.meet(effect, entry.effectAt(event)),
  );
  return !isEnded;
}
