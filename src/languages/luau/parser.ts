import { ParseError } from "../parse-error.js";
import type * as Ast from "./ast.js";
import { ExpressionParser } from "./expression-parser.js";

const BLOCK_ENDS = new Set(["end", "else", "elseif", "until", "<end of file>"]);
const COMPOUND_OPERATORS = new Set(["+=", "-=", "*=", "/=", "//=", "%=", "^=", "..="]);
const ASSIGNABLE = new Set(["Identifier", "MemberExpression", "IndexExpression"]);

export function isCall(expression: Ast.Expression): expression is Ast.Call {
  return expression.type.endsWith("CallExpression");
}

class Parser extends ExpressionParser {
  chunk(): Ast.Chunk {
    const body = this.block();
    if (!this.lexer.at("<end of file>")) this.lexer.fail("a statement");
    return { type: "Chunk", body, range: [0, this.lexer.text.length] };
  }

  protected block(): Ast.Statement[] {
    const { lexer } = this;
    lexer.nesting.enter(lexer.token.start);
    const body: Ast.Statement[] = [];
    while (!BLOCK_ENDS.has(lexer.token.kind)) {
      if (lexer.accept(";")) continue;
      const statement = this.statement();
      if (statement) body.push(statement);
      if (statement?.type !== "ReturnStatement") continue;
      lexer.accept(";");
      break;
    }
    lexer.nesting.leave();
    return body;
  }

  /** Returns nothing for a statement that only declares types. */
  private statement(): Ast.Statement | undefined {
    const { lexer } = this;
    const { start } = lexer.token;
    this.attributes();
    switch (lexer.token.kind) {
      case "local":
        lexer.next();
        return this.local(start);
      case "function":
        return this.functionStatement(start);
      case "if":
        return this.ifStatement(start);
      case "for":
        return this.forStatement(start);
      case "while":
        lexer.next();
        return { type: "WhileStatement", condition: this.expression(), body: this.doBlock(), range: this.from(start) };
      case "do":
        return { type: "DoStatement", body: this.doBlock(), range: this.from(start) };
      case "repeat": {
        lexer.next();
        const body = this.block();
        lexer.expect("until");
        return { type: "RepeatStatement", condition: this.expression(), body, range: this.from(start) };
      }
      case "return": {
        lexer.next();
        const values = BLOCK_ENDS.has(lexer.token.kind) || lexer.at(";") ? [] : this.expressions();
        return { type: "ReturnStatement", arguments: values, range: this.from(start) };
      }
      case "break":
        lexer.next();
        return { type: "BreakStatement", range: this.from(start) };
      default:
        return this.expressionStatement(start);
    }
  }

  private doBlock(): Ast.Statement[] {
    this.lexer.expect("do");
    const body = this.block();
    this.lexer.expect("end");
    return body;
  }

  private local(start: number): Ast.Statement {
    if (this.lexer.accept("function")) return this.functionBody(start, this.identifier(), true);
    const variables = this.commaList(() => this.binding());
    const init = this.lexer.accept("=") ? this.expressions() : [];
    return { type: "LocalStatement", variables, init, range: this.from(start) };
  }

  private functionStatement(start: number): Ast.Statement {
    const { lexer } = this;
    lexer.next();
    const nameStart = lexer.token.start;
    let name: Ast.Identifier | Ast.MemberExpression = this.identifier();
    while (lexer.at(".")) name = this.memberOf(name, nameStart);
    if (lexer.at(":")) name = this.memberOf(name, nameStart);
    return this.functionBody(start, name, false);
  }

  private ifStatement(start: number): Ast.Statement {
    const { lexer } = this;
    const clauses: Ast.Clause[] = [];
    do {
      const keyword = lexer.next();
      const condition = this.expression();
      lexer.expect("then");
      const type = keyword.kind === "if" ? "IfClause" : "ElseifClause";
      clauses.push({ type, condition, body: this.block(), range: this.from(keyword.start) });
    } while (lexer.at("elseif"));
    if (lexer.at("else")) {
      const keyword = lexer.next();
      clauses.push({ type: "ElseClause", body: this.block(), range: this.from(keyword.start) });
    }
    lexer.expect("end");
    return { type: "IfStatement", clauses, range: this.from(start) };
  }

