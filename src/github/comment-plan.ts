import { findingsOf } from "../report/markdown.js";
import { findingComment, waivedBy } from "../report/markdown/finding.js";
import type { JudgedReview } from "../report/markdown/standing.js";
import { blocks, code, fitted, folded } from "../report/markdown/text.js";
import { counted } from "../report/plain.js";
import type { Finding } from "../review/result.js";
import { placementOf, type Diff, type Placement } from "./anchors.js";
import type { Comment } from "./conversation.js";
import { followed, remembered, type History, type Thread } from "./history.js";
import { marked, unmarked, type Marker, type ThreadMarker } from "./markers.js";

/** Larger reviews have been seen to time out, and nobody reads them. */
const MAX_INLINE_COMMENTS = 20;
const MAX_BODY_BYTES = 65_535;
const SHORT_SHA_LENGTH = 7;

export interface PlannedReview {
  readonly body: string;
  readonly comments: (Placement["at"] & { readonly body: string })[];
  /** The fingerprints of the findings that `comments` are about. */
  readonly inline: readonly string[];
}

export interface FileComment {
  readonly fingerprint: string;
  readonly path: string;
  readonly body: string;
}

export interface ThreadEdit {
  readonly comment: Comment;
  readonly body: string;
  /** Absent where only the text changes, so that a thread that a person resolved stays so. */
  readonly resolved?: boolean;
}

function threadBody({ fingerprint, digest }: Finding, state: ThreadMarker["state"], text: string): string {
  return marked({ kind: "thread", fingerprint, digest, state }, text);
}

export function unreported({ findings }: JudgedReview, { reported }: History): Finding[] {
  return followed(findings).filter(({ fingerprint }) => !reported.has(fingerprint));
}

/** A place file has no lines on the diff, so a finding in one of its scripts gets a comment on the whole file. */
export function planFileComments(findings: readonly Finding[], { standing }: JudgedReview): FileComment[] {
  return findings
    .slice(0, MAX_INLINE_COMMENTS)
    .filter(({ instance }) => instance)
    .map((finding) => ({
      fingerprint: finding.fingerprint,
      path: finding.path,
      body: threadBody(finding, "open", findingComment(finding, standing)),
    }));
}

/**
 * One review for findings that were never reported. Those with no place on the diff go in its body. `commented` are the
 * fingerprints of findings that have a comment already.
 */
export function planReview(
  findings: readonly Finding[],
  { standing }: JudgedReview,
  diff: Diff,
  commented: ReadonlySet<string>,
): PlannedReview {
  const waiting = findings.filter(({ fingerprint }) => !commented.has(fingerprint));
  const placed = waiting
    .flatMap((finding) => {
      const placement = placementOf(finding, diff);
      return placement ? { finding, ...placement } : [];
    })
    .slice(0, Math.max(0, MAX_INLINE_COMMENTS - (findings.length - waiting.length)));
  const rest = waiting.filter((finding) => !placed.some((entry) => entry.finding === finding));
  const marker: Marker = { kind: "review", findings: findings.map(remembered) };
  const commit = code(standing.head.slice(0, SHORT_SHA_LENGTH));
  // A review stays for good, so it leaves the verdict to the check.
  const lead = `Gatehouse has **${counted(findings.length, "new finding")}** in ${commit}. Its check has the current verdict; ${code("/gatehouse help")} lists the commands.`;
  const aside =
    rest.length > 0 &&
    rest.length < findings.length &&
    `${findings.length - rest.length} on the diff, and the rest here:`;
  return {
    body: fitted(MAX_BODY_BYTES, (limit) => marked(marker, blocks(lead, aside, findingsOf(rest, limit, standing)))),
    comments: placed.map(({ finding, at, suggestion }) => ({
      ...at,
      body: threadBody(finding, "open", findingComment(finding, standing, suggestion)),
    })),
    inline: placed.map(({ finding }) => finding.fingerprint),
  };
}

function editOf({ comment, marker }: Thread, { findings, standing }: JudgedReview): ThreadEdit | undefined {
  const isIt = ({ fingerprint }: { fingerprint: string }): boolean => fingerprint === marker.fingerprint;
  const commit = code(standing.head.slice(0, SHORT_SHA_LENGTH));
  const open = findings.find(isIt);
  if (open) {
    if (marker.state === "open" && marker.digest === open.digest) return undefined;
    const isReopened = marker.state !== "open";
    const text = blocks(isReopened && `🔁 **Reopened** at ${commit}.`, findingComment(open, standing));
    return { comment, body: threadBody(open, "open", text), resolved: isReopened ? false : undefined };
  }
  const waived = standing.waivedFindings.find(({ finding }) => isIt(finding));
  if (waived) {
    const { finding, waiver } = waived;
    if (marker.state === "waived" && marker.digest === finding.digest) return undefined;
    const text = blocks(`☑️ **Waived** ${waivedBy(waiver)}`, folded("The finding", findingComment(finding, standing)));
    return { comment, body: threadBody(finding, "waived", text), resolved: true };
  }
  if (marker.state === "fixed" || !standing.fixed.some(isIt)) return undefined;
  const before = unmarked(comment.body);
  // A waived comment is already folded, under a one-line banner.
  const earlier = marker.state === "waived" ? before.replace(/^.*\s*/, "") : folded("The finding", before);
  const body = marked({ ...marker, state: "fixed" }, blocks(`✅ **Fixed** in ${commit}.`, earlier));
  return { comment, body, resolved: true };
}

/** Brings each earlier comment up to date: fixed, waived, reopened, or with the waiver ID of changed code. */
export function planThreadEdits(review: JudgedReview, { threads }: History): ThreadEdit[] {
  return [...threads.values()].flatMap((thread) => editOf(thread, review) ?? []);
}
