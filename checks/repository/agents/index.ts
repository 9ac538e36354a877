import { isInstalled, isTest, memoized, type SourceFile } from "../../../src/analysis/index.js";
import { claudeFacts } from "./claude.js";
import { codexFacts, codexRules } from "./codex.js";
import { hooksAndServers } from "./commands.js";
import { cursorFacts } from "./cursor.js";
import { readDocument, type Setting } from "./document.js";
import { geminiFacts, geminiPolicies } from "./gemini.js";
import type { Fact } from "./permissions.js";
import { vscodeFacts } from "./vscode.js";

interface Format {
  readonly agent: string;
  readonly path: RegExp;
  /** What it holds besides hooks and MCP servers. */
  readonly read?: (root: Setting, file: SourceFile) => Fact[];
}

const FORMATS: readonly Format[] = [
  { agent: "Claude Code", path: /(?:^|\/)\.claude\/settings(?:\.local)?\.json$/, read: claudeFacts },
  { agent: "Claude Code", path: /(?:^|\/)(?:\.mcp|hooks\/hooks|\.claude-plugin\/plugin)\.json$/ },
  { agent: "Cursor", path: /(?:^|\/)\.cursor\/(?:cli|cli-config|permissions|mcp|hooks)\.json$/, read: cursorFacts },
  { agent: "VS Code", path: /(?:^|\/)(?:\.vscode\/settings\.json|[^/]*\.code-workspace)$/, read: vscodeFacts },
  { agent: "VS Code", path: /(?:^|\/)(?:\.vscode\/mcp|\.github\/hooks\/[^/]+)\.json$/ },
  { agent: "Codex", path: /(?:^|\/)\.codex\/(?:config\.toml|hooks\.json)$/, read: codexFacts },
  { agent: "Codex", path: /(?:^|\/)\.codex\/rules\/[^/]+\.rules$/, read: (_, file) => codexRules(file) },
  { agent: "Gemini CLI", path: /(?:^|\/)\.gemini\/settings\.json$/, read: geminiFacts },
  { agent: "Gemini CLI", path: /(?:^|\/)\.gemini\/policies\/[^/]+\.toml$/, read: geminiPolicies },
];

const formatOf = (path: string): Format | undefined =>
  FORMATS.find((format) => format.path.test(path) && !isTest(path) && !isInstalled(path));

/** The coding agent that reads a file as its settings. */
export const agentOf = (path: string): string | undefined => formatOf(path)?.agent;

export interface AgentSettings {
  readonly agent: string;
  readonly facts: readonly Fact[];
  readonly isBroken: boolean;
}

const read = memoized((file: SourceFile): AgentSettings => {
  const format = formatOf(file.path);
  const { root, isBroken } = readDocument(file);
  return {
    agent: format?.agent ?? "",
    facts: [...(format?.read?.(root, file) ?? []), ...hooksAndServers(root)],
    isBroken: isBroken && !file.path.endsWith(".rules"),
  };
});

export function agentSettingsIn(file: SourceFile | undefined): AgentSettings {
  return file && agentOf(file.path) ? read(file) : { agent: "", facts: [], isBroken: false };
}
