import { inert } from "../report/plain.js";
import type { Anchor, Finding } from "../review/result.js";

const MAX_SUGGESTION_BYTES = 8_000;

interface Range {
  readonly first: number;
  readonly last: number;
}

/** The lines that GitHub's own patches show, by path. One comment outside them rejects a whole review. */
export type Diff = ReadonlyMap<string, readonly Readonly<Record<Anchor["side"], Range>>[]>;

export interface Placement {
  readonly at: {
    readonly path: string;
    readonly line: number;
    readonly side: "LEFT" | "RIGHT";
    readonly start_line?: number;
    readonly start_side?: "RIGHT";
  };
  /** Replaces exactly the lines at `at`. */
  readonly suggestion?: string;
}

function rangeOf(start = "0", count = "1"): Range {
  return { first: Number(start), last: Number(start) + Number(count) - 1 };
}

export function diffOf(files: readonly { readonly filename: string; readonly patch?: string }[]): Diff {
  return new Map(
    files.map(({ filename, patch = "" }) => [
      filename,
      [...patch.matchAll(/(?:^|\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map((header) => ({
        base: rangeOf(header[1], header[2]),
        head: rangeOf(header[3], header[4]),
      })),
    ]),
  );
}

function isInOneHunk(diff: Diff, { path, line, side }: Anchor, endLine = line): boolean {
  return diff.get(path)?.some((hunk) => hunk[side].first <= line && endLine <= hunk[side].last) ?? false;
}

function asSuggestion({ replacement }: Finding, diff: Diff): Placement | undefined {
  if (!replacement) return undefined;
  const { path, line, endLine, text } = replacement;
  // A suggestion is committed as it stands, so it can be neither cut nor escaped.
  if (Buffer.byteLength(text) > MAX_SUGGESTION_BYTES || inert(text) !== text) return undefined;
  if (!isInOneHunk(diff, { path, line, side: "head" }, endLine)) return undefined;
  const start = endLine > line ? ({ start_line: line, start_side: "RIGHT" } as const) : {};
  return { at: { path, line: endLine, side: "RIGHT", ...start }, suggestion: text };
}

/** Where on the diff a finding's comment can go, if anywhere. */
export function placementOf(finding: Finding, diff: Diff): Placement | undefined {
  // The lines of a script inside a place file are not the file's.
  if (finding.instance) return undefined;
  const own: Anchor = { path: finding.path, line: finding.line, side: "head" };
  const anchor = [finding.anchor ?? own, own].find((candidate) => isInOneHunk(diff, candidate));
  return (
    asSuggestion(finding, diff) ??
    (anchor && { at: { path: anchor.path, line: anchor.line, side: anchor.side === "base" ? "LEFT" : "RIGHT" } })
  );
}