  private forStatement(start: number): Ast.Statement {
    const { lexer } = this;
    lexer.next();
    const variable = this.binding();
    if (lexer.accept("=")) {
      const first = this.expression();
      lexer.expect(",");
      const end = this.expression();
      const step = lexer.accept(",") ? this.expression() : null;
      return {
        type: "ForNumericStatement",
        variable,
        start: first,
        end,
        step,
        body: this.doBlock(),
        range: this.from(start),
      };
    }
    const variables = [variable, ...(lexer.accept(",") ? this.commaList(() => this.binding()) : [])];
    lexer.expect("in");
    return {
      type: "ForGenericStatement",
      variables,
      iterators: this.expressions(),
      body: this.doBlock(),
      range: this.from(start),
    };
  }

  private expressionStatement(start: number): Ast.Statement | undefined {
    const { lexer } = this;
    if (!lexer.at("<name>") && !lexer.at("(")) lexer.fail("a statement");
    const first = this.suffixedExpression();
    if (lexer.at("=") || lexer.at(",")) {
      const others = lexer.accept(",") ? this.commaList(() => this.suffixedExpression()) : [];
      const variables = [first, ...others].map((target) => this.assignable(target));
      lexer.expect("=");
      return { type: "AssignmentStatement", variables, init: this.expressions(), range: this.from(start) };
    }
    if (COMPOUND_OPERATORS.has(lexer.token.kind)) {
      const operator = lexer.next().kind.slice(0, -1);
      return {
        type: "CompoundAssignment",
        operator,
        variable: this.assignable(first),
        value: this.expression(),
        range: this.from(start),
      };
    }
    if (isCall(first)) return { type: "CallStatement", expression: first, range: this.from(start) };
    return this.contextualStatement(first.type === "Identifier" ? first.name : "", start);
  }

  private assignable(target: Ast.Expression): Ast.Expression {
    if (!ASSIGNABLE.has(target.type)) throw new ParseError("cannot assign to this expression", target.range[0]);
    return target;
  }

  /** A statement that starts with a word which is also a valid name. */
  private contextualStatement(word: string, start: number): Ast.Statement | undefined {
    const { lexer } = this;
    if (word === "continue") return { type: "ContinueStatement", range: this.from(start) };
    if (word === "const") return this.local(start);
    if (word === "export") {
      if (lexer.at("function")) return this.local(start);
      if (lexer.accept("local")) return this.local(start);
      return this.contextualStatement(lexer.expect("<name>").value, start);
    }
    if (word === "type") this.typeAlias(start);
    else if (word === "declare") this.declaration();
    else lexer.fail("an assignment or a call");
    return undefined;
  }

  private typeAlias(start: number): void {
    const { lexer, types } = this;
    if (lexer.accept("function")) {
      this.functionBody(start, this.identifier(), true);
      return;
    }
    lexer.expect("<name>");
    types.parameters();
    lexer.expect("=");
    types.type();
  }

  /** What follows `declare` in a definition file. */
  private declaration(): void {
    const { lexer } = this;
    if (lexer.at("function")) {
      this.signature();
      return;
    }
    const word = lexer.expect("<name>").value;
    if (lexer.at(":")) {
      this.types.annotation();
      return;
    }
    if (word === "extern") lexer.expect("<name>");
    lexer.expect("<name>");
    if (lexer.atWord("extends")) {
      lexer.next();
      lexer.expect("<name>");
    }
    if (lexer.atWord("with")) lexer.next();
    while (!lexer.accept("end")) {
      this.attributes();
      if (lexer.at("function")) this.signature();
      else this.types.field();
    }
  }

  private signature(): void {
    this.lexer.expect("function");
    this.lexer.expect("<name>");
    this.types.parameters();
    this.types.list();
    this.types.annotation();
  }
}

export function parseLuau(text: string): Ast.Chunk {
  return new Parser(text).chunk();
}
