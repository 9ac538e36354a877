import type { Expr, ImportStmt, Node } from "../languages/form.js";
import { stringIn, type Code } from "../review/code.js";
import { inserting, replacing, type Edit } from "./patch.js";
import { literal, semicolon } from "./style.js";

/** How a fix comes by a library's names. */

export interface Named {
  readonly name: string;
  readonly edits: readonly Edit[];
}

const isImport = (node: Node): node is ImportStmt => node.kind === "import";
const bare = (specifier: string): string => specifier.replace(/^node:/, "");

function requiredBy(code: Code, node: Expr | undefined): string | undefined {
  return node?.kind === "call" && code.textOf(node.callee) === "require" ? stringIn(node.args[0]?.value) : undefined;
}

/** A standard module as a whole, by the name that the file has for it, or by a new import. */
export function moduleIn(code: Code, specifier: string): Named | undefined {
  const { body } = code.module.main;
  for (const node of body) {
    if (isImport(node) && bare(node.specifier) === specifier && (node.name ?? "default") === "default")
      return { name: node.variable.name, edits: [] };
    const target =
      node.kind === "assign" && bare(requiredBy(code, node.values[0]?.value) ?? "") === specifier && node.targets[0];
    if (target && target.kind === "name" && target.variable.name) return { name: target.variable.name, edits: [] };
  }
  const name = code.isPython ? specifier : code.freshName(specifier);
  if (code.freshName(name) !== name) return undefined;
  const imports = body.filter(isImport);
  const requires = body.filter((node) => node.kind === "assign" && requiredBy(code, node.values[0]?.value));
  const first = (imports.length > 0 ? imports : requires).find(
    (node) => !isImport(node) || node.specifier !== "__future__",
  );
  if (!first) return undefined;
  const from = literal(code, /["']node:/.test(code.file.text) ? `node:${specifier}` : specifier);
  const line = code.isPython
    ? `import ${name}`
    : (imports.length > 0 ? `import * as ${name} from ${from}` : `const ${name} = require(${from})`) + semicolon(code);
  return { name, edits: [inserting(code.linesOf(first).start, `${code.indentAt(first)}${line}\n`)] };
}

/** Another export of the module that the name `use` was taken from. It takes the old one's place where `use` was its last. */
export function exportBeside(code: Code, use: Expr, wanted: string, staysInUse = false): Named | undefined {
  if (use.kind !== "name") return undefined;
  const { variable } = use;
  const binding =
    code.nodes.find((node) => isImport(node) && node.variable === variable) ?? code.assignmentsTo(variable)[0];
  if (!binding) return undefined;
  const lines = code.linesOf(binding);
  const list = code.textOf(lines);
  const itemOf = (name: string): RegExpExecArray | null =>
    new RegExp(`(?<=(?:[{,(]|import|^)\\s*)(?<!as\\s+)${name.replaceAll("$", "\\$")}(?=\\s*(?:[,})]|$))`, "m").exec(
      list,
    );
  const old = itemOf(variable.name);
  const isKnown = itemOf(wanted) !== null;
  if (!old || (!isKnown && code.freshName(wanted) !== wanted)) return undefined;
  const at = { start: lines.start + old.index, end: lines.start + old.index + old[0].length };
  if (staysInUse || code.readsOf(variable).length > 1)
    return { name: wanted, edits: isKnown ? [] : [inserting(at.end, `, ${wanted}`)] };
  if (!isKnown) return { name: wanted, edits: [replacing(at, wanted)] };
  const after = /^\s*,\s*/.exec(list.slice(old.index + old[0].length))?.[0];
  const before = /,\s*$/.exec(list.slice(0, old.index))?.[0] ?? "";
  const gap = after ? { ...at, end: at.end + after.length } : { ...at, start: at.start - before.length };
  return { name: wanted, edits: [replacing(gap, "")] };
}
