import type { FunctionExpr, Module } from "../languages/form.js";
import { walk } from "../languages/walk.js";
import type { Program } from "./program.js";
import type { Site } from "./source-file.js";

const functionsByModule = new WeakMap<Module, FunctionExpr[]>();

/** Every function in a module, outer ones before those inside them. */
export function functionsIn(module: Module): readonly FunctionExpr[] {
  let functions = functionsByModule.get(module);
  if (!functions) {
    const found: FunctionExpr[] = [];
    walk(module.main, (node) => {
      if (node.kind === "function" && node !== module.main) found.push(node);
      return true;
    });
    functionsByModule.set(module, (functions = found));
  }
  return functions;
}

/** The functions round a site, outermost first. */
export function functionsAround(program: Program, { file, start, end }: Site): FunctionExpr[] {
  const module = program.module(file.path);
  return module ? functionsIn(module).filter((form) => form.start <= start && end <= form.end) : [];
}
