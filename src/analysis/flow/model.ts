import type { Framework } from "../models/routing/framework.js";
import type { Outline } from "../outline.js";
import type { Program } from "../program.js";
import type { Site } from "../source-file.js";
import type { Machine } from "./machine.js";
import type { Call, Store } from "./run.js";
import type { Value } from "./values.js";

export type Platform = "roblox" | "host";

/** Gives the call's result, or nothing to leave the call to the next model and at last to the engine's default. */
export type CallModel = (call: Call, machine: Machine) => Value | undefined;

/** What the engine is told about a library or a framework. Every part is optional. */
export interface Model {
  /** Where it applies: in Roblox code (Luau and roblox-ts), or in other TypeScript and Python. Both if absent. */
  readonly platform?: Platform;
  /** Whether a host file is worth running from, by its parsed form. It only selects files: it decides no finding. */
  readonly startsFrom?: (outline: Outline, isImported: () => boolean) => boolean;
  /** Whether a framework serves a file for its path alone, which makes it running code in any folder. */
  readonly serves?: (path: string) => boolean;
  /** The files that a framework runs with this one, though it does not import them. */
  readonly impliedImports?: (program: Program, path: string) => readonly string[];
  readonly frameworks?: readonly Framework[];
  /** Luau modules, by name, to treat as this model says even where their source is committed. */
  readonly libraries?: readonly string[];
  /** Calls that leave the program, by method name. `*` sees them all, after the named rows. */
  readonly calls?: Readonly<Record<string, CallModel>>;
  /** Calls to the program's own functions, before they are followed. */
  readonly beforeOwnCall?: CallModel;
  /** Any call, once `call.result` is set. */
  readonly afterCall?: (call: Call, machine: Machine) => void;
  /** Replaces the read of a member that the program did not set, by key. */
  readonly reads?: Readonly<Record<string, (object: Value, machine: Machine, site: Site) => Value | undefined>>;
  readonly onStore?: (store: Store, machine: Machine) => void;
  /** Proves what follows from `test` having come out as `holds`. `not`, `and`, `or` and helpers are already undone. */
  readonly judge?: (test: Value, holds: boolean, machine: Machine, site: Site) => void;
  /** Called when a root file's top level has run, with what the file exports. */
  readonly onModule?: (exports: Value, machine: Machine) => void;
  /** Called when the roots' top levels have run. A handler that it registers is not also run as an uncalled function. */
  readonly onExports?: (machine: Machine) => void;
  /** Called when all roots have run, before any entry point does. */
  readonly onLoaded?: (machine: Machine) => void;
  /** Called when every entry point has run. It may add more. */
  readonly onEntriesRun?: (machine: Machine) => void;
}

/** The models of one platform, indexed for the interpreter's inner loop. */
export class Models {
  readonly libraries: ReadonlySet<string>;
  readonly beforeOwnCall: readonly CallModel[];
  readonly afterCall: readonly NonNullable<Model["afterCall"]>[];
  readonly onStore: readonly NonNullable<Model["onStore"]>[];
  readonly judges: readonly NonNullable<Model["judge"]>[];
  readonly frameworks: readonly Framework[];
  private readonly byMethod = new Map<string, CallModel[]>();
  private readonly byKey = new Map<string, NonNullable<Model["reads"]>[string][]>();

  constructor(readonly all: readonly Model[]) {
    this.libraries = new Set(all.flatMap((model) => model.libraries ?? []).map((name) => name.toLowerCase()));
    this.beforeOwnCall = all.flatMap((model) => model.beforeOwnCall ?? []);
    this.afterCall = all.flatMap((model) => model.afterCall ?? []);
    this.onStore = all.flatMap((model) => model.onStore ?? []);
    this.frameworks = all.flatMap((model) => model.frameworks ?? []);
    this.judges = all.flatMap((model) => model.judge ?? []);
    for (const [key, row] of all.flatMap((model) => Object.entries(model.reads ?? {}))) {
      this.byKey.set(key, [...this.forRead(key), row]);
    }
  }

  forCall(method: string): readonly CallModel[] {
    let rows = this.byMethod.get(method);
    if (!rows) {
      const rowOf = ({ calls }: Model, key: string): CallModel[] =>
        calls && Object.hasOwn(calls, key) ? [calls[key] as CallModel] : [];
      rows = this.all.flatMap((model) => [...rowOf(model, method), ...rowOf(model, "*")]);
      this.byMethod.set(method, rows);
    }
    return rows;
  }

  forRead(key: string): readonly NonNullable<Model["reads"]>[string][] {
    return this.byKey.get(key) ?? [];
  }
}
