import {
  callsTo,
  eventsOf,
  gameOf,
  nameOfSlot,
  sameSite,
  walk,
  type Call,
  type Expr,
  type LoopStmt,
  type Node,
  type Program,
  type Variable,
} from "../../src/analysis/index.js";
import type { Report, Rule } from "../rule.js";
import { accessesOf, isWrite, type Access } from "./data/stores.js";
import { headOf } from "./data/values.js";

function nodesIn(root: Node): Node[] {
  const nodes: Node[] = [];
  walk(root, (node) => (nodes.push(node), node === root || node.kind !== "function"));
  return nodes;
}

const variablesIn = (expression: Expr): Variable[] =>
  nodesIn(expression).flatMap((node) => (node.kind === "name" ? [node.variable] : []));

const leaves = (node: Node): boolean =>
  (node.kind === "exit" && node.how !== "continue") ||
  (node.kind === "call" && node.callee.kind === "name" && node.callee.variable.name === "error");

/** If the call is in a loop that ends when its `pcall` succeeds: whether anything else can end that loop. */
function retryAround(program: Program, { loop, protection }: Call): { bounded: boolean } | undefined {
  const main = loop && protection?.file === loop.site.file ? program.module(loop.site.file.path)?.main : undefined;
  if (!loop || !protection || !main) return undefined;
  let form: LoopStmt | undefined;
  walk(main, (node) => {
    if (node.kind === "loop" && node.start === loop.site.start) form = node;
    return node.start <= loop.site.start;
  });
  const nodes = form ? nodesIn(form) : [];
  const outcomes = new Set<Variable>();
  for (const node of nodes.filter((candidate) => candidate.kind === "assign")) {
    const fromOutcome = node.values.some(
      ({ value }) => value.start === protection.start || variablesIn(value).some((variable) => outcomes.has(variable)),
    );
    for (const target of fromOutcome ? node.targets : []) if (target.kind === "name") outcomes.add(target.variable);
  }
  const exits = nodes.flatMap((node) => (node.kind === "branch" && nodesIn(node).some(leaves) ? [node.test] : []));
  const deciders = [...(form?.test ? [form.test] : []), ...exits].flatMap(variablesIn);
  if (!deciders.some((variable) => outcomes.has(variable))) return undefined;
  // `if ok then return … else error(…) end` leaves either way.
  const ways = nodes.filter(leaves).length + (form?.test && form.test.kind !== "constant" ? 1 : 0);
  return { bounded: form?.over !== undefined || ways > 1 || deciders.some((variable) => !outcomes.has(variable)) };
}

function rewardsTwice(access: Access): Report | undefined {
  const { call } = access;
  const grants = isWrite(access) ? gameOf(call.run).grantsIn(call.run) : [];
  const grant = grants.find(({ event }) => event.loop === call.loop && event.index < call.index);
  // A transform starts from the stored value each time.
  const inTransform =
    grant &&
    callsTo(grant.event).some(({ site }) =>
      eventsOf(call.run, "call").some((each) => each.method === "UpdateAsync" && sameSite(each.site, site)),
    );
  if (!grant || inTransform) return undefined;
  const at = headOf(grant.event.site);
  return {
    at,
    run: call.run,
    severity: "high",
    message: `\`${nameOfSlot(grant.slot)}\` is granted inside the loop that retries \`${call.method}\`, so each failed save grants it again.`,
    trace: [
      { at, note: "grants the reward" },
      { at: headOf(call.site), note: "if this fails, the loop starts over" },
    ],
    impact: "A player who can make the save fail multiplies the reward.",
    reproduction: "Use up the store's request budget, then claim the reward.\nIt is added once for each attempt.",
    fix: "Grant the reward once, before the loop, and retry only the save.",
    regressionTest: "Make the first two saves fail, and assert that the reward is granted once.",
  };
}

function neverEnds({ call }: Access): Report {
  const at = headOf(call.loop?.site ?? call.site);
  const pauses = eventsOf(call.run, "call").some(({ method, loop }) => method === "wait" && loop === call.loop);
  return {
    at,
    run: call.run,
    severity: pauses ? "low" : "medium",
    message: `This loop retries \`${call.method}\` until it succeeds, with no limit${pauses ? "" : " and no pause"}.`,
    impact: "A request that can never succeed uses up the server's store budget, so other players' saves fail too.",
    reproduction: "Make the call fail every time, as a value that is too large does.\nThe loop never ends.",
    fix: "Stop after a few attempts, and wait longer before each.",
  };
}

const example = (
  start: string,
  end: string,
): string => `local store = game:GetService("DataStoreService"):GetDataStore("Coins")

return function(player, coins)
	${start}
		local ok = pcall(store.SetAsync, store, player.UserId, coins)
	${end}
end
`;

export const unsafeRetry: Rule = {
  id: "roblox/unsafe-retry",
  category: "datastore",
  severity: "medium",
  title: "A retry repeats a reward or never ends",
  invariant: "A retry repeats only the store call, a limited number of times.",
  surfaces: ["datastores"],
  platform: "roblox",
  reference: {
    risk: "All that is inside a retry loop happens again on each failure. A reward there is multiplied, and a loop with no limit drains the request budget.",
    file: "Save.luau",
    wrong: example("repeat", "until ok"),
    right: example("for attempt = 1, 5 do", "\tif ok then\n\t\t\tbreak\n\t\tend\n\t\ttask.wait(2 ^ attempt)\n\tend"),
    limits: "It sees loops round a `pcall`, not retries by recursion, `try` or a promise library.",
  },
  *checkRuns(analysis) {
    for (const access of accessesOf(analysis)) {
      const retry = retryAround(analysis.program, access.call);
      const repeated = retry && rewardsTwice(access);
      if (repeated) yield repeated;
      if (retry && !retry.bounded) yield neverEnds(access);
    }
  },
};
