import type { Change } from "../change.js";
import { memoized } from "../memoized.js";
import type { Site, SourceFile } from "../source-file.js";

/** Where a change lies in the source of its two sides. */
export interface ChangedLines {
  /** Each changed line that is not blank, without its indentation. */
  readonly base: readonly Site[];
  readonly head: readonly Site[];
  /** In the head, the characters on either side of each place where lines were taken out. */
  readonly gaps: readonly Site[];
}

function linesOf(file: SourceFile | undefined, first: number, count: number): Site[] {
  if (!file?.language) return [];
  return Array.from({ length: count }, (_, at) => first + at).flatMap((line) => {
    const start = file.lines.startOf(line);
    const text = file.text.slice(start, file.lines.startOf(line + 1));
    return text.trim() === "" ? [] : { file, start: start + text.search(/\S/), end: start + text.trimEnd().length };
  });
}

function gapBefore(file: SourceFile | undefined, line: number): Site[] {
  if (!file?.language) return [];
  const start = file.lines.startOf(line);
  const before = Math.max(0, file.text.slice(0, start).trimEnd().length - 1);
  return [before, start].map((at) => ({ file, start: at, end: at }));
}

export const changedLinesOf = memoized((change: Change): ChangedLines => {
  const edits = change.files.flatMap(({ path, oldPath = path }) => {
    const [before, after] = [change.base.file(oldPath), change.head.file(path)];
    return (before ?? after)?.language ? change.hunksOf(path).map((hunk) => ({ ...hunk, before, after })) : [];
  });
  return {
    base: edits.flatMap(({ before, oldStart, oldLines }) => linesOf(before, oldStart, oldLines)),
    head: edits.flatMap(({ after, newStart, newLines }) => linesOf(after, newStart, newLines)),
    gaps: edits.flatMap(({ after, newStart, oldLines }) => (oldLines > 0 ? gapBefore(after, newStart) : [])),
  };
});
