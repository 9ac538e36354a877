import { nameOf, textOf, type Call, type FunctionValue, type Value } from "../../src/analysis/index.js";

/** Whether a function or a call is the one that a house rule names: `setStage`, `Items.setStage`, `child_process.exec`. */

const dotted = (name: string): string =>
  name
    .replace(/^node:/, "")
    .replaceAll(":", ".")
    .replace(/\(\)$/, "");

export const lastPart = (name: string): string => dotted(name).split(".").at(-1) ?? name;

const endsWith = (name: string, wanted: string): boolean => `.${dotted(name)}`.endsWith(`.${dotted(wanted)}`);

/** A module's name stands before its functions: `items.setStage` is `setStage` of items.ts. */
export function isFunction({ form, site }: FunctionValue, wanted: string): boolean {
  const module = site.file.path.replace(/(?:\/(?:index|init|__init__))?\.[^/]*$/, "").replaceAll("/", ".");
  return form.name !== "" && endsWith(`${module}.${form.name}`, wanted);
}

/** The function itself, or what it made as a wrapper, a decorator or a factory of middleware. */
export function comesFrom(target: FunctionValue | undefined, wanted: string): boolean {
  return target !== undefined && (isFunction(target, wanted) || comesFrom(target.frame.closure, wanted));
}

/** A bare name is a library's function or a global, and not every object's method of that name. */
export function isOutside(value: Value, wanted: string): boolean {
  const name = nameOf(value).replace(/\(\)$/, "");
  return endsWith(name.replace(/^\?/, ""), wanted) && (wanted !== lastPart(wanted) || !/[(<]|^\?.*\./.test(name));
}

export function isCallOf(call: Call, wanted: string): boolean {
  if (call.targets.some((target) => target.kind === "function" && isFunction(target, wanted))) return true;
  if (call.targets.length === 0 && !nameOf(call.callee).endsWith(")") && isOutside(call.callee, wanted)) return true;
  // An import goes by the name that its file gives it. A call of a result starts with the same text.
  const written = /^(?:new )?([\w$.:]+)\(/.exec(textOf(call.site))?.[1];
  const isFirst = call.receiver
    ? call.method === lastPart(wanted)
    : call.targets.length === 0 && call.callee.kind !== "result";
  return isFirst && written !== undefined && dotted(written) === dotted(wanted);
}
