import { isUtf8 } from "node:buffer";
import { sizeLimitReason, type Tree, type TreeEntry, type Unreadable } from "../analysis/tree.js";
import { git, runGit } from "./git.js";
import { LfsStore } from "./lfs.js";

const KINDS: Readonly<Record<string, TreeEntry["kind"]>> = { "120000": "symlink", "160000": "submodule" };
const MISSING: Unreadable = { reason: "is missing from the repository's objects" };
const BATCH_BYTES = 256 * 2 ** 20;

/** Splits git's NUL-separated output. A path that is not UTF-8 is read as Latin-1, so no two paths become one. */
export function splitRecords(output: Buffer): string[] {
  if (isUtf8(output)) return output.toString().split("\0").slice(0, -1);
  return output
    .toString("latin1")
    .split("\0")
    .slice(0, -1)
    .map((record) => {
      const bytes = Buffer.from(record, "latin1");
      return isUtf8(bytes) ? bytes.toString() : record;
    });
}

export const entryOf = (mode: string, id: string): TreeEntry => ({ id, kind: KINDS[mode] ?? "file" });

/** Files that are read from git's objects. It starts empty. */
export class ObjectTree implements Tree {
  readonly entries = new Map<string, TreeEntry>();
  /** Whether every file that was asked for was there, if only too large. */
  hadAll = true;

  constructor(
    private readonly repository: string,
    private readonly lfs = new LfsStore(repository),
  ) {}

  read(paths: readonly string[], maxBytes: number): (Buffer | Unreadable)[] {
    const ids = paths.map((path) => this.entries.get(path)?.id ?? "");
    const contents = new Map<string, Buffer | Unreadable>();
    let batch: string[] = [];
    let batchBytes = 0;
    for (const [id, size] of this.sizesOf([...new Set(ids)])) {
      if (size > maxBytes) {
        contents.set(id, sizeLimitReason(maxBytes));
        continue;
      }
      batch.push(id);
      if ((batchBytes += size) < BATCH_BYTES) continue;
      this.readBlobs(batch, contents);
      [batch, batchBytes] = [[], 0];
    }
    this.readBlobs(batch, contents);
    const files = ids.map((id, index) => this.lfs.contentOf(paths[index] ?? "", contents.get(id) ?? MISSING, maxBytes));
    this.hadAll &&= files.every((file) => Buffer.isBuffer(file) || file.reason === sizeLimitReason(maxBytes).reason);
    return files;
  }

  private sizesOf(ids: readonly string[]): [string, number][] {
    const { ok, output } = runGit(this.repository, ["cat-file", "--batch-check", "--buffer"], `${ids.join("\n")}\n`);
    // In a partial clone git stops at the first object that it would have to download.
    if (!ok)
      return ids.length > 1
        ? [...this.sizesOf(ids.slice(0, ids.length >> 1)), ...this.sizesOf(ids.slice(ids.length >> 1))]
        : [];
    return [...output.toString().matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = "", size]) => [id, Number(size)]);
  }

  private readBlobs(ids: readonly string[], contents: Map<string, Buffer | Unreadable>): void {
    if (ids.length === 0) return;
    const output = git(this.repository, ["cat-file", "--batch", "--buffer"], `${ids.join("\n")}\n`);
    let at = 0;
    for (const id of ids) {
      const start = output.indexOf(10, at) + 1;
      const size = Number(output.toString("latin1", at, start - 1).split(" ")[2]);
      contents.set(id, output.subarray(start, start + size));
      at = start + size + 1;
    }
  }
}

/** A commit's files. */
export class CommitTree extends ObjectTree {
  constructor(repository: string, commit: string, lfs?: LfsStore) {
    super(repository, lfs);
    for (const record of splitRecords(git(repository, ["ls-tree", "-r", "-z", "--full-tree", commit]))) {
      const tab = record.indexOf("\t");
      const [mode = "", , id = ""] = record.slice(0, tab).split(" ");
      this.entries.set(record.slice(tab + 1), entryOf(mode, id));
    }
  }
}
