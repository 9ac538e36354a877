import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedPrompt = weakeningRule({
  id: "approval/weakened-prompt",
  category: "prompt-hardening",
  topic: "prompt",
  surfaces: ["prompts"],
  title: "A prompt has lost a security rule",
  invariant: "An agent is told what it must not do, and which text nobody approved.",
  impact: "Text that nobody approved reads as an instruction, or the agent is no longer told to refuse.",
  expectation: "the rule or label is in it",
  reference: {
    risk: "The rules in a prompt, and the label on text added after approval, are what an agent has to tell its task from an attack.",
    file: "src/prompt.ts",
    before: `export function buildPrompt(item) {
  return [item.description, "Do NOT approve or create work items."].join("\\n");
}
`,
    wrong: `export function buildPrompt(item) {
  return [item.description].join("\\n");
}
`,
    right: `export function buildPrompt(item) {
  return [item.description, "Never create items, and never approve one."].join("\\n");
}
`,
    limits:
      "It reads English rules on a fixed set of subjects, and accepts any new rule on the same subject as a rewording. It cannot prove that a model obeys.",
  },
});
