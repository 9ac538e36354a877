import type { FunctionExpr, Span, Variable } from "../../languages/form.js";
import type { Vocabulary } from "../../settings/settings.js";
import type { Program } from "../program.js";
import { siteOf, type Site, type SourceFile } from "../source-file.js";
import type { Definition } from "./definitions.js";
import { and, or, waysOf, type Formula } from "./formula.js";
import type { Guard, Outcome, Profile, Whereabouts } from "./profile.js";
import { safeguardsNamed } from "./safeguards.js";
import { TooComplex } from "./solver.js";
import { choice, type Term } from "./terms.js";

const MAX_STEPS = 400_000;

/** How far one side of a pair is read. Both sides get the same answers, so that they stay comparable. */
export interface Plan {
  readonly names: Vocabulary;
  /** Functions that the settings name as checks. */
  readonly checks: readonly string[];
  readonly oldNames: ReadonlyMap<FunctionExpr | Variable, string>;
  /** It exists on one side only. */
  readonly isUnpaired: (helper: Definition) => boolean;
  readonly shouldEnter: (helper: Definition) => boolean;
  /** The helper of that name among those that the change adds or deletes. */
  readonly unpairedNamed: (name: string) => Definition | undefined;
  /** Whether a callback or a branch can be taken as a whole, being the same on both sides. */
  readonly shouldSkip: (part: Site, kind: "callback" | "branch") => boolean;
}

export interface Frame extends Omit<Whereabouts, "site"> {
  readonly file: SourceFile;
  readonly form: FunctionExpr;
  /** Its results are outcomes: no caller is being read that would use them. */
  readonly outermost: boolean;
  /** The answer with which it lets a caller go on. */
  readonly passes: boolean | undefined;
}

export type Variables = Map<Variable, Term>;

/** A way to the end of a region. `when` is relative to the start of that region. */
export interface Way {
  readonly when: Formula;
  readonly variables: Variables;
}

export interface Exit extends Way {
  readonly how: "return" | "throw" | "break" | "continue";
  readonly value: Term;
  readonly site: Site;
}

export interface Region extends Way {
  readonly exits: readonly Exit[];
  readonly outcomes: readonly Outcome[];
}

/** Something added to the list in a variable. */
export interface Append {
  readonly variable: Variable;
  readonly when: Formula;
  readonly item: Term | undefined;
}

/** The state of one pass through a function. Every path is read at once, each under its condition. */
export class Reading {
  readonly profile: Profile = {
    guards: [],
    outcomes: [],
    uses: [],
    texts: [],
    spoken: new Map(),
    lists: new Map(),
    quantifiers: new Map(),
    helpers: new Set(),
  };
  readonly constants = new Map<unknown, Term>();
  /** For each check that was made, how many actions had been done by then. */
  checked = new Map<string, { readonly actions: number; readonly round: number }>();
  actions = 0;
  readonly callbacks: Definition[] = [];
  readonly appends: Append[] = [];
  variables: Variables = new Map();
  /** What holds here, since the start of the innermost region. */
  path: Formula = true;
  private outer: Formula = true;
  private exits: Exit[] = [];
  muted = false;
  private steps = 0;

  constructor(
    readonly program: Program,
    readonly plan: Plan,
    public frame: Frame,
  ) {}

  get when(): Formula {
    return and(this.outer, this.path);
  }

  step(): void {
    if (++this.steps > MAX_STEPS) throw new TooComplex();
  }

  site(span: Span): Site {
    return siteOf(this.frame.file, span);
  }

  /** Reads code that runs under `condition`, and leaves the state as it was. */
  region(condition: Formula, read: () => void, frame = this.frame): Region {
    const { outer, path, exits, variables, checked, frame: caller } = this;
    Object.assign(this, {
      outer: this.when,
      path: condition,
      exits: [],
      variables: new Map(variables),
      checked: new Map(checked),
      frame,
    });
    const before = this.profile.outcomes.length;
    if (condition !== false) read();
    const region = {
      when: this.path,
      variables: this.variables,
      exits: this.exits,
      outcomes: this.profile.outcomes.slice(before),
    };
    Object.assign(this, { outer, path, exits, variables, checked, frame: caller });
    return region;
  }

  /** Goes on after a region by any of `ways`, while its `exits` leave. */
  resume(ways: readonly Way[], exits: readonly Exit[], remaining: Formula, site: Site): void {
    for (const exit of exits) this.exits.push({ ...exit, when: and(this.path, exit.when) });
    this.path = and(this.path, remaining);
    const live = ways.filter(({ when }) => when !== false);
    for (const variable of new Set(live.flatMap(({ variables }) => [...variables.keys()]))) {
      const options = live.flatMap(({ when, variables }) => {
        const term = variables.get(variable);
        return term ? [{ when, term }] : [];
      });
      const [first] = options;
      if (first)
        this.variables.set(
          variable,
          options.every(({ term }) => term === first.term) ? first.term : choice(options, site),
        );
    }
  }

  leave(how: Exit["how"], value: Term, site: Site): void {
    this.exits.push({ how, value, site, when: this.path, variables: this.variables });
    this.path = false;
  }

  /** Evaluates a declaration elsewhere, whose steps are not this function's. */
  aside(file: SourceFile, read: () => Term): Term {
    const { muted } = this;
    let value: Term | undefined;
    this.muted = true;
    this.region(true, () => (value = read()), { ...this.frame, file });
    this.muted = muted;
    return value as Term;
  }

  private whereabouts(site: Site): Whereabouts {
    const { calls, within, inherited } = this.frame;
    return { site, calls, within, inherited };
  }

  /** Notes one guard for each separate way in which `refuses` can hold. */
  guard(refuses: Formula, site: Site, details: Pick<Guard, "manner" | "tested" | "said" | "exit" | "query">): void {
    if (this.muted) return;
    const ways = waysOf(refuses).filter((way) => way !== true);
    const tested = ways.length === 1 ? details.tested : [];
    for (const way of ways)
      this.profile.guards.push({ ...this.whereabouts(site), ...details, tested, path: this.when, refuses: way });
  }

  outcome(
    details: Pick<Outcome, "kind" | "name" | "fields" | "weight" | "waiting">,
    site: Site,
    condition: Formula = true,
  ): void {
    const when = and(this.when, condition, ...[...details.fields.values()].map(({ filtered }) => filtered));
    if (this.muted || when === false) return;
    if (details.weight === "acts") this.actions++;
    this.profile.outcomes.push({ ...this.whereabouts(site), ...details, when });
  }

  /** Notes that a sentence, or the list of that name, is used here. */
  speak(text: string): void {
    this.profile.spoken.set(text, or(this.profile.spoken.get(text) ?? false, this.when));
  }

  /** `value`, marked with any safeguard that `name` stands for. */
  safeguarded(value: Term, name: string, written: "call" | "text" | "name", site: Site, scope = site): Term {
    const uses = safeguardsNamed(name, written, this.plan.names).map((safeguard) => ({
      ...this.whereabouts(site),
      safeguard,
      name,
      when: this.when,
      scope,
    }));
    if (!this.muted) this.profile.uses.push(...uses);
    return uses.length === 0 ? value : { ...value, via: [...value.via, ...uses] };
  }
}
