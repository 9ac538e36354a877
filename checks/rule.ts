import type {
  Analysis,
  Change,
  Deviation,
  EntryPair,
  Event,
  Flow,
  MappedEntry,
  Model,
  Platform,
  Program,
  ProjectMap,
  Run,
  Site,
  SourceFile,
} from "../src/analysis/index.js";
import type { Limits } from "../src/settings/limits.js";
import type { Settings, Severity } from "../src/settings/settings.js";

export type { Settings, Severity };
export type Confidence = "confirmed" | "unproven";

/** A place in the head that has no text to point at: a deleted file, a link, the gap that a deletion left. */
export interface Place {
  readonly path: string;
  readonly line: number;
}

export interface Step {
  readonly at: Site | Place;
  readonly note: string;
}

/** What a rule says of one flaw. Prose marks code with backticks; nothing here may hold a credential. */
export interface Report {
  readonly at: Site | Place;
  /** What is untrusted, where it arrives, and which check is missing. */
  readonly message: string;
  /** What tells it from other flaws in the same statement, such as its entry point's label. No paths or lines. */
  readonly identity?: readonly string[];
  /** The rule's own if absent. */
  readonly category?: string;
  /** The rule's own if absent. */
  readonly severity?: Severity;
  /** Its severity in the change that adds it, where that differs. */
  readonly severityWhenAdded?: Severity;
  /** The severity that its digest is made with, where a release gave it a lower one. Old waivers then still name it. */
  readonly waivedAs?: Severity;
  /** `confirmed` if absent. */
  readonly confidence?: Confidence;
  /** `at` is a credential itself, so another text in its place is another flaw. */
  readonly isCredential?: boolean;
  readonly trace?: readonly Step[];
  readonly impact: string;
  /** Code or a request, a line or two. */
  readonly reproduction: string;
  /** The remedy in a sentence. */
  readonly fix: string;
  /** The test to add. Required of critical and high findings. */
  readonly regressionTest?: string;
  /** Where untrusted data does harm, its way there, and a value that shows it. */
  readonly exposure?: { readonly event: Event; readonly flow: Flow; readonly payload: string };
  /** For a path that is out of line: its peers, and the guard that they have. */
  readonly deviation?: Deviation;
  /** A client's number that lacks only a test of its sign, as the handler names it. */
  readonly unsignedAmount?: string;
  /** A mechanical fix: new text for this site. It is offered once it has been verified. */
  readonly replacement?: { readonly at: Site; readonly text: string };
  /** For a weakening: where the base had the defence. */
  readonly removed?: Site;
  /** The run that showed it, which lets a review find the changed line that caused it. */
  readonly run?: Run;
  /** For a finding of the map: the entry points that it is about. */
  readonly entries?: readonly MappedEntry[];
}

/** A project in miniature, by path. A lone string is one file named by the entry's `file`. */
export type Example = string | Readonly<Record<string, string>>;

/** What `gatehouse explain` prints. A test runs `wrong` and `right` through the rule. */
export interface Reference {
  readonly risk: string;
  /** The path that the examples have. */
  readonly file: string;
  /** For a rule about changes: what `wrong` and `right` each replace. */
  readonly before?: Example;
  readonly wrong: Example;
  readonly right: Example;
  /** Settings that the examples need. */
  readonly settings?: Partial<Settings>;
  /** What the rule cannot see or prove. */
  readonly limits: string;
}

export interface ChangeContext {
  /** Every rule, on or off. */
  readonly rules: readonly Rule[];
  readonly settings: Settings;
  readonly limits: Limits;
  /** The units that the change reaches, as run on one side. */
  readonly analyses: (side: "base" | "head") => readonly Analysis[];
  /** The entry points that the change reaches, each with what it was. */
  readonly pairs: () => readonly EntryPair[];
}

/**
 * A rule has any of five hooks. `checkChange` sees both sides, and all that it reports is kept. The others see one side
 * and report flaws, of which a review keeps the new ones.
 */
export interface Rule {
  /** `pack/name`, as the file and the fixtures are named. */
  readonly id: string;
  readonly category: string;
  readonly severity: Severity;
  readonly title: string;
  /** What must hold, in one sentence. */
  readonly invariant: string;
  /** The surfaces whose checklists it is on. Empty: it is checked on every change. */
  readonly surfaces: readonly string[];
  readonly reference: Reference;
  /** Limits `checkRuns` to one kind of unit. */
  readonly platform?: Platform;
  checkRuns?(analysis: Analysis, settings: Settings): Iterable<Report>;
  /** One row of the map, and the rest of it for the row's peers. A review asks only of the rows that it changes. */
  checkEntry?(entry: MappedEntry, map: ProjectMap, settings: Settings): Iterable<Report>;
  /** Any text file. Ask `program.module(file.path)` for its tree only after a cheap look at its text. */
  checkFile?(file: SourceFile, program: Program, settings: Settings): Iterable<Report>;
  /** The tree as a whole: links and other entries that have no text. */
  checkTree?(program: Program, settings: Settings): Iterable<Report>;
  checkChange?(change: Change, context: ChangeContext): Iterable<Report>;
}

export interface Pack {
  readonly name: string;
  readonly rules: readonly Rule[];
  /** Packs may share a model by listing the same object. */
  readonly models?: (settings: Settings) => readonly Model[];
  /** The surfaces that a change touches, beyond those of the entry points that reach it. */
  readonly surfaces?: (change: Change, context: ChangeContext) => Iterable<string>;
}
