import { languageOf } from "../languages/index.js";
import { extensionOf } from "../languages/text.js";
import { hunksBetween, type Hunk } from "./hunks.js";
import type { Program } from "./program.js";
import type { Tree } from "./tree.js";

/** The share of lines that a deleted and an added file must have in common to be one file, renamed. */
const RENAME_SIMILARITY = 0.5;
const MAX_RENAME_PAIRS = 40_000;

export interface ChangedFile {
  /** Its path in the head, or in the base if it was deleted. */
  readonly path: string;
  /** Its path in the base. Absent if it was added. */
  readonly oldPath: string | undefined;
  readonly status: "added" | "modified" | "renamed" | "deleted";
}

/** The paths whose entries differ. It reads no file. */
export function differingPaths(base: Tree, head: Tree): string[] {
  const paths = new Set([...base.entries.keys(), ...head.entries.keys()]);
  return [...paths]
    .filter((path) => {
      const before = base.entries.get(path);
      const after = head.entries.get(path);
      return before?.id !== after?.id || before?.kind !== after?.kind;
    })
    .sort();
}

function lineSet(program: Program, path: string): Set<string> {
  return new Set(
    program
      .file(path)
      ?.text.split("\n")
      .map((line) => line.trim())
      .filter((line) => line.length > 3),
  );
}

/** For each added path that was renamed, its old path. */
function findRenames(
  base: Program,
  head: Program,
  deleted: readonly string[],
  added: readonly string[],
): Map<string, string> {
  const renames = new Map<string, string>();
  const byContent = new Map<string | undefined, string[]>();
  for (const path of deleted) {
    const id = base.tree.entries.get(path)?.id;
    byContent.set(id, [...(byContent.get(id) ?? []), path]);
  }
  for (const path of added) {
    const oldPath = byContent.get(head.tree.entries.get(path)?.id)?.shift();
    if (oldPath !== undefined) renames.set(path, oldPath);
  }
  const unpaired = added.filter((path) => !renames.has(path));
  const left = [...byContent.values()].flat();
  if (unpaired.length * left.length > MAX_RENAME_PAIRS || unpaired.length === 0) return renames;
  const kindOf = (path: string): string => languageOf(path) ?? extensionOf(path);
  const candidates = new Map(left.map((path) => [path, lineSet(base, path)]));
  for (const path of candidates.size > 0 ? unpaired : []) {
    const lines = [...lineSet(head, path)];
    let best = RENAME_SIMILARITY;
    for (const [oldPath, oldLines] of candidates) {
      const similarity =
        kindOf(oldPath) === kindOf(path)
          ? lines.filter((line) => oldLines.has(line)).length / Math.max(lines.length, oldLines.size)
          : 0;
      if (!(similarity >= best)) continue;
      best = similarity;
      renames.set(path, oldPath);
    }
    candidates.delete(renames.get(path) ?? "");
  }
  return renames;
}

/** What differs between the two sides of a review, from the trees alone: no attribute or patch limit can hide a file. */
export class Change {
  readonly files: readonly ChangedFile[];
  private readonly byPath: ReadonlyMap<string, ChangedFile>;
  private readonly byOldPath: ReadonlyMap<string | undefined, ChangedFile>;
  private readonly hunks = new Map<string, Hunk[]>();

  constructor(
    readonly base: Program,
    readonly head: Program,
  ) {
    const paths = differingPaths(base.tree, head.tree);
    base.preload(paths);
    head.preload(paths);
    const inBase = (path: string): boolean => base.tree.entries.has(path);
    const inHead = (path: string): boolean => head.tree.entries.has(path);
    const renames = findRenames(
      base,
      head,
      paths.filter((path) => !inHead(path)),
      paths.filter((path) => !inBase(path)),
    );
    const renamedAway = new Set(renames.values());
    this.files = paths
      .filter((path) => !renamedAway.has(path))
      .map((path): ChangedFile => {
        if (inBase(path)) return { path, oldPath: path, status: inHead(path) ? "modified" : "deleted" };
        return { path, oldPath: renames.get(path), status: renames.has(path) ? "renamed" : "added" };
      });
    this.byPath = new Map(this.files.map((file) => [file.path, file]));
    this.byOldPath = new Map(this.files.map((file) => [file.oldPath, file]));
  }

  fileAt(path: string): ChangedFile | undefined {
    return this.byPath.get(path);
  }

  /** Where a file of the base is in the head. */
  newPathOf(oldPath: string): string {
    return this.byOldPath.get(oldPath)?.path ?? oldPath;
  }

  /** Empty for a file that did not change. */
  hunksOf(path: string): readonly Hunk[] {
    const file = this.fileAt(path);
    if (!file) return [];
    let hunks = this.hunks.get(path);
    if (!hunks) {
      const before = file.oldPath === undefined ? undefined : this.base.file(file.oldPath);
      this.hunks.set(path, (hunks = hunksBetween(before?.text ?? "", this.head.file(path)?.text ?? "")));
    }
    return hunks;
  }
}
