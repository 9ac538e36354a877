import { isVendored } from "../file-roles.js";
import type { Program } from "../program.js";
import { baseNameOf, firstExisting, folderOf, foldersAbove, isRecord, joinPath, readJson } from "./paths.js";

/** Finds the file that an ES or CommonJS import names: relative, by `tsconfig` paths, or as a workspace package. */

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".luau", ".lua"];
const MAX_EXTENDS = 8;

interface Aliases {
  readonly baseUrl?: string;
  /** Pattern and targets, the targets already relative to the repository. */
  readonly paths?: readonly (readonly [string, readonly string[]])[];
}

function probe(program: Program, path: string): string | undefined {
  // Imports name the compiled file; the source is beside it.
  const stem = path.replace(/\.[cm]?[jt]sx?$/, "");
  const bases = [stem, joinPath(path, "index"), joinPath(path, "init")];
  return firstExisting(program, [
    ...(stem === path ? [] : [path]),
    ...bases.flatMap((base) => EXTENSIONS.map((extension) => base + extension)),
  ]);
}

function readAliases(program: Program, config: string, depth: number): Aliases {
  const { compilerOptions, extends: parents } = readJson(program, config);
  const folder = folderOf(config);
  const parent = [parents].flat().find((name): name is string => typeof name === "string" && name.startsWith("."));
  const inherited =
    parent && depth < MAX_EXTENDS
      ? readAliases(program, joinPath(folder, parent.replace(/(?:\.json)?$/, ".json")), depth + 1)
      : {};
  if (!isRecord(compilerOptions)) return inherited;
  const baseUrl =
    typeof compilerOptions.baseUrl === "string" ? joinPath(folder, compilerOptions.baseUrl) : inherited.baseUrl;
  if (!isRecord(compilerOptions.paths)) return { baseUrl, paths: inherited.paths };
  const targetsOf = (targets: unknown): string[] =>
    [targets].flat().map((target) => joinPath(baseUrl ?? folder, String(target)));
  return {
    baseUrl,
    paths: Object.entries(compilerOptions.paths).map(([pattern, targets]) => [pattern, targetsOf(targets)]),
  };
}

const aliasCache = (): Map<string, Aliases> => new Map();

function aliasesFor(program: Program, from: string): Aliases {
  const cache = program.once(aliasCache);
  let aliases = cache.get(folderOf(from));
  if (!aliases) {
    const config = foldersAbove(from)
      .flatMap((folder) => [joinPath(folder, "tsconfig.json"), joinPath(folder, "jsconfig.json")])
      .find((path) => program.has(path));
    cache.set(folderOf(from), (aliases = config ? readAliases(program, config, 0) : {}));
  }
  return aliases;
}

function aliasedPaths({ baseUrl, paths = [] }: Aliases, specifier: string): string[] {
  const mapped = paths.flatMap(([pattern, targets]) => {
    const [prefix = "", suffix] = pattern.split("*");
    if (suffix === undefined) return pattern === specifier ? targets : [];
    if (!specifier.startsWith(prefix) || !specifier.endsWith(suffix)) return [];
    return targets.map((target) =>
      target.replace("*", () => specifier.slice(prefix.length, specifier.length - suffix.length)),
    );
  });
  return baseUrl === undefined ? mapped : [...mapped, joinPath(baseUrl, specifier)];
}

function workspacePackages(program: Program): Map<string, string> {
  const manifests = program.paths.filter((path) => baseNameOf(path) === "package.json" && !isVendored(path));
  program.preload(manifests);
  return new Map(manifests.map((path) => [String(readJson(program, path).name), folderOf(path)]));
}

function workspacePaths(program: Program, specifier: string): string[] {
  const [, name = "", subpath = ""] = /^((?:@[^/]+\/)?[^/]+)\/?(.*)$/.exec(specifier) ?? [];
  const folder = program.once(workspacePackages).get(name);
  const inner = subpath.replace(/^(?:dist|build|lib)\//, "");
  return folder === undefined
    ? []
    : [joinPath(folder, "src", inner), joinPath(folder, inner), joinPath(folder, "lib", inner)];
}

export function resolveTypeScript(program: Program, from: string, specifier: string): string | undefined {
  const candidates = specifier.startsWith(".")
    ? [joinPath(folderOf(from), specifier)]
    : [...aliasedPaths(aliasesFor(program, from), specifier), ...workspacePaths(program, specifier)];
  for (const candidate of candidates) {
    const path = probe(program, candidate);
    if (path !== undefined) return path;
  }
  return undefined;
}

/** Every specifier that the text may import, found without parsing it. It may give too many, never too few. */
export function typeScriptSpecifiers(text: string): string[] {
  return [
    ...text.matchAll(
      /\b(?:from|import|require)\s*(?:\/\*[^*]*\*\/\s*)?\(?\s*(?:\/\*[^*]*\*\/\s*)?["'`]([^"'`\n]+)["'`]/g,
    ),
  ].map((match) => match[1] as string);
}
