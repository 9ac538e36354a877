import type { ImportStmt, Module, Variable } from "../../languages/form.js";
import { childSpecifier } from "../../languages/python/specifiers.js";
import { resolveImport } from "../linking/imports.js";
import type { Site, SourceFile } from "../source-file.js";
import { superOf } from "./classes.js";
import { nthOf } from "./collections.js";
import { define, read } from "./heap.js";
import { newFrame, type Frame, type Lazy, type Machine } from "./machine.js";
import { fieldOf } from "./resolve.js";
import { choice, external, isNil, openObject, type ObjectValue, type Value } from "./values.js";
import { lookUp } from "./variables.js";

/** One value for each library and global, so that two files mean the same thing by it. */
export function externalNamed(machine: Machine, name: string): Value {
  let value = machine.externals.get(name);
  if (!value) machine.externals.set(name, (value = external(name)));
  return value;
}

/** The exports of a module of the program, or the library of that name. */
export function importModule(machine: Machine, from: SourceFile, specifier: string): Value {
  const path = resolveImport(machine.program, from, specifier);
  if (path !== undefined) return loadModule(machine, path);
  // A file of the program that is not there is unknown, not a library.
  return externalNamed(machine, specifier.startsWith(".") ? `?${specifier}` : specifier.replace(/^node:/, ""));
}

/** A Python package's member that is a module of its own. */
function submodule(machine: Machine, from: SourceFile, specifier: string): Value | undefined {
  const path = resolveImport(machine.program, from, specifier);
  return path === undefined ? undefined : loadModule(machine, path);
}

function definesName(machine: Machine, from: SourceFile, specifier: string, name = ""): boolean {
  const path = resolveImport(machine.program, from, specifier);
  return path !== undefined && path !== from.path && (machine.program.module(path)?.exports.has(name) ?? false);
}

function wildcardExport(machine: Machine, file: SourceFile, module: Module, name: string): Value | undefined {
  for (const specifier of module.wildcards) {
    const path = resolveImport(machine.program, file, specifier);
    const candidate = path === undefined ? undefined : machine.program.module(path);
    if (path === undefined || !candidate || (!candidate.exports.has(name) && candidate.wildcards.length === 0))
      continue;
    const value = fieldOf(loadModule(machine, path), name);
    if (value) return value;
  }
  return undefined;
}

function namespaceOf(machine: Machine, frame: Frame, module: Module): ObjectValue {
  const { file } = frame;
  const site = machine.siteOf({ start: 0, end: 0 });
  const asked = new Set<string>();
  const find = (name: string): Value | undefined => {
    const variable = module.exports.get(name);
    const exported =
      (variable && lookUp(machine, variable, frame, site)) ?? wildcardExport(machine, file, module, name);
    return exported ?? (file.path.endsWith("__init__.py") ? submodule(machine, file, `.${name}`) : undefined);
  };
  const provide = (name: string): Value | undefined => {
    // Modules can re-export each other in a circle.
    if (asked.has(name)) return undefined;
    asked.add(name);
    try {
      return find(name);
    } finally {
      asked.delete(name);
    }
  };
  return Object.assign(openObject(frame.run, site), { provide, provided: [...module.exports.keys()] });
}

/** Runs a file's top level once, and gives what it exports. */
export function loadModule(machine: Machine, path: string): Value {
  const loaded = machine.modules.get(path);
  if (loaded) return loaded;
  const file = machine.program.file(path);
  const module = machine.program.module(path);
  machine.modules.set(path, external(`?${path}`));
  if (!file || !module) return machine.modules.get(path) as Value;
  machine.isolate({ kind: "module", file }, (run) => {
    const frame = (machine.now.frame = newFrame(module.main, file, run));
    const site = machine.siteOf({ start: 0, end: 0 });
    run.functions.set(module.main, file);
    machine.topLevels.push(frame);
    if (module.language !== "luau") machine.modules.set(path, namespaceOf(machine, frame, module));
    machine.interpreter.execute(machine, module.main.body);
    machine.now.live = true;
    const commonJs = machine.stateOf(commonJsModules).get(file);
    const returned = frame.returns
      .filter(({ value }) => !isNil(value))
      .map(({ value }) => ({ value: nthOf(machine, value, 0, site) }));
    if (commonJs && module.exports.size === 0) machine.modules.set(path, read(machine, commonJs, "exports", site));
    else if (returned[0]) machine.modules.set(path, returned.length === 1 ? returned[0].value : choice(returned));
    if (machine.roots.has(path))
      for (const model of machine.models.all) model.onModule?.(machine.modules.get(path) as Value, machine);
  });
  return machine.modules.get(path) as Value;
}

export function lazyImport(machine: Machine, statement: ImportStmt): Lazy {
  const { specifier, name } = statement;
  const site = machine.siteOf(statement);
  let loading = false;
  let settled: Value | undefined;
  const childName = name !== undefined && site.file.language === "python" ? childSpecifier(specifier, name) : undefined;
  const find = (): Value => {
    const child = childName === undefined ? undefined : submodule(machine, site.file, childName);
    // `from .tool import tool` in a package makes the name the function, not the module.
    if (child && (loading || !definesName(machine, site.file, specifier, name))) return child;
    if (loading) return external(`?${name ?? specifier}`);
    loading = true;
    try {
      const exports = importModule(machine, site.file, specifier);
      if (name === undefined) return exports;
      if (name === "default" && site.file.language === "typescript")
        return (exports.kind === "object" ? fieldOf(exports, name) : undefined) ?? exports;
      return read(machine, exports, name, site);
    } finally {
      loading = false;
    }
  };
  const load = (): Value => {
    const value = settled ?? find();
    if (value.kind === "function" || value.kind === "object") settled = value;
    return value;
  };
  return { kind: "lazy", load };
}

const commonJsModules = (): Map<SourceFile, ObjectValue> => new Map();

function commonJsModule(machine: Machine, site: Site): ObjectValue {
  const modules = machine.stateOf(commonJsModules);
  let module = modules.get(site.file);
  if (!module) {
    modules.set(site.file, (module = openObject(machine.now.run, site)));
    define(machine, module, "exports", openObject(machine.now.run, site));
  }
  return module;
}

/** The value of a variable that the program never set. */
export function readGlobal(machine: Machine, { name, free }: Variable, site: Site): Value {
  if (!free) return external(`?${name}`, site);
  if (name === "super") return superOf(machine, site);
  // Each script has its own `script`, which remembers its file through its site.
  if (name === "script" && machine.platform === "roblox") return external(name, site);
  if (machine.language === "typescript" && (name === "module" || name === "exports")) {
    const module = commonJsModule(machine, site);
    return name === "module" ? module : read(machine, module, name, site);
  }
  const module = machine.language === "python" ? machine.program.module(site.file.path) : undefined;
  return (module && wildcardExport(machine, site.file, module, name)) ?? externalNamed(machine, name);
}
