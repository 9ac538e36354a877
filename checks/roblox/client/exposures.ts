import type { Analysis } from "../../../src/analysis/analyse.js";
import { flowsInto, type Flow } from "../../../src/analysis/flow/flows.js";
import { constantOf, stringOf } from "../../../src/analysis/flow/resolve.js";
import type { Call, Event, Run } from "../../../src/analysis/flow/run.js";
import { termsOf } from "../../../src/analysis/flow/terms.js";
import { isInput } from "../../../src/analysis/flow/values.js";
import { memoized } from "../../../src/analysis/memoized.js";
import type { Severity } from "../../rule.js";
import { isSavedValue } from "../data/saved-values.js";
import { ANY, locationOf, namesOf, slotOf, vocabulary, type Location } from "../models/locations.js";
import { isSaved, stakeOfName } from "../models/stakes.js";
import { changesIn, isGrant, type StateChange } from "../models/state.js";
import { guardsOf, isOrdering } from "./guards.js";
import { requestOf } from "./requests.js";
import { clientFlows, isExamined, isQuantity, missingFrom, subjectOf, type NumberFact } from "./values.js";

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

const MAX_VISITS = 8;
const VERBS = { gain: "is added to", loss: "is taken from", set: "is stored in", insert: "is put into", remove: "" };
const namesChoice = vocabulary("selected current equipped active spawn aim target hit name title type mode slot");
const namesPick = vocabulary("index id slot name");
const namesItem = vocabulary("name id item type kind rarity");

/** What a number must be known to be before it makes this change. */
export function numberNeeds({ how, whose, stake }: StateChange): NumberFact[] {
  const harmsOthers = how === "loss" && whose !== "caller" && stake === "health";
  return [how === "loss" && !harmsOthers ? "lower-bound" : "upper-bound", "not-nan"];
}

export function severityOfAmount({ stake, whose }: StateChange, missing: readonly Need[]): Severity {
  const onlyNan = missing.every((need) => need === "not-nan");
  if (stake === "health") return onlyNan ? "medium" : "high";
  if (stake === "session" || stake === "movement" || (stake === "saved" && whose !== "caller"))
    return onlyNan ? "low" : "medium";
  return onlyNan || whose === "shared" ? "high" : "critical";
}

const countersIn = memoized(({ runs }: Analysis) => {
  const steps = runs.flatMap(changesIn).filter(({ how }) => how === "gain" || how === "loss");
  return new Set(steps.map((step) => slotOf(step.location)));
});

/** Games call their currency anything, but they all add to it or take from it somewhere. */
function isCounted(analysis: Analysis, { location }: StateChange): boolean {
  return countersIn(analysis).has(slotOf(location));
}

/** Whether a change writes a quantity that matters, as opposed to a choice, a name or a record. */
export function isAmount(analysis: Analysis, change: StateChange): boolean {
  const { how, stake, location } = change;
  if (how === "gain" || how === "loss") return stake !== "incidental";
  if (how !== "set" || stake === "incidental" || stake === "session" || stake === "movement") return false;
  const names = namesOf(location);
  // A setter whose key could not be followed writes some field, and only the value's own name says which kind.
  const isUnknown = location.path.at(-1) === ANY && location.keys.at(-1)?.marks === 0 && stake === "saved";
  if (isUnknown && namesPick(change.value.label)) return false;
  if (stake === "health") return /Health$/.test(location.path.at(-1) ?? "") || isCounted(analysis, change);
  return isCounted(analysis, change) || (stake === "wealth" && names.some(isSaved) && !namesChoice(names.at(-1)));
}

/** Whether the last key is directly in a player's record: their attributes, `profile.Data`, `playerData[player]`. */
function isWholeRecord({ root, path }: Location): boolean {
  if (path.length === 1) return root.kind === "external";
  const holder = path.at(-2) === ANY ? (path.at(-3) ?? root.label) : path.at(-2);
  return /^(?:player|session|user)?_?(?:data|stats|profiles?)$/i.test(holder ?? "");
}

