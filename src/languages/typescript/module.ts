import type { FunctionExpr, Module } from "../form.js";
import { extensionOf } from "../index.js";
import { ParseError } from "../parse-error.js";
import { compiler, type Compiler } from "./compiler.js";
import { Context } from "./context.js";
import { lowerBody } from "./statements.js";

/** Octal literals and escapes: the compiler objects, but they are valid in a script. */
const LEGACY_SYNTAX = new Set([1121, 1487, 1488, 1489]);

function scriptKindOf(path: string): Compiler.ScriptKind {
  const { ScriptKind } = compiler();
  const extension = extensionOf(path);
  if (extension === "tsx") return ScriptKind.TSX;
  return extension.endsWith("ts") ? ScriptKind.TS : ScriptKind.JSX;
}

export function lowerTypeScript(text: string, path: string): Module {
  const ts = compiler();
  const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const source = ts.createSourceFile(path, text, options, false, scriptKindOf(path));
  const { parseDiagnostics } = source as unknown as { parseDiagnostics: Compiler.Diagnostic[] };
  const problem = parseDiagnostics.find(({ code }) => !LEGACY_SYNTAX.has(code));
  if (problem)
    throw new ParseError(
      ts.flattenDiagnosticMessageText(problem.messageText, " ").replace(/\.$/, ""),
      problem.start ?? 0,
    );
  const context = new Context(source);
  const body = lowerBody(context, source.statements);
  const main: FunctionExpr = { kind: "function", name: "", params: [], body, depth: 0, start: 0, end: text.length };
  return { language: "typescript", main, exports: context.exports, wildcards: context.wildcards };
}
