import { entryModels, sourceModels, stateModels } from "../../src/analysis/index.js";
import type { Pack } from "../rule.js";
import { checkThenYield } from "./check-then-yield.js";
import { clientDecides } from "./client-decides.js";
import { dataModels, dataRules, dataSurfaces } from "./data-rules.js";
import { failOpenPrivilege } from "./fail-open-privilege.js";
import { foreignProperty } from "./foreign-property.js";
import { lostCause } from "./lost-cause.js";
import { mismatchedPrice } from "./mismatched-price.js";
import { missingRankCheck } from "./missing-rank-check.js";
import { relayedClientValue } from "./relayed-client-value.js";
import { repeatableReward } from "./repeatable-reward.js";
import { repeatedListEntry } from "./repeated-list-entry.js";
import { selfTransfer } from "./self-transfer.js";
import { staleTradeAcceptance } from "./stale-trade-acceptance.js";
import { trustedInvokeClient } from "./trusted-invoke-client.js";
import { unauthorizedRemote } from "./unauthorized-remote.js";
import { unearnedGrant } from "./unearned-grant.js";
import { unfundedSpend } from "./unfunded-spend.js";
import { unownedItem } from "./unowned-item.js";
import { unpaidGrant } from "./unpaid-grant.js";
import { unthrottledRemote } from "./unthrottled-remote.js";
import { unvalidatedRemote } from "./unvalidated-remote.js";
import { unverifiedInstance } from "./unverified-instance.js";
import { weakenings } from "./weakenings.js";

export const roblox: Pack = {
  name: "roblox",
  rules: [
    unvalidatedRemote,
    unverifiedInstance,
    unauthorizedRemote,
    unthrottledRemote,
    clientDecides,
    trustedInvokeClient,
    relayedClientValue,
    checkThenYield,
    repeatedListEntry,
    staleTradeAcceptance,
    failOpenPrivilege,
    missingRankCheck,
    unfundedSpend,
    unpaidGrant,
    mismatchedPrice,
    repeatableReward,
    unownedItem,
    foreignProperty,
    selfTransfer,
    unearnedGrant,
    lostCause,
    ...dataRules,
    ...weakenings,
  ],
  models: (settings) => [
    ...sourceModels(settings).filter(({ platform }) => platform === undefined),
    ...entryModels,
    ...dataModels,
    ...stateModels(settings),
  ],
  surfaces: dataSurfaces,
};
