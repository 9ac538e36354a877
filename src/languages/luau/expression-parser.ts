import type * as Ast from "./ast.js";
import { Lexer } from "./lexer.js";
import { TypeSyntax } from "./type-syntax.js";

/** Left and right binding power. */
const PRECEDENCE = new Map<string, readonly [number, number]>([
  ["or", [1, 1]],
  ["and", [2, 2]],
  ...["<", "<=", ">", ">=", "==", "~="].map((operator) => [operator, [3, 3]] as const),
  ["..", [5, 4]],
  ...["+", "-"].map((operator) => [operator, [6, 6]] as const),
  ...["*", "/", "//", "%"].map((operator) => [operator, [7, 7]] as const),
  ["^", [10, 9]],
]);
const UNARY_PRECEDENCE = 8;

export abstract class ExpressionParser {
  protected readonly lexer: Lexer;
  protected readonly types: TypeSyntax;

  constructor(text: string) {
    this.lexer = new Lexer(text);
    this.types = new TypeSyntax(this.lexer, () => this.expression());
  }

  protected abstract block(): Ast.Statement[];

  protected from(start: number): [number, number] {
    return [start, this.lexer.previousEnd];
  }

  protected identifier(): Ast.Identifier {
    const { value, start, end } = this.lexer.expect("<name>");
    return { type: "Identifier", name: value, range: [start, end] };
  }

  protected binding(): Ast.Identifier {
    const identifier = this.identifier();
    this.types.annotation();
    return identifier;
  }

  protected commaList<T>(parse: () => T): T[] {
    const items = [parse()];
    while (this.lexer.accept(",")) items.push(parse());
    return items;
  }

  protected expressions(): Ast.Expression[] {
    return this.commaList(() => this.expression());
  }

  protected expression(limit = 0): Ast.Expression {
    const { lexer } = this;
    const { start, kind } = lexer.token;
    lexer.nesting.enter(start);
    let left: Ast.Expression;
    if (kind === "not" || kind === "-" || kind === "#") {
      lexer.next();
      const argument = this.expression(UNARY_PRECEDENCE);
      left = { type: "UnaryExpression", operator: kind, argument, range: this.from(start) };
    } else {
      left = this.simpleExpression();
      while (lexer.accept("::")) this.types.type();
    }
    for (
      let power = PRECEDENCE.get(lexer.token.kind);
      power && power[0] > limit;
      power = PRECEDENCE.get(lexer.token.kind)
    ) {
      const operator = lexer.next().kind;
      const right = this.expression(power[1]);
      left =
        operator === "and" || operator === "or"
          ? { type: "LogicalExpression", operator, left, right, range: this.from(start) }
          : { type: "BinaryExpression", operator, left, right, range: this.from(start) };
    }
    lexer.nesting.leave();
    return left;
  }

  /** `@native` and `@[deprecated { ... }]` */
  protected attributes(): void {
    const { lexer } = this;
    while (lexer.accept("@")) {
      if (lexer.accept("[")) {
        this.commaList(() => this.suffixedExpression());
        lexer.expect("]");
      } else lexer.expect("<name>");
    }
  }

  protected functionBody(
    start: number,
    identifier: Ast.FunctionDeclaration["identifier"],
    isLocal: boolean,
  ): Ast.FunctionDeclaration {
    const { lexer, types } = this;
    types.parameters();
    lexer.expect("(");
    const parameters: Ast.FunctionDeclaration["parameters"] = [];
    if (!lexer.at(")")) {
      do {
        parameters.push(lexer.at("...") ? this.vararg() : this.identifier());
        types.annotation();
      } while (parameters.at(-1)?.type === "Identifier" && lexer.accept(","));
    }
    lexer.expect(")");
    types.annotation();
    const body = this.block();
    lexer.expect("end");
    return { type: "FunctionDeclaration", identifier, isLocal, parameters, body, range: this.from(start) };
  }

  protected memberOf(base: Ast.Expression, start: number): Ast.MemberExpression {
    const indexer = this.lexer.next().kind === ":" ? ":" : ".";
    const identifier = this.identifier();
    return { type: "MemberExpression", indexer, identifier, base, range: this.from(start) };
  }

