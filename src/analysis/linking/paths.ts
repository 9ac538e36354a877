import { posix } from "node:path";
import { parse } from "jsonc-parser";
import type { Program } from "../program.js";

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function baseNameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Joins to a path from the repository's root, where the root itself is `""`. */
export function joinPath(...parts: string[]): string {
  return posix.join(".", ...parts.map((part) => part.replaceAll("\\", "/"))).replace(/^\.\/?$|\/$/, "");
}

/** The folders that hold `path`, nearest first, ending with the root. */
export function foldersAbove(path: string): string[] {
  const folder = folderOf(path);
  return folder === "" ? [""] : [folder, ...foldersAbove(folder)];
}

function oddlyCased(program: Program): Map<string, string> {
  const odd = program.paths.filter((path) => /\.\w*[A-Z]\w*$/.test(path));
  return new Map(odd.map((path) => [path.replace(/\.\w+$/, (extension) => extension.toLowerCase()), path]));
}

/** The first of these files that exists, whatever the letter case of its extension. */
export function firstExisting(program: Program, paths: readonly string[]): string | undefined {
  const odd = program.once(oddlyCased);
  const found = paths.find((path) => program.has(path) || odd.has(path));
  return found === undefined || program.has(found) ? found : odd.get(found);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isProjectFile(path: string): boolean {
  return /\.project\.jsonc?$/i.test(path);
}

/** A JSON file as people type it, comments and trailing commas included. Empty if it cannot be read. */
export function readJson(program: Program, path: string): Record<string, unknown> {
  const value: unknown = parse(program.file(path)?.text ?? "", [], { allowTrailingComma: true });
  return isRecord(value) ? value : {};
}
