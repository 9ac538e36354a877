import { ReviewCache } from "../../review/cache.js";

/** What an entry costs besides its text, in characters. */
const OVERHEAD = 100;

/** Parsed files, kept apart for each installation and bounded in all by the length of their text. */
export class InstallationCaches {
  /** Least recently used first. */
  private readonly caches = new Map<number, ReviewCache>();

  of(installationId: number): ReviewCache {
    const cache = this.caches.get(installationId) ?? new ReviewCache();
    this.caches.delete(installationId);
    this.caches.set(installationId, cache);
    return cache;
  }

  /** Keeps the newest files of the most recent installations. Call it between reviews: one in progress needs its own. */
  trim(budget: number): void {
    let left = budget;
    for (const [installationId, { blobs }] of [...this.caches].reverse()) {
      for (const [key, { text }] of [...blobs].reverse()) {
        // A file that could not be read this time may be readable the next.
        if (typeof text !== "string" || (left -= OVERHEAD + text.length) < 0) blobs.delete(key);
      }
      if (blobs.size === 0) this.caches.delete(installationId);
    }
  }
}
