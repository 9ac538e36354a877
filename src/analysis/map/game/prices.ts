import type { MappedEntry } from "../entry-map.js";
import type { ProjectMap } from "../project-map.js";
import type { Term } from "../terms.js";
import { amountOf, rowsOf } from "./amounts.js";
import { causesOf, grantsIn, isClients, itemOf, takes } from "./causes.js";
import { isGameEntry, type Change, type GameEntry } from "./entry.js";
import { marksIn } from "./gates.js";
import { lookUpsIn, slotOf } from "./slots.js";

/** Nothing sells for more than it costs. */

const LARGE_ORDER = 1_000;

interface Deal {
  readonly entry: GameEntry;
  readonly money: Change;
  readonly goods: Change;
}

export interface Profit {
  readonly purchase: Deal;
  readonly sale: Deal;
  /** A row of the catalogue for which it is so. */
  readonly row: string;
  readonly cost: number;
  readonly proceeds: number;
}

/** The calls that swap one currency for one kind of goods, at a price from a catalogue, as often as a player likes. */
function dealsIn(entry: GameEntry, isSale: boolean): Deal[] {
  return (isClients(entry) ? grantsIn(entry) : []).flatMap((grant) => {
    const causes = causesOf(grant, entry);
    const paid = causes?.payments.filter((one) => takes(one) && one.slot.owner === "caller") ?? [];
    const [payment] = paid;
    if (!causes || causes.isExcused || !payment || paid.some(({ slot }) => slot.field !== payment.slot.field))
      return [];
    const [money, goods] = isSale ? [grant, payment] : [payment, grant];
    const isOnce = marksIn(causes).some(
      ({ change }) => !paid.includes(change) && change.slot.field !== goods.slot.field,
    );
    const isDeal =
      itemOf(money).length === 0 &&
      /^(?:gain|loss)$/.test(money.act) &&
      (itemOf(goods).length > 0 || /^(?:gain|loss)$/.test(goods.act));
    return isDeal && !isOnce && money.slot.field !== goods.slot.field ? [{ entry, money, goods }] : [];
  });
}

const allDeals = (entries: readonly MappedEntry[]): [Deal[], Deal[]] => {
  const games = entries.filter(isGameEntry);
  return [games.flatMap((entry) => dealsIn(entry, false)), games.flatMap((entry) => dealsIn(entry, true))];
};

/** What one of the goods costs or fetches, in a large order. An item's own level is that of a new one. */
function unitPriceOf({ money, goods, entry: { state } }: Deal, row: string): number {
  const unknown = (term: Term): number =>
    term.kind === "input" ? LARGE_ORDER : slotOf(term)?.steps.includes(goods.slot.field) ? 1 : NaN;
  const count =
    goods.act === "gain" || goods.act === "loss"
      ? amountOf(goods.value, row, state.tables, unknown)
      : goods.event.loop
        ? NaN
        : 1;
  return amountOf(money.value, row, state.tables, unknown) / count;
}

export function profitsIn(entry: GameEntry, map: ProjectMap): Profit[] {
  const [ownPurchases, ownSales] = [dealsIn(entry, false), dealsIn(entry, true)];
  if (ownPurchases.length + ownSales.length === 0) return [];
  const [purchases, sales] = map.once(allDeals);
  const pairs = [
    ...ownSales.flatMap((sale) => purchases.map((purchase) => ({ purchase, sale }))),
    ...ownPurchases.flatMap((purchase) => sales.map((sale) => ({ purchase, sale }))),
  ];
  return pairs.flatMap(({ purchase, sale }) => {
    if (purchase.money.slot.field !== sale.money.slot.field || purchase.goods.slot.field !== sale.goods.slot.field)
      return [];
    // What is bought is the row that was paid for, and not one that is drawn by lot.
    const keys = lookUpsIn(purchase.money.value).map(({ key }) => key.key);
    const isSame =
      itemOf(purchase.goods).length + itemOf(sale.goods).length === 0
        ? keys.length + lookUpsIn(sale.money.value).length === 0
        : itemOf(purchase.goods).some(
            (item) =>
              keys.includes(item.key) ||
              (item.kind === "derived" && item.by === "record" && item.parts.some(({ key }) => keys.includes(key))),
          );
    return (isSame ? rowsOf(purchase.money.value, entry.state.tables) : [])
      .map((row) => ({ purchase, sale, row, cost: unitPriceOf(purchase, row), proceeds: unitPriceOf(sale, row) }))
      .filter(({ cost, proceeds }) => cost > 0 && proceeds > cost)
      .slice(0, 1);
  });
}
