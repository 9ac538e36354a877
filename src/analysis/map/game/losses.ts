import type { Guard } from "../guards.js";
import { causesOf, takes } from "./causes.js";
import type { GameEffect, GameEntry } from "./entry.js";
import { isWeighty } from "./privileges.js";
import { inputsIn, isSameQuantity } from "./slots.js";
import { increases } from "./state.js";

/** Most of a game's tests are its rules, which change as it is tuned. These are the ones that defend something. */
export function defendsInGame({ atom }: Guard, effect: GameEffect, entry: GameEntry): boolean {
  const { slot } = effect;
  const test = entry.paths.testsOf(effect)?.find((one) => one.atom.key === atom.key);
  if (!test || effect.kind === "call") return false;
  const isWeighed = isWeighty(effect, entry);
  if (test.sense === "privilege") return isWeighed || (slot !== undefined && test.required && effect.act !== "copy");
  if (test.sense === "tie") return isWeighed && test.required;
  const isGrant = slot !== undefined && increases({ ...effect, slot }) && entry.state.isValuable(slot);
  if (test.sense === "purchase")
    return (
      test.holds &&
      slot !== undefined &&
      (isGrant ? effect.act !== "gain" || test.required : entry.state.isDurable(slot) || slot.field === "CFrame")
    );
  if (!test.required || !slot || test.slots.some((one) => isSameQuantity(one, slot))) return false;
  const causes = causesOf(effect, entry);
  // That the named thing is held. A price and its test are `overdraftsIn`'s.
  const isHeld =
    test.sense === "present" && inputsIn(atom.left).length > 0 && test.slots.every(({ owner }) => owner === "caller");
  return isHeld && (isGrant || effect.value.kind === "input") && causes?.payments.some(takes) === false;
}
