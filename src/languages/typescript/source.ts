import { extensionOf } from "../text.js";
import { compiler, type Compiler } from "./compiler.js";

/** A comment, or a script with its attributes. An attribute can hold `>`, as `generic="T extends A<B>"` does. */
const COMPONENT_PART = /<!--[^]*?(?:-->|$)|<script(?=[\s>])((?:"[^"]*"|'[^']*'|[^"'>])*)>([^]*?)(?:<\/script\s*>|$)/dg;
const DATA_SCRIPT = /(?:^|\s)type\s*=\s*["']?(?:application\/(?:ld\+)?json|importmap|text\/(?:x-)?template)/;

const blank = (text: string): string => text.replace(/[^\n]/g, " ");

export interface Script {
  readonly text: string;
  readonly dialect: "js" | "ts" | "tsx";
}

/** The scripts of a Vue or Svelte component, each where it stands in the file. */
function scriptOfComponent(component: string): Script {
  let text = "";
  let dialect: Script["dialect"] = "js";
  for (const { 1: attributes = "", 2: code, indices } of component.matchAll(COMPONENT_PART)) {
    const [start = 0] = indices?.[2] ?? [];
    if (code === undefined || DATA_SCRIPT.test(attributes)) continue;
    text += `${blank(component.slice(text.length, start - 1))};${code}`;
    const lang = /\blang\s*=\s*["']?(tsx?|typescript)\b/.exec(attributes)?.[1];
    if (lang) dialect = lang === "tsx" ? "tsx" : "ts";
  }
  return { text, dialect };
}

/** The code in a file, at the same offsets. */
export function scriptOf(text: string, path: string): Script {
  const extension = extensionOf(path);
  if (extension === "vue" || extension === "svelte") return scriptOfComponent(text);
  return { text, dialect: extension === "tsx" ? "tsx" : extension.endsWith("ts") ? "ts" : "js" };
}

/** The compiler's tree. It gives one for any text, however broken. */
export function parseScript({ text, dialect }: Script, path: string): Compiler.SourceFile {
  const ts = compiler();
  const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const kind = { js: ts.ScriptKind.JSX, ts: ts.ScriptKind.TS, tsx: ts.ScriptKind.TSX }[dialect];
  return ts.createSourceFile(path, text, options, false, kind);
}
