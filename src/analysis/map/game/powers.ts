import type { Severity } from "../../../settings/settings.js";
import { callsTo } from "../../flow/events.js";
import { namesExpulsion, namesReset, namesStaffTool } from "../../names.js";
import type { Term } from "../terms.js";
import { roughCausesOf, takes, testsAt } from "./causes.js";
import type { Change, GameEffect, GameEntry } from "./entry.js";
import { empties } from "./gates.js";
import { isRepeatable } from "./rates.js";
import { inputsIn, isIdentity, isOwn, leavesOf, slotOf, termOfSlot } from "./slots.js";
import { isInCharge, isTied } from "./standing.js";
import { isGrant } from "./state.js";

/** What a handler lets any caller do to other players or to the server. */

export interface Power {
  readonly effect: GameEffect;
  readonly severity: Severity;
  /** What any player can do: "kick other players". */
  readonly can: string;
}

type Judgement = readonly [Severity, can: string] | undefined;

const isStaffTool = ({ request }: GameEffect): boolean => request.some(namesStaffTool);

/** It stands for each of the server's players in turn, and neither a vote, a count nor a timer decides. */
const hitsEveryone = (who: Term, effect: GameEffect, entry: GameEntry): boolean =>
  leavesOf(who).some(({ key }) => /^(?:players|game\/Players)\/\*/.test(key)) &&
  !testsAt(effect, entry).some(
    ({ atom, sense }) =>
      atom.relation === "<=" && (sense !== "clock" || atom.left.key.includes("*")) && sense !== "other",
  );

function ofPower(effect: GameEffect, entry: GameEntry): Judgement {
  const { name, value } = effect;
  if (name === "send to everyone")
    return isStaffTool(effect) ? ["medium", "use this staff command on everyone"] : undefined;
  const isPicked = inputsIn(value).length > 0 && !leavesOf(value).some(isIdentity);
  if (name === "ban players") return isPicked ? ["critical", "ban or unban anyone"] : undefined;
  if (name === "kick players" && (isPicked || hitsEveryone(value, effect, entry)))
    return isTied(effect, entry) ? undefined : ["critical", "kick other players"];
  const isSent = leavesOf(value).every((leaf) => (slotOf(leaf)?.root ?? "instance") === "instance");
  return name === "teleport players" && isPicked && isSent && !isTied(effect, entry)
    ? ["high", "teleport other players away"]
    : undefined;
}

function ofChange(change: Change, entry: GameEntry): Judgement {
  const { slot, act, name, value, event, request } = change;
  const { state } = entry;
  const stake = state.stakeOf(slot);
  const isPaid = (): boolean => roughCausesOf(change, entry).payments.some((one) => isOwn(one.slot));
  if (isStaffTool(change) && (isGrant(change, state) || (stake === "wealth" && act === "set" && value.key !== "0")))
    return roughCausesOf(change, entry).payments.length > 0
      ? undefined
      : [isRepeatable(change, entry) ? "critical" : "high", `use this staff command to change \`${name}\``];
  const isOfWorth = stake === "wealth" || stake === "items" || stake === "saved";
  // Naming a queue or a lobby is not naming the players who are in it.
  const isNamed =
    slot.owner === "named" && state.owners.isOfPlayer(slot) && !(event.loop && slot.who?.key.includes("*"));
  // Who may name a store's key is a question of its own.
  if (isNamed && isOfWorth && slot.medium !== "saved" && !isTied(change, entry)) {
    const isHarm = takes(change) || empties(change);
    const isHarmless = isHarm
      ? isPaid() && roughCausesOf(change, entry).witnesses.length > 1
      : isPaid() || !isRepeatable(change, entry);
    return isHarmless
      ? undefined
      : [stake === "saved" ? "medium" : "high", `change \`${name}\` of a player whom they name`];
  }
  if (act === "remove" && request.some(namesExpulsion) && event.loop)
    return ["medium", "remove other players from the group"];
  const resets = act === "set" && callsTo(event).some((frame) => namesReset(frame.function.form.name));
  return resets && hitsEveryone(termOfSlot(slot), change, entry)
    ? ["medium", "reset the game for everyone"]
    : undefined;
}

export function powersIn(entry: GameEntry): Power[] {
  return entry.effects.flatMap((effect) => {
    const { slot, act } = effect;
    const [severity, can] =
      (act === "power"
        ? ofPower(effect, entry)
        : slot && act !== "copy"
          ? ofChange(effect as Change, entry)
          : undefined) ?? [];
    return severity && can && !isInCharge(effect, entry) ? [{ effect, severity, can }] : [];
  });
}
