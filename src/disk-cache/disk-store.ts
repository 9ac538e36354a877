import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Kind, Store } from "../analysis/store.js";
import type { Limits } from "../settings/limits.js";
import { Files } from "./files.js";
import type { CachePlace } from "./place.js";

/** There are thousands of these, each of a few bytes, so they share one file. */
const SMALL: readonly Kind[] = ["imports", "unit"];
const MAX_SMALL = 50_000;

/** The store of one job on one repository. Nothing is shared between two owners or two builds. */
export class DiskStore implements Store {
  private readonly files: Files;
  /** Least recently used first. */
  private small: Map<string, unknown> | undefined;
  private hasNews = false;

  constructor(
    { folder, maxBytes }: CachePlace,
    private readonly owner: string,
  ) {
    this.files = new Files(folder, maxBytes);
  }

  get(kind: Kind, key: string): unknown {
    if (!SMALL.includes(kind)) return this.files.read(`${this.owner} ${kind} ${key}`);
    const [entries, name] = [this.smallEntries(), `${kind} ${key}`];
    const value = entries.get(name);
    if (entries.delete(name)) entries.set(name, value);
    return value;
  }

  set(kind: Kind, key: string, value: unknown): void {
    if (!SMALL.includes(kind)) return this.files.write(`${this.owner} ${kind} ${key}`, value);
    this.smallEntries().set(`${kind} ${key}`, value);
    this.hasNews = true;
  }

  close(): void {
    if (this.hasNews) this.files.write(this.owner, [...this.smallEntries()].slice(-MAX_SMALL));
    this.files.trim();
  }

  private smallEntries(): Map<string, unknown> {
    return (this.small ??= new Map(this.files.read(this.owner) as [string, unknown][] | undefined));
  }
}

/** Runs a job with the store of a repository, or with none where there is no place for it. */
export async function withStore<T>(
  place: CachePlace | undefined,
  repository: string,
  limits: Limits,
  job: (store: Store | undefined) => Promise<T>,
): Promise<T> {
  if (!place) return job(undefined);
  // The build writes a digest of all its code there, which is the version of every entry's format and meaning.
  const build = readFileSync(join(import.meta.dirname, "build-id"), "utf8");
  const store = new DiskStore(place, JSON.stringify([build, process.version, repository, limits]));
  try {
    return await job(store);
  } finally {
    store.close();
  }
}
