import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedDispatch = weakeningRule({
  id: "approval/weakened-dispatch",
  category: "dispatch",
  topic: "dispatch",
  surfaces: ["dispatch"],
  title: "Dispatch takes work that it used to refuse",
  invariant: "Only unchanged, approved, unlocked work is handed to an agent, and repeated failure stops it.",
  impact: "An agent is handed work that was edited after approval, is held by another, or keeps failing.",
  expectation: "the item is not handed out",
  reference: {
    risk: "The dispatcher is the last check before an agent runs. One predicate fewer in its query, or a higher failure limit, lets through work that no person approved in that form.",
    file: "src/queue.ts",
    before: `export function getDispatchableItems(db) {
  return db.prepare("SELECT * FROM items WHERE state = 'approved' AND locked_by IS NULL").all();
}
`,
    wrong: `export function getDispatchableItems(db) {
  return db.prepare("SELECT * FROM items WHERE state = 'approved'").all();
}
`,
    right: `export function getDispatchableItems(db) {
  return db.prepare("SELECT i.* FROM items i WHERE i.locked_by IS NULL AND i.state = 'approved'").all();
}
`,
    limits:
      "It reads SQL that is written as text in the code, and the usual query builders, but not `.sql` files or stored procedures. It cannot prove that two dispatchers never take one item.",
  },
});
