import type { Expr, FunctionExpr, ImportStmt, Module, Node, Variable } from "../../languages/form.js";
import { walk } from "../../languages/walk.js";
import { resolveImport } from "../linking/imports.js";
import type { Program } from "../program.js";
import type { SourceFile } from "../source-file.js";
import { functionsIn } from "../symbols.js";

export interface Definition {
  readonly file: SourceFile;
  readonly form: FunctionExpr;
}

/** What a file declares at its top level. */
export interface Outline {
  readonly file: SourceFile;
  readonly module: Module;
  readonly values: ReadonlyMap<Variable, Expr>;
  readonly imports: ReadonlyMap<Variable, ImportStmt>;
  /** What it assigns to members of its tables, as `Config.MAX_SIZE`. */
  readonly members: ReadonlyMap<string, Expr>;
  /** Its named functions, at any depth. */
  readonly functions: readonly Definition[];
}

export const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

export const sourceOf = ({ file, form }: Definition): string => file.text.slice(form.start, form.end);

/** The name, or last member, that an expression is written with. */
export function writtenName(expr: Node): string {
  if (expr.kind === "name") return expr.variable.name;
  return expr.kind === "member" && expr.key.kind === "constant" ? String(expr.key.value) : "";
}

const outlines = (): Map<string, Outline | undefined> => new Map();

export function outlineOf(program: Program, path: string): Outline | undefined {
  const known = program.once(outlines);
  if (known.has(path)) return known.get(path);
  const [file, module] = [program.file(path), program.module(path)];
  if (!file || !module) return undefined;
  const values = new Map<Variable, Expr>();
  const imports = new Map<Variable, ImportStmt>();
  const members = new Map<string, Expr>();
  walk(module.main, (node) => {
    if (node.kind === "import") imports.set(node.variable, node);
    if (node.kind !== "assign" || !module.main.body.includes(node)) return true;
    node.targets.forEach((target, index) => {
      const value = node.values[index]?.value;
      if (value && target.kind === "member") members.set(`${writtenName(target.object)}.${writtenName(target)}`, value);
      else if (value && target.kind === "name" && !target.variable.reassigned) values.set(target.variable, value);
    });
    return true;
  });
  const functions = functionsIn(module).flatMap((form) => (form.name ? [{ file, form }] : []));
  const outline = { file, module, values, imports, members, functions };
  known.set(path, outline);
  return outline;
}

export function importedPath(program: Program, file: SourceFile, specifier: string): string | undefined {
  const path = resolveImport(program, file, specifier);
  return path !== undefined && program.file(path)?.language === file.language ? path : undefined;
}

function luauModules(program: Program): Map<string, string[]> {
  const byName = new Map<string, string[]>();
  for (const path of program.paths) {
    const name = /([^/]+?)(?:\/init)?\.luau?$/.exec(path)?.[1];
    if (name) byName.set(name, [...(byName.get(name) ?? []), path]);
  }
  return byName;
}

/** The module that a `require` ends in, where only one has that name. */
export function requiredPath(program: Program, name: string): string | undefined {
  const paths = program.once(luauModules).get(name.slice(name.lastIndexOf("/") + 1));
  return paths?.length === 1 ? paths[0] : undefined;
}

/** The expression behind a name that another file imports. */
export function exportOf({ module, values, members }: Outline, name: string): Expr | undefined {
  const variable = module.exports.get(name);
  if (variable) return values.get(variable);
  const last = module.main.body.at(-1);
  const returned = last?.kind === "exit" ? last.values[0]?.value : members.get("module.exports");
  const table = returned?.kind === "name" ? values.get(returned.variable) : returned;
  const entries = table?.kind === "table" ? table.entries : [];
  return (
    members.get(`${returned ? writtenName(returned) : "exports"}.${name}`) ??
    entries.find(({ key }) => key?.kind === "constant" && key.value === name)?.value
  );
}

/** How often each name and member is written in a function, leaving out the named functions inside it. */
export function mentionsIn(form: FunctionExpr): Map<string, number> {
  const counts = new Map<string, number>();
  const declared = new Set<Node>();
  walk(form, (node) => {
    if (node.kind === "assign") for (const target of node.targets) declared.add(target);
    const awaited = node.kind === "operation" && node.operator === "await" ? node.operands[0] : undefined;
    // An `await` counts as a mention too, so that dropping one is a difference.
    const name = writtenName(awaited?.kind === "call" ? awaited.callee : node);
    if (name && !declared.has(node)) counts.set(name, (counts.get(name) ?? 0) + 1);
    return node === form || node.kind !== "function" || !node.name;
  });
  return counts;
}
