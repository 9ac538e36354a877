import { hash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";

const OWN_FILE = /^[0-9a-f]{64}\.(?:entry|[0-9a-f-]{36})$/;
const CHECKSUM_BYTES = 32;
const MAX_AGE_MS = 7 * 24 * 3600 * 1000;

const checksumOf = (name: string, body: Buffer): Buffer => hash("sha256", name + hash("sha256", body), "buffer");

/** A folder of values by name, which any number of processes may share. What cannot be read or written is a miss. */
export class Files {
  private written = 0;

  constructor(
    private readonly folder: string,
    private readonly maxBytes: number,
  ) {}

  read(name: string): unknown {
    const path = this.pathOf(name);
    try {
      const bytes = readFileSync(path);
      const body = bytes.subarray(CHECKSUM_BYTES);
      if (!checksumOf(name, body).equals(bytes.subarray(0, CHECKSUM_BYTES))) return void rmSync(path);
      utimesSync(path, new Date(), new Date());
      return deserialize(body);
    } catch {
      return undefined;
    }
  }

  write(name: string, value: unknown): void {
    const path = this.pathOf(name);
    const draft = path.replace(/entry$/, randomUUID());
    try {
      const body = serialize(value);
      if (this.written === 0) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      if ((this.written += body.length) > this.maxBytes) return;
      writeFileSync(draft, Buffer.concat([checksumOf(name, body), body]), { mode: 0o600 });
      renameSync(draft, path);
    } catch {
      // The disk is full or read-only, or the value is nested too deeply. `trim` takes the draft.
    }
  }

  /** Keeps the most recently used files that fit, and none that has gone unused for a week. */
  trim(): void {
    if (this.written === 0) return;
    try {
      const files = readdirSync(this.folder)
        .filter((name) => OWN_FILE.test(name))
        .flatMap((name) => {
          const stats = statSync(join(this.folder, name), { throwIfNoEntry: false });
          return stats ? { name, size: stats.size, used: stats.mtimeMs } : [];
        });
      let left = this.maxBytes;
      for (const { name, size, used } of files.sort((a, b) => b.used - a.used))
        if ((left -= size) < 0 || Date.now() - used > MAX_AGE_MS) rmSync(join(this.folder, name), { force: true });
    } catch {
      // The folder could not be made.
    }
  }

  private pathOf(name: string): string {
    return join(this.folder, `${hash("sha256", name)}.entry`);
  }
}
