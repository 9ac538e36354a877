import { termsOf } from "../../flow/terms.js";
import { namesWealth } from "../../names.js";
import { has, type Term } from "../terms.js";
import { causesOf, firstOfEach, grantsIn, isClients, itemOf, picksOf, sentIn, type Causes } from "./causes.js";
import type { Change, GameEntry } from "./entry.js";
import { inputsIn, isSameQuantity, itemKeysOf, keysOf, lookUpsIn, slotOf } from "./slots.js";
import { increases } from "./state.js";
import { hasSense, mentions, summandsOf, termsOfTest, type Test } from "./tests.js";

/** The price that is paid is that of the item which is granted. */

export interface Mismatch {
  readonly grant: Change;
  readonly payment: Change;
  /** The client's value that sets the price, and the one that names the item. */
  readonly price: string;
  readonly item: string;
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
