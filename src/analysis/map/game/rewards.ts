import { CARRIED } from "../../models/roblox/platform.js";
import type { ProjectMap } from "../project-map.js";
import { has, type Term } from "../terms.js";
import {
  causesOf,
  firstOfEach,
  grantsIn,
  isClients,
  itemOf,
  picksOf,
  sentIn,
  surePayments,
  type Causes,
} from "./causes.js";
import { drawBehind, flagBehind } from "./choices.js";
import type { Change, GameEntry } from "./entry.js";
import { deepens, empties, isStamp, marksIn } from "./gates.js";
import { repeatablesIn } from "./repeats.js";
import { unmetIn } from "./requirements.js";
import {
  inputsIn,
  isSameQuantity,
  itemKeysOf,
  leavesOf,
  lookUpsIn,
  overlaps,
  slotOf,
  slotsIn,
  termOfSlot,
  type Slot,
} from "./slots.js";
import { increases } from "./state.js";
import { hasSense, isListed, mentions, summandsOf, termsOfTest, type Test } from "./tests.js";

/** Every grant has a cause. */

export interface Unearned {
  readonly grant: Change;
  /** What the client decides: the `amount`, the `target` that pays, the `choice` of reward, or only to `ask`. */
  readonly by: "amount" | "target" | "choice" | "row" | "flag" | "field" | "ask" | "requirement" | "draw" | "rate";
  /** The client's value, or the requirement that is not tested. */
  readonly name: string;
}

const nameOfInput = (key: string | undefined): string => key?.slice(1, -1) ?? "";
/** It charges no more than the player has, whatever they ask for. */
const isCappedBy = (input: string, term: Term): boolean =>
  !sentIn(term).includes(input) &&
  has(
    term,
    (part) => part.kind === "derived" && /^(?:min|clamp)$/.test(part.by) && part.parts.some(({ key }) => key === input),
  );

/** A number from the client that the server holds against nothing of its own. */
function claimedIn(grant: Change, { tests, payments, beside, gates }: Causes): string | undefined {
  // A limit holds for one call, so what sets it must be used up, or the call be one that is made once.
  const isUsedUp = (slot: Slot): boolean =>
    marksIn({ gates }).some(({ test }) => test.sense !== "amount") ||
    beside.some((other) => overlaps(other.slot, slot) && !(other.act === "loss" && other.value.kind === "constant")) ||
    payments.some((other) => other.slot.root !== slot.root && other.act === "remove");
  const isBacked = (input: string): boolean =>
    payments.some((payment) => inputsIn(payment.value).includes(input) && !isCappedBy(input, payment.value)) ||
    tests.some((test) => {
      const sides = termsOfTest(test);
      if (!inputsIn(...sides).includes(input)) return false;
      const isFloor =
        test.required &&
        summandsOf(test.atom).some(({ term, times }) => term.key === input && times < 0 === test.holds);
      if (test.atom.relation === "<=")
        return (
          !isFloor &&
          (test.sense === "clock" ||
            test.slots.some(
              (slot) => !isSameQuantity(slot, grant.slot) && slot.field !== grant.slot.field && isUsedUp(slot),
            ))
        );
      const isCompared =
        test.atom.relation === "==" &&
        sides.some(({ key }) => key === input) &&
        sides[0]?.key !== sides[1]?.key &&
        inputsIn(...sides.filter(({ key }) => key !== input)).every((other) => other !== input);
      return (
        test.holds &&
        (isCompared ||
          lookUpsIn(...sides).some(({ key }) => key.key === input) ||
          sides.some((side) => side.kind === "derived" && side.by === "in"))
      );
    });
  return sentIn(grant.value).find((input) => !isBacked(input));
}

