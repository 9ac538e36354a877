import {
  alternativesOf,
  callsTo,
  combineFacts,
  conditionsOf,
  eventsBefore,
  eventsOf,
  findFact,
  isNil,
  sameSite,
  termsOf,
  type Call,
  type Event,
} from "../../../src/analysis/index.js";
import type { Severity } from "../../rule.js";
import { happened, isSuccessFlag, wasCaught } from "./outcome.js";
import { outlivesServer, type Acknowledgement, type Receipt } from "./receipts.js";
import { accessesIn, isWrite } from "./stores.js";

/** The ways in which a receipt is acknowledged too early. */

interface Fault {
  /** As it reads after "acknowledged". */
  readonly when: string;
  readonly severity: Severity;
  readonly cause: Event;
}

type Check = (receipt: Receipt, acknowledgement: Acknowledgement) => Fault | undefined;

const savesOf = ({ run }: Receipt): Call[] =>
  eventsOf(run, "call").filter(({ method }) =>
    /save|flush|persist|commit|^(?:Set|Update|Increment)Async$/i.test(method),
  );

export const playerAbsent: Check = (receipt, { facts }) => {
  const lookup = eventsBefore(facts).find((event) => event.kind === "call" && event.method === "GetPlayerByUserId");
  const player = lookup?.kind === "call" ? lookup.result : undefined;
  if (!lookup || !player?.tested || findFact(facts, "true", player)) return undefined;
  // A purchase can be granted by user id, and the player looked up only to be told of it.
  const steps = [...savesOf(receipt), ...receipt.grants.map(({ event }) => event)];
  const offline = steps.some((step) => !findFact(step.facts, "true", player));
  return offline ? undefined : { when: "when the player has left", severity: "high", cause: lookup };
};

/** The event is protected, and this path goes on whether or not it threw. */
function mayHaveThrown({ protection }: Event, { facts }: Acknowledgement): boolean {
  if (!protection) return false;
  if (wasCaught(protection, facts)) return true;
  const before = eventsBefore(facts);
  const succeeded =
    before.some((event) => sameSite(event.protection, protection)) ||
    conditionsOf(facts).some(({ subject, holds }) => holds && isSuccessFlag(subject, protection));
  return !succeeded && before.some(({ site }) => sameSite(site, protection));
}

export const grantThrew: Check = ({ run, grants, uses }, acknowledgement) => {
  const handlers = eventsOf(run, "call").filter(
    (call) =>
      call.protection &&
      uses("ProductId", call.callee, call) &&
      call.callee.kind === "member" &&
      call.callee.key.kind !== "constant",
  );
  const steps = [...handlers, ...grants.map(({ event }) => event)];
  const delivered = grants.some(({ event }) => happened(event, acknowledgement.facts));
  const cause = delivered ? undefined : steps.find((event) => mayHaveThrown(event, acknowledgement));
  return cause && { when: "even if granting it threw an error", severity: "high", cause };
};

export const refusalIgnored: Check = ({ run, grants }, { facts }) => {
  const tested = new Set(eventsOf(run, "test").flatMap(({ value }) => termsOf(value)));
  const cause = eventsOf(run, "call").find((call) => {
    const { result, site } = call;
    if (result?.kind !== "choice" || tested.has(result) || result.tested || call.deferral) return false;
    const refuses = alternativesOf(result, facts).some(
      ({ value }) => value.kind === "constant" && !isNil(value) && value.value === false,
    );
    const grantsWithin = grants.some(({ event }) => callsTo(event).some((frame) => sameSite(frame.site, site)));
    return (
      refuses && grantsWithin && conditionsOf(call.facts).every(({ subject, name }) => findFact(facts, name, subject))
    );
  });
  const name = cause?.method === "*" ? "the product's handler" : `\`${cause?.method}\``;
  return cause && { when: `even if ${name} returned false`, severity: "medium", cause };
};

export const saveUnfinished: Check = (receipt, acknowledgement) => {
  const saves = savesOf(receipt).filter(({ facts }) => combineFacts(acknowledgement.facts, facts));
  const [first] = saves;
  // A helper that is named for saving is judged by the save that it makes.
  const made = saves.filter(({ targets }) => targets.length === 0);
  const isAwaited = eventsOf(receipt.run, "call").some(
    ({ method, deferral }) => !deferral && /^(?:wait|await|expect)/i.test(method),
  );
  // A promise runs at once only as far as its first yield, which is the save.
  const promises = eventsOf(receipt.run, "call").filter(({ name }) => /^Promise\b/.test(name));
  const isApart = ({ deferral, protection }: Call): boolean =>
    deferral !== undefined || promises.some(({ site }) => sameSite(site, protection));
  if (first && (saves.every(({ deferral }) => deferral) || (made.length > 0 && !isAwaited && made.every(isApart))))
    return { when: "while its save is still running on another thread", severity: "medium", cause: first };
  const writes = accessesIn(receipt.run).filter((access) => isWrite(access) && access.family === "data");
  const stored = writes.some(({ call }) => happened(call, acknowledgement.facts));
  const failed = stored ? undefined : writes.find(({ call }) => !call.deferral && mayHaveThrown(call, acknowledgement));
  if (failed) return { when: "even if saving it failed", severity: "medium", cause: failed.call };
  // With no record at all, roblox/unrecorded-receipt says what to do.
  const waits = eventsOf(receipt.run, "call").some(({ method }) => /^(?:wait|await|expect)/i.test(method));
  const record = receipt.records.find((store) => happened(store, acknowledgement.facts) && outlivesServer(store, []));
  return record && !first && !waits
    ? { when: "before anything has been saved", severity: "medium", cause: record }
    : undefined;
};

/** It answers a receipt that was granted before. */
export function isRepeat({ uses }: Receipt, { facts }: Acknowledgement): boolean {
  return conditionsOf(facts).some(({ subject, holds }) => {
    const found =
      subject.kind === "member" ||
      subject.kind === "result" ||
      (subject.kind === "operation" && subject.operator === "in");
    return (
      holds &&
      found &&
      uses("PurchaseId", subject, { facts }) &&
      !(subject.kind === "member" && subject.object.kind === "external")
    );
  });
}
