import type { ConstantExpr, Expr, ImportStmt, Module, NameExpr, Node, Span } from "../../languages/form.js";
import { walk } from "../../languages/walk.js";
import { memoized } from "../memoized.js";
import type { Program } from "../program.js";
import { overlaps, type SourceFile } from "../source-file.js";

/** Where code spells a name: as a variable, an import, a key or the end of a dotted text. Comments spell none. */
export type Mention = NameExpr | ImportStmt | ConstantExpr;

const EXTENSION = /(?:\/index)?\.[cm]?[jt]sx?$/;

export const lastWordOf = (name: string): string => /(?<![\w$])[\w$]*$/.exec(name)?.[0] ?? "";

/** The name by which a file is imported. */
export const stemOf = ({ path }: SourceFile): string =>
  lastWordOf(path.replace(/(?:\/(?:index|init|__init__))?\.\w+$/, ""));

const wordsIn = ({ text }: SourceFile): ReadonlySet<string> => new Set(text.match(/[\w$]+/g));

/** Frameworks read these, and a walk leaves them out. */
function annotationsOf(node: Node): (Expr | undefined)[] {
  if (node.kind === "function")
    return [node.returns, ...node.params.flatMap(({ annotation, decorators = [] }) => [annotation, ...decorators])];
  if (node.kind === "class") return node.members.map(({ annotation }) => annotation);
  return node.kind === "assign" ? [node.annotation] : [];
}

const mentionsIn = memoized((module: Module): ReadonlyMap<string, readonly Mention[]> => {
  const mentions = new Map<string, Mention[]>();
  const note = (word: string, at: Mention): void => {
    if (!mentions.get(word)?.push(at)) mentions.set(word, [at]);
  };
  const wordOf = (text: string): string => (/\s/.test(text) ? "" : lastWordOf(text.replace(EXTENSION, "")));
  const visit = (node: Node): boolean => {
    if (node.kind === "name") note(node.variable.name, node);
    else if (node.kind === "constant") note(wordOf(String(node.value)), node);
    else if (node.kind === "import") for (const word of [node.name ?? "", wordOf(node.specifier)]) note(word, node);
    else for (const annotation of annotationsOf(node)) if (annotation) walk(annotation, visit);
    return true;
  };
  walk(module.main, visit);
  return mentions;
});

/** Only a file whose text holds the name is parsed. */
export function mentionsOf(name: string, file: SourceFile, program: Program): readonly Mention[] {
  const module = program.ofContent(file, wordsIn).has(name) ? program.module(file.path) : undefined;
  return (module && mentionsIn(module).get(name)) ?? [];
}

const allMentionsIn = memoized((module: Module): readonly Span[] => [...mentionsIn(module).values()].flat());

/** Whether a stretch of a module spells anything, as a comment or a type does not. */
export const isCode = (module: Module, site: Span): boolean =>
  allMentionsIn(module).some((span) => overlaps(span, site));
