import type { Program } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { agentOf, agentSettingsIn } from "./agents/index.js";
import { covers, type Permission } from "./agents/permissions.js";

const MAX_NAMED = 5;
const PERSONAL = /\.local\.json$/;

/** The folder that a settings file speaks for. */
const scopeOf = (path: string): string => path.replace(/(?:\.(?:claude|cursor|vscode|codex|gemini)\/.*|[^/]*)$/, "");

/** An agent ignores a file that it cannot parse. */
function permissionsIn(program: Program, path: string): Permission[] {
  const { facts, isBroken } = agentSettingsIn(program.file(path));
  return isBroken ? [] : facts.filter((fact) => fact.kind === "permission");
}

export const removedAgentDenial: Rule = {
  id: "repository/removed-agent-denial",
  category: "agent-settings",
  severity: "high",
  title: "A coding agent's settings forbid less",
  invariant: "What a coding agent was denied stays denied.",
  surfaces: ["agent-settings"],
  reference: {
    risk: "A deny entry or a sandbox holds even when the agent is misled or a person approves without reading. An agent can propose their removal among other edits.",
    file: ".claude/settings.json",
    before: '{ "permissions": { "deny": ["Read(./.env)", "Bash(git push:*)"] } }\n',
    wrong: '{ "permissions": { "deny": ["Bash(git push:*)"] } }\n',
    right: '{ "permissions": { "deny": ["Read(./.env*)", "Bash(git push *)"] } }\n',
    limits:
      "An entry that a wider one replaces, or that moves to another file of the same agent, is kept. One that now asks is medium. A hook that takes an entry's place is not understood, and a removed hook is not reported.",
  },
  *checkChange(change) {
    const { base, head } = change;
    for (const { path, oldPath = "", status } of change.files) {
      const agent = agentOf(oldPath);
      // Personal settings are not meant to be committed, and leave the repository with their owner.
      if (!agent || (status === "deleted" && PERSONAL.test(path))) continue;
      const scope = scopeOf(agentOf(path) ? path : oldPath);
      const now = head.paths
        .filter((other) => agentOf(other) === agent && scope.startsWith(scopeOf(other)))
        .flatMap((other) => permissionsIn(head, other));
      const is = (decision: Permission["decision"], old: Permission): boolean =>
        now.some((rule) => rule.decision === decision && covers(rule, old));
      const lost = permissionsIn(base, oldPath).filter(
        (old) =>
          !is("deny", old) &&
          (old.decision === "deny" || (old.decision === "ask" && !is("ask", old) && is("allow", old))),
      );
      const [first] = lost;
      if (!first) continue;
      const named = lost.slice(0, MAX_NAMED).map(({ text }) => `\`${text}\``);
      const list = named.join(", ") + (lost.length > MAX_NAMED ? ` and ${lost.length - MAX_NAMED} more` : "");
      const cause = agentSettingsIn(head.file(path)).isBroken ? "This file has a syntax error, so " : "";
      const oldLine = first.at.file.lines.lineAt(first.at.start);
      const hunk = change.hunksOf(path).findLast(({ oldStart }) => oldStart <= oldLine);
      yield {
        at: { path, line: hunk?.newStart ?? 1 },
        removed: first.at,
        identity: lost.map(({ tool, pattern }) => `${tool} ${pattern}`),
        severity: lost.every((old) => is("ask", old)) ? "medium" : "high",
        message: `${cause}${agent} is no longer held back by ${list}.`,
        impact: "The agent can now be led to do what the project had ruled out.",
        reproduction: `Ask ${agent} for what \`${first.text}\` refused.`,
        fix: cause ? "Repair the file." : "Put it back, or ask a maintainer to waive this finding.",
        regressionTest: `Add \`${oldPath}\` to \`blockedPaths\`, so that a maintainer sees each change to it.`,
      };
    }
  },
};
