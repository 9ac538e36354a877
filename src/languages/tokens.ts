import { Nesting, ParseError } from "./parse-error.js";

/** A keyword or symbol is its own kind; other kinds are in angle brackets, such as `<name>`. */
export interface Token {
  readonly kind: string;
  readonly value: string;
  readonly start: number;
  readonly end: number;
}

/** A parser's place in a run of tokens. */
export abstract class TokenCursor {
  readonly nesting = new Nesting();
  abstract token: Token;
  /** Where the last consumed token ended. */
  previousEnd = 0;

  abstract peek(): Token;

  protected abstract advance(): Token;

  at(kind: string): boolean {
    return this.token.kind === kind;
  }

  /** For words that are keywords only where a name would make no sense. */
  atWord(word: string): boolean {
    return this.at("<name>") && this.token.value === word;
  }

  next(): Token {
    const { token } = this;
    if (token.end > token.start) this.previousEnd = token.end;
    this.token = this.advance();
    return token;
  }

  accept(kind: string): boolean {
    if (!this.at(kind)) return false;
    this.next();
    return true;
  }

  expect(kind: string): Token {
    return this.at(kind) ? this.next() : this.fail(describe(kind));
  }

  fail(expected: string): never {
    throw new ParseError(`expected ${expected}, found ${describe(this.token.kind)}`, this.token.start);
  }
}

function describe(kind: string): string {
  if (kind === "<name>") return "a name";
  return /^<\w/.test(kind) ? kind.replace(/[<{>]/g, "") : `'${kind}'`;
}