  protected suffixedExpression(): Ast.Expression {
    const { lexer } = this;
    const { start } = lexer.token;
    let base: Ast.Expression;
    if (lexer.accept("(")) {
      base = this.expression();
      lexer.expect(")");
    } else base = lexer.at("<name>") ? this.identifier() : lexer.fail("an expression");
    for (;;) {
      if (lexer.at(".")) base = this.memberOf(base, start);
      else if (lexer.at(":")) {
        base = this.memberOf(base, start);
        this.instantiation();
        base = this.call(base, start) ?? lexer.fail("arguments");
      } else if (lexer.accept("[")) {
        const index = this.expression();
        lexer.expect("]");
        base = { type: "IndexExpression", base, index, range: this.from(start) };
      } else if (!this.instantiation()) {
        const call = this.call(base, start);
        if (!call) return base;
        base = call;
      }
    }
  }

  /** `f<<T>>` */
  private instantiation(): boolean {
    const { lexer } = this;
    if (!lexer.at("<") || lexer.peek().kind !== "<") return false;
    lexer.next();
    this.types.arguments();
    lexer.expectClosingAngle();
    return true;
  }

  private call(base: Ast.Expression, start: number): Ast.Call | undefined {
    const { lexer } = this;
    if (lexer.at("{")) return { type: "TableCallExpression", base, arguments: this.table(), range: this.from(start) };
    if (lexer.at("<string>"))
      return { type: "StringCallExpression", base, argument: this.string(), range: this.from(start) };
    if (!lexer.accept("(")) return undefined;
    const list = lexer.at(")") ? [] : this.expressions();
    lexer.expect(")");
    return { type: "CallExpression", base, arguments: list, range: this.from(start) };
  }

  private simpleExpression(): Ast.Expression {
    const { lexer } = this;
    const { kind, start, end } = lexer.token;
    switch (kind) {
      case "<number>":
        return {
          type: "NumericLiteral",
          value: Number(lexer.next().value),
          raw: lexer.text.slice(start, end),
          range: [start, end],
        };
      case "true":
      case "false":
        return { type: "BooleanLiteral", value: kind === "true", raw: lexer.next().value, range: [start, end] };
      case "nil":
        return { type: "NilLiteral", value: null, raw: lexer.next().value, range: [start, end] };
      case "<string>":
        return this.string();
      case "<text>":
      case "<text{>":
        return this.interpolatedString();
      case "...":
        return this.vararg();
      case "{":
        return this.table();
      case "if":
        return this.ifExpression();
      case "@":
      case "function":
        this.attributes();
        lexer.expect("function");
        return this.functionBody(start, null, false);
      default:
        return this.suffixedExpression();
    }
  }

  private vararg(): Ast.VarargLiteral {
    const { start, end } = this.lexer.next();
    return { type: "VarargLiteral", value: "...", raw: "...", range: [start, end] };
  }

  private string(): Ast.StringLiteral {
    const { value, start, end } = this.lexer.next();
    return { type: "StringLiteral", value, raw: this.lexer.text.slice(start, end), range: [start, end] };
  }

  private interpolatedString(): Ast.Expression {
    const { lexer } = this;
    const { start } = lexer.token;
    const parts: Ast.Expression[] = [];
    while (lexer.at("<text{>")) parts.push(this.string(), this.expression());
    if (!lexer.at("<text>")) lexer.fail("'}'");
    parts.push(this.string());
    return { type: "InterpolatedString", parts, range: this.from(start) };
  }

  private ifExpression(): Ast.Expression {
    const { lexer } = this;
    const { start } = lexer.next();
    lexer.nesting.enter(start);
    const condition = this.expression();
    lexer.expect("then");
    const consequent = this.expression();
    const chained = lexer.at("elseif");
    if (!chained) lexer.expect("else");
    const alternate = chained ? this.ifExpression() : this.expression();
    lexer.nesting.leave();
    return { type: "IfExpression", condition, consequent, alternate, range: this.from(start) };
  }

  private table(): Ast.TableConstructor {
    const { lexer } = this;
    const { start } = lexer.expect("{");
    const fields: Ast.TableField[] = [];
    while (!lexer.at("}")) {
      fields.push(this.field());
      if (!lexer.accept(",") && !lexer.accept(";")) break;
    }
    lexer.expect("}");
    return { type: "TableConstructorExpression", fields, range: this.from(start) };
  }

  private field(): Ast.TableField {
    const { lexer } = this;
    const { start } = lexer.token;
    if (lexer.accept("[")) {
      const key = this.expression();
      lexer.expect("]");
      lexer.expect("=");
      return { type: "TableKey", key, value: this.expression(), range: this.from(start) };
    }
    if (lexer.at("<name>") && lexer.peek().kind === "=") {
      const key = this.identifier();
      lexer.next();
      return { type: "TableKeyString", key, value: this.expression(), range: this.from(start) };
    }
    return { type: "TableValue", value: this.expression(), range: this.from(start) };
  }
}
