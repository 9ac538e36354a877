import { createHash } from "node:crypto";
import { sizeLimitReason, type Tree, type TreeEntry, type Unreadable } from "../../src/analysis/tree.js";

/** Files given by content. */
export class MemoryTree implements Tree {
  readonly entries = new Map<string, TreeEntry>();
  private readonly contents = new Map<string, Buffer>();

  constructor(files: Readonly<Record<string, string | Buffer>>) {
    for (const [path, content] of Object.entries(files)) {
      this.contents.set(path, Buffer.from(content));
      this.entries.set(path, { id: createHash("sha256").update(content).digest("hex"), kind: "file" });
    }
  }

  read(paths: readonly string[], maxBytes: number): (Buffer | Unreadable)[] {
    return paths.map((path) => {
      const bytes = this.contents.get(path) ?? Buffer.alloc(0);
      return bytes.length > maxBytes ? sizeLimitReason(maxBytes) : bytes;
    });
  }
}
