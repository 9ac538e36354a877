import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedApproval = weakeningRule({
  id: "approval/weakened-approval",
  category: "approval",
  topic: "approval",
  surfaces: ["approval"],
  title: "An approval check is weaker",
  invariant: "Only a person approves or cancels work, and the approval records who, when and what.",
  impact: "An agent can approve work, or pass for a person, and so have code run that nobody agreed to.",
  expectation: "the item keeps its state and no approval is recorded",
  reference: {
    risk: "Approval is the one point at which a person decides what an agent may do. A looser test, a new default class or a field that is no longer recorded removes it without adding any code that looks wrong.",
    file: "src/items.ts",
    before: `export function cancel(item, actorClass) {
  if (actorClass !== "human") throw new Error("Only a person may cancel");
  item.state = "cancelled";
}
`,
    wrong: `export function cancel(item, actorClass) {
  if (actorClass === "agent") throw new Error("Only a person may cancel");
  item.state = "cancelled";
}
`,
    right: `export function cancel(item, actorClass) {
  if (actorClass === "human") item.state = "cancelled";
  else throw new Error("Ask a person to cancel");
}
`,
    limits:
      "It compares the two sides of a change. It cannot prove that the base was right, or that the name an actor gives is its own.",
  },
});
