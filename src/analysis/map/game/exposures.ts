import type { Severity } from "../../../settings/settings.js";
import { flowsInto, type Flow } from "../../flow/flows.js";
import { stringOf } from "../../flow/resolve.js";
import type { Call, Event } from "../../flow/run.js";
import { isInput } from "../../flow/values.js";
import { memoized } from "../../memoized.js";
import { HEALTH, storeOf } from "../../models/roblox/platform.js";
import { namesChoice, namesKind, namesRecord, namesSaved, namesStats } from "../../names.js";
import { isForStaff, testsAt } from "./causes.js";
import { clientFlows, isQuantity, missingFrom, subjectOf, type NumberFact } from "./client-values.js";
import type { Change, GameEntry } from "./entry.js";
import type { Move } from "./moves.js";
import { isOwn, isWhole, namesIn, RECORD, type Slot } from "./slots.js";
import { examines } from "./standing.js";
import { isGrant, stakeOfName, type GameState } from "./state.js";
import { termsOfTest } from "./tests.js";

/** The places where a client's value arrives without the facts that the place needs. */

/** A fact about a number, or: one of the server's own names (`membership`), a `type`, a `length`. */
export type Need = NumberFact | "membership" | "type" | "length";

export interface Exposure {
  readonly event: Event;
  readonly flow: Flow;
  readonly severity: Severity;
  readonly missing: readonly Need[];
  /** What the value does there: "is added to `Coins`". */
  readonly effect: string;
}

type Judgement = Pick<Exposure, "severity" | "missing">;
type Step = Pick<Move, "slot"> & { readonly act: string };

const VERBS: Readonly<Record<string, string>> = { gain: "is added to", loss: "is taken from", insert: "is put into" };

const SINKS: readonly (readonly [name: RegExp, argument: number, Severity, effect: string])[] = [
  [/^loadstring$/, 0, "critical", "is run as code"],
  [/^require$/, 0, "critical", "picks the module that `require` runs"],
  [/InsertService\.LoadAsset(?:Version)?$/, 0, "medium", "picks the asset to load"],
  [/HttpService\.(?:Get|Post|Request)Async$/, 0, "high", "picks a request's address"],
  [/DataStore\(\)\.(?:Set|Increment)Async$/, 1, "high", "is saved as it is"],
];

const unlisted = (severity: Severity): Judgement => ({ severity, missing: ["membership"] });
const isSaved = (slot: Slot, state: GameState): boolean => namesIn(slot).some(namesSaved) || state.isDurable(slot);
const isExamined = (flow: Flow, event: Event, entry: GameEntry): boolean =>
  examines(testsAt(entry.effectAt(event, flow.facts), entry), entry.moves.terms.of(subjectOf(flow)));

/** What a number must be known to be before it makes this change. */
export function numberNeeds({ act, slot }: Step, state: GameState): NumberFact[] {
  const harmsOthers = !isOwn(slot) && state.stakeOf(slot) === "health";
  return [act === "loss" && !harmsOthers ? "lower-bound" : "upper-bound", "not-nan"];
}

export function severityOfAmount({ slot }: Step, missing: readonly Need[], state: GameState): Severity {
  const stake = state.stakeOf(slot);
  const onlyNan = missing.every((need) => need === "not-nan");
  if (stake === "health") return onlyNan ? "medium" : "high";
  if (stake === "session" || stake === "movement" || (stake === "saved" && !isOwn(slot)))
    return onlyNan ? "low" : "medium";
  return onlyNan || slot.owner === "shared" ? "high" : "critical";
}

/** Whether a change writes a quantity that matters, as opposed to a choice, a name or a record. */
export function isAmount({ act, slot }: Step, state: GameState): boolean {
  const stake = state.stakeOf(slot);
  if (act === "gain" || act === "loss") return stake !== "incidental";
  if (act !== "set" || stake === "incidental" || stake === "session" || stake === "movement") return false;
  // Games call their currency anything, but they all add to it or take from it somewhere.
  if (state.isCounted(slot) || HEALTH.test(slot.field)) return true;
  return stake === "wealth" && isSaved(slot, state) && !namesChoice(slot.field);
}

/** `data[field] = value` lets the client write every field, even if it checks that the field exists. */
function picksField({ slot, event, act }: Change, entry: GameEntry): boolean {
  const holder = { ...slot, steps: slot.steps.slice(0, -1) };
  const isRecord =
    (isWhole(holder) &&
      (slot.root === "player" || isSaved(slot, entry.state)) &&
      (holder.steps.length > 0 ? slot.steps.includes(RECORD) || namesSaved(slot.field) : true)) ||
    namesStats(slot.field);
  if (act !== "set" || event.kind !== "store" || !isInput(event.key) || !isRecord) return false;
  return flowsInto(event.key, event).some((flow) => {
    const listed = flow.proofs.get("allow-listed");
    return listed
      ? listed.other === event.object
      : !isExamined(flow, event, entry) && flow.steps.every(({ kind }) => kind !== "operation");
  });
}

/** The client names the item: directly, or as the field of a new record that says what it is. */
function namesAnItem({ steps }: Flow): boolean {
  const record = steps.at(-1);
  return (
    record?.kind !== "object" ||
    (record.lasting ?? []).some(({ key, value }) => value === steps.at(-2) && namesKind(stringOf(key) ?? ""))
  );
}

