import { splitRecords } from "../src/git/commit-tree.js";
import { git, mergeBase, resolveCommit } from "../src/git/git.js";
import type { Files } from "../test/stand-in/git-store.js";
import type { Repository } from "../test/stand-in/repository.js";

export interface LocalChange {
  readonly folder: string;
  readonly base: string;
  readonly head: string;
}

export function resolveChange(folder: string, base: string, head: string): LocalChange {
  const tip = resolveCommit(folder, head);
  return { folder, base: mergeBase(folder, resolveCommit(folder, base), tip), head: tip };
}

function entriesOf(folder: string, commit: string): { path: string; mode: string; id: string }[] {
  return splitRecords(git(folder, ["ls-tree", "-r", "-z", "--full-tree", commit])).map((record) => {
    const [mode = "", , id = ""] = record.split(/\s/, 3);
    return { path: record.slice(record.indexOf("\t") + 1), mode, id };
  });
}

/**
 * Gives the stand-in the two trees as commits of its own, on `main` and `change`, so that a shallow clone works too.
 * Returns the paths that were left out because a partial clone lacks their content.
 */
export function copyChange({ folder, base, head }: LocalChange, repository: Repository): string[] {
  repository.git.borrow(
    git(folder, ["rev-parse", "--path-format=absolute", "--git-path", "objects"]).toString().trim(),
  );
  const [before, after] = [entriesOf(folder, base), entriesOf(folder, head)];
  const blobs = [...before, ...after].filter(({ mode }) => mode !== "160000");
  const missing = repository.git.missing(blobs.map(({ id }) => id));
  const absent = new Set(blobs.filter(({ id }) => missing.has(id)).map(({ path }) => path));
  const filesOf = (entries: typeof before): Files =>
    Object.fromEntries(entries.filter(({ path }) => !absent.has(path)).map(({ path, ...object }) => [path, object]));
  const kept = new Set(after.map(({ path }) => path));
  const deletions = Object.fromEntries(before.filter(({ path }) => !kept.has(path)).map(({ path }) => [path, null]));
  repository.commit("main", filesOf(before));
  repository.commit("change", { ...deletions, ...filesOf(after) });
  return [...absent];
}
