import {
  accessesIn,
  CANCELLED_STATE,
  candidatesOf,
  contentsAt,
  flowsInto,
  functionNamesAt,
  hasHumanApproval,
  isCheckedBefore,
  meaning,
  outermostRuns,
  SETS_UP_DATA,
  type Access,
  type Flow,
  type Program,
} from "../../src/analysis/index.js";
import type { Rule, Settings } from "../rule.js";
import { sourceOf, traceTo } from "../trace.js";
import { approvalTables, approves, isApprovedState, stateWrittenBy, wordsOf } from "./states.js";

/** The way in which a caller picks the state, unless a list that lacks `approved` holds it back. */
function choiceOfState(access: Access, settings: Settings): Flow | undefined {
  return flowsInto(stateWrittenBy(access), access.event).find(({ proofs }) => {
    const listed = proofs.get("allow-listed");
    const lists = listed?.other ? candidatesOf(listed.other) : [];
    const allowed = lists.flatMap((list) => [list, ...contentsAt(list, access.event).map(({ value }) => value)]);
    return !listed || allowed.flatMap(wordsOf).some((word) => isApprovedState(word, settings));
  });
}

function moveOf(access: Access, program: Program, settings: Settings): { to: string; flow?: Flow } | undefined {
  const state = stateWrittenBy(access);
  if (!state) return undefined;
  if (approves(access, settings)) return { to: "approved" };
  const flow = choiceOfState(access, settings);
  const cancels = access.event.run.entry?.kind === "tool" && wordsOf(state).some((word) => CANCELLED_STATE.test(word));
  if (!(flow ?? cancels) || !program.once(approvalTables).has(access.table)) return undefined;
  return { to: flow ? "approved" : "cancelled", flow };
}

export const unguardedApproval: Rule = {
  id: "approval/unguarded-approval",
  category: "approval",
  severity: "high",
  title: "Work is approved or cancelled with no check that a person asked",
  invariant: "Only a human moves an item to approved or cancelled, comment-only items aside.",
  surfaces: ["approval"],
  platform: "host",
  reference: {
    risk: "Approval is what lets an agent run. One path that writes the state without asking who is calling lets an agent approve its own work.",
    file: "items.ts",
    wrong: `export function approve(id, actorClass: "human" | "agent") {\n  db.prepare("UPDATE items SET state = 'approved' WHERE id = ?").run(id);\n}\n`,
    right: `export function approve(id, actorClass: "human" | "agent") {\n  if (actorClass !== "human") throw new Error("Only people approve");\n  db.prepare("UPDATE items SET state = 'approved' WHERE id = ?").run(id);\n}\n`,
    limits:
      "It speaks only in projects that tell humans from agents. It proves that no check of the actor's class is on the way, not that a check which is there is right. It does not see checks in middleware or in the database, nor a cancellation that no tool reaches.",
  },
  *checkRuns(analysis, settings) {
    const { program } = analysis;
    const isActorCheck = meaning(
      settings,
      "human",
      "actorClass",
      "approvedByClass",
      "classifyActor",
      "requiresCode",
      "admin",
    );
    for (const run of outermostRuns(analysis)) {
      for (const access of accessesIn(run)) {
        const { event } = access;
        const move = moveOf(access, program, settings);
        if (!move || !hasHumanApproval(program, settings)) continue;
        // A comparison of the caller's choice with `approved` is a refusal of it.
        const isGuard = (name: string): boolean =>
          isActorCheck(name) || (!!move.flow && isApprovedState(name, settings));
        const isSetUp =
          !run.entry && [event.site.file.path, ...functionNamesAt(event)].some((name) => SETS_UP_DATA.test(name));
        if (isSetUp || isCheckedBefore(analysis, event, isGuard)) continue;
        const who = run.entry ? `The ${run.entry.kind} \`${run.entry.label}\`` : "This code";
        const how = move.flow
          ? `lets \`${sourceOf(move.flow)}\` set an item's state`
          : `moves an item to \`${move.to}\``;
        yield {
          at: event.site,
          run,
          identity: [run.entry?.label ?? ""],
          confidence: run.entry ? "confirmed" : "unproven",
          trace: traceTo(event, "the state is written", move.flow),
          message: `${who} ${how}, and nothing on the way checks that the actor is human.`,
          impact: `An agent can have an item ${move.to} without a person seeing it.`,
          reproduction: `Call it as an agent, on an item that requires code. The item becomes \`${move.to}\`.`,
          fix: "Send the change through the one function that checks the actor's class, or refuse every class but human here.",
          regressionTest: `As an agent, ask for \`${move.to}\` by this path. Expect a refusal and an unchanged state.`,
        };
      }
    }
  },
};
