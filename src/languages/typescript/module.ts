import { createRequire } from "node:module";
import type { FunctionExpr, Module } from "../form.js";
import { ParseError } from "../parse-error.js";
import { compiler, type Compiler } from "./compiler.js";
import { Context } from "./context.js";
import { lowerExpression, lowerKey } from "./expressions.js";
import { parseScript, scriptOf } from "./source.js";
import { lowerBody } from "./statements.js";

/** Octal literals and escapes: the compiler objects, but they are valid in a script. */
const LEGACY_SYNTAX = new Set([1121, 1487, 1488, 1489]);

const COMPONENT = /\bcomponent(?= +[A-Z]\w*\s*\()/g;

type RemoveTypes = (text: string, options: { all: boolean }) => { toString(): string };

function errorIn(source: Compiler.SourceFile): Compiler.Diagnostic | undefined {
  const { parseDiagnostics } = source as unknown as { parseDiagnostics: Compiler.Diagnostic[] };
  return parseDiagnostics.find(({ code }) => !LEGACY_SYNTAX.has(code));
}

/** Flow's own parser turns its annotations into spaces, so offsets are kept. Nothing if the text is not Flow either. */
function parseFlow(text: string, path: string): Compiler.SourceFile | undefined {
  const removeTypes = createRequire(import.meta.url)("flow-remove-types") as RemoveTypes;
  let plain: string;
  try {
    plain = removeTypes(text, { all: true }).toString().replace(COMPONENT, "function ");
  } catch {
    return undefined;
  }
  const source = parseScript({ text: plain, dialect: "js" }, path);
  return errorIn(source) ? undefined : source;
}

function parse(text: string, path: string): Compiler.SourceFile {
  const script = scriptOf(text, path);
  const source = parseScript(script, path);
  const error = errorIn(source);
  if (!error) return source;
  const flow = script.dialect === "js" ? parseFlow(script.text, path) : undefined;
  if (flow) return flow;
  const message = compiler().flattenDiagnosticMessageText(error.messageText, " ");
  throw new ParseError(message.replace(/\.$/, ""), error.start ?? 0);
}

export function lowerTypeScript(text: string, path: string): Module {
  const source = parse(text, path);
  const context = new Context(source, { lowerExpression, lowerKey, lowerBody });
  const body = lowerBody(context, source.statements);
  const main: FunctionExpr = { kind: "function", name: "", params: [], body, depth: 0, start: 0, end: text.length };
  return { language: "typescript", main, exports: context.exports, wildcards: context.wildcards };
}
