import { BlobCache, type Program } from "../analysis/program.js";
import type { Settings } from "../settings/settings.js";
import type { Flaw } from "./candidate.js";
import { sha256 } from "./finding.js";

const MAX_BASES = 16;

/** What the rules found in a base, by unit and rule. */
export type KnownFlaws = Map<string, readonly Flaw[]>;

/** What one review leaves for the next: parsed files, and the flaws of recent bases, which a new push seldom changes. */
export class ReviewCache extends BlobCache {
  /** Least recently used first. */
  private readonly bases = new Map<string, KnownFlaws>();

  flawsOf({ tree }: Program, settings: Settings): KnownFlaws {
    const entries = [...tree.entries].map(([path, { id, kind }]) => `${id} ${kind} ${path}`);
    const key = sha256(JSON.stringify(settings), entries.join("\0"));
    const flaws = this.bases.get(key) ?? new Map<string, readonly Flaw[]>();
    this.bases.delete(key);
    this.bases.set(key, flaws);
    for (const oldest of [...this.bases.keys()].slice(0, -MAX_BASES)) this.bases.delete(oldest);
    return flaws;
  }
}
