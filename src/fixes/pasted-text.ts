import type { AssignStmt, Expr, NameExpr } from "../languages/form.js";
import { keyOf, stringIn, type Code } from "../review/code.js";
import { blockOf } from "./statements.js";
import type { Pieces } from "./style.js";

/** Reads a template, a concatenation or a format call as its text and the values pasted into it. */

export const isHole = (piece: string | Expr | undefined): piece is Expr => typeof piece === "object";

/** Adjacent texts as one, and no empty text. */
export function compact(pieces: Pieces): Pieces {
  const result: (string | Expr)[] = [];
  for (const piece of pieces) {
    const last = result.at(-1);
    if (typeof piece === "string" && typeof last === "string") result[result.length - 1] = last + piece;
    else if (piece !== "") result.push(piece);
  }
  return result;
}

/** `marks` finds each place for a value, and each escape. Any mark but `place` has a meaning that is not kept. */
function filled(format: string, marks: RegExp, place: string, values: readonly Expr[]): Pieces | undefined {
  const left = [...values];
  const pieces = format.split(marks).map((part, index) => {
    if (index % 2 === 0) return part;
    return part === place ? left.shift() : /^(.)\1$/.exec(part)?.[1];
  });
  return left.length === 0 && pieces.every((piece) => piece !== undefined) ? pieces : undefined;
}

function partsOf(code: Code, node: Expr): Pieces | undefined {
  const text = stringIn(node);
  if (text !== undefined) return [text];
  if (node.kind === "call" && node.callee.kind === "member" && keyOf(node.callee) === "format") {
    const format = stringIn(node.callee.object);
    if (format === undefined || node.args.some(({ key, spread }) => key ?? spread)) return undefined;
    return filled(
      format,
      /(\{\{|\}\}|\{[^}]*\})/,
      "{}",
      node.args.map(({ value }) => value),
    );
  }
  if (node.kind !== "operation") return undefined;
  const [left, right] = node.operands;
  if (node.operator === "concat") {
    const pieces = node.operands.map((operand) => stringIn(operand) ?? operand);
    const isPlain = (hole: Expr): boolean => /^[\s)]*\}/.test(code.textOf({ start: hole.end, end: node.end }));
    return !code.isPython || pieces.filter(isHole).every(isPlain) ? pieces : undefined;
  }
  if (!left || !right) return undefined;
  const format = stringIn(left);
  if (node.operator === "%" && format !== undefined)
    return filled(format, /(%.)/, "%s", right.kind === "table" ? right.entries.map(({ value }) => value) : [right]);
  const start = node.operator === "+" ? partsOf(code, left) : undefined;
  return start && [...start, ...(partsOf(code, right) ?? [right])];
}

export interface Pasted {
  readonly node: Expr;
  readonly pieces: Pieces;
  /** The assignments that carry it to where it is used. */
  readonly through: readonly AssignStmt[];
  /** Whether one of their variables has another use, such as a line in a log. */
  readonly isShared: boolean;
}

/** The last assignment before a name is read, if every way there passes it. */
function assignmentBefore(code: Code, name: NameExpr): AssignStmt | undefined {
  const all = code.assignmentsTo(name.variable).sort((a, b) => a.start - b.start);
  const last = all.findLast(({ end }) => end <= name.start);
  const outer = code.around(name);
  const holder = last && blockOf(code, last).find((each) => outer.includes(each));
  const isLooped = holder && outer.slice(0, outer.indexOf(holder) + 1).some(({ kind }) => kind === "loop");
  return holder && last.targets.length === 1 && !(isLooped && all.length > 1) ? last : undefined;
}

export function pastedText(code: Code, use: Expr): Pasted | undefined {
  const through: AssignStmt[] = [];
  let [node, isShared] = [use, false];
  while (node.kind === "name") {
    const assignment = assignmentBefore(code, node);
    const value = assignment?.values[0]?.value;
    if (!assignment || !value) return undefined;
    isShared ||= code.readsOf(node.variable).length > 1 || code.assignmentsTo(node.variable).length > 1;
    through.push(assignment);
    node = value;
  }
  const parts = partsOf(code, node);
  if (!parts || code.functionAround(node) !== code.functionAround(use)) return undefined;
  // The values are read later than they were, so none may be set in between.
  const isSetBetween = code
    .namesIn(node)
    .some(({ variable }) => code.assignmentsTo(variable).some(({ start }) => node.end <= start && start < use.start));
  return isSetBetween ? undefined : { node, pieces: compact(parts), through, isShared };
}

/** Whether a value is a parameter that is declared as text. */
export function isDeclaredText(code: Code, hole: Expr): boolean {
  const param =
    hole.kind === "name" && code.functionAround(hole).params.find(({ variable }) => variable === hole.variable);
  return !!param && /^\w+\s*:\s*(?:str|string)\s*(?:=|$)/.test(code.textOf(param));
}

/** A name that the file sets to one text, whatever the request. */
export const fixedTextOf = (code: Code, hole: Expr): string | undefined => {
  const value = code.valueOf(hole);
  return value?.kind === "constant" ? String(value.value) : undefined;
};

/** A word for a value: `host` for `req.query.host` or `params.get("host")`. */
export function wordFor(code: Code, hole: Expr): string {
  const word =
    code
      .textOf(hole)
      .match(/[A-Za-z_]\w*/g)
      ?.at(-1) ?? "value";
  return /^(?:from|in|is|as|class|default|for|if|import|new|return|with|package|function|get|trim|strip|id|type|file|input)$/.test(
    word,
  )
    ? "value"
    : word;
}
