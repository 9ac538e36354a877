import { resolve } from "node:path";
import type { Tree } from "../analysis/tree.js";
import { UserError } from "../errors.js";
import { CommitTree, ObjectTree } from "../git/commit-tree.js";
import { FolderTree } from "../git/folder-tree.js";
import { mergeBase, resolveCommit, runGit } from "../git/git.js";
import { indexTree } from "../git/index-tree.js";

const DEFAULT_BRANCHES = ["origin/HEAD", "main", "master"];

function ask(repo: string, ...args: string[]): string {
  const { ok, output } = runGit(repo, ["rev-parse", ...args]);
  return ok ? output.toString().trim() : "";
}

const isBare = (repo: string): boolean => ask(repo, "--is-inside-git-dir") === "true";

/** The top of the working tree that a folder is in, or else the folder. */
export const rootOf = (repo: string): string => ask(repo, "--show-toplevel") || resolve(repo);

/** A commit's files, or with no `ref` those on disk. A bare repository has none there, so it gives its HEAD. */
export function openTree(repo: string, ref: string | undefined): Tree {
  return ref === undefined && !isBare(repo)
    ? new FolderTree(repo)
    : new CommitTree(repo, resolveCommit(repo, ref ?? "HEAD"));
}

export interface Sides {
  /** The tip of the base, whose settings apply. */
  readonly target: Tree;
  readonly base: Tree;
  readonly head: Tree;
}

export function openSides(repo: string, baseRevision: string | undefined, headRevision: string | undefined): Sides {
  const tip = resolveCommit(repo, headRevision ?? "HEAD");
  const named = baseRevision ?? DEFAULT_BRANCHES.find((branch) => ask(repo, "--verify", "--quiet", branch));
  if (named === undefined && headRevision !== undefined)
    throw new UserError(`${repo} has no main or master branch. Name the base with --base.`);
  const target = resolveCommit(repo, named ?? "HEAD");
  const common = mergeBase(repo, target, tip);
  const base = new CommitTree(repo, common);
  if (headRevision === undefined && isBare(repo))
    throw new UserError(`${repo} has no working tree. Name the change with --head.`);
  return {
    target: common === target ? base : new CommitTree(repo, target),
    base,
    head: headRevision === undefined ? new FolderTree(ask(repo, "--show-toplevel")) : new CommitTree(repo, tip),
  };
}

/** The index, against the last commit unless a base is named. Before the first commit, everything in it is new. */
export function openStaged(repo: string, baseRevision: string | undefined): Sides {
  if (isBare(repo))
    throw new UserError(`${repo} has no working tree, so nothing is staged. Name the change with --head.`);
  const root = ask(repo, "--show-toplevel");
  const isUnborn = root !== "" && baseRevision === undefined && !ask(repo, "--verify", "--quiet", "HEAD");
  const nothing = new ObjectTree(repo);
  const { target = nothing, base = nothing } = isUnborn ? {} : openSides(repo, baseRevision ?? "HEAD", "HEAD");
  return { target, base, head: indexTree(root) };
}
