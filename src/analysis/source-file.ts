import type { Language, Span } from "../languages/form.js";
import { languageOf } from "../languages/index.js";
import { LineIndex } from "../languages/text.js";

export class SourceFile {
  readonly language: Language | undefined;
  private index: LineIndex | undefined;

  constructor(
    readonly path: string,
    readonly text: string,
  ) {
    this.language = languageOf(path);
  }

  get lines(): LineIndex {
    return (this.index ??= new LineIndex(this.text));
  }
}

/** A place in a file. */
export interface Site extends Span {
  readonly file: SourceFile;
}

export function siteOf(file: SourceFile, { start, end }: Span): Site {
  return { file, start, end };
}

export function siteOfLine(file: SourceFile, line: number): Site {
  const start = file.lines.startOf(line);
  return { file, start, end: start + file.lines.textOf(line).length };
}

export function lineOf(site: Site): number {
  return site.file.lines.lineAt(site.start);
}

export function textOf(site: Site): string {
  return site.file.text.slice(site.start, site.end);
}

export function contains(outer: Site, inner: Site): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

/** Of two spans in one file. An empty span counts as the character after it. */
export function overlaps(a: Span, b: Span): boolean {
  return a.start < Math.max(b.end, b.start + 1) && b.start < Math.max(a.end, a.start + 1);
}

export function sameSite(a: Site | undefined, b: Site | undefined): boolean {
  return a !== undefined && a.file === b?.file && a.start === b.start && a.end === b.end;
}
