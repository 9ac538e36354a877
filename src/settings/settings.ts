export const SETTINGS_PATH = ".github/app.yml";

/** Mildest first. */
export const SEVERITIES = ["low", "medium", "high", "critical"] as const;

export const READER_MODES = ["off", "advice", "fix-first"] as const;

export type Severity = (typeof SEVERITIES)[number];

/** The keys of `names`. Their usual names are in `analysis/names.ts`. */
export const CONCEPTS = [
  "actor",
  "actorClass",
  "classifyActor",
  "human",
  "agent",
  "approved",
  "approvedBy",
  "approvedByClass",
  "approvedAt",
  "approvedHash",
  "requiresCode",
  "dispatch",
  "breaker",
  "blockedPaths",
  "prompt",
  "hash",
  "lease",
  "fencingToken",
  "generation",
  "pointer",
  "idempotencyKey",
  "redaction",
  "gate",
  "admin",
  "cooldown",
  "receipt",
] as const;

export type Concept = (typeof CONCEPTS)[number];

/** Names of a project's own, by the concept that they stand for. They add to the usual names. */
export type Vocabulary = Readonly<Record<string, readonly string[] | undefined>>;

/** A repository's own functions, named as its code calls them: `fetchTicket`, `Shell.run`. */
export interface CustomModels {
  /** Functions whose result is untrusted. */
  readonly sources: readonly { readonly function: string }[];
  /** Functions whose `argument` (from 1; any if absent) must not be untrusted. */
  readonly sinks: readonly { readonly function: string; readonly category: string; readonly argument?: number }[];
  /** Functions that make `argument` (from 1; all if absent) safe by returning a truthy value, or at all. */
  readonly validators: readonly { readonly function: string; readonly argument?: number }[];
}

/** A repository's own rule. It has `mustCall`, or `neverCall`, or `onlyFrom` with `call` or `write`. */
export interface HouseRule {
  readonly id: string;
  /** The paths that it holds in. All but tests, if absent. */
  readonly in?: readonly string[];
  readonly mustCall?: string;
  readonly neverCall?: string;
  readonly call?: string;
  readonly write?: string;
  /** Functions, entry points' labels or paths. */
  readonly onlyFrom?: readonly string[];
  readonly message?: string;
  readonly severity?: Severity;
}

/** The settings in force, with every layer applied. Plain data, so that it can be sent to a worker thread. */
export interface Settings {
  readonly packs: Readonly<Record<string, boolean | undefined>>;
  readonly rules: Readonly<Record<string, Severity | "off" | undefined>>;
  readonly ignore: readonly string[];
  readonly blockedPaths: readonly string[];
  readonly failOn: "fix-first" | "block" | "never";
  /** Rule sets for some paths. A later entry wins over an earlier one, and all over `packs` and `rules`. */
  readonly overrides: readonly ({ readonly paths: readonly string[] } & Partial<Pick<Settings, "packs" | "rules">>)[];
  /** Whether changed source that Gatehouse does not read counts as unreviewed. */
  readonly strict: boolean;
  /** Whether the App reviews draft pull requests. */
  readonly drafts: boolean;
  /** Whether fixing a confirmed critical or high finding without touching a test is `fix-first`. */
  readonly requireRegressionTests: boolean;
  /** Whether a waiver counts in a review thread, where GitHub does not show that an App wrote it for a person. */
  readonly threadWaivers: boolean;
  /** Whether the operator's model, if there is one, is asked about high and critical findings. */
  readonly secondOpinion: boolean;
  /** Whether that model reads the changed entry points, and the most that what it finds can do. */
  readonly secondReader: (typeof READER_MODES)[number];
  readonly models: CustomModels;
  readonly names: Vocabulary;
  /** Further lists, limits and functions whose weakening is a finding. */
  readonly guarded: {
    readonly denyLists: readonly string[];
    readonly allowLists: readonly string[];
    readonly limits: readonly string[];
    readonly functions: readonly string[];
  };
  /** What a game's own code does not show of its economy. */
  readonly economy: {
    readonly valuables: readonly string[];
    readonly grants: readonly string[];
    readonly spends: readonly string[];
  };
  /** The entry points that are meant to be open, as globs over their labels. */
  readonly public: readonly string[];
  readonly houseRules: readonly HouseRule[];
  /** The outside effects that are approved, as globs over `kind:target`. Absent: none is required to be listed. */
  readonly approvedEffects?: readonly string[];
}

export const DEFAULT_SETTINGS: Settings = {
  packs: {},
  rules: {},
  ignore: [],
  blockedPaths: [],
  failOn: "fix-first",
  overrides: [],
  strict: false,
  drafts: true,
  requireRegressionTests: false,
  threadWaivers: true,
  secondOpinion: false,
  secondReader: "off",
  models: { sources: [], sinks: [], validators: [] },
  names: {},
  economy: { valuables: [], grants: [], spends: [] },
  public: [],
  houseRules: [],
  guarded: { denyLists: [], allowLists: [], limits: [], functions: [] },
};
