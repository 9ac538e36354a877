import type { Analysis } from "../../src/analysis/analyse.js";
import { flowsInto, type Flow } from "../../src/analysis/flow/flows.js";
import { contentsOf, nameOf, stringOf } from "../../src/analysis/flow/resolve.js";
import type { Event, Run } from "../../src/analysis/flow/run.js";
import { CALLER, isInput, type Value } from "../../src/analysis/flow/values.js";
import { memoized } from "../../src/analysis/memoized.js";
import type { Report, Rule, Severity } from "../rule.js";
import { sourceOf } from "../trace.js";
import { authorityAt, clientRuns } from "./client/authority.js";
import { examines, guardsOf } from "./client/guards.js";
import { callFor, describeRequest, located, reproduction, requestOf, worstOfEach } from "./client/requests.js";
import { isTiedToCaller } from "./client/targets.js";
import { isCleared } from "./client/values.js";
import { locationOf, slotOf } from "./models/locations.js";
import { changesIn, type StateChange } from "./models/state.js";

interface Act {
  readonly event: Event;
  readonly target: Value;
  readonly severity: Severity;
  readonly does: string;
}

const DESTROYS = /^(?:Destroy|destroy|Remove|ClearAllChildren|BreakJoints)$/;
const GRAVE_PROPERTIES = new Set(["Parent", "CFrame", "Position", "Anchored", "Value"]);

/** The client's own instance or something in it, or whichever child of the workspace it names. */
function pickOf(target: Value, run: Run): { picked: Value; isWhole: boolean } | undefined {
  const { root, keys, path } = locationOf(target, run);
  if (root.marks & CALLER) return undefined;
  if (root.kind === "input")
    return { picked: root, isWhole: path.every((name) => name === "Parent" || /^[a-z*]/.test(name)) };
  const [name] = keys.slice(-1);
  const isInWorkspace = target.kind === "member" && /^(?:workspace|game\.Workspace)$/.test(nameOf(target.object));
  return name && isInput(name) && isInWorkspace ? { picked: name, isWhole: true } : undefined;
}

function actsIn(run: Run): Act[] {
  const destructions = run.events.flatMap((event): Act[] => {
    if (event.kind !== "call" || event.targets.length > 0) return [];
    const target = DESTROYS.test(event.method)
      ? event.receiver
      : event.name.endsWith("Debris.AddItem")
        ? event.args[0]
        : undefined;
    return target ? [{ event, target, severity: "high", does: "destroys" }] : [];
  });
  const changes = changesIn(run).flatMap(({ event, whose, stake, location: { path } }): Act[] => {
    const target = event.kind === "store" ? event.object : event.receiver;
    // Damage, and changes to another player's wealth, have rules of their own.
    if (!target || whose !== "chosen" || stake === "health" || path.includes("leaderstats")) return [];
    return [{ event, target, severity: GRAVE_PROPERTIES.has(path.at(-1) ?? "") ? "high" : "low", does: "changes" }];
  });
  return [...destructions, ...changes];
}

function unverified(act: Act): (Act & { flow: Flow })[] {
  const { event, target } = act;
  const pick = pickOf(target, event.run);
  if (!pick || isTiedToCaller(event) || authorityAt(event)) return [];
  const flow = flowsInto(isInput(target) ? target : pick.picked, event).find(
    (each) => isInput(pick.picked) && (!isCleared(each) || !isInput(target)),
  );
  if (!flow || (isInput(target) && examines(guardsOf(event.facts), flow.input))) return [];
  // Reaching for a child by name, or matching it with something on the way, narrows the pick to things of one kind.
  const isMatched = (test: Event): boolean =>
    test.kind === "test" && test.loop !== undefined && examines({ terms: new Set([test.value]) }, flow.input);
  const isOpen = pick.isWhole && !event.run.events.slice(0, event.index).some(isMatched);
  return [{ ...act, flow, severity: isOpen || act.severity === "low" ? act.severity : "medium" }];
}

/** The tables whose records say which player they belong to. */
const ownedTablesIn = memoized(({ runs }: Analysis) => {
  const hasOwner = ({ value }: StateChange): boolean =>
    value.kind === "object" && contentsOf(value).some((field) => /^owner/i.test(stringOf(field.key) ?? ""));
  const records = runs
    .flatMap(changesIn)
    .filter((change) => change.location.root.kind === "object" && hasOwner(change));
  return new Set(records.map(({ location }) => slotOf(location)));
});

/** Such a record is removed by its id, by a caller who is not compared with it and pays nothing for it. */
function removalsIn(analysis: Analysis, run: Run): (Act & { flow: Flow })[] {
  return changesIn(run).flatMap(({ event, whose, how, location }) => {
    const id = location.keys.at(-1);
    if (whose !== "chosen" || how !== "remove" || !id || !ownedTablesIn(analysis).has(slotOf(location))) return [];
    const [flow] = flowsInto(id, event);
    const isPaid = changesIn(run).some((change) => change.whose === "caller" && change.how === "loss");
    if (!flow || isPaid || isTiedToCaller(event) || authorityAt(event)) return [];
    return [{ event, flow, target: id, severity: "medium", does: "removes" }];
  });
}

function reportOf({ event, flow, severity, does }: Act & { flow: Flow }): Report {
  const source = sourceOf(flow, event);
  return {
    ...located(event, `${does} it`, flow),
    severity,
    message: `The client picks \`${source}\`, and ${describeRequest(event)} ${does} it with no check of its owner, place or distance.`,
    impact: "Any player can do this to the map, or to what belongs to another player.",
    reproduction: reproduction(event.site, callFor(event, flow, "someoneElses"), `the server ${does} it`),
    fix: "Check that it is an instance, and that it lies in something of the caller's or within their reach.",
    regressionTest: "Call the handler with another player's object, and assert that it is untouched.",
  };
}

export const unverifiedInstance: Rule = {
  id: "roblox/unverified-instance",
  category: "remote-validation",
  severity: "high",
  title: "The server acts on any instance that a client names",
  invariant: "An instance from a client is proved to be the caller's, or in reach, before it is changed.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "A client can pass any instance that it can see: the map, another player's character, another player's base.",
    file: "Build.server.luau",
    wrong: "Demolish.OnServerEvent:Connect(function(player, part)\n\tpart:Destroy()\nend)\n",
    right:
      "Demolish.OnServerEvent:Connect(function(player, part)\n\tif part:IsDescendantOf(workspace.Plots[player.Name]) then\n\t\tpart:Destroy()\n\tend\nend)\n",
    limits: "Any comparison or lookup of the instance counts as a check, except one of its type or class.",
  },
  *checkRuns(analysis) {
    for (const run of clientRuns(analysis, ["remote"])) {
      const acts = [...actsIn(run).flatMap(unverified), ...removalsIn(analysis, run)];
      yield* worstOfEach(acts, ({ event, flow }) => `${flow.input.id} ${requestOf(event).join()}`).map(reportOf);
    }
  },
};
