import { combineFacts, findFact } from "../../src/analysis/flow/facts.js";
import { alternativesOf } from "../../src/analysis/flow/flows.js";
import type { Call, Event } from "../../src/analysis/flow/run.js";
import { conditionsOf, eventsBefore, termsOf } from "../../src/analysis/flow/terms.js";
import { isNil } from "../../src/analysis/flow/values.js";
import type { Rule, Severity } from "../rule.js";
import { callsTo } from "../trace.js";
import { happened, isSuccessFlag, wasCaught } from "./data/outcome.js";
import { outlivesServer, receiptsIn, type Acknowledgement, type Receipt } from "./data/receipts.js";
import { accessesIn, isWrite } from "./data/stores.js";
import { eventsOf, headOf, inLanguageOf, sameSite } from "./data/values.js";

interface Fault {
  /** As it reads after "acknowledged". */
  readonly when: string;
  readonly severity: Severity;
  readonly cause: Event;
}

type Check = (receipt: Receipt, acknowledgement: Acknowledgement) => Fault | undefined;

const savesOf = ({ run }: Receipt): Call[] =>
  eventsOf(run, "call").filter(({ method }) =>
    /save|flush|persist|commit|^(?:Set|Update|Increment)Async$/i.test(method),
  );

const playerAbsent: Check = (receipt, { facts }) => {
  const lookup = eventsBefore(facts).find((event) => event.kind === "call" && event.method === "GetPlayerByUserId");
  const player = lookup?.kind === "call" ? lookup.result : undefined;
  if (!lookup || !player?.tested || findFact(facts, "true", player)) return undefined;
  // A purchase can be granted by user id, and the player looked up only to be told of it.
  const steps = [...savesOf(receipt), ...receipt.grants.map(({ event }) => event)];
  const offline = steps.some((step) => !findFact(step.facts, "true", player));
  return offline ? undefined : { when: "when the player has left", severity: "high", cause: lookup };
};

/** The event is protected, and this path goes on whether or not it threw. */
function mayHaveThrown({ protection }: Event, { facts }: Acknowledgement): boolean {
  if (!protection) return false;
  if (wasCaught(protection, facts)) return true;
  const before = eventsBefore(facts);
  const succeeded =
    before.some((event) => sameSite(event.protection, protection)) ||
    conditionsOf(facts).some(({ subject, holds }) => holds && isSuccessFlag(subject, protection));
  return !succeeded && before.some(({ site }) => sameSite(site, protection));
}

const grantThrew: Check = ({ run, grants, uses }, acknowledgement) => {
  const handlers = eventsOf(run, "call").filter(
    (call) =>
      call.protection &&
      uses("ProductId", call.callee, call) &&
      call.callee.kind === "member" &&
      call.callee.key.kind !== "constant",
  );
  const steps = [...handlers, ...grants.map(({ event }) => event)];
  const delivered = grants.some(({ event }) => happened(event, acknowledgement.facts));
  const cause = delivered ? undefined : steps.find((event) => mayHaveThrown(event, acknowledgement));
  return cause && { when: "even if granting it threw an error", severity: "high", cause };
};

const refusalIgnored: Check = ({ run, grants }, { facts }) => {
  const tested = new Set(eventsOf(run, "test").flatMap(({ value }) => termsOf(value)));
  const cause = eventsOf(run, "call").find((call) => {
    const { result, site } = call;
    if (result?.kind !== "choice" || tested.has(result) || result.tested || call.deferral) return false;
    const refuses = alternativesOf(result, facts).some(
      ({ value }) => value.kind === "constant" && !isNil(value) && value.value === false,
    );
    const grantsWithin = grants.some(({ event }) => callsTo(event).some((frame) => sameSite(frame.site, site)));
    return (
      refuses && grantsWithin && conditionsOf(call.facts).every(({ subject, name }) => findFact(facts, name, subject))
    );
  });
  const name = cause?.method === "*" ? "the product's handler" : `\`${cause?.method}\``;
  return cause && { when: `even if ${name} returned false`, severity: "medium", cause };
};

