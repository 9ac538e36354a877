import { siteOfLine } from "../../src/analysis/source-file.js";
import { parseSettings } from "../../src/settings/parse.js";
import { SETTINGS_PATH } from "../../src/settings/settings.js";
import type { Rule } from "../rule.js";

export const brokenSettings: Rule = {
  id: "repository/broken-settings",
  category: "blocked-path",
  severity: "high",
  title: "The change breaks Gatehouse's settings",
  invariant: "The repository's settings can be read, and name only keys and rules that exist.",
  surfaces: ["settings"],
  reference: {
    risk: "Once broken settings are merged, every other pull request fails its check until they are repaired.",
    file: SETTINGS_PATH,
    before: "review:\n  failOn: fix-first\n",
    wrong: "review:\n  failOn: fix-first\n  blockedPath: [deploy/**]\n",
    right: "review:\n  failOn: fix-first\n  blockedPaths: [deploy/**]\n",
    limits: "It checks that the file is valid, not that a pattern matches any path.",
  },
  *checkChange(change, { rules }) {
    if (!change.fileAt(SETTINGS_PATH) || !change.head.tree.entries.has(SETTINGS_PATH)) return;
    const file = change.head.file(SETTINGS_PATH);
    const unreadable = {
      line: 1,
      message: `The file ${change.head.problemWith(SETTINGS_PATH)?.reason ?? "is not a regular file"}.`,
    };
    for (const { line, message } of file
      ? parseSettings(
          file.text,
          rules.map(({ id }) => id),
        ).problems
      : [unreadable]) {
      yield {
        at: file ? siteOfLine(file, line) : { path: SETTINGS_PATH, line },
        identity: [message],
        message,
        impact: "After this is merged, every pull request fails its check until the settings are repaired.",
        reproduction: "gatehouse config",
        fix: "Correct the line.",
        regressionTest: "Run `gatehouse config` before you push: it fails on broken settings.",
      };
    }
  },
};
