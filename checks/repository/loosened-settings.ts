import type { Program } from "../../src/analysis/index.js";
import { looseningsOf } from "../../src/settings/loosening.js";
import { parseSettings, type ParsedSettings } from "../../src/settings/parse.js";
import { SETTINGS_PATH } from "../../src/settings/settings.js";
import type { Rule, Severity } from "../rule.js";

export const loosenedSettings: Rule = {
  id: "repository/loosened-settings",
  category: "blocked-path",
  severity: "critical",
  title: "The change loosens Gatehouse's settings",
  invariant: "What the review lets through grows only with a maintainer's waiver.",
  surfaces: ["settings", "blocked-paths"],
  reference: {
    risk: "A change is judged by the settings that it starts from, but every later one is judged by those that it leaves. One quiet edit can open the way for the next.",
    file: SETTINGS_PATH,
    before: "review:\n  blockedPaths: [deploy/**, keys/**]\n",
    wrong: "review:\n  blockedPaths: [deploy/**]\n",
    right: "review:\n  blockedPaths: [deploy/**, keys/**, billing/**]\n",
    limits:
      "Patterns are compared as written, so replacing one with a wider one is reported too. A removed key is taken to fall back to its default.",
  },
  *checkChange(change, { settings, rules }) {
    if (!change.fileAt(SETTINGS_PATH) && change.newPathOf(SETTINGS_PATH) === SETTINGS_PATH) return;
    const read = (side: Program): ParsedSettings =>
      parseSettings(
        side.file(SETTINGS_PATH)?.text ?? "",
        rules.map(({ id }) => id),
      );
    const after = read(change.head);
    if (after.problems.length > 0) return;
    const severityOf = (id: string): Severity => rules.find((rule) => rule.id === id)?.severity ?? "critical";
    for (const { key, effect } of looseningsOf(settings, read(change.base).settings, after.settings, severityOf)) {
      yield {
        at: { path: SETTINGS_PATH, line: after.lineOf(["review", ...key.split(".")]) },
        identity: [key],
        message: `\`${key}\` ${effect}.`,
        impact: "Later pull requests are reviewed less strictly.",
        reproduction: "gatehouse config",
        fix: "Undo the edit, or ask a maintainer to waive this finding.",
        regressionTest: "Lock the key in the owner's settings if no repository should change it.",
      };
    }
  },
};
