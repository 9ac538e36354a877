import { phraseOf } from "../../words.js";

/** Past this many comparisons, what is left of a group is paired in order or not at all. */
const MAX_COMPARISONS = 10_000;

export function wordsOf(names: readonly string[]): Set<string> {
  return new Set(names.flatMap((name) => phraseOf(name).split(" ")).filter((word) => word.length > 1));
}

export function sharedCount(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return [...a].filter((word) => b.has(word)).length;
}

/** From 0, nothing in common, to 1, the same. */
export function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return a.size + b.size === 0 ? 1 : sharedCount(a, b) / Math.max(a.size, b.size);
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Pairs items with the same `by`: in order, or best `score` first down to `least`. */
export interface Round<T> {
  readonly by: (item: T) => string;
  readonly score?: (base: T, head: T) => number;
  readonly least?: number;
}

export interface Matched<T> {
  readonly pairs: { readonly base: T; readonly head: T }[];
  readonly base: T[];
  readonly head: T[];
}

/** Pairs the items of two sides in rounds, strictest first, and returns what is left of each. */
export function matchUp<T>(before: readonly T[], after: readonly T[], rounds: readonly Round<T>[]): Matched<T> {
  const pairs: Matched<T>["pairs"] = [];
  const [olds, news] = [new Set(before), new Set(after)];
  for (const { by, score, least = 0 } of rounds) {
    const candidates = groupBy(news, by);
    for (const [key, group] of groupBy(olds, by)) {
      const others = candidates.get(key) ?? [];
      const ranked =
        score && group.length * others.length <= MAX_COMPARISONS
          ? group
              .flatMap((base) => others.map((head) => ({ base, head, score: score(base, head) })))
              .filter((pair) => pair.score >= least)
              .sort((a, b) => b.score - a.score)
          : group.slice(0, least > 0 ? 0 : others.length).map((base, index) => ({ base, head: others[index] as T }));
      for (const { base, head } of ranked) {
        if (!olds.has(base) || !news.delete(head)) continue;
        olds.delete(base);
        pairs.push({ base, head });
      }
    }
  }
  return { pairs, base: [...olds], head: [...news] };
}
