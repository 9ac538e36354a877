import { languageOf } from "../languages/index.js";
import { isGenerated, isInstalled, isMinified, isTest, isVendored } from "./file-roles.js";
import type { Models } from "./flow/model.js";
import { importsOf } from "./linking/imports.js";
import { folderOf, joinPath } from "./linking/paths.js";
import { platformOf } from "./linking/realm.js";
import { outlineOf } from "./outline.js";
import type { Program } from "./program.js";

/** Which of a host's files are running code, which import which, and which are worth starting from. */

/** Files that say how a project is started. */
const LAUNCHER =
  /(?:^|\/)(?:package\.json|Procfile|Dockerfile[^/]*|wrangler\.(?:toml|jsonc?)|serverless\.ya?ml|(?:docker-)?compose\.ya?ml)$/;

export interface ImportGraph {
  /** Running code, and whatever else was asked for. */
  readonly files: ReadonlySet<string>;
  readonly importers: ReadonlyMap<string, readonly string[]>;
}

const isSetAside = (path: string): boolean => isVendored(path) || isGenerated(path) || isTest(path);

/** The source that a project's own files start it from. A script that tests or builds starts no service. */
function launched(program: Program): string[] {
  const launchers = program.paths.filter((path) => LAUNCHER.test(path) && !isSetAside(path));
  program.preload(launchers);
  return launchers.flatMap((launcher) =>
    (program.file(launcher)?.text ?? "")
      .split("\n")
      .filter((line) => /^\W*(?:main|start|serve|web|worker|CMD|ENTRYPOINT|command|handler)\b/.test(line))
      .flatMap((line) => line.match(/[\w./-]+\.\w+/g) ?? [])
      .map((named) => joinPath(folderOf(launcher), named))
      .filter((path) => program.has(path) && !/(?:^|\/)dist\/|\.min\./.test(path)),
  );
}

export class Roots {
  private readonly graphs = new Map<string | undefined, ImportGraph>();
  private readonly known = new Map<string, boolean>();

  constructor(
    private readonly program: Program,
    private readonly models: Models,
  ) {}

  /** What a file imports, and what its framework runs with it unasked. */
  importsOf(path: string): string[] {
    const file = this.program.file(path);
    return file ? [...importsOf(this.program, file), ...this.impliedBy(path)] : [];
  }

  /** What a file's framework runs with it unasked. */
  impliedBy(path: string): string[] {
    return this.models.all.flatMap((model) => model.impliedImports?.(this.program, path) ?? []);
  }

  /** Running code starts as what no convention sets aside, and takes in all that it imports, whatever the folder. */
  graphOf(language: string | undefined): ImportGraph {
    const { program, models } = this;
    const built = this.graphs.get(language);
    if (built) return built;
    const isServed = (path: string): boolean => !isInstalled(path) && models.all.some((model) => model.serves?.(path));
    const seeds = [...program.paths.filter((path) => !isSetAside(path) || isServed(path)), ...program.once(launched)];
    const ofLanguage = seeds.filter((path) => languageOf(path) === language);
    program.preload(ofLanguage);
    const isWritten = (path: string): boolean => !isMinified(program.file(path) ?? { path, text: "" });
    const started = new Set(program.once(launched));
    const files = new Set(
      ofLanguage.filter((path) => platformOf(program, path) === "host" && (started.has(path) || isWritten(path))),
    );
    const importers = new Map<string, string[]>();
    for (const path of files) {
      for (const imported of new Set(this.importsOf(path))) {
        if (!importers.get(imported)?.push(path)) importers.set(imported, [path]);
        if (languageOf(imported) === language) files.add(imported);
      }
    }
    const graph = { files, importers };
    this.graphs.set(language, graph);
    return graph;
  }

  isRunning(path: string): boolean {
    return !isSetAside(path) || this.graphOf(languageOf(path)).files.has(path);
  }

  /** The running files that import any of `paths`, at any distance and nearest first, after `paths` themselves. */
  dependentsOf(paths: Iterable<string>, language: string | undefined): Set<string> {
    const { importers } = this.graphOf(language);
    const reached = new Set(paths);
    for (const path of reached) for (const importer of importers.get(path) ?? []) reached.add(importer);
    return reached;
  }

  /** Whether some model has a reason to start from this file. */
  isWorthRunning(path: string): boolean {
    let known = this.known.get(path);
    if (known === undefined) {
      const outline = outlineOf(this.program, path);
      const isImported = (): boolean => this.graphOf(languageOf(path)).importers.has(path);
      known = outline !== undefined && this.models.all.some((model) => model.startsFrom?.(outline, isImported));
      this.known.set(path, known);
    }
    return known;
  }

  isRoot(path: string): boolean {
    return this.isRunning(path) && this.isWorthRunning(path);
  }
}

const byModels = (): Map<Models, Roots> => new Map();

export function rootsIn(program: Program, models: Models): Roots {
  const all = program.once(byModels);
  const roots = all.get(models) ?? new Roots(program, models);
  all.set(models, roots);
  return roots;
}
