/** Source text that cannot be lowered. The message never quotes a literal, which could be a credential. */
export class ParseError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
    this.name = "ParseError";
  }

  static unexpectedCharacter(text: string, offset: number): ParseError {
    return new ParseError(
      `unexpected character U+${text.charCodeAt(offset).toString(16).toUpperCase().padStart(4, "0")}`,
      offset,
    );
  }
}

/** Counts nesting, so that a pathological file is refused before it overflows the stack. */
export class Nesting {
  /** Set from the operator's limits before any file is parsed. */
  static limit = 500;
  private depth = 0;

  enter(offset: number): void {
    if (++this.depth > Nesting.limit) throw new ParseError(`nested deeper than the limit of ${Nesting.limit}`, offset);
  }

  leave(): void {
    this.depth--;
  }
}
