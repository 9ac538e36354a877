import { diffArrays } from "diff";

/** A run of replaced lines. An empty side starts at the line that follows the gap. */
export interface Hunk {
  readonly oldStart: number;
  readonly oldLines: number;
  readonly newStart: number;
  readonly newLines: number;
}

/** Past this many edits the rest of the file counts as one hunk, which bounds the work. */
const MAX_EDITS = 2_000;

const linesOf = (text: string): string[] => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

export function hunksBetween(before: string, after: string): Hunk[] {
  const oldLines = linesOf(before);
  const newLines = linesOf(after);
  let same = 0;
  while (same < oldLines.length && oldLines[same] === newLines[same]) same++;
  while (oldLines.length > same && newLines.length > same && oldLines.at(-1) === newLines.at(-1)) {
    oldLines.pop();
    newLines.pop();
  }
  let oldStart = same + 1;
  let newStart = same + 1;
  const whole = { oldStart, oldLines: oldLines.length - same, newStart, newLines: newLines.length - same };
  if (whole.oldLines === 0 || whole.newLines === 0) return whole.oldLines + whole.newLines === 0 ? [] : [whole];
  const parts = diffArrays(oldLines.slice(same), newLines.slice(same), { maxEditLength: MAX_EDITS });
  if (!parts) return [whole];
  const hunks: Hunk[] = [];
  let open = false;
  for (const { added, removed, count } of parts) {
    if (added || removed) {
      const hunk = (open ? hunks.pop() : undefined) ?? { oldStart, oldLines: 0, newStart, newLines: 0 };
      hunks.push({
        ...hunk,
        oldLines: hunk.oldLines + (removed ? count : 0),
        newLines: hunk.newLines + (added ? count : 0),
      });
    }
    open = added || removed;
    if (!added) oldStart += count;
    if (!removed) newStart += count;
  }
  return hunks;
}

/** The lines of the head that stand where a line of the base stood: itself, or all of the hunk that replaced it. */
export function linesAfter(hunks: readonly Hunk[], oldLine: number): { first: number; last: number } {
  const hunk = hunks.findLast(({ oldStart }) => oldStart <= oldLine);
  if (!hunk) return { first: oldLine, last: oldLine };
  if (oldLine < hunk.oldStart + hunk.oldLines) return { first: hunk.newStart, last: hunk.newStart + hunk.newLines - 1 };
  const line = oldLine - (hunk.oldStart + hunk.oldLines) + hunk.newStart + hunk.newLines;
  return { first: line, last: line };
}

export function isAddedLine(hunks: readonly Hunk[], line: number): boolean {
  return hunks.some(({ newStart, newLines }) => newStart <= line && line < newStart + newLines);
}
