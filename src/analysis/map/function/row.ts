import type { FunctionExpr, Variable } from "../../../languages/form.js";
import type { Settings } from "../../../settings/settings.js";
import type { Safeguard } from "../../models/safeguards.js";
import type { Query } from "../../models/stores/query.js";
import type { Site, SourceFile } from "../../source-file.js";
import type { Atom, Formula } from "../formula.js";
import type { Term } from "../terms.js";

/** A function's row of the map. It is finer than an entry point's: every step is in it, with every value. */

export interface Definition {
  readonly file: SourceFile;
  readonly form: FunctionExpr;
}

/** How far a function is followed. Both sides of a change get the same answers, so that they stay comparable. */
export interface Plan extends Pick<Settings, "names" | "guarded"> {
  /** For each function, parameter or top-level variable that was renamed, its name in the base. */
  readonly oldNames: ReadonlyMap<FunctionExpr | Variable, string>;
  /** It exists on one side only. */
  readonly isUnpaired: (helper: Definition) => boolean;
  readonly shouldEnter: (helper: Definition) => boolean;
  /** The helper of that name among those that the change adds or deletes. */
  readonly unpairedNamed: (name: string) => Definition | undefined;
  /** Whether a callback or a branch can be taken as a whole, being the same on both sides. */
  readonly shouldSkip: (part: Site, kind: "callback" | "branch") => boolean;
}

/** One appearance of a safeguard. */
export interface Use {
  readonly safeguard: Safeguard;
  readonly name: string;
  readonly site: Site;
}

/** A term that keeps all of its value's form, and how it was written. */
export type Exact = Term & {
  readonly site?: Site;
  /** The variable that first held it. */
  readonly label?: string;
  /** For a default: the name of its setting. */
  readonly setting?: string;
  readonly fields?: ReadonlyMap<string, Exact>;
  /** The query that it builds, or is the result of. */
  readonly query?: Query;
  /** The safeguards that it is, or that gave it. */
  readonly uses?: readonly Use[];
};

export interface Whereabouts {
  readonly site: Site;
  /** The calls that led there, outermost first. */
  readonly calls: readonly Site[];
  /** The names of the function and of the helpers on the way. */
  readonly within: readonly string[];
  /** The callbacks on the way that something else runs, such as a route's handler. */
  readonly handlers: readonly FunctionExpr[];
  /** It belongs to a helper that does work of its own, and goes when the call to that helper goes. */
  readonly inherited: boolean;
}

/** Something that a function does, and when. */
export interface Step extends Whereabouts {
  readonly kind: "call" | "store" | "return" | "query" | "bind" | "test";
  /** What is called, set or returned. Alike for steps that differ only in their values. */
  readonly name: string;
  readonly when: Formula;
  /** Its arguments, columns or value. */
  readonly fields: ReadonlyMap<string, Exact>;
  /** `acts` changes something, `grants` gives a verdict of trust, `ends` is any other result, `minor` any other step. */
  readonly weight: "acts" | "grants" | "ends" | "minor" | "none";
  /** Whether a call is awaited, or may be left running: with its result dropped, or with a promise for it. */
  readonly waiting?: "awaited" | "abandoned" | "promised";
  /** The safeguards that it applies itself. */
  readonly uses?: readonly Use[];
  /** The code that runs under it: a `with` block, or the call with its callback. */
  readonly scope?: Site;
}

/** One condition under which a function declines to go on. */
export interface Refusal extends Whereabouts {
  /** What holds where it is tested. */
  readonly path: Formula;
  readonly refuses: Formula;
  /** `rejects` throws or reports an error, `leaves` returns early, `skips` only omits something. */
  readonly manner: "rejects" | "leaves" | "skips" | "filters" | "query";
  /** The names that its test is written with. */
  readonly tested: readonly string[];
  /** The error and message that it gives, or the table that it queries. */
  readonly said: readonly string[];
  readonly exit?: Site;
  /** The query whose rows it picks. */
  readonly query?: Query;
  /** The field that it leaves empty, in a step that is taken either way. */
  readonly empties?: { readonly step: Step; readonly field: string };
}

/** A text, or the name of a list of constants, with the first place that uses it and when any does. */
export interface Mention {
  readonly text: string;
  readonly site: Site;
  readonly when: Formula;
}

export interface FunctionRow {
  readonly texts: ReadonlyMap<string, Mention>;
  readonly lists: ReadonlyMap<string, Mention>;
  /** What holds at each place that it comes to, in order. */
  readonly paths: readonly Formula[];
  readonly steps: readonly Step[];
  readonly refusals: readonly Refusal[];
  /** The functions that were read as a part of it. */
  readonly functions: ReadonlyMap<FunctionExpr, SourceFile>;
  /** For a test that is made of each item of a list: whether it is asked of all, or of any. */
  readonly quantifiers: ReadonlyMap<string, "all" | "any">;
}

/** A test, with what it compares as that was written. Where the test of an order holds, the first is the lesser. */
export type Test = Atom & { readonly site: Site; readonly operands?: readonly Exact[] };
