import type { Term } from "./terms.js";
import { anyWord, isListed } from "./vocabulary.js";
import type { Topic } from "./weakening.js";
import { Wording, type Setting } from "./wording.js";

/** What a list is for, by its name or by what it holds. */

const DENY = anyWord(
  "blocked",
  "block ?list",
  "black ?list",
  "denied",
  "deny(?: ?list)?",
  "forbidden",
  "protected",
  "restricted",
  "disallowed",
  "dangerous",
  "unsafe",
  "sensitive",
  "immutable",
  "private (?:ranges|networks|ips)",
);
const ALLOW = anyWord("allowed", "allow ?list", "white ?list", "trusted", "permitted", "privileged");
const PEOPLE = anyWord(
  "actors?",
  "users?",
  "names",
  "ids",
  "roles?",
  "approvers",
  "^(?:humans|admins|moderators|agents|bots)$",
);
const COMMANDS = anyWord("commands?", "executables?", "binaries", "shell");
const HOSTS = anyWord("hosts?", "domains?", "schemes?", "ranges", "networks", "ips", "origins?");
const SECRETS = anyWord("secrets?", "credentials?", "sensitive", "pii");

interface Kind {
  readonly topic: Topic;
  /** A deny list is weakened by what leaves it, a list of the privileged by what joins it. */
  readonly denies: boolean;
  /** Other entries may join it freely. */
  readonly only?: RegExp;
}

export function kindOf(name: string, setting: Setting): Kind | undefined {
  const wording = new Wording([name], setting);
  if (isListed(name, setting.guarded.denyLists)) return { topic: "blockedList", denies: true };
  if (isListed(name, setting.guarded.allowLists)) return { topic: "gate", denies: false };
  if (setting.roblox)
    return wording.has("admin") && wording.has(PEOPLE, /list$/) ? { topic: "admin", denies: false } : undefined;
  if (wording.has("blockedPaths")) return { topic: "blockedList", denies: true };
  if (
    wording.has("redaction") ||
    (wording.has(SECRETS) && wording.has(/\b(?:patterns?|keys|names|fields|markers|prefixes|regexe?s?)\b/))
  )
    return { topic: "redaction", denies: true };
  if (wording.has(/\binjection\b/) && wording.has(/\bpatterns?\b/)) return { topic: "prompt", denies: true };
  if (
    wording.has(
      /\b(?:final|terminal) (?:states|statuses)\b/,
      /\b(?:requires?|needs?) approval\b|\bapproval required\b|\bhuman only\b/,
    )
  )
    return { topic: "approval", denies: true };
  if ((wording.has("human", /\bapprovers\b/) && wording.has(PEOPLE)) || isListed(name, setting.names.human))
    return { topic: "approval", denies: false };
  if (wording.has("admin") && wording.has(PEOPLE)) return { topic: "gate", denies: false };
  const topic = wording.has(COMMANDS) ? "command" : wording.has(HOSTS) ? "request" : undefined;
  if (wording.has(ALLOW) && topic === "request" && !wording.has(/\bschemes?\b/))
    return { topic, denies: false, only: /^\*$/ };
  if (wording.has(DENY)) return { topic: topic ?? "blockedList", denies: true };
  return wording.has(ALLOW) && (topic === "command" || wording.has(/\bschemes?\b/, /\b(?:actors|roles|users)\b/))
    ? { topic: topic ?? "gate", denies: false }
    : undefined;
}

const TOKEN_PREFIX = /^(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|akia|sk-|-----begin)/i;
const SECRET_FILE = /(?:^|\/)(?:\.ssh|\.aws|\.gnupg|\.netrc|id_rsa|id_ed25519)\b/;

/** Whatever its name, a list of such things is there to keep them out. */
export function kindByEntries(entries: readonly Term[]): Kind | undefined {
  const holds = (pattern: RegExp): boolean => entries.filter(({ text = "" }) => pattern.test(text)).length > 1;
  if (holds(TOKEN_PREFIX)) return { topic: "redaction", denies: true };
  return holds(SECRET_FILE) ? { topic: "blockedList", denies: true } : undefined;
}