/** `data[field] = value` lets the client write every field, even if it checks that the field exists. */
function picksField({ location, event, how }: StateChange): boolean {
  const key = location.keys.at(-1);
  if (how !== "set" || !isInput(key) || event.kind !== "store" || !isWholeRecord(location)) return false;
  const isOpen = (flow: Flow): boolean => {
    const listed = flow.proofs.get("allow-listed");
    return listed
      ? listed.other === event.object
      : !isExamined(flow) && flow.steps.every(({ kind }) => kind !== "operation");
  };
  return flowsInto(key, event).some(isOpen);
}

/** The client names the item: directly, or as the field of a new record that says what it is. */
function namesAnItem(flow: Flow): boolean {
  const record = flow.steps.at(-1);
  if (record?.kind !== "object") return true;
  return record.lasting?.some(({ key, value }) => value === flow.steps.at(-2) && namesItem(stringOf(key))) ?? false;
}

/** A price that a loop adds up, one round for each unit, limits the amount in a way that no fact records. */
function countsRounds(flow: Flow, { event }: StateChange): boolean {
  const subject = subjectOf(flow);
  const isLoopTest = (test: Event): boolean =>
    test.kind === "test" &&
    test.loop !== undefined &&
    isOrdering(test.value) &&
    test.value.operands.slice(1).some((limit) => termsOf(limit).includes(subject));
  return (
    event.loop === undefined &&
    [...guardsOf(event.facts).terms].some(isOrdering) &&
    event.run.events.slice(0, event.index).some(isLoopTest)
  );
}

/** A sum that a task sets back to zero straight afterwards is gathered for display. */
function isRunningTotal({ event, location }: StateChange): boolean {
  return changesIn(event.run).some(
    (other) =>
      other.event.index > event.index &&
      other.event.deferral !== event.deferral &&
      other.how === "set" &&
      constantOf(other.value) === 0 &&
      slotOf(other.location) === slotOf(location),
  );
}

function judgeValue(analysis: Analysis, change: StateChange, flow: Flow): Judgement | undefined {
  const { how, whose } = change;
  if (isAmount(analysis, change) && isQuantity(flow)) {
    if (isRunningTotal(change)) return undefined;
    const missing = missingFrom(flow, numberNeeds(change)).filter(
      (need) => need !== "upper-bound" || !countsRounds(flow, change),
    );
    return missing.length > 0 ? { missing, severity: severityOfAmount(change, missing) } : undefined;
  }

  if (how === "gain" || how === "loss" || whose !== "caller") return undefined;
  const isOpen = isSavedValue(analysis, change) && flow.steps.length === 1 && flow.proofs.size === 0;
  const judged =
    judgeStored(change, flow) ?? (isOpen ? ({ severity: "medium", missing: ["membership"] } as const) : undefined);
  return judged && !isExamined(flow) ? judged : undefined;
}

/** A value that is no amount, stored in the caller's own state. */
function judgeStored(change: StateChange, flow: Flow): Judgement | undefined {
  const { how, stake, location } = change;
  const names = namesOf(location);
  const isWhole = flow.steps.every(({ kind }) => kind === "input" || kind === "member" || kind === "choice");
  if (isWhole && picksField(change)) return { severity: "critical", missing: ["membership"] };
  if (how === "insert" && stake === "items" && namesAnItem(flow)) return { severity: "high", missing: ["membership"] };
  if (stake === "movement") return { severity: "medium", missing: ["upper-bound", "not-nan"] };
  if (!isWhole || !names.some(isSaved) || flow.proofs.has("length-bound")) return undefined;
  if (location.path.at(-1) === "Data" && stake === "saved") return { severity: "critical", missing: ["membership"] };
  if (stake === "items") return { severity: "medium", missing: ["membership"] };
  if (flow.proofs.has("string")) return { severity: "low", missing: ["length"] };
  return flow.proofs.has("typed")
    ? undefined
    : { severity: stake === "incidental" ? "low" : "medium", missing: ["type"] };
}

function isKept({ stake, location }: StateChange): boolean {
  return stake === "items" || stake === "movement" || isWholeRecord(location) || namesOf(location).some(isSaved);
}

