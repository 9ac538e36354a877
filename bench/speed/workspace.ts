import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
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

/** A scratch copy of a repository, given as `DIR` or `DIR@REV`, to which commits can be added. */
export class Clone {
  readonly folder = mkdtempSync(join(root, "clone-"));
  readonly tip: string;

  constructor(source: string) {
    const [, origin = source, revision = "HEAD"] = /^(.*)@([^@/]+)$/.exec(source) ?? [];
    this.git(["clone", "--quiet", "--bare", "--shared", resolve(origin), "."]);
    this.tip = this.git(["rev-parse", revision]);
  }

  git(args: readonly string[], input?: string): string {
    const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
    return execFileSync("git", ["-C", this.folder, ...identity, ...args], {
      input,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    }).trim();
  }

  files(pattern: RegExp): [string, Buffer][] {
    const tree = new CommitTree(this.folder, this.tip);
    const paths = [...tree.entries]
      .filter(([path, { kind }]) => kind === "file" && pattern.test(path))
      .map(([path]) => path);
    return tree
      .read(paths, Infinity)
      .flatMap((bytes, index) => (Buffer.isBuffer(bytes) ? [[paths[index] as string, bytes]] : []));
  }

  /** A commit on `parent` that appends a line to each of `count` matching files, spread evenly over the tree. */
  append(parent: string, pattern: RegExp, count: number, line: string): string {
    const files = this.files(pattern);
    this.git(["read-tree", parent]);
    for (let index = 0; index < count; index++) {
      const [path, bytes] = files[Math.floor(((index + 0.5) * files.length) / count)] as [string, Buffer];
      const blob = this.git(["hash-object", "-w", "--stdin"], `${bytes.toString()}\n${line}\n`);
      this.git(["update-index", "--add", "--cacheinfo", `100644,${blob},${path}`]);
    }
    return this.git(["commit-tree", this.git(["write-tree", "--missing-ok"]), "-p", parent, "-m", "change"]);
  }
}
