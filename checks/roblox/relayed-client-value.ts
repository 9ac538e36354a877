import type { Analysis } from "../../src/analysis/analyse.js";
import { carriesOperands } from "../../src/analysis/flow/derive.js";
import type { Flow } from "../../src/analysis/flow/flows.js";
import { stringOf } from "../../src/analysis/flow/resolve.js";
import type { Run, Store } from "../../src/analysis/flow/run.js";
import { conditionsOf, termsOf } from "../../src/analysis/flow/terms.js";
import { ANY_ELEMENT, type Value } from "../../src/analysis/flow/values.js";
import type { Report, Rule } from "../rule.js";
import { sourceOf, traceTo } from "../trace.js";
import { authorityAt, clientRuns } from "./client/authority.js";
import { exposuresIn, isAmount, numberNeeds, severityOfAmount, type Need } from "./client/exposures.js";
import { isOrdering } from "./client/guards.js";
import { explainNeeds } from "./client/needs.js";
import { callFor, describeRequest, located, reproduction, worstOfEach } from "./client/requests.js";
import { clientFlows, isQuantity, missingFrom, subjectOf, type NumberFact } from "./client/values.js";
import { ANY, locationOf, slotOf, type Location } from "./models/locations.js";
import { changesIn, type StateChange } from "./models/state.js";

/** A client's number, left where other code will find it. */
interface Deposit {
  readonly event: Store;
  readonly flow: Flow;
}

const MAX_NESTING = 2;

/** A value at its location, and each field of a new record at its own. */
function contentsAt(location: Location, value: Value, run: Run, depth = 0): [Location, Value][] {
  if (value.kind !== "object") return [[location, value]];
  if (value.run !== run || depth > MAX_NESTING) return [];
  return (value.lasting ?? []).flatMap(({ key, value: field }) => {
    const name = (key === ANY_ELEMENT ? undefined : stringOf(key)) ?? ANY;
    return contentsAt({ ...location, path: [...location.path, name] }, field, run, depth + 1);
  });
}

function depositsIn(analysis: Analysis, read: ReadonlySet<string>): Map<string, Deposit[]> {
  const deposits = new Map<string, Deposit[]>();
  for (const run of clientRuns(analysis, ["remote"])) {
    for (const { event, location, value, how, stake } of changesIn(run)) {
      if (event.kind !== "store" || (how !== "set" && how !== "insert") || stake === "movement") continue;
      for (const [place, stored] of contentsAt(location, value, run)) {
        const slot = slotOf(place);
        if (!read.has(slot) || !/[A-Za-z]|^\d/.test(slot)) continue;
        const flows = clientFlows(stored, event).filter((flow) => flow.proven && isQuantity(flow));
        if (flows.length === 0 || authorityAt(event) === "admin") continue;
        deposits.set(slot, [...(deposits.get(slot) ?? []), ...flows.map((flow) => ({ event, flow }))]);
      }
    }
  }
  return deposits;
}

/** The state that an amount is computed from by arithmetic alone. Clamping it on the way counts as checking it. */
function factorsOf(amount: Value): Value[] {
  const terms = new Set([amount]);
  for (const term of terms) {
    if (term.kind === "choice" && term.size <= 16) for (const option of term.options) terms.add(option.value);
    else if (term.kind === "operation" && carriesOperands(term.operator))
      for (const operand of term.operands) terms.add(operand);
    else if (term.kind === "result" && /^(?:floor|ceil|round|tonumber)$/.test(term.call.method))
      for (const arg of term.call.args) terms.add(arg);
  }
  return [...terms].filter(({ kind }) => kind === "member");
}

/** What the comparisons on the reader's own path prove of what it read. */
function provedByReader({ event }: StateChange, factor: Value): NumberFact[] {
  return conditionsOf(event.facts).flatMap(({ subject, holds }): NumberFact[] => {
    const isEqual = subject.kind === "operation" && subject.operator === (holds ? "==" : "!=");
    if (isEqual && subject.operands.every((operand) => termsOf(operand).includes(factor))) return ["not-nan"];
    const side = isOrdering(subject) ? subject.operands.findIndex((operand) => termsOf(operand).includes(factor)) : -1;
    if (side < 0 || !isOrdering(subject)) return [];
    const isLesser = (subject.operator.startsWith("<") === holds) === (side === 0);
    return [isLesser ? "upper-bound" : "lower-bound", ...(holds ? (["not-nan"] as const) : [])];
  });
}

