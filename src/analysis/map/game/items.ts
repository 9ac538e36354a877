import { termsOf } from "../../flow/terms.js";
import { namesErrand, namesHealth, namesPrice, namesWealth } from "../../names.js";
import type { MappedEntry } from "../entry-map.js";
import type { ProjectMap } from "../project-map.js";
import { has, isFixed, type Term } from "../terms.js";
import { causesOf, firstOfEach, grantsIn, isClients, itemOf, picksOf, sentIn, type Causes } from "./causes.js";
import { isGameEntry, type Change, type GameEntry } from "./entry.js";
import { empties, isStamp } from "./gates.js";
import { CARRIED } from "./platform.js";
import {
  inputsIn,
  isAnyKey,
  isSameQuantity,
  isWithin,
  itemKeysOf,
  keysOf,
  leavesOf,
  lookUpsIn,
  namesIn,
  slotOf,
  slotsIn,
  type Slot,
} from "./slots.js";
import { isTied } from "./standing.js";
import { increases } from "./state.js";
import { hasSense, isListed, mentions, summandsOf, termsOfTest, type Test } from "./tests.js";

/** What a client names is its own, and its price is the one that is paid. */

export interface Unowned {
  readonly change: Change;
  readonly input: string;
  /** Where the game keeps what players own, or the field that gives an entry's price. */
  readonly evidence: string;
}

export interface Mismatch {
  readonly grant: Change;
  readonly payment: Change;
  /** The client's value that sets the price, and the one that names the item. */
  readonly price: string;
  readonly item: string;
}

export interface Foreign {
  readonly change: Change;
  readonly input: string;
  /** The field that says whose it is. */
  readonly field: string;
}

/** It holds the client's value against something of the caller's. */
const isOwning = (test: Test, input: string, change: Change, tests: readonly Test[]): boolean =>
  !hasSense([test], "absent", "clock", "other") &&
  !isListed(test) &&
  (mentions(test, input) || picksOf(tests, ...termsOfTest(test)).includes(input)) &&
  test.slots.some((slot) => (slot.owner === "caller" || slot.owner === "related") && !isWithin(slot, change.slot));

/** For each resource that some entry point sets only to what the caller holds, the collection that it looks in. */
function ownedSettings(entries: readonly MappedEntry[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const entry of entries.filter(isGameEntry))
    for (const change of firstOfEach(
      entry.changes.filter(({ act, value }) => act === "set" && value.kind === "input"),
    )) {
      const tests = entry.paths.testsOf(change) ?? [];
      const test = tests.find((one) => isOwning(one, change.value.key, change, tests));
      if (test?.slots[0]) found.set(change.resource, test.slots[0].field);
    }
  return found;
}

/** The stored picks that are held against the caller's collection where they are used. */
const checkedLater = (entries: readonly MappedEntry[]): string[] =>
  entries
    .filter(isGameEntry)
    .flatMap(({ looks, state }) =>
      looks.flatMap(({ slots }) => slots.filter((slot) => slot.owner === "caller" && state.isTraded(slot))),
    )
    .flatMap((slot) =>
      itemKeysOf(slot)
        .flatMap(slotsIn)
        .map(({ resource }) => `${resource}/`),
    );

