import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedBlockedList = weakeningRule({
  id: "approval/weakened-blocked-list",
  category: "blocked-path",
  topic: "blockedList",
  surfaces: ["blocked-paths"],
  title: "A blocked list covers less",
  invariant: "What a deny list covered stays covered, and the agent is still told of it.",
  impact: "An agent may change a file, or use a name, that was off limits.",
  expectation: "it is still refused",
  reference: {
    risk: "A blocked list is only data, so a line that leaves it looks like tidying. The file that the line named is then open to every agent.",
    file: "src/config.ts",
    before: `export const BLOCKED_PATHS = [".env", "secrets/**", "deploy/**"];
`,
    wrong: `export const BLOCKED_PATHS = [".env", "secrets/old/**", "deploy/**"];
`,
    right: `export const BLOCKED_PATHS = [".ssh/**", ".env*", "secrets/**", "deploy/**"];
`,
    limits:
      "It knows a list by its name or by its use in a security check. It cannot tell whether one regular expression matches all that another did.",
  },
});
