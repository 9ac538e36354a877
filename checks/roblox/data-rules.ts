import type { Model } from "../../src/analysis/index.js";
import type { Pack, Rule } from "../rule.js";
import { accessesOf, storesModel } from "./data/stores.js";
import { filterModel } from "./data/text.js";
import { duplicateReceiptHandler } from "./duplicate-receipt-handler.js";
import { earlyAcknowledgement } from "./early-acknowledgement.js";
import { exposedSecret } from "./exposed-secret.js";
import { failedLoadSaved } from "./failed-load-saved.js";
import { lostUpdate } from "./lost-update.js";
import { missingPolicyCheck } from "./missing-policy-check.js";
import { orphanedData } from "./orphaned-data.js";
import { personalData } from "./personal-data.js";
import { secretSentToClient } from "./secret-sent-to-client.js";
import { unfilteredText } from "./unfiltered-text.js";
import { threadsModel, unprotectedStoreCall } from "./unprotected-store-call.js";
import { unrecordedReceipt } from "./unrecorded-receipt.js";
import { unsafeRetry } from "./unsafe-retry.js";
import { unsafeStoreKey } from "./unsafe-store-key.js";
import { unverifiedPurchase } from "./unverified-purchase.js";

/** The rules about purchases, saved data, secrets, text and privacy. */
export const dataRules: readonly Rule[] = [
  unrecordedReceipt,
  earlyAcknowledgement,
  duplicateReceiptHandler,
  unverifiedPurchase,
  failedLoadSaved,
  unsafeStoreKey,
  unprotectedStoreCall,
  lostUpdate,
  unsafeRetry,
  orphanedData,
  exposedSecret,
  secretSentToClient,
  unfilteredText,
  missingPolicyCheck,
  personalData,
];

export const dataModels: readonly Model[] = [storesModel, threadsModel, filterModel];

/** A change touches the data stores when it is in a file that opens or calls one. */
export const dataSurfaces: NonNullable<Pack["surfaces"]> = (change, { analyses }) => {
  const accesses = analyses("head").flatMap((analysis) => (analysis.platform === "roblox" ? accessesOf(analysis) : []));
  const touched = accesses.some(({ call, opened }) =>
    [call, opened].some((each) => each && change.fileAt(each.site.file.path)),
  );
  return touched ? ["datastores"] : [];
};
