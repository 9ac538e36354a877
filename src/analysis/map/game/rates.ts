import { isForStaff, roughCausesOf } from "./causes.js";
import type { GameEffect, GameEntry } from "./entry.js";
import { hasSense } from "./tests.js";

/** Nothing stops a handler from having an effect again straight away: no clock, no gate, nothing used up. */
export function isRepeatable(effect: GameEffect, entry: GameEntry): boolean {
  const { tests, gates, payments, beside } = roughCausesOf(effect, entry);
  const isLimit = ({ atom, slots }: (typeof tests)[number]): boolean =>
    atom.relation !== "true" || effect.act === "set"
      ? slots.some(({ key }) => key === effect.slot?.key)
      : effect.act === "insert" && slots.some(({ key }) => key === effect.slot?.key);
  const isEnded = entry.run.events.some(
    (event) =>
      event.kind === "call" &&
      /^(?:Destroy|Disconnect)$/.test(event.method) &&
      entry.paths.meet(effect, entry.effectAt(event)),
  );
  const isUsedUp =
    payments.length > 0 ||
    beside.some(({ act, slot }) => act === "remove" || (act === "loss" && slot.owner !== "caller"));
  return (
    !hasSense(tests, "clock", "unseen") &&
    gates.length === 0 &&
    !isUsedUp &&
    !tests.some(isLimit) &&
    !isEnded &&
    !isForStaff(effect, entry)
  );
}
