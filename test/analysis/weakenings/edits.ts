import { expect, it } from "vitest";
import type { Settings } from "../../../src/settings/settings.js";
import { weakeningsBetween } from "./rewrites.js";

type Edit = readonly [name: string, topic: string | undefined, ...replacements: string[]];

/** Applies pairs of old and new text. A pair that finds nothing is a fault in the test. */
export function edited(text: string, replacements: readonly string[]): string {
  const [from, to, ...rest] = replacements;
  if (from === undefined || to === undefined) return text;
  expect(text).toContain(from);
  return edited(text.replaceAll(from, to), rest);
}

export async function topicsOf(
  base: Record<string, string>,
  head: Record<string, string>,
  settings?: Partial<Settings>,
) {
  return [...new Set((await weakeningsBetween(base, head, settings)).map(({ topic }) => topic))];
}

export function edits(path: string, base: string, cases: readonly Edit[]) {
  it.each(cases)("%s: %s", async (_, topic, ...replacements) => {
    expect(await topicsOf({ [path]: base }, { [path]: edited(base, replacements) })).toEqual(topic ? [topic] : []);
  });
}
