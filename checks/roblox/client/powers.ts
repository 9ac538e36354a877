import type { Analysis } from "../../../src/analysis/analyse.js";
import { callsTo } from "../../../src/analysis/flow/events.js";
import { constantOf, fieldOf, nameOf } from "../../../src/analysis/flow/resolve.js";
import type { Call, Event, Run } from "../../../src/analysis/flow/run.js";
import { termsOf } from "../../../src/analysis/flow/terms.js";
import { CALLER, CHOSEN, INPUT, isInput, type Value } from "../../../src/analysis/flow/values.js";
import { memoized } from "../../../src/analysis/memoized.js";
import type { Severity } from "../../rule.js";
import { sendOf } from "../entries/sends.js";
import { vocabulary } from "../models/locations.js";
import { changesIn, isGrant, type StateChange } from "../models/state.js";
import { authorityAt, isCallerIdentity } from "./authority.js";
import { consumes, isRepeatable, sharePath } from "./gates.js";
import { guardsOf, isOrdering, lastNameOf } from "./guards.js";
import { oncePerRequest, requestOf } from "./requests.js";
import { isAnyPlayer, isTiedToCaller, pickedIn } from "./targets.js";

/** What a handler lets any caller do to other players or to the server. */

export interface Power {
  readonly event: Event;
  readonly severity: Severity;
  /** What any player can do: "kick a player of their choice". */
  readonly can: string;
}

const namesStaffTool = vocabulary("admin debug dev(?!\\sproduct) cheat moderator");
const namesExpulsion = vocabulary("kick ban");
const namesReset = vocabulary("reset restart shutdown wipe");
const TELEPORT = /TeleportService\.Teleport(?:Async|PartyAsync|ToPlaceInstance|ToPrivateServer)?$/;

const isPicked = ({ marks }: Value): boolean => (marks & (INPUT | CHOSEN)) !== 0 && !(marks & CALLER);

/** A vote, a count or a timer decides, and not the one caller. */
const isEarned = ({ facts }: Event): boolean => [...guardsOf(facts).terms].some(isOrdering);

function powerOfCall(event: Call): Power[] {
  const { method, name, receiver, args, targets } = event;
  const power = (severity: Severity, can: string): Power[] => [{ event, severity, can }];
  if (targets.length > 0) return [];
  if (method === "Kick" && receiver && (isPicked(receiver) || (isAnyPlayer(receiver) && !isEarned(event))))
    return isTiedToCaller(event) ? [] : power("critical", "kick other players");
  if (/^(?:Ban|Unban)Async$/.test(method) && args.some((arg) => isPicked(fieldOf(arg, "UserIds") ?? arg)))
    return power("critical", "ban or unban anyone");
  const travellers = TELEPORT.test(name)
    ? args[method === "TeleportToPlaceInstance" || method === "TeleportToPrivateServer" ? 2 : 1]
    : undefined;
  if (travellers?.marks === INPUT && args[0]?.marks !== CALLER && !isTiedToCaller(event))
    return power("high", "teleport other players away");
  const isAnnouncement = sendOf(event)?.audience === "many" && requestOf(event).some(namesStaffTool);
  return isAnnouncement ? power("medium", "use this staff command on everyone") : [];
}

const playerTablesIn = memoized(({ runs }: Analysis) => {
  const locations = runs.flatMap(changesIn).map(({ location }) => location);
  return new Set(
    locations.flatMap(({ root, keys: [key] }) =>
      root.kind === "object" && key && isCallerIdentity(key) ? [root] : [],
    ) as Value[],
  );
});

/** Whether the client picked a player: by instance, by name or id, or as the key of a table of players. */
function picksPlayer(analysis: Analysis, { location, event }: StateChange): boolean {
  const picked = pickedIn(location);
  // Naming a queue or a lobby is not naming the players who are in it.
  const isLookedUp = (term: Value): boolean => nameOf(term).startsWith("game.Players");
  if (event.loop && picked && !isInput(picked) && !termsOf(picked).some(isLookedUp)) return false;
  const isPlayer = (term: Value): boolean => isLookedUp(term) || lastNameOf(term) === "UserId";
  return (
    location.path.includes("leaderstats") ||
    (playerTablesIn(analysis).has(location.root) && picked === location.keys[0]) ||
    [location.root, ...location.keys.slice(0, 1)].flatMap(termsOf).some(isPlayer)
  );
}

function powerOfChange(analysis: Analysis, change: StateChange): Power[] {
  const { event, whose, stake, how, label, location, value } = change;
  const power = (severity: Severity, can: string): Power[] => [{ event, severity, can }];
  const request = requestOf(event);
  const isValuable = stake === "wealth" || stake === "items" || stake === "saved";
  if (
    request.some(namesStaffTool) &&
    (isGrant(change) || (stake === "wealth" && how === "set" && constantOf(value) !== 0))
  )
    return consumes(event)
      ? []
      : power(isRepeatable(event) ? "critical" : "high", `use this staff command to change \`${label}\``);
  if (whose === "chosen" && isValuable && picksPlayer(analysis, change) && !isTiedToCaller(event)) {
    const isPaid = changesIn(event.run).some(
      (other) => other.whose === "caller" && ["loss", "remove"].includes(other.how) && sharePath(event, other.event),
    );
    const isHarmless = how === "loss" || how === "remove" ? false : isPaid || !isRepeatable(event);
    return isHarmless
      ? []
      : power(stake === "saved" ? "medium" : "high", `change \`${label}\` of a player whom they name`);
  }
  if (how === "remove" && request.some(namesExpulsion) && event.loop)
    return power("medium", "remove other players from the group");
  const resets = how === "set" && callsTo(event).some((call) => namesReset(call.function.form.name));
  const hitsEveryone = resets && [location.root, ...location.keys].some(isAnyPlayer) && !isEarned(event);
  return hitsEveryone ? power("medium", "reset the game for everyone") : [];
}

export function powersIn(analysis: Analysis, run: Run): Power[] {
  const powers = [
    ...run.events.flatMap((event) => (event.kind === "call" ? powerOfCall(event) : [])),
    ...changesIn(run).flatMap((change) => powerOfChange(analysis, change)),
  ];
  return oncePerRequest(powers, ({ event }) => authorityAt(event) === undefined);
}
