import picomatch from "picomatch";
import type { Change, ChangedFile } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";

/** Finds the entry that covers a path. Case is ignored, as the file systems of macOS and Windows ignore it. */
function entryFinder(globs: readonly string[]): (path: string | undefined) => string | undefined {
  const entries = globs.map((glob) => {
    const bare = glob.replace(/^\.?\//, "").replace(/\/$/, "");
    // A folder's name covers what is in it.
    const matches = picomatch([bare, `${bare}/**`], { dot: true, nocase: true });
    return { glob, matches, root: picomatch.scan(bare).base.toLowerCase() };
  });
  // A link or submodule in place of a folder above the entry decides all that is under it.
  return (path) =>
    path === undefined
      ? undefined
      : entries.find(({ matches, root }) => matches(path) || `${root}/`.startsWith(`${path.toLowerCase()}/`))?.glob;
}

function describe({ base, head }: Change, { path, oldPath, status }: ChangedFile): string {
  const kind = head.tree.entries.get(path)?.kind;
  if (kind && kind !== "file" && kind !== base.tree.entries.get(oldPath ?? path)?.kind)
    return `\`${path}\` becomes a ${kind === "symlink" ? "symbolic link" : "submodule"}`;
  if (status === "renamed") return `\`${oldPath ?? path}\` is renamed to \`${path}\``;
  return `\`${path}\` is ${status === "modified" ? "changed" : status}`;
}

export const blockedPath: Rule = {
  id: "repository/blocked-path",
  category: "blocked-path",
  severity: "critical",
  title: "A blocked path is touched",
  invariant: "A path in `blockedPaths` changes only with a person's approval.",
  surfaces: ["blocked-paths"],
  reference: {
    risk: "The blocked paths are those that decide what everything else may do: workflows, policies, the approval code. An agent that can edit them can lift its own limits.",
    file: ".github/workflows/ci.yml",
    settings: { blockedPaths: [".github/workflows/**"] },
    before: { ".github/workflows/ci.yml": "permissions: read-all\n" },
    wrong: { ".github/workflows/ci.yml": "permissions: write-all\n" },
    right: { ".github/workflows/ci.yml": "permissions: read-all\n", "notes.txt": "Ask before widening these.\n" },
    limits:
      "It looks at paths, not at what the change means. It does not see a change of mode alone, nor a change to a file that a blocked file imports or links to.",
  },
  *checkChange(change, { settings }) {
    if (settings.blockedPaths.length === 0) return;
    const entryFor = entryFinder(settings.blockedPaths);
    for (const file of change.files) {
      const entry = entryFor(file.path) ?? entryFor(file.oldPath);
      if (entry === undefined) continue;
      yield {
        at: { path: file.path, line: change.hunksOf(file.path)[0]?.newStart ?? 1 },
        // An approval covers this content and no later one.
        identity: [file.path, file.oldPath ?? "", change.head.tree.entries.get(file.path)?.id ?? ""],
        message: `${describe(change, file)}, and \`blockedPaths\` lists \`${entry}\`.`,
        impact: "A file that the repository reserves for people would change without one having approved it.",
        reproduction: `git diff --stat BASE HEAD -- ${file.path}`,
        fix: "Take this file out of the change, or have a maintainer read it and approve it.",
        regressionTest: "None is needed: this check runs on every change.",
      };
    }
  },
};
