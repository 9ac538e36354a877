import type { Remembered } from "../report/markdown/standing.js";
import type { Finding } from "../review/result.js";
import { isSerious } from "../review/verdict.js";
import type { Comment, Conversation } from "./conversation.js";
import { markerOf, type ThreadMarker } from "./markers.js";

/** Twice this, as hex, leaves a third of a review's body for text. */
const MAX_REMEMBERED_BYTES = 20_000;

export interface Thread {
  readonly comment: Comment;
  readonly marker: ThreadMarker;
}

/** What Gatehouse has already said on a pull request, by fingerprint. */
export interface History {
  /** With the commit whose review first reported it. */
  readonly reported: ReadonlyMap<string, Remembered & { readonly commit: string }>;
  readonly threads: ReadonlyMap<string, Thread>;
}

export const NO_HISTORY: History = { reported: new Map(), threads: new Map() };

export function historyOf({ comments, reviews }: Conversation, self: string): History {
  const submitted = reviews.filter(({ author, isPending }) => author === self && !isPending);
  const reported = new Map(
    submitted.reverse().flatMap(({ body, commit }) => {
      const marker = markerOf(body);
      const findings = marker?.kind === "review" ? marker.findings : [];
      return findings.map((finding) => [finding.fingerprint, { ...finding, commit }] as const);
    }),
  );
  const threads = new Map(
    comments.flatMap((comment) => {
      const marker = comment.author === self ? markerOf(comment.body) : undefined;
      return marker?.kind === "thread" ? [[marker.fingerprint, { comment, marker }] as const] : [];
    }),
  );
  return { reported, threads };
}

export function remembered(finding: Finding): Remembered {
  const { fingerprint, rule, path, confidence, category } = finding;
  // A removed credential or an untouched path leaves no behaviour to test.
  const isTestable = !/secret|blocked-path/.test(category);
  const needsTest = isSerious(finding) && confidence === "confirmed" && isTestable;
  return { fingerprint, rule, path, needsTest };
}

/** The findings that are followed from one review to the next: all but the low ones, as far as a marker has room. */
export function followed(findings: readonly Finding[]): Finding[] {
  let bytes = 0;
  return findings
    .filter(({ severity }) => severity !== "low")
    .filter((finding) => (bytes += Buffer.byteLength(JSON.stringify(remembered(finding)))) <= MAX_REMEMBERED_BYTES);
}
