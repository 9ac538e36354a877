import { memoized } from "../analysis/memoized.js";
import type { Program } from "../analysis/program.js";
import type { Site, SourceFile } from "../analysis/source-file.js";
import type {
  AssignStmt,
  CallExpr,
  Expr,
  FunctionExpr,
  Module,
  NameExpr,
  Node,
  Span,
  Variable,
} from "../languages/form.js";
import { childrenOf, walk } from "../languages/walk.js";

const parentsIn = memoized((module: Module): ReadonlyMap<Node, Node> => {
  const parents = new Map<Node, Node>();
  walk(module.main, (node) => {
    for (const child of childrenOf(node)) parents.set(child, node);
    return true;
  });
  return parents;
});

export const encloses = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** The member's name in `a.name`. */
export function keyOf(node: Node | undefined): string | undefined {
  return node?.kind === "member" ? stringIn(node.key) : undefined;
}

export function stringIn(node: Node | undefined): string | undefined {
  return node?.kind === "constant" && typeof node.value === "string" ? node.value : undefined;
}

/** A parsed file, with the questions that building a fix asks of it. */
export class Code {
  readonly nodes: readonly Node[];
  private readonly parents: ReadonlyMap<Node, Node>;

  constructor(
    readonly file: SourceFile,
    readonly module: Module,
  ) {
    this.parents = parentsIn(module);
    this.nodes = [...this.parents.keys()];
  }

  static of(program: Program, path: string): Code | undefined {
    const [file, module] = [program.file(path), program.module(path)];
    return file && module && new Code(file, module);
  }

  get isPython(): boolean {
    return this.module.language === "python";
  }

  textOf({ start, end }: Span): string {
    return this.file.text.slice(start, end);
  }

  parentOf(node: Node): Node | undefined {
    return this.parents.get(node);
  }

  /** Innermost first. */
  around(node: Node): Node[] {
    const nodes: Node[] = [];
    for (let parent = this.parentOf(node); parent; parent = this.parentOf(parent)) nodes.push(parent);
    return nodes;
  }

  functionAround(node: Node): FunctionExpr {
    return this.around(node).find((outer) => outer.kind === "function") ?? this.module.main;
  }

  callAt({ start, end }: Span): CallExpr | undefined {
    return this.nodes.find(
      (node): node is CallExpr => node.kind === "call" && node.start === start && node.end === end,
    );
  }

  functionAt({ start, end }: Site): FunctionExpr | undefined {
    return this.nodes.find(
      (node): node is FunctionExpr => node.kind === "function" && node.start === start && node.end === end,
    );
  }

  /** The smallest node that holds a span. */
  nodeAt(span: Span): Node | undefined {
    return this.nodes.filter((node) => encloses(node, span)).sort((a, b) => a.end - a.start - (b.end - b.start))[0];
  }

  namesIn(span: Span): NameExpr[] {
    return this.nodes.filter((node): node is NameExpr => node.kind === "name" && encloses(span, node));
  }

  assignmentsTo(variable: Variable): AssignStmt[] {
    return this.nodes.filter(
      (node): node is AssignStmt =>
        node.kind === "assign" && node.targets.some((target) => target.kind === "name" && target.variable === variable),
    );
  }

  readsOf(variable: Variable): NameExpr[] {
    return this.nodes.filter((node): node is NameExpr => {
      if (node.kind !== "name" || node.variable !== variable) return false;
      const parent = this.parentOf(node);
      return !(parent?.kind === "assign" && parent.targets.includes(node));
    });
  }

  /** What a name is given, if it is given a value once. */
  valueOf(node: Expr): Expr | undefined {
    const [only, other] = node.kind === "name" ? this.assignmentsTo(node.variable) : [];
    return only && !other && only.targets.length === 1 ? only.values[0]?.value : undefined;
  }

  /** `wanted`, or its like if the file has a variable of that name. */
  freshName(wanted: string): string {
    const taken = new Set(
      this.nodes.flatMap((node) => {
        if (node.kind === "function") return node.params.map(({ variable }) => variable.name);
        return node.kind === "name" || node.kind === "import" ? node.variable.name : [];
      }),
    );
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}${count}`;
    return name;
  }

  /** The whole lines that a span is on, with the last one's line break. */
  linesOf({ start, end }: Span): Span {
    const { lines } = this.file;
    return {
      start: lines.startOf(lines.lineAt(start)),
      end: lines.startOf(lines.lineAt(Math.max(start, end - 1)) + 1),
    };
  }

  indentAt({ start }: Span): string {
    return /^[ \t]*/.exec(this.file.lines.textOf(this.file.lines.lineAt(start)))?.[0] ?? "";
  }
}
