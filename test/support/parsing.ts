import fc from "fast-check";
import { ParseError } from "../../src/languages/parse-error.js";
import { LineIndex } from "../../src/languages/text.js";

/** Where and why `parse` refuses the text. Any error but a `ParseError` is thrown on. */
export function errorLine(parse: (text: string) => unknown, text: string) {
  try {
    parse(text);
    return undefined;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return { line: new LineIndex(text).lineAt(error.offset), message: error.message };
  }
}

/** The text with a few stretches cut out, repeated or replaced. */
export function mutationsOf(text: string) {
  const edit = fc.tuple(
    fc.nat(text.length),
    fc.nat(12),
    fc.oneof(
      fc.string({ unit: "binary-ascii", maxLength: 3 }),
      fc.nat(text.length).map((at) => text.slice(at, at + 8)),
    ),
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce((mutated, [at, cut, added]) => mutated.slice(0, at) + added + mutated.slice(at + cut), text),
    );
}