/** What the client named, if its worth is paid or it is used up, and nothing about it but that it exists is tested. */
function targetOf(grant: Change, { tests, payments }: Causes): Slot | undefined {
  const isTarget = (slot: Slot): boolean => slot.owner === "named" && lookUpsIn(termOfSlot(slot)).length === 0;
  const target = [
    ...leavesOf(grant.value, ...itemOf(grant)).flatMap((leaf) => slotOf(leaf) ?? []),
    ...payments.map(({ slot }) => slot),
  ].find(isTarget);
  if (!target || payments.some(({ slot }) => slot.owner !== "named")) return undefined;
  const inputs = inputsIn(target.who);
  const isAbout = (test: Test): boolean => inputsIn(...termsOfTest(test)).some((input) => inputs.includes(input));
  const isOwn = (test: Test): boolean =>
    test.slots.some(({ owner }) => owner === "caller" || owner === "related") &&
    test.sense !== "absent" &&
    test.sense !== "clock";
  const isKind = ({ atom, slots }: Test): boolean =>
    slots.every(({ steps }) => steps.at(-1) === "Parent" || steps.at(-1) === "Name") ||
    /^(?:Is\w+|HasTag)\(/.test(atom.left.key) ||
    slots.some(({ steps }) => steps.at(-1) === "Parent");
  const isChecked = tests.some(
    (test) =>
      test.sense === "near" ||
      (isAbout(test) && (isOwn(test) || (hasSense([test], "amount", "state", "tie", "clock") && !isKind(test)))),
  );
  return isChecked ? undefined : target;
}

/** The client picks the row that says how much is paid, while what is used up or tested is about no such row. */
function untiedIn(grant: Change, { tests, payments, witnesses, gates }: Causes): string | undefined {
  if (grant.act !== "gain" || payments.length + witnesses.length + marksIn({ gates }).length === 0) return undefined;
  const rowsOfServer = lookUpsIn(...tests.flatMap(termsOfTest)).filter(
    ({ key }) => inputsIn(key).length === 0 && slotsIn(key).length > 0,
  );
  const rows = lookUpsIn(grant.value).filter(
    ({ key }) => key.kind === "input" || (key.kind === "derived" && key.by === "either"),
  );
  return rows.flatMap(({ table, key }) => {
    const hasOwnRow = rowsOfServer.some((row) => row.table === table);
    const ties = tests.filter(
      (test) => !hasSense([test], "input", "other") && !(hasOwnRow && test.sense === "near") && !isListed(test),
    );
    const changes = [...payments, ...gates.map(({ change }) => change)];
    const tied = picksOf(
      tests,
      ...ties.flatMap(termsOfTest),
      ...changes.flatMap(({ slot, value }) => [termOfSlot(slot), value]),
    );
    // A choice between kinds of reward is the player's, and so is where to sell what they hand in.
    const chosen = payments.some(({ act }) => act === "loss") ? inputsIn(termOfSlot(grant.slot)) : [];
    return inputsIn(grant.value).some((input) => tied.includes(input) || chosen.includes(input)) ? [] : inputsIn(key);
  })[0];
}

function unearned(grant: Change, entry: GameEntry, map: ProjectMap): Unearned | undefined {
  const causes = causesOf(grant, entry);
  if (!causes || causes.isExcused) return undefined;
  const { tests, payments, witnesses, gates, beside } = causes;
  const isNumber = grant.act === "gain" || (grant.act === "set" && isScore(grant, entry));
  // A stake that is held is lost on the call's other path.
  const stakes = entry.changes.filter(
    (other) =>
      other.act === "loss" &&
      other.slot.key === grant.slot.key &&
      other.request.join() === grant.request.join() &&
      tests.some(({ sense, slots }) => sense === "amount" && slots.some((slot) => isSameQuantity(slot, other.slot))),
  );
  const claimed = isNumber ? claimedIn(grant, { ...causes, payments: [...payments, ...stakes] }) : undefined;
  if (claimed) return { grant, by: "amount", name: nameOfInput(claimed) };
  if (!increases(grant)) return undefined;
  // The client's own number wears down the enemy, or fills the quest, whose end is rewarded.
  const progress = beside.find(
    (other) => sentIn(other.value).length > 0 && tests.some((test) => test.required && deepens(test, other)),
  );
  const steps = progress && claimedIn(progress, { ...causes, payments: payments.filter((one) => one !== progress) });
  if (steps) return { grant, by: "amount", name: nameOfInput(steps) };
  const target = grant.slot.owner === "caller" ? targetOf(grant, causes) : undefined;
  if (target) return { grant, by: "target", name: nameOfInput(inputsIn(target.who)[0]) };
  const flag = flagBehind(grant, causes, entry);
  if (flag) return { grant, by: "flag", name: nameOfInput(flag) };
  const draw = drawBehind(grant, causes, entry);
  if (draw) return { grant, by: "draw", name: nameOfInput(draw) };
  const untied = untiedIn(grant, causes);
  if (untied) return { grant, by: "row", name: nameOfInput(untied) };
  const requirement = unmetIn(grant, causes, entry, map);
  if (requirement) return { grant, by: "requirement", name: requirement };
  const isWaitedFor = (test: Test): boolean =>
    test.sense === "clock" && test.slots.length > 0 && !gates.some((gate) => gate.test === test);
  const isOfPlayer = ({ slots, sense }: Test): boolean =>
    sense === "near" || slots.some(({ owner }) => owner !== "shared");
  if (surePayments(grant, causes).length > 0 || witnesses.some(isOfPlayer) || tests.some(isWaitedFor)) return undefined;
  // A mark that is meant to be there is the business of `repeatablesIn`.
  const repeat = repeatablesIn(entry).find((one) => one.grant === grant);
  if (marksIn(causes).length > 0 || (repeat?.test ?? repeat?.mark)) return undefined;
  const [pick] = picksOf(tests, grant.value, ...itemOf(grant));
  const isMark = grant.act === "set" && beside.some((other) => increases(other) && entry.state.isValuable(other.slot));
  // One of a list of settings is set.
  const keys = inputsIn(termOfSlot(grant.slot));
  const isSetting =
    grant.act === "set" &&
    pick !== undefined &&
    !keys.includes(pick) &&
    tests.some((test) => isListed(test) && keys.some((key) => mentions(test, key)));
  if (pick && !isMark && !isSetting && stakes.length === 0) return { grant, by: "choice", name: nameOfInput(pick) };
  return repeat && { grant, by: "ask", name: "" };
}

const isScore = ({ slot }: Change, { state }: GameEntry): boolean =>
  slot.root.startsWith("ranking:") ||
  slot.steps.includes("leaderstats") ||
  ((state.isCounted(slot) || (state.is("counted", slot) && !state.isFleeting(slot))) && itemKeysOf(slot).length === 0);

/** The client names a field of a record that also holds valuables, and no list keeps it from those. */
function anyField(grant: Change, entry: GameEntry): Unearned | undefined {
  const key = grant.slot.steps.at(-1);
  const causes = causesOf(grant, entry);
  if (typeof key !== "object" || key.kind !== "input" || !causes || causes.isExcused) return undefined;
  const valuables = entry.state.valuablesBeside(grant.slot);
  const isKeptOut = causes.tests.some((test) => {
    const sides = termsOfTest(test);
    if (!inputsIn(...sides).includes(key.key) || test.slots.length > 0 || test.atom.relation === "<=") return false;
    const lists = lookUpsIn(...sides).map(({ table }) => entry.state.tables.catalogue(table)?.keys ?? []);
    if (lists.length === 0 || grant.act !== "set") return !test.atom.left.key.startsWith("typeof");
    return lists.some((keys) => valuables.some((name) => keys.includes(name)) !== test.holds);
  });
  return isKeptOut ? undefined : { grant, by: "field", name: valuables[0] ?? "" };
}

/** Anyone can set what goes into every player's pay or prices. */
function openRate(grant: Change, entry: GameEntry): Unearned | undefined {
  const isRate =
    grant.act === "set" &&
    grant.slot.owner === "shared" &&
    entry.state.isRate(grant.slot) &&
    !empties(grant) &&
    !isStamp(grant);
  const causes =
    isRate && (grant.value.kind === "constant" || inputsIn(grant.value).length > 0)
      ? causesOf(grant, entry)
      : undefined;
  const isOpen = causes && !causes.isExcused && causes.payments.length + causes.witnesses.length === 0;
  return isOpen ? { grant, by: "rate", name: "" } : undefined;
}

export function unearnedIn(entry: GameEntry, map: ProjectMap): Unearned[] {
  if (!isClients(entry)) return [];
  const scores = entry.changes.filter(
    (change) =>
      sentIn(change.value).length > 0 &&
      (change.act === "set"
        ? isScore(change, entry) && entry.state.isValuable(change.slot)
        : change.act === "gain" && /\bplayers\/\*/.test(change.slot.key) && entry.state.isValuable(change.slot)),
  );
  const grants = grantsIn(entry).filter(({ slot, act }) => !CARRIED.has(slot.field) || act !== "insert");
  const picked = entry.changes.filter(
    ({ slot, value, act }) =>
      (act === "loss" || inputsIn(value).length > 0) && entry.state.valuablesBeside(slot).length > 0,
  );
  return [
    ...[...grants, ...firstOfEach(scores)].flatMap((grant) => unearned(grant, entry, map) ?? []),
    ...entry.changes.flatMap((change) => openRate(change, entry) ?? []),
    ...firstOfEach(picked).flatMap((change) => anyField(change, entry) ?? []),
  ];
}
