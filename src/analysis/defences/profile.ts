import type { Site } from "../source-file.js";
import type { Formula } from "./formula.js";
import type { Query } from "./rows.js";
import type { Term, Use } from "./terms.js";

/** The name under which a profile keeps the kinds of error after which a function waits and tries again. */
export const RETRIED = "retried errors";

/** Where something was found while a function was read. */
export interface Whereabouts {
  readonly site: Site;
  /** The calls that led there, outermost first. */
  readonly calls: readonly Site[];
  /** The names of the function and of the helpers on the way. */
  readonly within: readonly string[];
  /** It belongs to a helper that does work of its own, and goes when the call to that helper goes. */
  readonly inherited: boolean;
}

/** One condition under which a function declines to go on. */
export interface Guard extends Whereabouts {
  /** What holds where it is tested. */
  readonly path: Formula;
  readonly refuses: Formula;
  /** `rejects` throws or reports an error, `leaves` returns early, `skips` only omits something. */
  readonly manner: "rejects" | "leaves" | "skips" | "filters" | "query";
  /** The names that its test is written with. */
  readonly tested: readonly string[];
  /** The error and message of its refusal, or the table that it queries. */
  readonly said: readonly string[];
  readonly exit?: Site;
  /** The query whose rows it picks. */
  readonly query?: Query;
}

/** Something that a function does, and when. */
export interface Outcome extends Whereabouts {
  readonly kind: "call" | "store" | "return" | "query" | "bind" | "test";
  /** What is called, set or returned. Alike for outcomes that differ only in their values. */
  readonly name: string;
  readonly when: Formula;
  /** Its arguments, columns or value. */
  readonly fields: ReadonlyMap<string, Term>;
  /** `acts` changes something, `grants` gives a verdict of trust, `ends` is any other result, `minor` any other step. */
  readonly weight: "acts" | "grants" | "ends" | "minor" | "none";
  /** Whether a call is awaited, or may be left running: with its result dropped, or with a promise for it. */
  readonly waiting?: "awaited" | "abandoned" | "promised";
}

/** A use of a safeguard, with where it was found. */
export type Step = Use & Whereabouts;

/** A function's defences, and all that they protect, in normal form. */
export interface Profile {
  readonly guards: Guard[];
  readonly outcomes: Outcome[];
  readonly uses: Step[];
  /** Every text that it holds, with its helpers'. */
  readonly texts: Term[];
  /** When each of its sentences and lists is used. */
  readonly spoken: Map<string, Formula>;
  /** Every list of constants that it reads, by name. */
  readonly lists: Map<string, Site>;
  /** For a test that is made of each item of a list: whether it is asked of all, or of any. */
  readonly quantifiers: Map<string, "all" | "any">;
  readonly helpers: Set<unknown>;
}
