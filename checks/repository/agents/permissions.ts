import type { Site } from "../../../src/analysis/index.js";
import type { Severity } from "../../rule.js";
import type { Setting } from "./document.js";

/** What the settings of every agent come down to. */

/** A rule about a tool. `shell`, `read` and `edit` are each agent's tool for that; the rest keep their own names. */
export interface Permission {
  readonly kind: "permission";
  readonly decision: "allow" | "ask" | "deny";
  readonly tool: string;
  /** What it applies to, where `*` is any text. */
  readonly pattern: string;
  /** As the file spells it. */
  readonly text: string;
  readonly at: Site;
}

/** A switch that lets the agent act unasked. */
export interface Grant {
  readonly kind: "grant";
  /** Follows "lets the agent". */
  readonly power: string;
  readonly severity: Severity;
  readonly text: string;
  readonly at: Site;
}

/** What the agent starts by itself. */
export interface Command {
  readonly kind: "command";
  readonly role: "hook" | "MCP server";
  readonly line: string;
  readonly at: Site;
}

export type Fact = Permission | Grant | Command;

export const ANY_COMMAND = "run any command without asking";
export const ANY_EDIT = "edit the project's files without asking";

const shown = ({ name, value }: Setting): string => `${name}: ${JSON.stringify(value)}`;

export function grantIf(setting: Setting, value: unknown, power: string, severity: Severity): Grant[] {
  return setting.value === value ? [{ kind: "grant", power, severity, text: shown(setting), at: setting.site }] : [];
}

export function permission(decision: Permission["decision"], tool: string, pattern: string, from: Setting): Permission {
  return { kind: "permission", decision, tool, pattern, text: from.text || from.key, at: from.site };
}

/** A switch that holds the agent back counts as a denial, since it can be removed like one. */
export function restraintIf(setting: Setting, isOn: boolean, name = setting.name): Permission[] {
  return isOn ? [{ ...permission("deny", name, "*", setting), text: shown(setting) }] : [];
}

export function denialsIn(list: Setting, tool = list.name): Permission[] {
  return list.texts.map((item) => permission("deny", tool, item.text, item));
}

/** `Tool(argument)`, or `Tool` alone. */
export function splitRule(text: string): [tool: string, argument: string] {
  const [, tool = text, argument = "*"] = /^([^(]*)\(([^]*)\)$/.exec(text.trim()) ?? [];
  return [tool.trim(), argument.trim() || "*"];
}

/** The pattern of every command that starts with these words. */
export const startingWith = (words: string): string => (words.endsWith("*") ? words : `${words} *`.trim());

/** Whether a pattern with `*` matches a text, in time that is linear in each piece. */
function matches(pattern: string, text: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return text === first;
  let from = first.length;
  for (const piece of pieces) {
    from = text.indexOf(piece, from);
    if (from === -1) return false;
    from += piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && from <= text.length - last.length;
}

/** A path from the machine's root. `//` is that root and `~/` the home folder; a bare name is found at any depth. */
function partsOf(path: string): string[] {
  const trimmed = path.replace(/^\.\/|\/$/g, "");
  if (/^(?:\/\/|~)/.test(trimmed)) return trimmed.replace(/^\/\//, "").split("/");
  return [".", ...(trimmed.includes("/") ? trimmed.replace(/^\//, "") : `**/${trimmed}`).split("/")];
}

/** As in a `.gitignore`: `*` stays within a folder, and a folder holds its files. */
function coversPath(wide: string, narrow: string): boolean {
  const [outer, inner] = [partsOf(wide), partsOf(narrow)];
  let reached = [0];
  for (const part of outer) {
    const [first = Infinity] = reached;
    reached =
      part === "**"
        ? [...Array(inner.length + 1).keys()].filter((index) => index >= first)
        : reached
            .filter((index) => index < inner.length && matches(part, inner[index] ?? ""))
            .map((index) => index + 1);
  }
  return reached.length > 0;
}

/** Whether one rule applies to all that another does. */
export function covers(wide: Permission, narrow: Permission): boolean {
  if (!matches(wide.tool, narrow.tool) && !narrow.tool.startsWith(`${wide.tool}__`)) return false;
  if (wide.pattern === "*") return true;
  if (wide.tool === "read" || wide.tool === "edit") return coversPath(wide.pattern, narrow.pattern);
  return matches(wide.pattern, narrow.pattern) || matches(wide.pattern, `${narrow.pattern} `);
}
