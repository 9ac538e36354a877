import * as build from "../build.js";
import type { Expr, Span, Stmt } from "../form.js";
import type { Cursor } from "./cursor.js";
import { parseArithmetic, parseExpression, parseList } from "./expressions.js";

const BITWISE_OR_PRECEDENCE = 1;

/** `match` is a keyword only at the head of a block of cases. */
export function atMatch(cursor: Cursor): boolean {
  if (!cursor.atWord("match")) return false;
  const { distance } = cursor.firstOutsideBrackets([]);
  return cursor.ahead(distance - 1).kind === ":";
}

/** Reads a pattern as the test that it makes of `subject`, and adds the names that it captures to `captures`. */
class Patterns {
  readonly captures: Stmt[] = [];

  constructor(private readonly cursor: Cursor) {}

  /** Patterns between commas, up to one of `closers`. Only a lone one is more to us than an unknown test. */
  list(subject: Expr, closers: readonly string[], key?: (index: number) => Expr | number): Expr {
    const { cursor } = this;
    const { start } = cursor.token;
    const lone = !key && cursor.firstOutsideBrackets([",", ...closers]).kind !== ",";
    const tests: Expr[] = [];
    while (!closers.includes(cursor.token.kind)) {
      const whole = lone || cursor.accept("*") || cursor.accept("**");
      tests.push(
        this.alternatives(whole ? subject : build.member(subject, key?.(tests.length) ?? tests.length, cursor.token)),
      );
      if (!cursor.accept(",")) break;
    }
    const at = cursor.from(start);
    const all = tests.filter((test) => test.kind !== "constant");
    return lone && tests[0]
      ? tests[0]
      : all.reduce(
          (left, right) => ({ kind: "logical", operator: "and", left, right, ...at }),
          build.operation("unknown", [], at),
        );
  }

  private alternatives(subject: Expr): Expr {
    const { cursor } = this;
    const { start } = cursor.token;
    cursor.nesting.enter(start);
    let test = this.single(subject);
    while (cursor.accept("|"))
      test = { kind: "logical", operator: "or", left: test, right: this.single(subject), ...cursor.from(start) };
    if (cursor.accept("as")) this.capture(subject);
    cursor.nesting.leave();
    return test;
  }

  private capture(subject: Expr): Expr {
    const name = this.cursor.expect("<name>");
    this.captures.push(build.assign(build.name(this.cursor.names.bind(name.value), name), subject, name));
    return build.constant(true, name);
  }

  private bracketed(subject: Expr, closer: string, key?: (index: number) => Expr | number): Expr {
    const test = this.list(subject, [closer], key);
    this.cursor.expect(closer);
    return test;
  }

  private keyBefore(separator: string, key: Expr): Expr {
    this.cursor.expect(separator);
    return key;
  }

  private single(subject: Expr): Expr {
    const { cursor } = this;
    const { start } = cursor.token;
    if (cursor.accept("(")) return this.bracketed(subject, ")");
    if (cursor.accept("[")) return this.bracketed(subject, "]", (index) => index);
    if (cursor.accept("{")) return this.bracketed(subject, "}", () => this.keyBefore(":", parseArithmetic(cursor)));
    if (!cursor.at("<name>"))
      return build.operation("==", [subject, parseArithmetic(cursor, BITWISE_OR_PRECEDENCE)], cursor.from(start));
    if (cursor.peek().kind !== "." && cursor.peek().kind !== "(") return this.capture(subject);
    let value: Expr = cursor.names.use(cursor.token.value, cursor.next());
    while (cursor.accept(".")) value = build.member(value, cursor.expect("<name>").value, cursor.from(start));
    if (!cursor.accept("(")) return build.operation("==", [subject, value], cursor.from(start));
    return this.bracketed(subject, ")", (index) =>
      cursor.peek().kind === "=" ? this.keyBefore("=", build.constant(cursor.token.value, cursor.next())) : index,
    );
  }
}

export function parseMatch(cursor: Cursor): Stmt[] {
  const { start } = cursor.next();
  const value = parseList(cursor);
  const subject = value.kind === "name" ? value : build.name(cursor.names.temporary(), value);
  for (const kind of [":", "<newline>", "<indent>"]) cursor.expect(kind);
  const cases: { test: Expr; body: Stmt[]; at: Span }[] = [];
  while (!cursor.accept("<dedent>")) {
    const keyword = cursor.atWord("case") ? cursor.next() : cursor.fail("'case'");
    const patterns = new Patterns(cursor);
    let test = patterns.list(subject, [":", "if"]);
    const guarded = cursor.accept("if");
    if (guarded) {
      const guard = parseExpression(cursor);
      test = {
        kind: "logical",
        operator: "and",
        left: test,
        right: { kind: "sequence", body: patterns.captures, value: guard, start: guard.start, end: guard.end },
        ...cursor.from(keyword.start),
      };
    }
    cases.push({
      test,
      body: [...patterns.captures, ...cursor.grammar.parseBlock(cursor)],
      at: cursor.from(keyword.start),
    });
  }
  const chain = cases.reduceRight<Stmt[]>(
    (otherwise, { test, body, at }) => (test.kind === "constant" ? body : [build.branch(test, body, otherwise, at)]),
    [],
  );
  return subject === value ? chain : [build.assign(subject, value, { start, end: value.end }), ...chain];
}
