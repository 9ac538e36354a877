import {
  alternativesOf,
  eventsOf,
  gameOf,
  nameOf,
  type Entry,
  type Event,
  type Facts,
  type Move,
  type Run,
  type Site,
  type Store,
  type Value,
} from "../../../src/analysis/index.js";
import { ANY, locationOf } from "./locations.js";
import { isWrite, type Access } from "./stores.js";
import { headOf, ingredientsOf } from "./values.js";

/** A `return` that tells Roblox the purchase is done with. It is never delivered again. */
export interface Acknowledgement {
  readonly site: Site;
  readonly facts: Facts;
}

/** One run of a receipt handler. */
export interface Receipt {
  readonly run: Run;
  readonly entry: Entry;
  /** The handler's first line. */
  readonly start: Site;
  readonly info: Value;
  readonly acknowledgements: readonly Acknowledgement[];
  readonly grants: readonly Move[];
  /** Where it puts the `PurchaseId`. */
  readonly records: readonly Store[];
  /** Whether a value holds the receipt's field of that name, or depends on it. */
  readonly uses: (field: string, value: Value | undefined, at: Pick<Event, "facts">) => boolean;
}

function acknowledgementsOf(run: Run): Acknowledgement[] {
  return run.returns
    .flatMap(({ value, facts, site }) => (facts ? alternativesOf(value, facts, site) : []))
    .flatMap(({ value, facts, site }) =>
      site && /\.(?:PurchaseGranted|ReceiptDecision\.Processed)$/.test(nameOf(value)) ? [{ site, facts }] : [],
    );
}

export function receiptsIn(runs: readonly Run[]): Receipt[] {
  return runs.flatMap((run): Receipt[] => {
    const { entry, handler } = run;
    const info = run.args?.args[0];
    if (entry?.kind !== "receipt" || !handler || !info) return [];
    const uses: Receipt["uses"] = (field, value, { facts }) => {
      const member = info.cells?.get(field)?.member;
      return member !== undefined && ingredientsOf(value, { run, facts }).has(member);
    };
    const records = eventsOf(run, "store").filter((store) =>
      [store.key, store.value].some((part) => uses("PurchaseId", part, store)),
    );
    const grants = gameOf(run)
      .grantsIn(run)
      .filter((change) => !records.some((record) => record === change.event));
    const acknowledgements = acknowledgementsOf(run);
    return [{ run, entry, info, start: headOf(handler.site), acknowledgements, grants, records, uses }];
  });
}

/** A table of the script's own that holds only ids is gone when the server closes, unless the game saves it. */
export function outlivesServer({ object, key, run }: Store, accesses: readonly Access[]): boolean {
  const { root, path } = locationOf(object, run, key);
  if (root.kind !== "object") return true;
  const saved = accesses.some((access) => isWrite(access) && ingredientsOf(access.value, access.call).has(root));
  return saved || (root.run !== run && path.indexOf(ANY) < path.findLastIndex((name) => name !== ANY));
}

export const LUAU_HANDLER = `local ok, recorded = pcall(function()
	return purchases:UpdateAsync(receipt.PurchaseId, function(done)
		return done or grant(player, receipt.ProductId) or nil
	end)
end)
if not ok or not recorded then
	return Enum.ProductPurchaseDecision.NotProcessedYet
end
return Enum.ProductPurchaseDecision.PurchaseGranted`;
