import { renderMarkdown } from "../report/markdown.js";
import type { JudgedReview } from "../report/markdown/standing.js";
import { clip } from "../report/markdown/text.js";
import { inert } from "../report/plain.js";
import type { Finding } from "../review/result.js";
import { isSerious } from "../review/verdict.js";

const MAX_ANNOTATIONS = 500;
const MAX_TITLE_BYTES = 255;
const MAX_MESSAGE_BYTES = 4_000;

export interface Annotation {
  readonly path: string;
  readonly start_line: number;
  readonly end_line: number;
  readonly annotation_level: "warning" | "failure";
  readonly title: string;
  readonly message: string;
}

export interface CheckPlan {
  /** Never `neutral` or `skipped`: GitHub lets both merge. */
  readonly conclusion: "success" | "failure" | "cancelled";
  readonly title: string;
  readonly summary: string;
  readonly annotations: readonly Annotation[];
}

export const SUPERSEDED: CheckPlan = {
  conclusion: "cancelled",
  title: "superseded",
  summary: "This review was stopped, because the change moved on or was closed before it ended.",
  annotations: [],
};

function annotationOf(finding: Finding): Annotation {
  const { path, line, endLine, instance, title, rule, message, fix } = finding;
  return {
    path,
    start_line: instance ? 1 : line,
    end_line: instance ? 1 : endLine,
    annotation_level: isSerious(finding) ? "failure" : "warning",
    title: clip(inert(`${title} (${rule})`), MAX_TITLE_BYTES),
    message: clip(inert(`${instance ? `${instance}:${line}: ` : ""}${message}\n\nFix: ${fix}`), MAX_MESSAGE_BYTES),
  };
}

/** `inline` are the fingerprints of findings that have a comment, and so need no annotation. */
export function planCheck(review: JudgedReview, inline: ReadonlySet<string> = new Set()): CheckPlan {
  const { passes, worse } = review.standing;
  return {
    conclusion: passes ? "success" : "failure",
    title: worse?.verdict ?? review.verdict,
    summary: renderMarkdown(review),
    annotations: review.findings
      .filter(({ severity, fingerprint }) => severity !== "low" && !inline.has(fingerprint))
      .slice(0, MAX_ANNOTATIONS)
      .map(annotationOf),
  };
}
