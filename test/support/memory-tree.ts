import { createHash } from "node:crypto";
import { sizeLimitReason, type Tree, type TreeEntry, type Unreadable } from "../../src/analysis/tree.js";

/** Files given by content. `{{link TARGET}}` is a symbolic link. */
export class MemoryTree implements Tree {
  readonly entries = new Map<string, TreeEntry>();
  private readonly contents = new Map<string, Buffer>();

  constructor(files: Readonly<Record<string, string | Buffer>>) {
    for (const [path, content] of Object.entries(files)) {
      const target = /^\{\{link (.+)\}\}\n?$/.exec(String(content))?.[1];
      const bytes = Buffer.from(target ?? content);
      this.contents.set(path, bytes);
      this.entries.set(path, {
        // As git names it, since some fingerprints hold it.
        id: createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex"),
        kind: target ? "symlink" : "file",
      });
    }
  }

  read(paths: readonly string[], maxBytes: number): (Buffer | Unreadable)[] {
    return paths.map((path) => {
      const bytes = this.contents.get(path) ?? Buffer.alloc(0);
      return bytes.length > maxBytes ? sizeLimitReason(maxBytes) : bytes;
    });
  }
}
