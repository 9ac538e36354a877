import {
  blockedListsIn,
  CRITICAL_FILE,
  isOwnCode,
  languageOf,
  matchesPath,
  phraseOf,
  type Change,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";

/** Code that only moves out of another file is as well covered as it was. */
function isExtracted(change: Change, path: string): boolean {
  const stem = path.slice(path.lastIndexOf("/") + 1, path.lastIndexOf("."));
  return change.files.some(
    (other) =>
      change.hunksOf(other.path).some(({ oldLines, newLines }) => oldLines > newLines) &&
      change.head.file(other.path)?.text.includes(stem),
  );
}

export const uncoveredCriticalFile: Rule = {
  id: "approval/uncovered-critical-file",
  category: "blocked-path",
  severity: "medium",
  title: "A new security-critical file is not on the blocked list",
  invariant: "The files that enforce security are among those that an agent may not change.",
  surfaces: ["approval"],
  reference: {
    risk: "A blocked list names the files that existed when it was written. A new one that decides who may do what can be rewritten by the agent that it is meant to hold back.",
    file: "src/config.ts",
    before: `export const BLOCKED_PATHS = [".env"];\n`,
    wrong: {
      "src/config.ts": `export const BLOCKED_PATHS = [".env"];\n`,
      "src/auth.ts": "export const mayEnter = (user) => user.active;\n",
    },
    right: {
      "src/config.ts": `export const BLOCKED_PATHS = [".env", "src/auth.ts"];\n`,
      "src/auth.ts": "export const mayEnter = (user) => user.active;\n",
    },
    limits:
      "It judges a source file by its path alone, and cannot tell whether agents work on this repository or only on others.",
  },
  *checkChange(change, { settings }) {
    const added = change.files.filter(
      ({ path, status }) =>
        status === "added" &&
        languageOf(path) &&
        isOwnCode(path) &&
        CRITICAL_FILE.test(phraseOf(path)) &&
        !isExtracted(change, path),
    );
    if (added.length === 0) return;
    const lists = blockedListsIn(change.head, new Set(change.files.map(({ path }) => languageOf(path))), settings);
    const [list] = lists;
    for (const { path } of added) {
      const isCovered = lists.some(({ entries }) =>
        entries.some((entry) => matchesPath(entry, path) || matchesPath(`*${entry}`, `/${path}`)),
      );
      if (!list || isCovered) continue;
      yield {
        at: { path, line: 1 },
        identity: [path.slice(path.lastIndexOf("/") + 1)],
        message: `By its name this new file enforces security, and no entry of \`${list.name}\` covers it.`,
        trace: [{ at: list.site, note: "the blocked list" }],
        impact: "An agent may change the file without the change being refused or raising an alert.",
        reproduction: `Give an agent a task that edits \`${path}\`.`,
        fix: `Add \`${path}\` to \`${list.name}\`.`,
      };
    }
  },
};
