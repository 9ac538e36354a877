import type { FunctionExpr, Node, Span, Stmt } from "../languages/form.js";
import { encloses, type Code } from "../review/code.js";
import { edited, inserting, replacing, type Edit } from "./patch.js";
import { indentUnit, semicolon } from "./style.js";

/** Puts statements before others. */

const STATEMENTS = new Set(["assign", "evaluate", "import", "branch", "loop", "block", "try", "exit"]);
const BEFORE_STATEMENT = /^\s*(?:(?:export\s+)?(?:const|let|var)\s+|local\s+|(?:async\s+)?with\s+)?$/;

export const isStatement = (node: Node): node is Stmt => STATEMENTS.has(node.kind);

export const indented = (lines: readonly string[], indent: string): string =>
  lines.map((line) => `${line && indent}${line}\n`).join("");

/** Whether a statement starts its line, and a new line before it would be in the same block. */
export function standsAlone(code: Code, statement: Stmt): boolean {
  const { start } = code.linesOf(statement);
  if (!BEFORE_STATEMENT.test(code.textOf({ start, end: statement.start }))) return false;
  if (/^\s*(?:elif|elseif|else)\b/.test(code.textOf({ start, end: statement.end }))) return false;
  if (code.module.language !== "typescript") return true;
  const before = code
    .textOf({ start: Math.max(0, start - 200), end: start })
    .replace(/\/\/.*$/gm, "")
    .trimEnd();
  const isFirstOf = (body: readonly Stmt[]): boolean => body[0]?.start === statement.start;
  const parent = code.parentOf(statement);
  const opensBody =
    parent?.kind === "branch"
      ? isFirstOf(parent.then) || isFirstOf(parent.otherwise)
      : parent?.kind === "loop" && isFirstOf(parent.body);
  return opensBody ? /[{:]$/.test(before) : !/=>\s*\(?$/.test(before);
}

/** The statement that evaluates a node each time that it runs. */
export function statementOf(code: Code, node: Node): Stmt | undefined {
  if (isStatement(node)) return node;
  const outer = code.around(node);
  const index = outer.findIndex(isStatement);
  const isSometimes = (each: Node): boolean =>
    each.kind === "function" ||
    (each.kind === "conditional" && !encloses(each.test, node)) ||
    (each.kind === "logical" && !encloses(each.left, node));
  const statement = outer[index] as Stmt | undefined;
  return outer.slice(0, index).some(isSometimes) || (statement?.kind === "loop" && !statement.over)
    ? undefined
    : statement;
}

/** The body of `() => value`, with any brackets round it. */
function arrowBody(code: Code, form: FunctionExpr, statement: Stmt): Span | undefined {
  const arrow = /=>\s*(\(\s*)*$/.exec(code.textOf({ start: form.start, end: statement.start }));
  return arrow && statement.kind === "exit"
    ? { start: form.start + arrow.index + "=>".length, end: form.end }
    : undefined;
}

/** `edits`, and those that run `lines` just before `node`. Nothing if there is no place for them. */
export function runningFirst(
  code: Code,
  node: Node,
  lines: readonly string[],
  edits: readonly Edit[] = [],
): Edit[] | undefined {
  if (lines.length === 0) return [...edits];
  const statement = statementOf(code, node);
  if (!statement) return undefined;
  if (standsAlone(code, statement))
    return [inserting(code.linesOf(statement).start, indented(lines, code.indentAt(statement))), ...edits];
  const form = code.functionAround(node);
  const body = code.module.language === "typescript" ? arrowBody(code, form, statement) : undefined;
  if (!body) return undefined;
  const [indent, unit] = [code.indentAt(form), indentUnit(code)];
  const inner = edits.filter((edit) => encloses(body, edit));
  const value = edited(code.textOf(body), inner, body.start).trim();
  // More indentation would change a template's text.
  const hasLongTemplate = value.split("\n").some((line) => line.split("`").length % 2 === 0);
  const result = `return ${hasLongTemplate ? value : value.replaceAll("\n", `\n${unit}`)}${semicolon(code)}`;
  return [
    replacing(body, ` {\n${indented([...lines, result], indent + unit)}${indent}}`),
    ...edits.filter((edit) => !inner.includes(edit)),
  ];
}

/** The statements that share a block with one. */
export function blockOf(code: Code, statement: Stmt): readonly Stmt[] {
  const parent = code.parentOf(statement);
  if (parent?.kind === "branch") return parent.then.includes(statement) ? parent.then : parent.otherwise;
  return parent && "body" in parent && parent.body.includes(statement) ? parent.body : [statement];
}

/** A statement's lines, without their indentation. */
export function linesIn(code: Code, statement: Span): string[] {
  const indent = code.indentAt(statement);
  return code
    .textOf(code.linesOf(statement))
    .trimEnd()
    .split("\n")
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
}
