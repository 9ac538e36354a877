import type { Remembered } from "../report/markdown/standing.js";
import type { Finding } from "../review/result.js";
import { isSerious } from "../review/verdict.js";
import type { Comment, Conversation } from "./conversation.js";
import { markerOf, type Member } from "./markers.js";

/** Twice this, as hex, leaves a third of a review's body for text. */
const MAX_REMEMBERED_BYTES = 20_000;

export interface Thread {
  readonly comment: Comment;
  readonly state: Member["state"];
  readonly members: readonly Member[];
}

/** What Gatehouse has already said on a pull request, by fingerprint. */
export interface History {
  /** With the commit whose review first reported it. */
  readonly reported: ReadonlyMap<string, Remembered & { readonly commit: string }>;
  readonly threads: readonly Thread[];
  /** Those that have a comment on the diff. */
  readonly states: ReadonlyMap<string, Member["state"]>;
}

export const NO_HISTORY: History = { reported: new Map(), threads: [], states: new Map() };

export function historyOf({ comments, reviews }: Conversation, self: string): History {
  const submitted = reviews.filter(({ author, isPending }) => author === self && !isPending);
  const reported = new Map(
    submitted.reverse().flatMap(({ body, commit }) => {
      const marker = markerOf(body);
      const findings = marker?.kind === "review" ? marker.findings : [];
      return findings.map((finding) => [finding.fingerprint, { ...finding, commit }] as const);
    }),
  );
  const threads = comments.flatMap((comment) => {
    const marker = comment.author === self ? markerOf(comment.body) : undefined;
    return marker?.kind === "thread" ? { comment, state: marker.state, members: marker.findings } : [];
  });
  const states = new Map(
    threads.flatMap(({ members }) => members).map(({ fingerprint, state }) => [fingerprint, state]),
  );
  return { reported, threads, states };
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
