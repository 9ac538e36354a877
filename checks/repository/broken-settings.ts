import { siteOfLine, type Program } from "../../src/analysis/index.js";
import { oversizeSettings } from "../../src/settings/limits.js";
import { parseSettings, type SettingsProblem } from "../../src/settings/parse.js";
import { SETTINGS_PATH } from "../../src/settings/settings.js";
import type { ChangeContext, Rule } from "../rule.js";

function problemsIn(head: Program, { rules, limits }: ChangeContext): readonly SettingsProblem[] {
  const [bytes] = head.has(SETTINGS_PATH) ? head.tree.read([SETTINGS_PATH], limits.fileBytes) : [];
  if (Buffer.isBuffer(bytes) && bytes.length > limits.settingsBytes)
    return [{ line: 1, message: oversizeSettings(limits) }];
  const file = head.file(SETTINGS_PATH);
  if (!file)
    return [{ line: 1, message: `The file ${head.problemWith(SETTINGS_PATH)?.reason ?? "is not a regular file"}.` }];
  return parseSettings(
    file.text,
    rules.map(({ id }) => id),
  ).problems;
}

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
  *checkChange(change, context) {
    if (!change.fileAt(SETTINGS_PATH) || !change.head.tree.entries.has(SETTINGS_PATH)) return;
    const file = change.head.file(SETTINGS_PATH);
    for (const { line, message } of problemsIn(change.head, context)) {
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
