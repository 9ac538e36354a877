import type { Module, Span } from "../../languages/form.js";
import { walk } from "../../languages/walk.js";
import { memoized } from "../memoized.js";
import type { Program } from "../program.js";
import { overlaps, siteOf, type Site, type SourceFile } from "../source-file.js";

/** Where code spells a name: as a variable, a key, an import, or the end of a dotted text. Comments spell none. */

const EXTENSION = /(?:\/index)?\.[cm]?[jt]sx?$/;

export const lastWordOf = (name: string): string => /(?<![\w$])[\w$]*$/.exec(name)?.[0] ?? "";

/** The name by which a file is imported. */
export const stemOf = ({ path }: SourceFile): string =>
  lastWordOf(path.replace(/(?:\/(?:index|init|__init__))?\.\w+$/, ""));

const wordsIn = ({ text }: SourceFile): ReadonlySet<string> => new Set(text.match(/[\w$]+/g));

const mentionsIn = memoized((module: Module): ReadonlyMap<string, readonly Span[]> => {
  const mentions = new Map<string, Span[]>();
  const note = (text: string, at: Span): void => {
    const word = /\s/.test(text) ? "" : lastWordOf(text);
    if (!mentions.get(word)?.push(at)) mentions.set(word, [at]);
  };
  walk(module.main, (node) => {
    if (node.kind === "name") note(node.variable.name, node);
    else if (node.kind === "constant") note(String(node.value).replace(EXTENSION, ""), node);
    else if (node.kind === "import")
      for (const text of [node.name ?? "", node.specifier.replace(EXTENSION, "")]) note(text, node);
    return true;
  });
  return mentions;
});

/** Only a file whose text holds the name is parsed. */
export function mentionsOf(name: string, file: SourceFile, program: Program): Site[] {
  const module = file.text.includes(name) && program.ofContent(file, wordsIn).has(name) && program.module(file.path);
  return ((module && mentionsIn(module).get(name)) || []).map((span) => siteOf(file, span));
}

const allMentionsIn = memoized((module: Module): readonly Span[] => [...mentionsIn(module).values()].flat());

/** Whether a stretch of a module spells anything, as a comment or a type does not. */
export const isCode = (module: Module, site: Span): boolean =>
  allMentionsIn(module).some((span) => overlaps(span, site));
