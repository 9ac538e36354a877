import type { Expr } from "../languages/form.js";
import type { Code } from "../review/code.js";

/** Writes new code as the file round it is written. */

const countOf = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

export function indentUnit({ file, isPython }: Code): string {
  return (
    /[{:)n] *\n(\t| +)(?=[^\s*])/.exec(file.text)?.[1] ?? (isPython ? "    " : file.language === "luau" ? "\t" : "  ")
  );
}

export function semicolon({ file: { text, language } }: Code): string {
  return language === "typescript" && /;[ \t]*$/m.test(text) ? ";" : "";
}

export function literal({ file: { text } }: Code, value: string): string {
  const double = JSON.stringify(value);
  const prefersSingle = countOf(text, /[\s(]'[\w/.@]/g) > countOf(text, /[\s(]"[\w/.@]/g);
  return prefersSingle && !value.includes("'") ? `'${double.slice(1, -1).replaceAll('\\"', '"')}'` : double;
}

/** Text and the values pasted into it, in order. */
export type Pieces = readonly (string | Expr)[];

export function inBackticks(text: string): string {
  return text.replace(/[\\`]|\$(?=\{)/g, "\\$&");
}

/** An expression that joins pieces. `spell` gives a value's code, and `isText` says that it needs no conversion. */
export function joined(
  code: Code,
  pieces: Pieces,
  spell: (hole: Expr) => string,
  isText: (hole: Expr) => boolean,
): string {
  const asText = (hole: Expr): string =>
    isText(hole) ? spell(hole) : `${code.isPython ? "str" : "String"}(${spell(hole)})`;
  const [only = "", second] = pieces;
  if (second === undefined) return typeof only === "string" ? literal(code, only) : asText(only);
  if (!code.isPython)
    return `\`${pieces.map((piece) => (typeof piece === "string" ? inBackticks(piece) : `\${${spell(piece)}}`)).join("")}\``;
  const fitsInBraces = pieces.every((piece) => typeof piece === "string" || /^[\w.]+$/.test(spell(piece)));
  if (!fitsInBraces)
    return pieces
      .map((piece) => (typeof piece === "string" ? literal(code, piece) : `str(${spell(piece)})`))
      .join(" + ");
  const parts = pieces.map((piece) =>
    typeof piece === "string" ? piece.replace(/[{}]/g, "$&$&") : `{${spell(piece)}}`,
  );
  return `f${literal(code, parts.join(""))}`;
}

/** `if (test) throw …`, as lines. */
export function raising(code: Code, test: string, message: string): string[] {
  const text = literal(code, message);
  return code.isPython
    ? [`if ${test}:`, `${indentUnit(code)}raise ValueError(${text})`]
    : [`if (${test}) throw new Error(${text})${semicolon(code)}`];
}

export function declaring(code: Code, name: string, value: string): string {
  return code.isPython ? `${name} = ${value}` : `const ${name} = ${value}${semicolon(code)}`;
}
