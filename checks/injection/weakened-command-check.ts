import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedCommandCheck = weakeningRule({
  id: "injection/weakened-command-check",
  category: "command-injection",
  topic: "command",
  surfaces: ["commands"],
  title: "A check on a command is weaker",
  invariant: "What is run, and what is passed to it, stays as restricted as it was.",
  impact: "A caller can run a command, or pass an option, that used to be refused.",
  expectation: "no process is started",
  reference: {
    risk: "A list of forbidden commands, a quoting call or a test for a leading dash is often all that stands between an argument and a shell.",
    file: "run.py",
    before: `def show(ref):
    if ref.startswith("-"):
        raise ValueError("not a ref")
    run(["git", "show", ref])
`,
    wrong: `def show(ref):
    if ref.startswith("-"):
        print("not a ref")
    run(["git", "show", ref])
`,
    right: `def show(ref):
    if ref.startswith("-"):
        raise ValueError("a ref cannot be an option")
    run(["git", "show", ref])
`,
    limits: "It cannot prove that the checks which remain are enough; a deny list of commands rarely is.",
  },
});
