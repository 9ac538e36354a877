import type { Facts } from "../../flow/facts.js";
import { constant, type Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";
import { HOLE } from "../text/pieces.js";
import type { Piece } from "./sql-text.js";

/** Splits SQL of any dialect into words and bracketed groups, with the program's values in their placeholders' places. */

const TOKEN =
  /--[^\n]*|\/\*[^]*?\*\/|'(?:[^']|'')*'|%\(\w+\)s|%s|::\w+|\?\d*|\$?\uE000|[:$@]\w+|["`]?\w+["`]?(?:\.(?:["`]?\w+["`]?|\*))*|<>|[<>!=]=|\|\||\S/g;

export interface Word {
  /** In lower case, and without quotes. */
  readonly word: string;
  /** In its own case, which shows the words in a column's name. */
  readonly spelled: string;
  /** For a literal or a placeholder. */
  readonly value?: Value;
  /** The text that it is in, and its own place there. */
  readonly site: Site | undefined;
  readonly written?: Site;
  readonly when: Facts | undefined;
}

export type Token = Word | readonly Token[];

/** Gives the value of a placeholder, by its position or its name. */
export type Bindings = (key: number | string) => Value;

export const isGroup = (token: Token | undefined): token is readonly Token[] => Array.isArray(token);
export const wordOf = (token: Token | undefined): string => (!token || isGroup(token) ? "" : token.word);
export const columnIn = (token: Token | undefined): string =>
  !token || isGroup(token) ? "" : token.spelled.replace(/^.*\./, "");

export function tokenize(pieces: readonly Piece[], bindings: Bindings): Token[] {
  const texts = pieces.map(({ part }) => (typeof part === "string" ? part : HOLE));
  let [current, end] = [-1, 0];
  /** Tokens come in order, so it only goes forward. */
  const ownerOf = (at: number): Piece => {
    while (end <= at) end += texts[++current]?.length ?? 0;
    return pieces[current] as Piece;
  };
  const open: Token[][] = [[]];
  const read = new Map<Site | undefined, number>();
  let position = 0;
  const valueOf = (text: string, at: number): Value | undefined => {
    // In `$${n}` the program counts its own placeholders.
    if (text === "?" || text === "%s" || text === `$${HOLE}`) return bindings(position++);
    if (text.includes(HOLE)) return ownerOf(at + text.indexOf(HOLE)).part as Value;
    if (text.startsWith("'")) return constant(text.slice(1, -1));
    if (/^[$?]\d+$/.test(text)) return bindings((position = Number(text.slice(1))) - 1);
    if (/^(?:[:$@]\w|%\()/.test(text)) return bindings(/\w+/.exec(text)?.[0] ?? "");
    if (/^\d+(?:\.\d+)?$/.test(text)) return constant(Number(text));
    return /^(?:true|false|null)$/i.test(text) ? constant(JSON.parse(text.toLowerCase()) as boolean | null) : undefined;
  };
  for (const { 0: text, index } of texts.join("").matchAll(TOKEN)) {
    if (/^(?:--|\/\*|::)/.test(text)) continue;
    const { site, when } = ownerOf(index);
    const start = site?.file.text.slice(0, site.end).indexOf(text, read.get(site) ?? site.start) ?? -1;
    const written = site && start >= 0 ? { file: site.file, start, end: start + text.length } : undefined;
    if (written) read.set(site, written.end);
    if (text === "(") {
      const group: Token[] = [];
      open.at(-1)?.push(group);
      open.push(group);
    } else if (text !== ")") {
      const value = valueOf(text, index);
      const spelled = value ? "?" : text.replace(/["`]/g, "");
      open.at(-1)?.push({ word: spelled.toLowerCase(), spelled, value, site, written, when });
    } else if (open.length > 1) open.pop();
  }
  return open[0] ?? [];
}

export function split(tokens: readonly Token[], separator: string): Token[][] {
  const runs: Token[][] = [[]];
  let isRange = false;
  for (const token of tokens) {
    const word = wordOf(token);
    if (word === separator && !(isRange && word === "and")) runs.push([]);
    else runs.at(-1)?.push(token);
    isRange = word === "between" || (isRange && word !== "and");
  }
  return runs;
}
