import type { Lexer } from "./lexer.js";

/** Checks Luau's type syntax and drops it: an annotation proves nothing about a value at run time. */
export class TypeSyntax {
  constructor(
    private readonly lexer: Lexer,
    private readonly skipExpression: () => unknown,
  ) {}

  /** `: Type`, if it is there. */
  annotation(): void {
    if (this.lexer.accept(":")) this.type();
  }

  /** `<T, U = string, V...>`, if it is there. */
  parameters(): void {
    const { lexer } = this;
    if (!lexer.accept("<")) return;
    do {
      lexer.expect("<name>");
      lexer.accept("...");
      if (lexer.accept("=")) this.type();
    } while (lexer.accept(","));
    lexer.expectClosingAngle();
  }

  /** `<string, (number, ...any)>` */
  arguments(): void {
    const { lexer } = this;
    lexer.expect("<");
    if (!lexer.at(">") && !lexer.at(">=")) {
      do this.type();
      while (lexer.accept(","));
    }
    lexer.expectClosingAngle();
  }

  /** A type or a type pack. */
  type(): void {
    const { lexer } = this;
    lexer.nesting.enter(lexer.token.start);
    lexer.accept("...");
    if (!lexer.accept("|")) lexer.accept("&");
    do {
      this.simpleType();
      while (lexer.accept("?"));
    } while (lexer.accept("|") || lexer.accept("&"));
    lexer.nesting.leave();
  }

  /** `(a: T, ...U)` */
  list(): void {
    const { lexer } = this;
    lexer.expect("(");
    if (!lexer.at(")")) {
      do {
        if ((lexer.at("<name>") || lexer.at("...")) && lexer.peek().kind === ":") {
          lexer.next();
          lexer.next();
        }
        if (!lexer.at("...") || lexer.peek().kind !== ")") this.type();
        else lexer.next();
      } while (lexer.accept(","));
    }
    lexer.expect(")");
  }

  /** One member of a table type or of a declared class. */
  field(): void {
    const { lexer } = this;
    if ((lexer.atWord("read") || lexer.atWord("write")) && ["<name>", "["].includes(lexer.peek().kind)) lexer.next();
    if (lexer.accept("[")) {
      this.type();
      lexer.expect("]");
      lexer.expect(":");
    } else if (lexer.at("<name>") && lexer.peek().kind === ":") {
      lexer.next();
      lexer.next();
    }
    this.type();
  }

  private simpleType(): void {
    const { lexer } = this;
    if (["nil", "true", "false", "<string>", "<text>"].includes(lexer.token.kind)) lexer.next();
    else if (lexer.at("<name>")) this.namedType();
    else if (lexer.accept("{")) this.tableType();
    else if (lexer.at("(") || lexer.at("<")) {
      this.parameters();
      this.list();
      if (lexer.accept("->")) this.type();
    } else lexer.fail("a type");
  }

  private namedType(): void {
    const { lexer } = this;
    if (lexer.next().value === "typeof" && lexer.accept("(")) {
      this.skipExpression();
      lexer.expect(")");
      return;
    }
    if (lexer.accept(".")) lexer.expect("<name>");
    if (lexer.at("<")) this.arguments();
    else lexer.accept("...");
  }

  private tableType(): void {
    const { lexer } = this;
    while (!lexer.at("}")) {
      this.field();
      if (!lexer.accept(",") && !lexer.accept(";")) break;
    }
    lexer.expect("}");
  }
}
