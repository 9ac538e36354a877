import { isVendored } from "../../file-roles.js";
import { define } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import { externalNamed, loadModule } from "../../flow/modules.js";
import { candidatesOf, fieldOf, stringOf } from "../../flow/resolve.js";
import type { Call, Store } from "../../flow/run.js";
import { ANY_ELEMENT, choice, external, isInput, type Value } from "../../flow/values.js";
import { findModules, findModulesByString } from "../../linking/luau.js";
import type { SourceFile } from "../../source-file.js";

/** The key under which a descendant at any depth is read. */
export const ANY_DESCENDANT = external("**");

const MAX_SEGMENTS = 24;

export interface InstancePath {
  /** The script that the path starts at, if it starts at `script`. */
  readonly script?: SourceFile;
  /** Child names, with `*` for any child and `**` for any descendant. */
  readonly segments: readonly string[];
}

/** How an instance was reached from `game`, from `script`, or from something unknown. */
function instancePathOf(value: Value, depth = 0): InstancePath {
  if (value.kind === "external")
    return value.name === "script"
      ? { script: value.site?.file, segments: [] }
      : { segments: value.name === "workspace" ? ["Workspace"] : [] };
  if (depth > MAX_SEGMENTS || (value.kind !== "member" && value.kind !== "choice")) return { segments: [] };
  const held = candidatesOf(value).find(
    (candidate) => candidate !== value && (candidate.kind === "member" || candidate.kind === "external"),
  );
  if (held) return instancePathOf(held, depth + 1);
  if (value.kind === "choice") return { segments: [] };
  const parent = instancePathOf(value.object, depth + 1);
  return {
    ...parent,
    segments: [...parent.segments, value.key === ANY_DESCENDANT ? "**" : (stringOf(value.key) ?? "*")],
  };
}

/** For what a loop over a folder required, the modules that it stands for. */
const folders = (): Map<Value, readonly { name: string; value: Value }[]> => new Map();

const moduleNameOf = (path: string): string => path.replace(/(?:\/init)?\.[^./]*$/, "").replace(/.*\//, "");

/** `services[module.Name] = require(module)` files each module of a folder under its own name. */
export function fileModules({ object, key, value }: Store, machine: Machine): void {
  if (value.kind !== "choice" || object.kind !== "object" || key.kind === "constant" || key === ANY_ELEMENT) return;
  const known = machine.stateOf(folders);
  const modules = [value, ...value.options.map((option) => option.value)].flatMap((one) => known.get(one) ?? []);
  for (const module of modules) if (!fieldOf(object, module.name)) define(machine, object, module.name, module.value);
}

export function requireModule(machine: Machine, call: Call): Value | undefined {
  const [target] = call.args;
  if (!target || isInput(target)) return undefined;
  const specifier = stringOf(target);
  const { script, segments } =
    specifier === undefined ? instancePathOf(target) : { script: undefined, segments: specifier.split(/[/.]/) };
  const name = segments.at(-1);
  if (name !== undefined && machine.models.libraries.has(name.toLowerCase())) return externalNamed(machine, name);
  const from = script ?? call.site.file;
  const found =
    specifier === undefined
      ? findModules(machine.program, from.path, segments, script !== undefined)
      : findModulesByString(machine.program, from.path, specifier);
  const paths = found.filter((path) => !isVendored(path) || machine.roots.has(path));
  const modules = paths.map((path) => ({ value: loadModule(machine, path), name: moduleNameOf(path) }));
  if (modules.length === 1) return modules[0]?.value;
  if (modules.length > 1) {
    const any = choice(
      modules.map(({ value }) => ({ value })),
      call.site,
    );
    machine.stateOf(folders).set(any, modules);
    return any;
  }
  return name === undefined || name.startsWith("*") ? undefined : externalNamed(machine, name);
}
