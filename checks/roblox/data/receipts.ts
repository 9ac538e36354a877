import type { Facts } from "../../../src/analysis/flow/facts.js";
import { alternativesOf } from "../../../src/analysis/flow/flows.js";
import { nameOf } from "../../../src/analysis/flow/resolve.js";
import type { Entry, Event, Run } from "../../../src/analysis/flow/run.js";
import type { Value } from "../../../src/analysis/flow/values.js";
import type { Site } from "../../../src/analysis/source-file.js";
import { changesIn, isGrant, type StateChange } from "../models/state.js";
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
  readonly grants: readonly StateChange[];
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
    const isRecord = ({ event }: StateChange): boolean =>
      event.kind === "store" && [event.key, event.value].some((part) => uses("PurchaseId", part, event));
    const grants = changesIn(run).filter((change) => isGrant(change) && !isRecord(change));
    return [{ run, entry, info, start: headOf(handler.site), acknowledgements: acknowledgementsOf(run), grants, uses }];
  });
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

export const TYPESCRIPT_HANDLER = `const [ok, recorded] = pcall(() =>
	purchases.UpdateAsync(receipt.PurchaseId, (done) => $tuple(done || grant(player, receipt.ProductId) || undefined)),
);
if (!ok || !recorded) return Enum.ProductPurchaseDecision.NotProcessedYet;
return Enum.ProductPurchaseDecision.PurchaseGranted;`;
