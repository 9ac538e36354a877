import type { SourceFile } from "../source-file.js";
import type { Effect } from "./effect.js";
import type { MappedEntry } from "./entry-map.js";

/** One way to a resource. */
export interface Path {
  readonly entry: MappedEntry;
  readonly effect: Effect;
}

/** Gives the entry points that may use a resource, or with none named, those nearest to the one being judged. */
export type Neighbours = (resource?: string) => readonly MappedEntry[];

/** The rest of one side's map. Each part is made when it is first asked for, since most changes need no peer. */
export class ProjectMap {
  private readonly parts = new Map<string | undefined, readonly MappedEntry[]>();
  private readonly answers = new Map<readonly MappedEntry[], Map<unknown, unknown>>();

  constructor(
    private readonly neighbours: Neighbours,
    /** The entry points of every unit whose root is wanted, however large the project is. */
    readonly entriesFrom: (isWanted: (root: SourceFile) => boolean) => readonly MappedEntry[] = () => [],
  ) {}

  get entries(): readonly MappedEntry[] {
    return this.entriesOn();
  }

  pathsTo(resource: string): readonly Path[] {
    return this.once(pathsByResource, resource).get(resource) ?? [];
  }

  /** The answer to a question about a resource's entry points, or about the nearest ones, worked out once. */
  once<T>(question: (entries: readonly MappedEntry[]) => T, resource?: string): T {
    const entries = this.entriesOn(resource);
    const answers = this.answers.get(entries) ?? new Map<unknown, unknown>();
    this.answers.set(entries, answers);
    if (!answers.has(question)) answers.set(question, question(entries));
    return answers.get(question) as T;
  }

  /** The entry points that may use a resource. */
  entriesOn(resource?: string): readonly MappedEntry[] {
    const entries = this.parts.get(resource) ?? this.neighbours(resource);
    this.parts.set(resource, entries);
    return entries;
  }
}

function pathsByResource(entries: readonly MappedEntry[]): Map<string, Path[]> {
  const paths = new Map<string, Path[]>();
  for (const entry of entries)
    for (const effect of entry.effects)
      if (!paths.get(effect.resource)?.push({ entry, effect })) paths.set(effect.resource, [{ entry, effect }]);
  return paths;
}
