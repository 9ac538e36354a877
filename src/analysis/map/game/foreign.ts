import { namesHealth } from "../../names.js";
import { has } from "../terms.js";
import { causesOf, firstOfEach, isClients } from "./causes.js";
import type { Change, GameEntry } from "./entry.js";
import { empties } from "./gates.js";
import { inputsIn, isAnyKey, itemKeysOf, leavesOf, slotOf, slotsIn, type Slot } from "./slots.js";
import { mentions, termsOfTest } from "./tests.js";

/** What has an owner is sold, changed or removed only by them. */

export interface Foreign {
  readonly change: Change;
  readonly input: string;
  /** The field that says whose it is. */
  readonly field: string;
}

/** The names by which an entry point knows the things that the client names. */
function traitsOf({ changes, looks }: GameEntry): string[] {
  const slots = [
    ...changes.flatMap(({ slot, value }) => [slot, ...leavesOf(value).flatMap((leaf) => slotOf(leaf) ?? [])]),
    ...looks.flatMap((look) => look.slots),
  ];
  return slots.flatMap(({ owner, steps, field }) =>
    (owner === "named" || owner === "shared") && steps.length > 0 ? [field] : [],
  );
}

function ownerFieldOf(slot: Slot, entry: GameEntry): string | undefined {
  const { root, medium, steps } = slot;
  if (medium !== "instance") return entry.state.owners.fieldOfRows(slot);
  const isPlayer = steps.some(
    (step) => step === "leaderstats" || step === "Character" || step === "Humanoid" || step === "Players",
  );
  const traits = traitsOf(entry);
  return isPlayer || !/^(?:instance|workspace|game)\b/i.test(root) ? undefined : entry.state.owners.fieldAmong(traits);
}

/** Changes to something that the client names and that has an owner, who is not asked for. */
export function foreignIn(entry: GameEntry): Foreign[] {
  // A prompt picks the thing that it is on.
  const isPrompt = entry.kind === "prompt" || entry.kind === "click";
  const named = entry.changes.filter(
    ({ slot, act }) =>
      (isPrompt ? slot.owner === "shared" && slot.steps.some(isAnyKey) : slot.owner === "named") &&
      act !== "copy" &&
      !namesHealth(slot.field),
  );
  return (isClients(entry) || isPrompt ? firstOfEach(named) : []).flatMap((change): Foreign[] => {
    const field = ownerFieldOf(change.slot, entry);
    const causes = field === undefined ? undefined : causesOf(change, entry);
    const [input = isPrompt ? "<prompt>" : ""] = inputsIn(change.slot.who);
    if (!causes || causes.isExcused || !input || field === undefined) return [];
    const isAsked = causes.tests.some(
      (test) =>
        test.slots.some((slot) => slot.field === field) ||
        test.sense === "tie" ||
        (mentions(test, input) &&
          test.sense !== "near" &&
          test.sense !== "amount" &&
          leavesOf(...termsOfTest(test)).some((leaf) => ["caller", "related"].includes(slotOf(leaf)?.owner ?? ""))),
    );
    // A buyer pays the owner, a guest joins a party, and a new record is no one else's.
    const isDealing = [change, ...causes.beside].some(
      ({ slot, value, act }) =>
        has(slot.who, (part) => slotOf(part)?.field === field) ||
        (slot.root === change.slot.root &&
          act !== "remove" &&
          leavesOf(value, ...itemKeysOf(slot)).some(({ key }) => /^player(?:\/(?:UserId|Name))?$/.test(key))),
    );
    // Watering another's plant is a favour.
    const isHarm =
      (!isPrompt && (change.act === "remove" || change.act === "loss")) ||
      causes.beside.some(
        ({ slot, act, value }) =>
          act === "gain" && slot.owner === "caller" && slotsIn(value).some(({ key }) => key === change.slot.key),
      ) ||
      (change.act === "set" && inputsIn(change.value).some((one) => one !== input)) ||
      causes.beside.some(
        ({ slot, act }) =>
          slot.owner === "caller" && act === (empties(change) ? "gain" : "loss") && entry.state.isValuable(slot),
      );
    return isAsked || isDealing || !isHarm ? [] : [{ change, input: input.slice(1, -1), field }];
  });
}
