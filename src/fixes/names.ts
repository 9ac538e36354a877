import type { Program } from "../analysis/program.js";
import { SourceFile } from "../analysis/source-file.js";
import type { Node, Variable } from "../languages/form.js";
import { walk } from "../languages/walk.js";
import { Code } from "../review/code.js";

/** Whether a patched file parses, and uses only names that it has. */

/** The globals that fixes use. Any other must be in use in the file already. */
const GLOBALS = {
  typescript: ["String", "Number", "Error", "require", "typeOf"],
  python: ["str", "ValueError"],
  luau: ["typeof"],
};

export function parsed(program: Program, path: string, text: string): Code | undefined {
  const file = new SourceFile(path, text);
  const module = program.parse(file);
  return module && new Code(file, module);
}

/** The names that are never declared, are read before they are, or are declared twice in one block. */
function doubtfulNames(code: Code): Set<string> {
  const firstSet = new Map<Variable, number>();
  const declared = new Set<Variable>();
  const names = new Set<string>();
  const annotations: Node[] = [];
  for (const node of code.nodes) {
    if (node.kind === "function")
      for (const { variable, annotation } of node.params) {
        firstSet.set(variable, 0);
        if (annotation && code.isPython) walk(annotation, (inner) => annotations.push(inner) > 0);
      }
    if (node.kind === "loop") for (const variable of [node.key, node.value]) if (variable) firstSet.set(variable, 0);
    if (node.kind !== "assign") continue;
    const isHoisted = node.values[0]?.value.kind === "function" && !code.isPython;
    const declares =
      /^\s*(?:export )?(?:const|let) /.test(code.textOf(code.linesOf(node))) &&
      code.textOf({ start: code.linesOf(node).start, end: node.start }).search(/=/) < 0;
    for (const target of node.targets) {
      if (target.kind !== "name") continue;
      firstSet.set(target.variable, Math.min(firstSet.get(target.variable) ?? Infinity, isHoisted ? 0 : node.start));
      if (declares && declared.has(target.variable)) names.add(target.variable.name);
      if (declares) declared.add(target.variable);
    }
  }
  for (const node of [...code.nodes, ...annotations]) {
    if (node.kind !== "name") continue;
    const { variable } = node;
    const isEarly = node.start < (firstSet.get(variable) ?? 0) && code.functionAround(node).depth === variable.depth;
    if (variable.free || isEarly) names.add(variable.name);
  }
  return names;
}

/** What `text` uses and lacks, beyond what `file` and its `earlier` version did. Nothing if it does not parse. */
export function undefinedNames(
  program: Program,
  file: SourceFile,
  text: string,
  earlier?: SourceFile,
): string[] | undefined {
  if (!file.language) return [];
  const code = parsed(program, file.path, text);
  const others = [Code.of(program, file.path), earlier && parsed(program, file.path, earlier.text)];
  const excused = new Set([
    "",
    ...GLOBALS[file.language],
    ...others.flatMap((other) => (other ? [...doubtfulNames(other)] : [])),
  ]);
  return code && [...doubtfulNames(code)].filter((name) => !excused.has(name));
}
