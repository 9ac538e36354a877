import { weakeningRule } from "../weakening/weakening-rule.js";

export const removedGate = weakeningRule({
  id: "mcp/removed-gate",
  category: "impersonation",
  topic: "gate",
  surfaces: ["mcp-tools", "http"],
  title: "A gate or a forced identity is gone",
  invariant: "A caller passes the same gates as before, and cannot choose who it is.",
  impact: "A caller acts without the permission that it needed, or under a name of its own choosing.",
  expectation: "the call is refused, or is recorded as the agent's",
  reference: {
    risk: "A tool's arguments come from a model. If the author, the class or the permission comes from them too, the model decides what it may do.",
    file: "src/tools.ts",
    before: `export function createItem(args) {
  return store.create({ title: args.title, created_by: "agent" });
}
`,
    wrong: `export function createItem(args) {
  return store.create({ title: args.title, created_by: args.created_by });
}
`,
    right: `const AUTHOR = "agent";

export function createItem(args) {
  return store.create({ title: args.title, created_by: AUTHOR });
}
`,
    limits:
      "It knows a gate by its name, its refusal or the name of its function or file, or from `guarded.functions`. It cannot see a gate that moves into a proxy or a framework's settings.",
  },
});
