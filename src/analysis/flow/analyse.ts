import { libraryModels } from "../library/index.js";
import type { Program } from "../program.js";
import { invoke, unknownArguments, unknownSelf } from "./invoke.js";
import { Machine } from "./machine.js";
import { Models, type Model, type Platform } from "./model.js";
import { loadModule } from "./modules.js";
import { functionsOf } from "./resolve.js";
import type { Entry, Run } from "./run.js";
import type { FunctionValue } from "./values.js";

/** Files that are analysed together. Its findings depend only on its roots and on what they import. */
export interface Unit {
  readonly platform: Platform;
  readonly roots: readonly string[];
}

/** All that happened when a unit was run. */
export interface Analysis {
  readonly program: Program;
  readonly platform: Platform;
  readonly runs: readonly Run[];
  /** What a model kept with `machine.stateOf(create)`. */
  readonly stateOf: Machine["stateOf"];
}

function drain(machine: Machine): void {
  for (let callback = machine.pending.shift(); callback; callback = machine.pending.shift()) callback();
}

/** Runs the functions that loading never reached: they are called by a framework, or from another unit. */
function runUncalled(machine: Machine): void {
  const handlers = new Set<FunctionValue["form"]>();
  let entriesSeen = 0;
  const runIfUncalled = (target: FunctionValue): void => {
    for (const entry of machine.entries.slice(entriesSeen))
      for (const { form } of functionsOf(entry.handler)) handlers.add(form);
    entriesSeen = machine.entries.length;
    if (machine.invoked.has(target.form) || handlers.has(target.form)) return;
    machine.isolate({ kind: "function", file: target.site.file }, (run) => {
      run.handler = target;
      invoke(machine, target, unknownArguments(machine, target), target.site, unknownSelf(machine, target));
    });
    drain(machine);
  };
  // Callers tend to follow their helpers, so going backwards runs most helpers in context and only once.
  while (machine.closures.length > 0) machine.closures.splice(0).reverse().forEach(runIfUncalled);
}

/** Tells apart the closures that one wrapper makes round different handlers, but not those made twice the same way. */
function capturedBy({ frame, snapshot }: FunctionValue): string {
  const captured = snapshot ?? (frame.form.depth > 0 ? frame.slots : []);
  return captured
    .map((value) =>
      value?.kind === "function" || value?.kind === "object"
        ? `${value.site?.file.path ?? ""}:${value.site?.start ?? ""}`
        : "",
    )
    .join();
}

function runEntries(machine: Machine, done: Set<string>): void {
  const run = (entry: Entry, handler: FunctionValue): void => {
    const key = [
      entry.kind,
      entry.label,
      entry.variant,
      entry.site.file.path,
      entry.site.start,
      handler.site.file.path,
      handler.site.start,
      entry.label === "" ? capturedBy(handler) : "",
    ].join("\0");
    if (done.has(key)) return;
    done.add(key);
    machine.isolate({ kind: "entry", file: handler.site.file, entry }, (started) => {
      started.handler = handler;
      started.args = entry.bind(machine, handler);
      invoke(machine, handler, started.args, entry.site, entry.self ?? unknownSelf(machine, handler));
    });
  };
  // Running one entry point can register another.
  for (let entry = machine.entries.shift(); entry; entry = machine.entries.shift()) {
    for (const handler of functionsOf(entry.handler)) run(entry, handler);
  }
}

/** Loads a unit's roots, finds the entry points by following function values, and runs each with untrusted arguments. */
export function analyse(program: Program, { platform, roots }: Unit, packModels: readonly Model[]): Analysis {
  const models = [...packModels, ...libraryModels].filter((model) => (model.platform ?? platform) === platform);
  const machine = new Machine(program, platform, new Set(roots), new Models(models));
  const file = roots.map((root) => program.file(root)).find((root) => root !== undefined);
  if (file) {
    machine.isolate({ kind: "function", file }, () => {
      for (const root of roots) loadModule(machine, root);
      drain(machine);
      runUncalled(machine);
      for (const model of models) model.onLoaded?.(machine);
      const done = new Set<string>();
      runEntries(machine, done);
      for (const model of models) model.onEntriesRun?.(machine);
      runEntries(machine, done);
    });
  }
  return { program, platform, runs: machine.runs, stateOf: (create) => machine.stateOf(create) };
}
