import type { Severity } from "../../../settings/settings.js";
import { constantOf } from "../../flow/resolve.js";
import { conditionsOf, labelOf } from "../../flow/terms.js";
import { isInput } from "../../flow/values.js";
import { memoized } from "../../memoized.js";
import { HEALTH } from "../../models/roblox/platform.js";
import { namesHit, namesPermission, namesPurchase, namesRight, namesStatus, namesVictory } from "../../names.js";
import { describe } from "../terms.js";
import { isForStaff, roughCausesOf, testsAt } from "./causes.js";
import type { Change, GameEntry } from "./entry.js";
import type { Game } from "./game.js";
import { gameOf } from "./game.js";
import { isRepeatable } from "./rates.js";
import { isOwn } from "./slots.js";
import { examines, isInCharge, isTied } from "./standing.js";
import { isGrant } from "./state.js";
import { hasSense, type Test } from "./tests.js";

/** What a handler believes without evidence: a hit, a win, a payment or a right. */

export interface Claim {
  readonly effect: Change;
  readonly severity: Severity;
  /** The client's word is that it `hit` its target, was `hurt`, has `won` or `paid`, has a `flag` set, or has a `right`. */
  readonly of: "hit" | "hurt" | "won" | "paid" | "flag" | "right";
  readonly flag?: string;
}

type Judgement = Omit<Claim, "effect"> | undefined;

/** Whether the server consults anything of its own that could show the claim to be true. */
const hasEvidence = (tests: readonly Test[]): boolean =>
  hasSense(tests, "clock", "near", "purchase") ||
  tests.some(
    ({ sense, slots, atom }) => sense === "amount" && slots.some(isOwn) && !atom.left.key.startsWith("length"),
  );

function ofHit(change: Change, entry: GameEntry): Judgement {
  const { slot, act, value, request } = change;
  const harms = act === "loss" || (act === "set" && value.key === "0");
  if (!harms || slot.owner === "shared" || !(HEALTH.test(slot.field) || slot.field.endsWith("Health")))
    return undefined;
  const tests = testsAt(change, entry);
  if (
    tests.some(({ atom }) =>
      /[Mm]agnitude|DistanceFromCharacter|cast\(|GetPart|GetTouchingParts|FindPartOnRay/.test(atom.key),
    )
  )
    return undefined;
  if (slot.owner === "named") {
    // A target from the server's own list of enemies, or one hit at a fair pace, is a lesser flaw.
    const isLimited = slot.root !== "instance" || (slot.who && examines(tests, slot.who) && hasSense(tests, "clock"));
    return isTied(change, entry) ? undefined : { of: "hit", severity: isLimited ? "medium" : "high" };
  }
  const isOnlyEffect = entry.changes.every(
    (other) => other.slot.owner !== "named" && !(isOwn(other.slot) && isGrant(other, entry.state)),
  );
  const isReported =
    act === "loss" && !isInput(entry.moves.amountOf(change)) && (isOnlyEffect || request.some(namesHit));
  return isReported ? { of: "hurt", severity: "medium" } : undefined;
}

function ofReward(change: Change, entry: GameEntry): Judgement {
  const { slot, request } = change;
  if (!isOwn(slot) || !isGrant(change, entry.state) || isInput(entry.moves.amountOf(change))) return undefined;
  const tests = testsAt(change, entry);
  if (hasEvidence(tests)) return undefined;
  const flag = tests
    .flatMap(({ atom, holds, required }) =>
      holds && required && atom.relation === "true" && atom.left.kind === "input" ? [describe(atom.left)] : [],
    )
    .find((name) => namesRight(name.replace(/.*\./, "")));
  const severity = entry.state.stakeOf(slot) === "saved" ? "medium" : "high";
  if (flag) return { of: "flag", flag, severity };
  if (
    request.some((word) => namesVictory(word.replace(/.*\./, ""))) &&
    !roughCausesOf(change, entry).gates.some(({ test }) => test.required && hasSense([test], "state", "tie"))
  )
    return { of: "won", severity };
  // A purchase that the server never charges for was paid, if at all, in the client's own script.
  return request.some(namesPurchase) && isRepeatable(change, entry) && !isTied(change, entry)
    ? { of: "paid", severity: "high" }
    : undefined;
}

/** The fields that decide who may use a power or change what is another's. */
const rightsIn = memoized((game: Game): Set<string> => {
  const tests = game.entries("remote", "chat").flatMap((entry) =>
    entry.effects
      .filter(({ act, slot }) => act === "power" || slot?.owner === "named")
      .slice(0, 3)
      .flatMap((effect) => testsAt(effect, entry)),
  );
  return new Set(tests.flatMap(({ sense, slots }) => (sense === "privilege" ? slots.map(({ field }) => field) : [])));
});

/** The client switches on a privilege of its own: `player:SetAttribute("IsVip", true)`. */
function ofRight(change: Change, entry: GameEntry): Judgement {
  const { slot, act, value } = change;
  if (!isOwn(slot) || act !== "set" || !(value.key === "true" || value.kind === "input")) return undefined;
  const isRole =
    namesPermission(slot.field) &&
    !examines(testsAt(change, entry), value) &&
    rightsIn(gameOf(entry.run)).has(slot.field);
  if (!namesStatus(slot.field) && !isRole) return undefined;
  const { tests, payments } = roughCausesOf(change, entry);
  const isBacked =
    hasEvidence(tests) ||
    hasSense(tests, "unseen") ||
    payments.length > 0 ||
    isInCharge(change, entry) ||
    isTied(change, entry);
  return isBacked ? undefined : { of: "right", severity: "high" };
}

/** Games hand a product out for nothing while its id is still 0: a stand-in that ends when the id is filled in. */
const isStandIn = ({ event }: Change): boolean =>
  conditionsOf(event.facts).some(({ subject, holds }) => {
    const [id, zero] =
      subject.kind === "operation" && subject.operator === (holds ? "==" : "!=") ? subject.operands : [];
    return id !== undefined && !isInput(id) && constantOf(zero) === 0 && /id$/i.test(id.label ?? labelOf(id));
  });

export function claimsIn(entry: GameEntry): Claim[] {
  return entry.changes.flatMap((effect) => {
    const claim = ofHit(effect, entry) ?? ofReward(effect, entry) ?? ofRight(effect, entry);
    return claim && !isForStaff(effect, entry)
      ? [{ ...claim, effect, severity: isStandIn(effect) ? "medium" : claim.severity }]
      : [];
  });
}
