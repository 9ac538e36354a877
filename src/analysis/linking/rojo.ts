import { isVendored } from "../file-roles.js";
import type { Program } from "../program.js";
import { folderOf, foldersAbove, isRecord, joinPath, readJson } from "./paths.js";

/** Where Rojo project files put folders and files in the game. A repository with several places maps one path many times. */
function mountsOf(program: Program): Map<string, string[][]> {
  const mounts = new Map<string, string[][]>();
  const visit = (node: unknown, folder: string, instance: string[]): void => {
    if (!isRecord(node)) return;
    const target = isRecord(node.$path) ? node.$path.optional : node.$path;
    if (typeof target === "string") {
      const path = joinPath(folder, target);
      mounts.set(path, [...(mounts.get(path) ?? []), instance]);
    }
    for (const [name, child] of Object.entries(node))
      if (!name.startsWith("$")) visit(child, folder, [...instance, name]);
  };
  const projects = program.paths.filter((path) => /\.project\.jsonc?$/i.test(path) && !isVendored(path));
  program.preload(projects);
  for (const path of projects) visit(readJson(program, path).tree, folderOf(path), []);
  return mounts;
}

/** A script's path as a chain of instances: no extension or suffix, and an `init` file is its folder. */
export function segmentsOf(path: string): string[] {
  const segments = path.replace(/(?:\.(?:server|client|local|legacy|plugin|d))?\.\w+$/i, "").split("/");
  return /^(?:init|index)$/i.test(segments.at(-1) ?? "") ? segments.slice(0, -1) : segments;
}

/** The script's instance paths below `game`, by every project that mounts it. */
export function instancePathsOf(program: Program, path: string): string[][] {
  const mounts = program.once(mountsOf);
  const segments = segmentsOf(path);
  return [path, ...foldersAbove(path)].flatMap((mounted) =>
    (mounts.get(mounted) ?? []).map((instance) =>
      mounted === path ? instance : [...instance, ...segments.slice(mounted === "" ? 0 : mounted.split("/").length)],
    ),
  );
}
