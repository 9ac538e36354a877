import { weakeningRule } from "../weakening/weakening-rule.js";

export const weakenedArchiveCheck = weakeningRule({
  id: "injection/weakened-archive-check",
  category: "archive",
  topic: "archive",
  surfaces: ["files"],
  title: "A check on an archive is weaker",
  invariant: "An archive unpacks only inside its destination, and only so far.",
  impact: "A crafted archive writes outside its destination or fills the disk.",
  expectation: "nothing is unpacked",
  reference: {
    risk: "An archive names its own paths and sizes. The checks on each entry are all that keeps it in bounds.",
    file: "unpack.py",
    before: `def unpack(archive, folder):
    archive.extractall(folder, filter="data")
`,
    wrong: `def unpack(archive, folder):
    archive.extractall(folder)
`,
    right: `def unpack(archive, destination):
    archive.extractall(destination, filter="data")
`,
    limits: "It cannot prove that the sizes which an archive declares are true.",
  },
});