const saveUnfinished: Check = (receipt, acknowledgement) => {
  const saves = savesOf(receipt).filter(({ facts }) => combineFacts(acknowledgement.facts, facts));
  const [first] = saves;
  if (first && saves.every(({ deferral }) => deferral))
    return { when: "while its save is still running on another thread", severity: "medium", cause: first };
  const writes = accessesIn(receipt.run).filter((access) => isWrite(access) && access.family === "data");
  const stored = writes.some(({ call }) => happened(call, acknowledgement.facts));
  const failed = stored ? undefined : writes.find(({ call }) => !call.deferral && mayHaveThrown(call, acknowledgement));
  if (failed) return { when: "even if saving it failed", severity: "medium", cause: failed.call };
  // With no record at all, roblox/unrecorded-receipt says what to do.
  const waits = eventsOf(receipt.run, "call").some(({ method }) => /^(?:wait|await|expect)/i.test(method));
  const record = receipt.records.find((store) => happened(store, acknowledgement.facts) && outlivesServer(store, []));
  return record && !first && !waits
    ? { when: "before anything has been saved", severity: "medium", cause: record }
    : undefined;
};

/** It answers a receipt that was granted before. */
function isRepeat({ uses }: Receipt, { facts }: Acknowledgement): boolean {
  return conditionsOf(facts).some(({ subject, holds }) => {
    const found =
      subject.kind === "member" ||
      subject.kind === "result" ||
      (subject.kind === "operation" && subject.operator === "in");
    return (
      holds &&
      found &&
      uses("PurchaseId", subject, { facts }) &&
      !(subject.kind === "member" && subject.object.kind === "external")
    );
  });
}

const handler = (absent: string): string => `MarketplaceService.ProcessReceipt = function(receipt)
	local player = Players:GetPlayerByUserId(receipt.PlayerId)
	if not player then
		return Enum.ProductPurchaseDecision.${absent}
	end
	return Purchases.grantOnce(player, receipt)
end
`;

export const earlyAcknowledgement: Rule = {
  id: "roblox/early-acknowledgement",
  category: "receipt",
  severity: "high",
  title: "A purchase is acknowledged before it is safely granted",
  invariant: "A receipt is acknowledged only once its product has been granted and saved.",
  surfaces: ["receipts"],
  platform: "roblox",
  reference: {
    risk: "Roblox never delivers an acknowledged receipt again. If the player was absent, the grant failed or the save was lost, they have paid for nothing.",
    file: "Purchases.server.luau",
    wrong: handler("PurchaseGranted"),
    right: handler("NotProcessedYet"),
    limits:
      "It does not know whether a profile library's own save had finished, only whether the handler waited at all.",
  },
  *checkRuns({ runs }) {
    for (const receipt of receiptsIn(runs)) {
      const fresh = receipt.acknowledgements.filter((acknowledgement) => !isRepeat(receipt, acknowledgement));
      for (const check of [playerAbsent, grantThrew, refusalIgnored, saveUnfinished]) {
        const [found] = fresh.flatMap((acknowledgement) => {
          const fault = check(receipt, acknowledgement);
          return fault ? [{ ...fault, at: headOf(acknowledgement.site) }] : [];
        });
        if (!found) continue;
        const { at, when, severity, cause } = found;
        yield {
          at,
          severity,
          run: receipt.run,
          identity: [check.name],
          message: `The purchase is acknowledged ${when}. Roblox will not deliver it again.`,
          trace: [
            { at: receipt.start, note: "Roblox delivers a receipt" },
            { at: headOf(cause.site), note: "this may not have succeeded" },
            { at, note: "acknowledges the purchase" },
          ],
          impact: "A player can pay Robux and never get the product, or lose it when the server closes.",
          reproduction: `Buy the product, and have line ${cause.site.file.lines.lineAt(cause.site.start)} fail.\nRejoin: the product is missing and no receipt arrives.`,
          fix: "Return `NotProcessedYet` on every path but the one on which the grant and its save both succeeded.",
          fixCode: inLanguageOf(
            at,
            "if not player or not granted or not saved then\n\treturn Enum.ProductPurchaseDecision.NotProcessedYet\nend",
            "if (!player || !granted || !saved) return Enum.ProductPurchaseDecision.NotProcessedYet;",
          ),
          regressionTest: "Make that step fail, and assert that the handler returns `NotProcessedYet`.",
        };
        break;
      }
    }
  },
};