export function unownedIn(entry: GameEntry, map: ProjectMap): Unowned[] {
  const { state } = entry;
  const applied = entry.changes.filter(
    (change) =>
      (change.act === "set" || change.act === "insert") &&
      (change.slot.owner === "caller" || change.slot.owner === "related") &&
      !isStamp(change) &&
      !(increases(change) && state.isValuable(change.slot) && !CARRIED.has(change.slot.field)) &&
      !isFixed(change.value),
  );
  return (isClients(entry) ? firstOfEach(applied) : []).flatMap((change): Unowned[] => {
    const causes = causesOf(change, entry);
    if (!causes || causes.isExcused) return [];
    const { tests, beside, payments } = causes;
    const later = entry.effects.filter(
      (other) => other.index > change.index && other.request.join() === change.request.join(),
    );
    const read = [change, ...later].flatMap(({ value }) => leavesOf(value));
    // What is paid for, handed in, granted in this call or read from the caller's own collection is theirs.
    const dealt = picksOf(
      tests,
      ...[...payments, ...beside.filter(increases)]
        .filter(({ slot }) => state.isValuable(slot) && !CARRIED.has(slot.field))
        .flatMap((one) => [one.value, ...itemOf(one)]),
    );
    const isTheirs = (one: string): boolean =>
      dealt.includes(one) ||
      payments.some(({ act, value }) => act === "loss" && inputsIn(value).includes(one)) ||
      tests.some((test) => isOwning(test, one, change, tests)) ||
      read.some((leaf) => slotOf(leaf)?.owner === "caller" && inputsIn(leaf).includes(one));
    const picks = picksOf(tests, change.value);
    const borrowed = slotsIn(change.value).find(
      (slot) =>
        slot.owner === "named" && itemKeysOf(slot).length > 0 && state.isDurable(slot) && state.owners.isOfPlayer(slot),
    );
    if (borrowed && payments.length === 0 && state.isDurable(change.slot) && !isTied(change, entry))
      return [
        {
          change,
          input: inputsIn(...itemKeysOf(borrowed), borrowed.who)[0]?.slice(1, -1) ?? "",
          evidence: namesIn(borrowed).at(-2) ?? borrowed.field,
        },
      ];
    const isBought = payments.some(({ act, slot }) => act === "loss" && itemKeysOf(slot).length === 0);
    const input = isBought ? undefined : picks.find((one) => !isTheirs(one));
    if (!input) return [];
    const tables = lookUpsIn(change.value, ...beside.map(({ value }) => value), ...tests.flatMap(termsOfTest))
      .filter(
        ({ key }) =>
          inputsIn(key).includes(input) ||
          (key.key === "*" &&
            tests.some(
              (test) =>
                test.holds &&
                test.atom.relation === "==" &&
                test.atom.left.kind !== "input" &&
                termsOfTest(test).some((side) => side.key === input),
            )),
      )
      .map(({ table }) => table);
    const evidence =
      tables
        .map((table) => state.collectionOf(table))
        .find((name) => name !== undefined && name !== change.slot.field && !namesErrand(name)) ??
      tables.flatMap((table) => state.tables.catalogue(table)?.fields ?? []).find(namesPrice) ??
      (change.value.kind === "input" ? map.once(ownedSettings).get(change.resource) : undefined);
    return evidence === undefined ||
      map.once(checkedLater).some((used) => used.startsWith(`${change.resource}/`) && used !== `${change.resource}/`)
      ? []
      : [{ change, input: input.slice(1, -1), evidence }];
  });
}

function mismatch(grant: Change, { tests, payments, beside }: Causes): Mismatch | undefined {
  const isLinked = (a: string, b: string): boolean =>
    tests.some(
      (test) => test.holds && test.sense !== "amount" && mentions(test, a) && mentions(test, b) && !isDearer(test, a),
    );
  const isDearer = ({ atom }: Test, item: string): boolean =>
    atom.relation === "<=" && summandsOf(atom).some(({ term, times }) => times < 0 && inputsIn(term).includes(item));
  const paid = payments.filter(({ slot }) => slot.owner === "caller");
  // Each of several prices must be the item's.
  const each = paid.flatMap((one) =>
    one.value.kind === "derived" && one.value.by === "either"
      ? one.value.parts.map((value) => ({ ...one, value }))
      : [one],
  );
  for (const payment of each) {
    const given = picksOf(
      tests,
      ...[payment, ...paid.filter(({ event }) => event !== payment.event)].flatMap((one) => [
        one.value,
        ...itemOf(one),
      ]),
    );
    const isSale = itemKeysOf(payment.slot).length > 0 && itemKeysOf(grant.slot).length === 0;
    const [money, goods] = isSale ? [grant, payment] : [payment, grant];
    const prices = picksOf(tests, money.value).filter(
      (input) => !inputsIn(goods.value).includes(input) || goods.act === "insert",
    );
    const items = picksOf(
      tests,
      ...itemOf(goods).filter((term) => term.kind !== "derived" || term.by !== "record"),
      ...lookUpsIn(goods.value).map(({ key }) => key),
    );
    const isUsed = (input: string): boolean =>
      goods.event.loop !== undefined ||
      beside.some(
        (other) =>
          other.event !== money.event &&
          other.act !== "loss" &&
          inputsIn(other.value, ...itemOf(other)).includes(input),
      ) ||
      inputsIn(goods.value, ...itemOf(goods)).includes(input) ||
      tests.some(
        (test) =>
          mentions(test, input) &&
          !hasSense([test], "input", "other") &&
          !test.slots.some((slot) => isSameQuantity(slot, money.slot)),
      );
    const discount =
      !isSale && lookUpsIn(money.value).length > 0 ? sentIn(money.value).find((input) => !isUsed(input)) : undefined;
    if (discount && items[0]) return { grant, payment, price: discount.slice(1, -1), item: items[0].slice(1, -1) };
    const [price] = prices;
    const [item] = items;
    if (
      !price ||
      !item ||
      money.act === "remove" ||
      items.some((one) => prices.some((other) => one === other || isLinked(one, other)))
    )
      continue;
    if (
      isSale
        ? picksOf(tests, money.value).every((input) => given.includes(input)) || sentIn(money.value).includes(price)
        : items.some((one) => given.includes(one))
    )
      continue;
    return { grant, payment, price: price.slice(1, -1), item: item.slice(1, -1) };
  }
  return undefined;
}

