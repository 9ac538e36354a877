import type { NameExpr, Span, Variable } from "../form.js";

interface Use extends Span {
  readonly kind: "name";
  readonly text: string;
  variable: Variable;
}

interface Scope {
  readonly kind: "function" | "class";
  /** The name of the class, for a class body. */
  readonly owner?: string;
  readonly depth: number;
  readonly bound: Map<string, Variable>;
  /** Names declared `global` or `nonlocal`. */
  readonly outer: Map<string, Variable>;
  readonly uses: Use[];
  /** Holds what a generator yields. */
  yielded?: Variable;
}

const UNRESOLVED: Variable = { name: "", depth: 0, slot: 0, free: true, reassigned: false, shared: false };

/** Python's scopes. A name is local if its function binds it anywhere, so uses are resolved when the function ends. */
export class Names {
  private readonly scopes: Scope[] = [];
  private readonly slotCounts: number[] = [];

  constructor() {
    this.open("function");
  }

  get current(): Scope {
    return this.scopes.at(-1) as Scope;
  }

  /** A class body is no function: its names are members, and code inside it does not see them. */
  open(kind: Scope["kind"], owner?: string): void {
    const depth = kind === "function" ? this.slotCounts.push(0) - 1 : this.current.depth;
    this.scopes.push({ kind, owner, depth, bound: new Map(), outer: new Map(), uses: [] });
  }

  close(): void {
    const { kind, bound, outer, uses } = this.scopes.pop() as Scope;
    if (kind === "function") this.slotCounts.pop();
    for (const use of uses) {
      const variable = kind === "function" ? (outer.get(use.text) ?? bound.get(use.text)) : undefined;
      if (variable) use.variable = variable;
      else this.current.uses.push(use);
    }
  }

  /** Ends the file, and gives the names that it binds. */
  finish(): ReadonlyMap<string, Variable> {
    const { bound, uses } = this.current;
    const free = new Map<string, Variable>();
    for (const use of uses) {
      use.variable = bound.get(use.text) ?? free.get(use.text) ?? { ...this.temporary(use.text), free: true };
      if (use.variable.free) free.set(use.text, use.variable);
    }
    return bound;
  }

  use(text: string, { start, end }: Span): NameExpr {
    const use: Use = { kind: "name", variable: UNRESOLVED, start, end, text };
    this.current.uses.push(use);
    return use;
  }

  /** The text of a name that `use` made. Its variable is not known until its function ends. */
  textOf(name: NameExpr): string {
    return (name as Partial<Use>).text ?? name.variable.name;
  }

  bind(name: string, scope = this.current): Variable {
    const known = scope.outer.get(name) ?? scope.bound.get(name);
    if (known) {
      known.reassigned = true;
      known.shared ||= known.depth !== scope.depth;
      return known;
    }
    const variable = this.temporary(name, scope.depth);
    scope.bound.set(name, variable);
    return variable;
  }

  declareOuter(name: string, global: boolean): void {
    const [file] = this.scopes as [Scope];
    const enclosing = this.scopes.slice(0, -1).filter(({ kind }) => kind === "function");
    const owner = global ? file : (enclosing.findLast(({ bound }) => bound.has(name)) ?? enclosing.at(-1) ?? file);
    if (owner !== this.current) this.current.outer.set(name, owner.bound.get(name) ?? this.bind(name, owner));
  }

  temporary(name = "", depth = this.current.depth): Variable {
    const slot = this.slotCounts[depth] ?? 0;
    this.slotCounts[depth] = slot + 1;
    return { name, depth, slot, free: false, reassigned: false, shared: false };
  }

  /** Resolves a comprehension's own variables among the uses from `first` on, except those that `keep` accepts. */
  claim(first: number, variables: ReadonlyMap<string, Variable>, keep: (use: Span) => boolean): void {
    const { uses } = this.current;
    for (const use of uses.splice(first)) {
      const variable = keep(use) ? undefined : variables.get(use.text);
      if (variable) use.variable = variable;
      else uses.push(use);
    }
  }
}
