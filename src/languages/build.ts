import type {
  AssignStmt,
  BranchStmt,
  CallExpr,
  ConstantExpr,
  ExitStmt,
  Expr,
  Literal,
  MemberExpr,
  NameExpr,
  OperationExpr,
  Operator,
  Span,
  Stmt,
  Variable,
} from "./form.js";

/** Constructors for the nodes that every front end makes. */

export function constant(value: Literal, { start, end }: Span): ConstantExpr {
  return { kind: "constant", value, start, end };
}

export function name(variable: Variable, { start, end }: Span): NameExpr {
  return { kind: "name", variable, start, end };
}

export function member(object: Expr, key: Expr | string | number, at: Span): MemberExpr {
  return {
    kind: "member",
    object,
    key: typeof key === "object" ? key : constant(key, at),
    start: at.start,
    end: at.end,
  };
}

export function call(callee: Expr, args: readonly Expr[], { start, end }: Span, style?: CallExpr["style"]): CallExpr {
  return { kind: "call", callee, args: args.map((value) => ({ value })), style, start, end };
}

export function operation(operator: Operator, operands: readonly Expr[], { start, end }: Span): OperationExpr {
  return { kind: "operation", operator, operands, start, end };
}

export function assign(target: NameExpr | MemberExpr, value: Expr, { start, end }: Span): AssignStmt {
  return { kind: "assign", targets: [target], values: [{ value }], start, end };
}

export function evaluate(value: Expr): Stmt {
  return { kind: "evaluate", value, start: value.start, end: value.end };
}

export function branch(test: Expr, then: readonly Stmt[], otherwise: readonly Stmt[], at: Span): BranchStmt {
  return { kind: "branch", test, then, otherwise, start: at.start, end: at.end };
}

export function exit(how: ExitStmt["how"], values: readonly Expr[], { start, end }: Span): ExitStmt {
  return { kind: "exit", how, values: values.map((value) => ({ value })), start, end };
}

/** `assert(test)` as the branch that it is. */
export function assertion(test: Expr, at: Span): BranchStmt {
  return branch(operation("not", [test], test), [exit("throw", [], at)], [], at);
}
