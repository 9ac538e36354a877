import type { Expr, Span, Stmt, Variable } from "../form.js";
import { Nesting } from "../parse-error.js";
import { Scopes } from "../scope.js";
import { compiler, type Compiler } from "./compiler.js";

/** The steps that lead back to themselves. The files that they are made of reach them here, so no import circles back. */
export interface Lowering {
  readonly lowerExpression: (context: Context, node: Compiler.Expression, name?: string) => Expr;
  readonly lowerKey: (context: Context, name: Compiler.PropertyName) => Expr;
  readonly lowerBody: (
    context: Context,
    nodes: readonly Compiler.Statement[],
    exports?: Map<string, Variable>,
  ) => Stmt[];
}

/** What the lowering of one TypeScript or JavaScript file shares. */
export class Context {
  readonly ts = compiler();
  readonly scopes = new Scopes();
  readonly nesting = new Nesting();
  readonly exports = new Map<string, Variable>();
  readonly wildcards: string[] = [];

  constructor(
    readonly source: Compiler.SourceFile,
    readonly lowering: Lowering,
  ) {}

  span(node: Compiler.Node): Span {
    return { start: node.getStart(this.source), end: node.end };
  }

  hasModifier(node: Compiler.Node, kind: Compiler.SyntaxKind): boolean {
    return (
      (node as { modifiers?: readonly Compiler.Node[] }).modifiers?.some((modifier) => modifier.kind === kind) ?? false
    );
  }

  /** The text of a property's name, unless it is computed. */
  nameOf(name: Compiler.Node | undefined): string {
    return name && "text" in name ? String(name.text) : "";
  }
}
