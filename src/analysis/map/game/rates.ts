import { roughCausesOf } from "./causes.js";
import type { GameEffect, GameEntry } from "./entry.js";
import { hasSense, type Test } from "./tests.js";

/** It asks how much of the effect there is already, or whether the entry that it adds is there. */
const isLimit = ({ atom, slots }: Test, { act, slot }: GameEffect): boolean =>
  (atom.relation !== "true" || act === "set" || act === "insert") && slots.some(({ key }) => key === slot?.key);

/** Nothing stops a handler from having an effect again straight away: no clock, no gate, nothing used up. */
export function isRepeatable(effect: GameEffect, entry: GameEntry): boolean {
  const { tests, gates, payments, beside, isStaff } = roughCausesOf(effect, entry);
  if (isStaff || gates.length > 0 || hasSense(tests, "clock", "unseen")) return false;
  const isUsedUp = [
    ...payments,
    ...beside.filter(({ act, slot }) => act === "remove" || (act === "loss" && slot.owner !== "caller")),
  ].some(({ slot }) => slot.medium !== "saved" || effect.slot !== undefined);
  const isEnded = entry.run.events.some(
    (event) =>
      event.kind === "call" &&
      /^(?:Destroy|Disconnect)$/.test(event.method) &&
      entry.paths.meet(effect, entry.effectAt(event)),
  );
  return !isUsedUp && !isEnded && !tests.some((test) => isLimit(test, effect));
}
