import type { Expr, Span, Stmt } from "../form.js";
import { TokenCursor, type Token } from "../tokens.js";
import { tokenize } from "./lexer.js";
import { Names } from "./names.js";

/** The rules that lead back to themselves. The parser's files reach them here, so no import circles back. */
export interface Grammar {
  readonly parseArithmetic: (cursor: Cursor) => Expr;
  readonly parseLogic: (cursor: Cursor) => Expr;
  readonly parseExpression: (cursor: Cursor) => Expr;
  readonly parseList: (cursor: Cursor, parseItem?: (cursor: Cursor) => Expr) => Expr;
  readonly parseLambda: (cursor: Cursor) => Expr;
  readonly parseBlock: (cursor: Cursor) => Stmt[];
}

/** What the parts of the Python parser share while they read one file. */
export class Cursor extends TokenCursor {
  token: Token;
  readonly names = new Names();
  readonly wildcards: string[] = [];
  private readonly tokens: readonly Token[];
  private index = 0;

  constructor(
    text: string,
    readonly grammar: Grammar,
  ) {
    super();
    this.tokens = tokenize(text);
    this.token = this.ahead(0);
  }

  ahead(distance: number): Token {
    return this.tokens[Math.min(this.index + distance, this.tokens.length - 1)] as Token;
  }

  peek(): Token {
    return this.ahead(1);
  }

  /** From `start` to the end of what has been read. */
  from(start: number): Span {
    return { start, end: this.previousEnd };
  }

  /** The kind of the first token ahead, outside any bracket, that is one of `kinds`. It looks no further than the line. */
  firstOutsideBrackets(kinds: readonly string[], from = 0): { kind: string; distance: number } {
    for (let distance = from, depth = 0; ; distance++) {
      const { kind } = this.ahead(distance);
      if ((depth === 0 && kinds.includes(kind)) || kind === "<newline>" || kind === "<end of file>")
        return { kind, distance };
      if ("([{".includes(kind)) depth++;
      else if (")]}".includes(kind)) depth--;
    }
  }

  protected advance(): Token {
    this.index++;
    return this.ahead(0);
  }
}
