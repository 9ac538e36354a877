import type { Call } from "../../flow/run.js";

export type SinkKind =
  | "shell"
  | "process"
  /** A process whose first argument is only the name that it goes by, as with `execl` and `execv`. */
  | "named-process"
  | "applescript"
  | "read"
  | "write"
  /** It may be a query: its text decides. */
  | "query"
  /** The same, but the call also takes plain values, so only a whole statement counts. */
  | "statement"
  /** The library puts it into a query as it is. */
  | "fragment"
  | "request"
  | "code"
  | "module"
  | "object-stream"
  | "yaml"
  | "xml"
  | "extract";

/**
 * Where the dangerous value is: at a position, under a keyword or option, or before the dot.
 * The first slot that is filled counts. An option whose name starts with `$` is looked for at any depth.
 */
export type Slot = number | string;
export const RECEIVER = "<receiver>";
/** The names of keyword arguments that are spread into the call. */
export const KEYWORDS = "<keywords>";
/** A general request's address, which Python's clients take after the HTTP method. */
export const ADDRESS = "<address>";

/** `owner` is matched against what comes before the method in the call's name; a bare function has none. */
export type Row<Kind = SinkKind> = readonly [kind: Kind, owner: RegExp | Condition, methods: string, ...slots: Slot[]];

/** An owner whose call is dangerous only in some uses. */
export interface Condition {
  readonly owner: RegExp;
  readonly when: (call: Call) => boolean;
}

export const GLOBAL = /^(?:|globalThis|global|builtins)$/;
export const ANY = /(?:)/;
export const BROWSER = /^(?:playwright|patchright|puppeteer|pyppeteer)\b|page$/;