/** The client's pick takes the place of what a slot holds, at a price that is looked up by what it held. */
function pricedByOld(grant: Change, { tests, payments }: Causes): Mismatch | undefined {
  const item = grant.value.key;
  const listed = lookUpsIn(...tests.flatMap(termsOfTest)).filter(({ key }) => key.key === item);
  const isByOld = ({ table, key }: { table: string; key: Term }): boolean =>
    slotOf(key)?.key === grant.slot.key && listed.some((row) => row.table === table);
  const payment = payments.find(({ act, value }) => act === "loss" && lookUpsIn(value).some(isByOld));
  const isPriced = payments.some(({ value }) => inputsIn(value).includes(item));
  return payment && !isPriced ? { grant, payment, price: grant.slot.field, item: item.slice(1, -1) } : undefined;
}

/** The client names the currency, and the amount is the same in each. */
function pricedInAny(grant: Change, { tests, payments }: Causes, { state }: GameEntry): Mismatch | undefined {
  const [payment] = payments.filter(({ slot }) => slot.owner === "caller");
  for (const money of payment ? [grant, payment] : []) {
    const key = keysOf(money.slot).find(({ kind }) => kind === "input")?.key ?? "";
    const asking = tests.filter((test) => mentions(test, key) && test.sense !== "amount" && test.sense !== "other");
    const named = asking.flatMap((test) => [
      String(test.atom.right?.kind === "constant" && test.atom.right.value),
      ...lookUpsIn(test.atom.left).flatMap(({ table }) => state.tables.catalogue(table)?.keys ?? []),
    ]);
    const isCurrency =
      new Set(
        named.filter((field) => state.is("priced", { field }) || state.is("earned", { field }) || namesWealth(field)),
      ).size > 1;
    const isTied =
      [grant, ...payments].some(({ value }) => inputsIn(value).includes(key)) ||
      asking.some((test) => inputsIn(...termsOfTest(test)).length > 1 || test.slots.length > 0);
    const [item] = inputsIn(money.value);
    const isOnePrice = !has(money.value, (part) => part.kind === "derived" && part.by === "either");
    if (payment && isCurrency && isOnePrice && !isTied && item && sentIn(money.value).length === 0)
      return { grant, payment, price: key.slice(1, -1), item: item.slice(1, -1) };
  }
  return undefined;
}

/** Every entry of a client's list is granted, for a price that is one entry's and no sum. */
function pricedByOne(grant: Change, { payments }: Causes, { moves }: GameEntry): Mismatch | undefined {
  const item = grant.event.loop && inputsIn(...itemOf(grant)).find((input) => input.includes(".*"));
  const payment = payments.find(({ act, value }) => act === "loss" && inputsIn(value).includes(item ?? ""));
  if (!item || !payment || payment.event.loop || payment.event.kind !== "store") return undefined;
  const isSum = termsOf(moves.amountOf(payment)).some((part) =>
    part.kind === "operation"
      ? /^(?:\+|-|length)$/.test(part.operator)
      : part.kind === "result" && part.call.method === "reduce",
  );
  return isSum ? undefined : { grant, payment, price: item.slice(1, -1), item: item.slice(1, -3) };
}

export function mismatchesIn(entry: GameEntry): Mismatch[] {
  const swaps = entry.changes.filter(({ act, value }) => act === "set" && value.kind === "input");
  const owned = entry.changes.filter(
    (change) => increases(change) && change.slot.owner === "caller" && entry.state.isDurable(change.slot),
  );
  return (isClients(entry) ? firstOfEach([...new Set([...grantsIn(entry), ...owned, ...swaps])]) : []).flatMap(
    (grant) => {
      const causes = causesOf(grant, entry);
      return (
        (causes && !hasSense(causes.tests, "privilege", "unseen")
          ? ((swaps.includes(grant) ? pricedByOld : mismatch)(grant, causes) ??
            pricedInAny(grant, causes, entry) ??
            pricedByOne(grant, causes, entry))
          : undefined) ?? []
      );
    },
  );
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