function exposuresOfChange(analysis: Analysis, change: StateChange): Exposure[] {
  const { event, value, location, label, how } = change;
  const matters =
    isInput(value) &&
    (isAmount(analysis, change) || (change.whose === "caller" && (isKept(change) || isSavedValue(analysis, change))));
  const byValue = clientFlows(matters ? value : undefined, event).flatMap((flow) => {
    const judged = judgeValue(analysis, change, flow);
    return judged ? [{ event, flow, effect: `${VERBS[how]} \`${label}\``, ...judged }] : [];
  });
  const picksGrant = change.whose === "caller" && isGrant(change) && location.path.at(-1) === ANY;
  const byKey = clientFlows(picksGrant ? location.keys.at(-1) : undefined, event).filter((flow) => !isExamined(flow));
  const severity: Severity = change.stake === "items" ? "high" : "medium";
  const effect = `picks what is granted in \`${label}\``;
  return [...byValue, ...byKey.map((flow): Exposure => ({ event, flow, effect, severity, missing: ["membership"] }))];
}

interface Sink {
  readonly name: RegExp;
  readonly argument: number;
  readonly severity: Severity;
  readonly effect: string;
}

const SINKS: readonly Sink[] = [
  { name: /^loadstring$/, argument: 0, severity: "critical", effect: "is run as code" },
  { name: /^require$/, argument: 0, severity: "critical", effect: "picks the module that `require` runs" },
  { name: /InsertService\.LoadAsset(?:Version)?$/, argument: 0, severity: "medium", effect: "picks the asset to load" },
  {
    name: /HttpService\.(?:Get|Post|Request)Async$/,
    argument: 0,
    severity: "high",
    effect: "picks a request's address",
  },
  { name: /DataStore\(\)\.(?:Set|Increment)Async$/, argument: 1, severity: "high", effect: "is saved as it is" },
];

/** Whether the client decides the argument itself, and not a part after the server's prefix or inside its record. */
function decides({ steps }: Flow): boolean {
  return steps.every((step, at) => {
    const from = steps[at - 1];
    if (step.kind === "object") return step.cells?.get("Url")?.writes?.some(({ value }) => value === from) ?? false;
    if (step.kind === "operation") return step.operands[0] === from;
    return step.kind !== "result" || step.passes === "whole";
  });
}

/** Whether a saved value is the player's progress, by its own name or its store's, and not a preference. */
function holdsProgress({ receiver, run }: Call, flow: Flow): boolean {
  const name = subjectOf(flow).label ?? "";
  const store = receiver ? namesOf(locationOf(receiver, run)).at(-1) : undefined;
  return (
    stakeOfName(name) !== undefined ||
    stakeOfName(store ?? "") !== undefined ||
    /^(?:player|save)?_?(?:data|stats)$/i.test(name)
  );
}

function exposuresOfCall(event: Call): Exposure[] {
  const sink = event.targets.length === 0 && SINKS.find(({ name }) => name.test(event.name));
  if (!sink) return [];
  return clientFlows(event.args[sink.argument], event)
    .filter((flow) => event.method === "loadstring" || (decides(flow) && !isExamined(flow)))
    .filter((flow) => sink.argument === 0 || !flow.proofs.has("string"))
    .map((flow) => {
      const severity = sink.argument === 0 || holdsProgress(event, flow) ? sink.severity : "medium";
      return { event, flow, severity, effect: sink.effect, missing: ["membership"] };
    });
}

export function exposuresIn(analysis: Analysis, run: Run): Exposure[] {
  // A helper that a request calls over and over shows its flaw in the first few.
  const visits = new Map<string, number>();
  const isEarly = ({ event, value, label }: StateChange): boolean => {
    const key = [event.site.file.path, event.site.start, label, isInput(value), ...requestOf(event)].join();
    visits.set(key, (visits.get(key) ?? 0) + 1);
    return (visits.get(key) ?? 0) <= MAX_VISITS;
  };
  return [
    ...changesIn(run)
      .filter(isEarly)
      .flatMap((change) => exposuresOfChange(analysis, change)),
    ...run.events.flatMap((event) => (event.kind === "call" && event.args.some(isInput) ? exposuresOfCall(event) : [])),
  ];
}
