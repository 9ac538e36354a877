import { siteOf, type SourceFile } from "../../../src/analysis/index.js";
import { commandAt } from "./commands.js";
import type { Setting } from "./document.js";
import { denialsIn, grantIf, startingWith, type Fact, type Permission } from "./permissions.js";

/** Codex's `config.toml`. A profile counts once the file selects it. */
export function codexFacts(root: Setting): Fact[] {
  const profile = root.get("profiles", root.get("profile").text);
  const inForce = (...keys: string[]): Setting =>
    (profile.get(...keys).value === undefined ? root : profile).get(...keys);
  const sandbox = inForce("sandbox_mode");
  const isReadOnly = sandbox.value === "read-only";
  return [
    ...grantIf(sandbox, "danger-full-access", "run commands with no sandbox", "high"),
    // `never` refuses what the sandbox refuses, so it is the sandbox that decides the harm.
    ...grantIf(
      inForce("approval_policy"),
      "never",
      "do all that its sandbox allows without asking",
      isReadOnly ? "low" : "medium",
    ),
    ...grantIf(
      inForce("sandbox_workspace_write", "network_access"),
      true,
      "reach the network from its sandbox",
      "medium",
    ),
    ...root.get("mcp_servers").children.flatMap((server) => denialsIn(server.get("disabled_tools"))),
    ...commandAt(root.get("notify")),
  ];
}

const DECISIONS: Readonly<Record<string, Permission["decision"]>> = { prompt: "ask", forbidden: "deny" };
const MAX_PREFIXES = 256;

/** The `prefix_rule` calls of a `.rules` file. A list within a pattern is a choice of words. */
export function codexRules(file: SourceFile): Permission[] {
  return [...file.text.matchAll(/^prefix_rule\((?:.*\n(?!prefix_rule))*.*/gm)].flatMap(({ 0: source, index }) => {
    const call = source.replace(/^\s*#.*/gm, "");
    const list = /\bpattern\s*=\s*\[((?:[^[\]]|\[[^[\]]*\])*)\]/.exec(call)?.[1] ?? "";
    const decision = DECISIONS[/\bdecision\s*=\s*["'](prompt|forbidden)/.exec(call)?.[1] ?? ""] ?? "allow";
    const prefixes = (list.match(/\[[^\]]*\]|"[^"]*"|'[^']*'/g) ?? []).reduce(
      (starts, item) =>
        starts
          .flatMap((start) =>
            (item.match(/"[^"]*"|'[^']*'/g) ?? []).map((word) => `${start} ${word.slice(1, -1)}`.trim()),
          )
          .slice(0, MAX_PREFIXES),
      [""],
    );
    const at = siteOf(file, { start: index, end: index + "prefix_rule".length });
    return prefixes.filter(Boolean).map((text): Permission => ({
      kind: "permission",
      decision,
      tool: "shell",
      pattern: startingWith(text),
      text,
      at,
    }));
  });
}
