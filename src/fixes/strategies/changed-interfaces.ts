import type { Change } from "../../analysis/change.js";
import { memoized } from "../../analysis/memoized.js";
import { functionsIn } from "../../analysis/symbols.js";
import type { FunctionExpr, Module } from "../../languages/form.js";
import type { Code } from "../../review/code.js";

/** An old line may call a function as it no longer is, or declare one as it is no longer called. */

const lastName = (dotted: string): string => /\w*$/.exec(dotted)?.[0] ?? "";
const parametersOf = ({ params }: FunctionExpr): string => params.map(({ variable }) => variable.name).join();

function interfaceOf(module: Module | undefined): string[] {
  const functions = module ? functionsIn(module) : [];
  return [
    ...(module?.exports.keys() ?? []),
    ...functions.map((form) => `${lastName(form.name)}(${parametersOf(form)})`),
  ];
}

/** The exports and functions that the change removes, or gives other parameters. */
const alteredBy = memoized(({ files, base, head }: Change): ReadonlySet<string> => {
  const altered = files.flatMap(({ path, oldPath }) => {
    const kept = new Set(interfaceOf(head.module(path)));
    return interfaceOf(oldPath === undefined ? undefined : base.module(oldPath)).filter((each) => !kept.has(each));
  });
  return new Set(altered.map((each) => each.replace(/\(.*/s, "")).filter(Boolean));
});

function usesIn(code: Code, names: ReadonlySet<string>): string[] {
  return code.nodes.flatMap((node) => {
    if (node.kind === "call")
      return names.has(lastName(code.textOf(node.callee))) ? code.textOf(node).replace(/[\s,]/g, "") : [];
    if (node.kind === "import") return names.has(node.name ?? "") ? `${node.specifier} ${node.name ?? ""}` : [];
    return node.kind === "function" && names.has(lastName(node.name)) ? `${node.name}(${parametersOf(node)})` : [];
  });
}

/** Whether `fixed` makes a use of such a name that `now` does not, unless it also brings back the name's only definition. */
export function usesAlteredName(change: Change, now: Code, fixed: Code): boolean {
  const isDefinedIn = (code: Code, name: string): boolean =>
    functionsIn(code.module).some((form) => lastName(form.name) === name);
  const names = new Set([...alteredBy(change)].filter((name) => isDefinedIn(now, name) || !isDefinedIn(fixed, name)));
  const known = new Set(usesIn(now, names));
  return usesIn(fixed, names).some((use) => !known.has(use));
}
