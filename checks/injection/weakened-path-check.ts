import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedPathCheck = weakeningRule({
  id: "injection/weakened-path-check",
  category: "path-escape",
  topic: "path",
  surfaces: ["files"],
  title: "A path or link check is weaker",
  invariant: "A file is opened only inside its root, and never through a link.",
  impact: "A link or a crafted path reads or writes a file outside the folder that it was meant to stay in.",
  expectation: "the file outside the root is neither read nor written",
  reference: {
    risk: "Containment rests on small things: one flag, `lstat` for `stat`, a link count. Code without them works the same on every honest input.",
    file: "paths.py",
    before: `def open_input(path):
    return os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
`,
    wrong: `def open_input(path):
    return os.open(path, os.O_RDONLY)
`,
    right: `def open_input(path):
    return os.open(path, os.O_NOFOLLOW | os.O_CLOEXEC | os.O_RDONLY)
`,
    limits: "It cannot prove that nothing replaces the file between the check and its use.",
  },
});
