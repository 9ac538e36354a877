import { literalsOf } from "./formula.js";
import type { Guard } from "./profile.js";
import { purposeOf } from "./purposes.js";
import { isPredicate } from "./roles.js";
import { anyWord, phraseOf } from "./vocabulary.js";
import type { Topic } from "./weakening.js";
import { EXPIRY, Wording, type Setting } from "./wording.js";

const STATE = /^(?:\w+ )?(?:state|status)$/;
const HOLDS = anyWord(
  "locked(?: by| at| until)?",
  "claimed(?: by| at)?",
  "(?:worker|executor|lock|runner) id",
  "lock (?:owner|token)",
  "^lock$",
);
const TAKES_WORK = anyWord(
  "dequeue",
  "claim",
  "acquire",
  "reserve",
  "(?:fetch|next|get|poll|start|lock) (?:\\w+ )?(?:jobs?|queued)",
);
const DUE =
  /^(?:available|visible|invisible|leased?) (?:at|until|after)$|\blease expir|\bheartbeat\b|^(?:is )?available$/;
const SPENT = anyWord("revoked", "used(?: at)?", "consumed", "disabled", "banned");
const CREDENTIALS = anyWord("\\w*tokens?", "sessions?", "api ?keys?", "grants?", "invit\\w+", "otps?", "approvals?");
const OWNER = /^(?:user|owner|tenant|team|org|organi[sz]ation|workspace|account)(?: id)?$/;

/** The likely topic of a condition on rows, from the part that its column plays in the query. */
export function presumedQueryTopicOf(guard: Guard, setting: Setting): Topic | undefined {
  const { query } = guard;
  if (!query || setting.roblox) return undefined;
  const columns = literalsOf(guard.refuses).flatMap(({ atom }) =>
    atom.operands.flatMap(({ operator, tip }) => (operator === "column" ? [tip] : [])),
  );
  const [tested, within] = [new Wording(columns, setting), new Wording(guard.within, setting)];
  const purpose = purposeOf(guard, setting);
  const written = [...query.columns.keys()].map(phraseOf);
  const takesWork = query.locks || within.has("dispatch", TAKES_WORK);
  // An update that tests the column which it writes is a compare-and-swap.
  const swaps = query.verb === "update" && columns.some((column) => written.includes(phraseOf(column)));
  if (tested.has(STATE, HOLDS, DUE, "actor") && takesWork) return "dispatch";
  if (
    (swaps && tested.has(STATE, SPENT)) ||
    ((query.verb !== "select" || purpose === "fencing") && tested.has(HOLDS, DUE))
  )
    return "fencing";
  const guardsAccess = purpose === "gate" || purpose === "approval";
  const ofCredentials = guardsAccess || new Wording([query.table], setting).has(CREDENTIALS);
  if (query.verb !== "delete" && ofCredentials && tested.has(EXPIRY, SPENT)) return purpose ?? "gate";
  if (tested.has(OWNER) && (ofCredentials || query.verb !== "select")) return "gate";
  // What a check clears away afterwards is no part of its answer.
  return columns.length > 0 && query.verb !== "delete" && guard.within.some(isPredicate) ? purpose : undefined;
}