function isReportedAlready(analysis: Analysis, { event, flow }: Deposit): boolean {
  return exposuresIn(analysis, event.run).some(
    (known) =>
      (known.severity === "high" || known.severity === "critical") && subjectOf(known.flow) === subjectOf(flow),
  );
}

function reportOf({ event, flow }: Deposit, use: StateChange, missing: readonly Need[]): Report {
  const source = sourceOf(flow);
  const { check, payload, impact } = explainNeeds(missing);
  const { trace = [], ...place } = located(event, "the value is stored", flow);
  const severity = severityOfAmount(use, missing);
  return {
    ...place,
    trace: [...trace, ...traceTo(use.event, `it is read back, and changes \`${use.label}\``)],
    // That the reader meets this very value is inferred from where it looks.
    severity: severity === "critical" ? "high" : severity,
    message: `A call of ${describeRequest(event)} stores the client's \`${source}\` with no check for ${check}, and other code trusts it to change \`${use.label}\`.`,
    impact,
    reproduction: reproduction(event.site, callFor(event, flow, payload), `later, the value changes \`${use.label}\``),
    fix: "Check the value before storing it, or store a choice from the server's own data.",
    regressionTest: `Send \`${payload}\` as \`${source}\`, run the code that reads it, and assert that \`${use.label}\` is as it should be.`,
  };
}

export const relayedClientValue: Rule = {
  id: "roblox/relayed-client-value",
  category: "server-authority",
  severity: "high",
  title: "A client's value is stored, and trusted later",
  invariant: "A value stays untrusted after it is put in an attribute, a value object or a table.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "State on the server looks trustworthy to the code that reads it, even when a remote put a client's value there.",
    file: "Boost.server.luau",
    wrong:
      'SetBoost.OnServerEvent:Connect(function(player, boost)\n\tplayer:SetAttribute("Boost", boost)\nend)\nlocal function pay(player)\n\tplayer.leaderstats.Coins.Value += 10 * player:GetAttribute("Boost")\nend\n',
    right:
      'SetBoost.OnServerEvent:Connect(function(player, boost)\n\tif boost >= 1 and boost <= 2 then\n\t\tplayer:SetAttribute("Boost", boost)\n\tend\nend)\nlocal function pay(player)\n\tplayer.leaderstats.Coins.Value += 10 * player:GetAttribute("Boost")\nend\n',
    limits:
      "It follows numbers, through one relay. Attributes and value objects are matched by name. A value sent through " +
      "a BindableEvent is followed directly, and reported by `roblox/unvalidated-remote`.",
  },
  *checkRuns(analysis) {
    const uses = analysis.runs
      .flatMap(changesIn)
      .filter((change) => change.stake !== "session" && change.stake !== "movement" && isAmount(analysis, change));
    const reads = uses.flatMap((use) =>
      factorsOf(use.value).map((factor) => ({ use, factor, slot: slotOf(locationOf(factor, use.event.run)) })),
    );
    const deposits = depositsIn(analysis, new Set(reads.map(({ slot }) => slot)));
    const found = reads.flatMap(({ use, factor, slot }) =>
      (deposits.get(slot) ?? []).flatMap((deposit) => {
        const proved = provedByReader(use, factor);
        const missing = missingFrom(deposit.flow, numberNeeds(use)).filter((need) => !proved.includes(need));
        return missing.length > 0 ? [{ deposit, use, missing, severity: severityOfAmount(use, missing) }] : [];
      }),
    );
    for (const { deposit, use, missing } of worstOfEach(found, ({ deposit: { flow } }) => String(subjectOf(flow).id)))
      if (!isReportedAlready(analysis, deposit)) yield reportOf(deposit, use, missing);
  },
};
