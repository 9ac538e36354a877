import { languageOf } from "./index.js";
import { tokenizeStart } from "./python/lexer.js";
import { extensionOf } from "./text.js";

/** Tells what a file is when it is not source that Gatehouse reads. */

const EXTENSIONS: Readonly<Record<string, string>> = {
  Assembly: "asm s",
  Astro: "astro",
  Batch: "bat cmd",
  C: "c h",
  "C#": "cs csx cshtml razor aspx",
  "C++": "cc cpp cxx c++ hh hpp hxx cu ino",
  Clojure: "clj cljs cljc",
  COBOL: "cob cbl",
  CoffeeScript: "coffee",
  Crystal: "cr",
  Cython: "pyx pxd",
  D: "d",
  Dart: "dart",
  Elixir: "ex exs heex",
  Elm: "elm",
  Erlang: "erl hrl",
  "F#": "fs fsx",
  Fortran: "f f90 f95",
  GDScript: "gd",
  Gleam: "gleam",
  Go: "go",
  Groovy: "groovy gradle",
  Haskell: "hs",
  Haxe: "hx",
  Java: "java jsp",
  Julia: "jl",
  Kotlin: "kt kts",
  Lisp: "lisp el scm rkt",
  MoonScript: "moon",
  Nim: "nim",
  "Objective-C": "m mm",
  OCaml: "ml mli",
  Pascal: "pas",
  Perl: "pl pm",
  PHP: "php phtml",
  PowerShell: "ps1 psm1",
  R: "r rmd",
  ReScript: "res",
  Ruby: "rb rake erb ru",
  Rust: "rs",
  Scala: "scala sc",
  Shell: "sh bash zsh ksh fish",
  Solidity: "sol",
  SQL: "sql",
  Swift: "swift",
  Tcl: "tcl",
  Terraform: "tf",
  "Visual Basic": "vb vbs",
  Zig: "zig",
};
const NAMES = new Map(
  Object.entries(EXTENSIONS).flatMap(([name, list]) => list.split(" ").map((extension) => [extension, name] as const)),
);

const INTERPRETERS: readonly (readonly [RegExp, string])[] = [
  [/^(?:python|pypy|pythonw)[\d.]*$|^(?:uv|pipx)$/, ".py"],
  [/^(?:node|nodejs|zx)$/, ".js"],
  [/^(?:tsx|ts-node(?:-\w+)?|deno|bun)$/, ".ts"],
  [/^(?:lune|luau)$/, ".luau"],
  [/^(?:lua|luajit)[\d.]*$/, ".lua"],
];
const INLINE_SCRIPT = /<script(?:\s(?![^>]*\b(?:src\s*=|json))[^>]{0,500})?>\s*[^<\s]/i;
/** Jinja's, Handlebars', EJS's, and the `${name}`, `$name$`, `@NAME@` and `%(name)s` of simpler tools. */
const TEMPLATE_TAG = /\{%.*?%\}|\{#.*?#\}|(?<!=)\{\{.*?\}\}|<%.*?(?:%>|$)|\$(?=\{.*\})|\$\w+\$|@[A-Z_]+@|%\(\w+\)s/g;
const MAX_TEMPLATE_LINE = 2_000;
const VIDEO_PACKET = 188;

/** The programs that a shebang line names: `env`, then `python3`. */
function programsOf(text: string): string[] {
  const words = /^#!(.*)/.exec(text)?.[1]?.trim().split(/\s+/) ?? [];
  return words.filter((word) => !/^-|=/.test(word)).map((word) => word.slice(word.lastIndexOf("/") + 1));
}

/** The extension that a script would have, if its shebang names a language that is read. */
export function extensionByShebang(text: string): string | undefined {
  return programsOf(text).flatMap((program) => INTERPRETERS.find(([name]) => name.test(program))?.[1] ?? [])[0];
}

/** Why a file that may be source in another language is not read. `text` is asked for only if the name does not say. */
export function otherLanguageOf(path: string, text: () => string | undefined): string | undefined {
  const extension = extensionOf(path);
  const name = NAMES.get(extension);
  if (name) return `${name} is not read`;
  const content = text() ?? "";
  if (/^html?$/.test(extension) && INLINE_SCRIPT.test(content)) return "Scripts inside HTML are not read";
  const program = programsOf(content).find((word) => word !== "env");
  return program && /^[\w.+-]{1,30}$/.test(program) ? `Scripts for \`${program}\` are not read` : undefined;
}

/** Qt's translations and Tiled's tilesets are XML, and end in `.ts` and `.tsx`. Ask only of a file that does not parse. */
export function isXml(text: string): boolean {
  return /^\s*<(?:\?xml\b|!DOCTYPE\b|!--|(?:TS|tileset)[\s>])/.test(text) && text.trimEnd().endsWith(">");
}

/** An MPEG transport stream ends in `.ts` too. Each of its packets starts with the same byte. */
export function isVideo(bytes: Buffer): boolean {
  const isSynced = [0, 1, 2].every((packet) => bytes[packet * VIDEO_PACKET] === 0x47);
  return isSynced && bytes.length % VIDEO_PACKET === 0 && bytes.subarray(0, VIDEO_PACKET).includes(0);
}

/** Whether a parser stopped at a template's tag, or in a template's folder. A tag elsewhere in a file explains nothing. */
function stopsAtTag(path: string, line: string, column: number): boolean {
  const tags = line.length > MAX_TEMPLATE_LINE ? [] : [...line.matchAll(TEMPLATE_TAG)];
  return (
    /\{\{.+\}\}|\{%.+%\}/.test(path) ||
    tags.some(({ 0: tag, index }) => index <= column && column <= index + tag.length + 1)
  );
}

/** For source that does not parse, at this line and column. */
export function isTemplate(path: string, text: string, line: string, column: number): boolean {
  if (stopsAtTag(path, line, column)) return true;
  if (languageOf(path) !== "python") return false;
  // Neither `$name` nor `{%` is ever Python. The branches of a block can break the indentation before it is reached.
  const tokens = text.includes("{%") ? tokenizeStart(text, text.length) : [];
  return (
    /^\$[a-z_]/i.test(line.slice(column)) || tokens.some(({ kind, start }) => kind === "{" && text[start + 1] === "%")
  );
}
