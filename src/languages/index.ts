import type { FrontEnd, Language } from "./form.js";
import { extensionOf } from "./text.js";

const LANGUAGES: Readonly<Record<string, Language>> = {
  py: "python",
  pyw: "python",
  wsgi: "python",
  ipynb: "python",
  lua: "luau",
  luau: "luau",
  ts: "typescript",
  tsx: "typescript",
  mts: "typescript",
  cts: "typescript",
  js: "typescript",
  jsx: "typescript",
  mjs: "typescript",
  cjs: "typescript",
  vue: "typescript",
  svelte: "typescript",
};

export function languageOf(path: string): Language | undefined {
  const extension = extensionOf(path);
  return Object.hasOwn(LANGUAGES, extension) ? LANGUAGES[extension] : undefined;
}

export function isPlaceFile(path: string): boolean {
  return /\.rbx[lm]x?$/i.test(path);
}

/** For a script inside a Roblox place or model file, which is read as a folder: that file. */
export function placeFileAround(path: string): string | undefined {
  return /^(.*\.rbx[lm]x?)\//is.exec(path)?.[1];
}

/** Parsers are loaded on demand: a change that touches no source pays for none. */
export async function loadFrontEnd(language: Language): Promise<FrontEnd> {
  if (language === "python") return (await import("./python/statements.js")).lowerPython;
  if (language === "luau") return (await import("./luau/lower.js")).lowerLuau;
  return (await import("./typescript/module.js")).lowerTypeScript;
}
