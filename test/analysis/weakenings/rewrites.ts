import { BlobCache, Program } from "../../../src/analysis/program.js";
import { Change } from "../../../src/analysis/change.js";
import { weakeningsOf } from "../../../src/analysis/changes/functions/index.js";
import type { Language, Node, Span } from "../../../src/languages/form.js";
import { walk } from "../../../src/languages/walk.js";
import { DEFAULT_SETTINGS, type Settings } from "../../../src/settings/settings.js";
import { MemoryTree } from "../../support/memory-tree.js";

const cache = new BlobCache();

async function programOf(files: Record<string, string>) {
  const program = new Program(new MemoryTree(files), 2 ** 21, cache);
  await program.prepare(program.paths);
  for (const path of program.paths) {
    const problem = program.problemWith(path);
    if (problem) throw new Error(`${path} ${problem.reason}:\n${files[path]}`);
  }
  return program;
}

export async function weakeningsBetween(
  base: Record<string, string>,
  head: Record<string, string>,
  settings: Partial<Settings> = {},
) {
  return weakeningsOf(new Change(await programOf(base), await programOf(head)), { ...DEFAULT_SETTINGS, ...settings })
    .weakenings;
}

export interface Source {
  readonly text: string;
  readonly language: Language;
  readonly nodes: readonly Node[];
}

export async function parse(path: string, text: string): Promise<Source> {
  const { main, language } = (await programOf({ [path]: text })).module(path)!;
  const nodes: Node[] = [];
  walk(main, (node) => nodes.push(node) > 0);
  return { text, language, nodes };
}

const WORDS = {
  typescript: { not: "!", and: "&&", or: "||", "==": "===", "!=": "!==", comment: "//", declare: "const " },
  python: { not: "not ", and: "and", or: "or", "==": "==", "!=": "!=", comment: "#", declare: "" },
  luau: { not: "not ", and: "and", or: "or", "==": "==", "!=": "~=", comment: "--", declare: "local " },
};
const MIRRORED: Record<string, string> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };

const slice = ({ text }: Source, { start, end }: Span) => text.slice(start, end);
export const splice = (text: string, { start, end }: Span, replacement: string) =>
  text.slice(0, start) + replacement + text.slice(end);
const indentAt = (text: string, offset: number) => text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);

/** Only an expression that holds no brackets of its own making is rewritten, so that spans are whole. */
function isPlain(source: Source, span: Span) {
  let depth = 0;
  return (
    [...slice(source, span)].every((letter) => (depth += Number(letter === "(") - Number(letter === ")")) >= 0) &&
    depth === 0
  );
}

const testsOf = (source: Source) =>
  source.nodes.flatMap((node) => (node.kind === "branch" && isPlain(source, node.test) ? [node] : []));

/** Each gives every text that one rewrite of its kind can make. None changes what the code does. */
export const REWRITES: Record<string, (source: Source) => string[]> = {
  "swap the sides of a comparison": (source) =>
    source.nodes.flatMap((node) => {
      if (
        node.kind !== "operation" ||
        !node.operands.every((operand) => isPlain(source, operand)) ||
        !isPlain(source, node)
      )
        return [];
      const symbol =
        node.operator === "==" || node.operator === "!="
          ? WORDS[source.language][node.operator]
          : MIRRORED[node.operator];
      const [left, right] = node.operands.map((operand) => slice(source, operand));
      return symbol ? [splice(source.text, node, `(${right}) ${symbol} (${left})`)] : [];
    }),
  "apply De Morgan, in the other order": (source) =>
    testsOf(source).flatMap(({ test }) => {
      if (
        test.kind !== "logical" ||
        test.operator === "??" ||
        !isPlain(source, test.left) ||
        !isPlain(source, test.right)
      )
        return [];
      const words = WORDS[source.language];
      const [left, right] = [test.left, test.right].map((side) => `${words.not}(${slice(source, side)})`);
      return [
        splice(source.text, test, `${words.not}(${right} ${words[test.operator === "and" ? "or" : "and"]} ${left})`),
      ];
    }),
  "negate twice": (source) =>
    testsOf(source).map(({ test }) => {
      const { not } = WORDS[source.language];
      return splice(source.text, test, `${not}(${not}(${slice(source, test)}))`);
    }),
  "hold a test in a variable": (source) =>
    testsOf(source).flatMap((branch) => {
      const indent = indentAt(source.text, branch.start);
      if (indent.trim() || !slice(source, branch).startsWith("if")) return [];
      const name = `held${source.text.length}`;
      const declaration = `${WORDS[source.language].declare}${name} = ${slice(source, branch.test)}\n${indent}`;
      return [splice(splice(source.text, branch.test, name), { start: branch.start, end: branch.start }, declaration)];
    }),
  "rename a variable": (source) => {
    const locals = new Set(
      source.nodes.flatMap((node) =>
        node.kind === "name" && node.variable.depth > 0 && /^[a-z]\w+$/.test(node.variable.name)
          ? [node.variable.name]
          : [],
      ),
    );
    return [...locals].flatMap((name) => {
      const spans = source.nodes.flatMap((node): Span[] => {
        if (node.kind === "function")
          return node.params
            .filter(({ variable }) => variable.name === name)
            .map(({ start }) => ({ start, end: start + name.length }));
        return node.kind === "name" && node.variable.name === name ? [node] : [];
      });
      const written = [...new Map(spans.map((span) => [span.start, span])).values()].sort((a, b) => b.start - a.start);
      // A name that is also a key, a column or a loop's variable cannot be changed by its spans alone.
      if (source.text.match(new RegExp(`(?<![.\\w])${name}\\b`, "g"))?.length !== written.length) return [];
      return [written.reduce((text, span) => splice(text, span, `v${source.text.length}`), source.text)];
    });
  },
  "reword an error": (source) =>
    source.nodes.flatMap((node) => {
      const error = node.kind === "exit" && node.how === "throw" ? node.values[0]?.value : undefined;
      const message = error?.kind === "call" ? error.args[0]?.value : undefined;
      return message?.kind === "constant" ? [splice(source.text, message, '"No."')] : [];
    }),
  "move every line down": ({ text, language }) => [`${WORDS[language].comment} A note.\n\n${text}`],
};