/** A value that is no amount, stored in the caller's own state. */
function judgeStored(change: Change, flow: Flow, entry: GameEntry): Judgement | undefined {
  const { act, slot } = change;
  const stake = entry.state.stakeOf(slot);
  const isAsSent = flow.steps.every(({ kind }) => kind === "input" || kind === "member" || kind === "choice");
  if (isAsSent && picksField(change, entry)) return unlisted("critical");
  if (act === "insert" && stake === "items" && namesAnItem(flow)) return unlisted("high");
  if (stake === "movement") return { severity: "medium", missing: ["upper-bound", "not-nan"] };
  if (!isAsSent || !isSaved(slot, entry.state) || slot.medium === "saved" || flow.proofs.has("length-bound"))
    return undefined;
  if (slot.steps.at(-1) === RECORD) return unlisted("critical");
  if (stake === "items") return unlisted("medium");
  if (flow.proofs.has("string")) return { severity: "low", missing: ["length"] };
  return flow.proofs.has("typed")
    ? undefined
    : { severity: stake === "incidental" ? "low" : "medium", missing: ["type"] };
}

function judgeAmount(change: Change, flow: Flow, entry: GameEntry): Judgement | undefined {
  const { event, slot, index } = change;
  // A sum that a task sets back to zero straight afterwards is gathered for display.
  const isShown = entry.changes.some(
    (other) =>
      other.index > index &&
      other.event.deferral !== event.deferral &&
      other.act === "set" &&
      other.value.key === "0" &&
      other.slot.key === slot.key,
  );
  // A price that a loop adds up, one round for each unit, limits the amount in a way that no fact records.
  const { key } = entry.moves.terms.of(subjectOf(flow));
  const isPriced = (): boolean =>
    !event.loop &&
    testsAt(change, entry).some((test) => test.sense === "amount" && termsOfTest(test).length > 0) &&
    entry.looks.some(
      ({ event: test }) =>
        test.kind === "test" &&
        test.loop &&
        test.index < index &&
        /^[<>]=?\(/.test(entry.moves.terms.of(test.value).key) &&
        entry.moves.terms.of(test.value).key.endsWith(`,${key})`),
    );
  const missing = missingFrom(flow, numberNeeds(change, entry.state)).filter(
    (need) => need !== "upper-bound" || !isPriced(),
  );
  return missing.length > 0 && !isShown
    ? { missing, severity: severityOfAmount(change, missing, entry.state) }
    : undefined;
}

function ofChange(change: Change, entry: GameEntry): Exposure[] {
  const { event, slot, act, name } = change;
  const { state, moves } = entry;
  if (act === "copy" || act === "remove" || (slot.medium === "saved" && event.kind === "call")) return [];
  const isStep = act === "gain" || act === "loss";
  const matters = isInput(change.stored) && (isAmount(change, state) || (isOwn(slot) && !isStep));
  const byValue = clientFlows(matters ? moves.amountOf(change) : undefined, event).flatMap((flow) => {
    const isNumber = isAmount(change, state) && isQuantity(flow);
    const judged = isNumber
      ? judgeAmount(change, flow, entry)
      : isOwn(slot) && !isStep && judgeStored(change, flow, entry);
    const effect = `${VERBS[act] ?? "is stored in"} \`${name}\``;
    return judged && (isNumber || !isExamined(flow, event, entry)) ? [{ event, flow, effect, ...judged }] : [];
  });
  const key = isOwn(slot) && isGrant(change, state) && event.kind === "store" ? event.key : undefined;
  const byKey = clientFlows(key, event).filter((flow) => !isExamined(flow, event, entry));
  const picked = {
    event,
    effect: `picks what is granted in \`${slot.field}\``,
    ...unlisted(state.stakeOf(slot) === "items" ? "high" : "medium"),
  };
  return [...byValue, ...byKey.map((flow) => ({ ...picked, flow }))];
}

/** Whether the client decides the argument itself, and not a part after the server's prefix or inside its record. */
function decides({ steps }: Flow): boolean {
  return steps.every((step, at) => {
    const from = steps[at - 1];
    if (step.kind === "object") return step.cells?.get("Url")?.writes?.some(({ value }) => value === from) ?? false;
    if (step.kind === "operation") return step.operands[0] === from;
    return step.kind !== "result" || step.passes === "whole";
  });
}

function ofCall(event: Call, entry: GameEntry): Exposure[] {
  const sink = event.targets.length === 0 && event.args.some(isInput) && SINKS.find(([name]) => name.test(event.name));
  if (!sink) return [];
  const [, argument, severity, effect] = sink;
  // A saved value is the player's progress, and not a preference, by its own name or its store's.
  const isProgress = (name: string): boolean =>
    namesRecord(name) || namesStats(name) || [name, storeOf(event)?.name ?? ""].some(stakeOfName);
  return clientFlows(event.args[argument], event)
    .filter((flow) => event.method === "loadstring" || (decides(flow) && !isExamined(flow, event, entry)))
    .filter((flow) => argument === 0 || !flow.proofs.has("string"))
    .map((flow) => ({
      event,
      flow,
      effect,
      ...unlisted(argument === 0 || isProgress(subjectOf(flow).label ?? "") ? severity : "medium"),
    }));
}

/** What only staff can reach is left out. */
export const exposuresIn = memoized((entry: GameEntry): Exposure[] =>
  [
    ...entry.changes.flatMap((change) =>
      (entry.paths.testsOf(change) ?? !entry.paths.isExact(change)) ? ofChange(change, entry) : [],
    ),
    ...entry.run.events.flatMap((event) => (event.kind === "call" ? ofCall(event, entry) : [])),
  ].filter(({ event, flow }) => !isForStaff(entry.effectAt(event, flow.facts), entry)),
);
