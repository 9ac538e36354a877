import type { BranchStmt, ExitStmt, Node } from "../languages/form.js";
import { stringIn, type Code } from "../review/code.js";
import { indentUnit, literal, semicolon } from "./style.js";

/** `if test then return end`, as the function round it refuses. */

export const isRefusal = (node: Node): node is BranchStmt =>
  node.kind === "branch" && node.otherwise.length === 0 && node.then.at(-1)?.kind === "exit";

/** What the function's nearest refusal answers, with `reason` where that gives one. */
function answerNear(code: Code, node: Node, reason: string): string {
  const form = code.functionAround(node);
  const model = code.nodes
    .filter((each): each is BranchStmt => isRefusal(each) && code.functionAround(each) === form)
    .sort((a, b) => Math.abs(a.start - node.start) - Math.abs(b.start - node.start))
    .map(({ then }) => then.at(-1) as ExitStmt)
    .find(({ how, values }) => how === "return" && values.every(({ value }) => value.kind === "constant"));
  const values = model?.values.map(({ value }) =>
    stringIn(value) === undefined ? code.textOf(value) : literal(code, reason),
  );
  return ["return", values?.join(", ")].filter(Boolean).join(" ");
}

export function refusing(code: Code, node: Node, test: string, reason: string): string[] {
  const answer = answerNear(code, node, reason);
  return code.module.language === "luau"
    ? [`if ${test} then`, `${indentUnit(code)}${answer}`, "end"]
    : [`if (${test}) ${answer}${semicolon(code)}`];
}

export const negated = (code: Code, test: string): string =>
  code.module.language === "luau" ? `not ${test}` : `!${test}`;
