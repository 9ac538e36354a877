import type { Site } from "../source-file.js";

/** What a defence is for. Each has one rule. */
export type Topic =
  | "approval"
  | "dispatch"
  | "blockedList"
  | "prompt"
  | "provenance"
  | "fencing"
  | "promotion"
  | "limit"
  | "redaction"
  | "path"
  | "parser"
  | "command"
  | "query"
  | "request"
  | "archive"
  | "gate"
  | "cooldown"
  | "admin"
  | "receipt";

/** A defence that the base had and the head lacks, before it is placed in the diff. */
export interface Loss {
  readonly topic: Topic;
  /** What held before: a sentence. */
  readonly held: string;
  /** What gets through now: a sentence. */
  readonly now: string;
  /** The case that a test should try, to follow "a case in which". */
  readonly witness: string;
  /** Where the base may have had it, likeliest first. */
  readonly before: readonly Site[];
  /** What in the head may have undone it, likeliest first. */
  readonly after: readonly Site[];
  /** What is no longer protected. */
  readonly exposed?: Site;
}

export interface Weakening extends Loss {
  /** The function that it was part of. Empty at a file's top level. */
  readonly symbol: string;
  /** That function in the head. */
  readonly scope: Site;
  /** The changed line in the head, or the gap that a deletion left. */
  readonly at: Site | { readonly path: string; readonly line: number };
  readonly removed: Site | undefined;
}

const MAX_QUOTE_LENGTH = 110;

/** Source text as inline code, on one line. */
export function quote(source: Site | string): string {
  const text = typeof source === "string" ? source : source.file.text.slice(source.start, source.end);
  const line = text.replace(/\s+/g, " ").replaceAll("`", "'").replaceAll("\0", "…").trim();
  return `\`${line.length > MAX_QUOTE_LENGTH ? `${line.slice(0, MAX_QUOTE_LENGTH)}…` : line}\``;
}
