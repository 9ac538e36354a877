import type { Severity } from "../../../settings/settings.js";
import { flowsInto, type Flow } from "../../flow/flows.js";
import { termsOf } from "../../flow/terms.js";
import { isInput } from "../../flow/values.js";
import { roughCausesOf, testsAt } from "./causes.js";
import { isCleared } from "./client-values.js";
import type { Change, GameEntry } from "./entry.js";
import { isOwn } from "./slots.js";
import { examines, isInCharge, isTied } from "./standing.js";

/** What a client names is shown to be theirs, or in reach, before it is changed. */

export interface Misuse {
  readonly effect: Change;
  readonly flow: Flow;
  readonly severity: Severity;
  readonly does: "destroys" | "changes" | "removes";
}

const GRAVE = /^(?:CFrame|Position|Anchored|Value)$/;

/** The client's own instance or something in it, or whichever child of the workspace it names. */
function ofInstance(change: Change, entry: GameEntry): Omit<Misuse, "effect"> | undefined {
  const { slot, act, event } = change;
  const isSent = slot.root === "instance" && slot.who?.kind === "input";
  const isInWorkspace =
    /^(?:workspace|game\/Workspace)\/\*(?:\/\w+)?$/.test(slot.resource) &&
    slot.steps.length <= slot.ownedAt + Number(act !== "remove");
  // Damage, and changes to another player's wealth, have rules of their own.
  if (!(isSent || isInWorkspace) || entry.state.stakeOf(slot) === "health" || slot.steps.includes("leaderstats"))
    return undefined;
  const target =
    event.kind === "store"
      ? event.object
      : event.kind === "call" && event.method === "AddItem"
        ? event.args[0]
        : event.kind === "call"
          ? event.receiver
          : undefined;
  const picked = target && termsOf(target).find(isInput);
  const flow = flowsInto(picked, event).find((each) => !isCleared(each) || !isSent);
  if (!flow || (isSent && examines(testsAt(change, entry), entry.moves.terms.of(flow.input)))) return undefined;
  // Reaching for a child by name, or matching it with something on the way, narrows the pick to things of one kind.
  const path = slot.steps.slice(slot.ownedAt, act === "remove" ? undefined : -1);
  const isMatched = entry.looks.some(
    ({ event: test }) =>
      test.kind === "test" &&
      test.loop &&
      test.index < event.index &&
      test.value.kind === "operation" &&
      test.value.operator === "==" &&
      termsOf(test.value).includes(flow.input),
  );
  const isOpen = path.every((step) => step === "Parent") && !isMatched;
  const last = slot.steps.at(-1);
  const isGrave = act === "remove" || (typeof last === "string" && GRAVE.test(last));
  return {
    flow,
    severity: !isGrave ? "low" : isOpen ? "high" : "medium",
    does: act === "remove" && event.kind === "call" ? "destroys" : "changes",
  };
}

/** A record that names its owner is removed by its id, by a caller who pays nothing for it. */
function ofRecord(change: Change, entry: GameEntry): Omit<Misuse, "effect"> | undefined {
  const { slot, act, event } = change;
  const isOwned =
    act === "remove" && slot.medium === "table" && /^owner/i.test(entry.state.owners.fieldOfRows(slot) ?? "");
  const [flow] = isOwned && event.kind === "store" ? flowsInto(event.key, event) : [];
  const isPaid = flow && roughCausesOf(change, entry).payments.some((one) => isOwn(one.slot));
  return flow && !isPaid ? { flow, severity: "medium", does: "removes" } : undefined;
}

export function misusesIn(entry: GameEntry): Misuse[] {
  return entry.changes.flatMap((effect) => {
    const found = effect.slot.owner === "named" ? (ofInstance(effect, entry) ?? ofRecord(effect, entry)) : undefined;
    return found && !isTied(effect, entry) && !isInCharge(effect, entry) ? [{ ...found, effect }] : [];
  });
}
