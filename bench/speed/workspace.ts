import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { CommitTree } from "../../src/git/commit-tree.js";

const root = mkdtempSync(join(tmpdir(), "gatehouse-bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

export function folderOf(files: Iterable<readonly [string, string | Buffer]>): string {
  const folder = mkdtempSync(join(root, "files-"));
  for (const [path, content] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export type Files = Readonly<Record<string, string>>;

function git(folder: string, args: readonly string[], input?: string): string {
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
  const options = { input, encoding: "utf8", maxBuffer: 1 << 28 } as const;
  return execFileSync("git", ["-C", folder, ...identity, ...args], options).trim();
}

/** A repository with one commit for each version of its files. */
export function repositoryOf(...versions: readonly Files[]): string {
  const folder = folderOf([]);
  git(folder, ["init", "--quiet"]);
  for (const files of versions) {
    git(folder, ["--work-tree", folderOf(Object.entries(files)), "add", "--all"]);
    git(folder, ["commit", "--quiet", "--message", "change"]);
  }
  return folder;
}

/** A scratch copy of a repository, given as `DIR` or `DIR@REV`, to which commits can be added. */
export class Clone {
  readonly folder = mkdtempSync(join(root, "clone-"));
  readonly tip: string;
  readonly name: string;

  constructor(source: string) {
    const [, origin = source, revision = "HEAD"] = /^(.*)@([^@/]+)$/.exec(source) ?? [];
    this.name = basename(resolve(origin), ".git");
    this.git(["clone", "--quiet", "--bare", "--shared", resolve(origin), "."]);
    this.tip = this.git(["rev-parse", revision]);
  }

  git(args: readonly string[], input?: string): string {
    return git(this.folder, args, input);
  }

  paths(pattern: RegExp, commit = this.tip): string[] {
    const { entries } = new CommitTree(this.folder, commit);
    return [...entries].flatMap(([path, { kind }]) => (kind === "file" && pattern.test(path) ? path : []));
  }

  files(pattern: RegExp, commit = this.tip): [string, Buffer][] {
    const paths = this.paths(pattern, commit);
    return new CommitTree(this.folder, commit)
      .read(paths, Infinity)
      .flatMap((bytes, index) => (Buffer.isBuffer(bytes) ? [[paths[index] as string, bytes]] : []));
  }

  /** The files that a commit adds or edits. */
  changedBy(commit: string): string[] {
    return this.git(["diff", "--name-only", "--no-renames", "--diff-filter=AM", `${commit}^`, commit]).split("\n");
  }

  /** A commit on `parent` that appends a line to some files. */
  append(parent: string, paths: readonly string[], line: string): string {
    this.git(["read-tree", parent]);
    for (const path of paths) {
      const text = this.git(["cat-file", "blob", `${parent}:${path}`]);
      const blob = this.git(["hash-object", "-w", "--stdin"], `${text}\n${line}\n`);
      this.git(["update-index", "--add", "--cacheinfo", `100644,${blob},${path}`]);
    }
    return this.git(["commit-tree", this.git(["write-tree", "--missing-ok"]), "-p", parent, "-m", "change"]);
  }
}
