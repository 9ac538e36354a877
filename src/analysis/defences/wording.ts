import type { Settings } from "../../settings/settings.js";
import { anyWord, means, phraseOf, type Concept } from "./vocabulary.js";

/** What a comparison needs to know of the project. */
export interface Setting extends Pick<Settings, "names" | "guarded"> {
  readonly roblox: boolean;
}

/** Names and short texts, asked about as a whole. */
export class Wording {
  constructor(
    readonly texts: readonly string[],
    private readonly setting: Setting,
  ) {}

  has(...sought: readonly (Concept | RegExp)[]): boolean {
    return sought.some((each) =>
      this.texts.some((text) =>
        typeof each === "string" ? means(text, each, this.setting.names) : each.test(phraseOf(text)),
      ),
    );
  }
}

export const CEILING = anyWord("max(?:imum)?", "limits?", "cap", "quota", "budget", "threshold", "ceiling");
export const RESOURCE = anyWord(
  "bytes?",
  "size",
  "length",
  "len",
  "count",
  "depth",
  "files",
  "entries",
  "members",
  "chars",
  "pages",
  "ratio",
  "nodes",
  "memory",
  "body",
  "payload",
  "upload",
  "redirects",
  "timeout",
  "deadline",
  "delegations",
  "rotations",
  "requests",
  "connections",
  "(?:login|otp|password|verification) attempts",
);
export const ARCHIVE = anyWord("archives?", "zip\\w*", "tar(?:file|ball)?", "unpack\\w*", "(?:de|un)compress\\w*");
export const SPENDING = anyWord("attempts?", "retries", "failures?", "consecutive errors");
export const CLOCK = /^(?:tick|clock|time|now|get server time now)$/;
export const STATES = anyWord("transitions?", "(?:final|terminal) (?:states?|statuses)");
export const HOLDER = anyWord(
  "owner",
  "holder",
  "expires?",
  "expired",
  "expiry",
  "token",
  "epoch",
  "rowcount",
  "changes",
  "worker id",
  "lock id",
  "is live",
);
export const EXPIRY = anyWord("expir\\w+", "exp", "valid (?:until|to)", "not after", "revoked");
/** How a driver says whether a conditional write took effect. */
export const ROWS_CHANGED =
  /^(?:changes|row ?count|affected(?: rows)?|rows affected|(?:modified|matched) count|num updated rows)$/;
