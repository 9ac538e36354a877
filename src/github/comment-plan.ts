import { findingsOf } from "../report/markdown.js";
import { findingComment } from "../report/markdown/finding.js";
import { groupKeyOf, groupsOf, type Group } from "../report/markdown/groups.js";
import type { JudgedReview, Standing } from "../report/markdown/standing.js";
import { blocks, code, fitted, shortCommit } from "../report/markdown/text.js";
import { counted } from "../report/plain.js";
import type { Finding } from "../review/result.js";
import { placementOf, type Diff, type Placement } from "./anchors.js";
import { followed, remembered, type History } from "./history.js";
import { marked, type Marker, type Member } from "./markers.js";

/** Larger reviews have been seen to time out, and nobody reads them. */
const MAX_INLINE_COMMENTS = 20;
const MAX_BODY_BYTES = 65_535;

export interface PlannedReview {
  readonly body: string;
  readonly comments: (Placement["at"] & { readonly body: string })[];
  /** The fingerprints of the findings that `comments` are about. */
  readonly inline: readonly string[];
}

export interface FileComment {
  readonly fingerprints: readonly string[];
  readonly path: string;
  readonly body: string;
}

function threadBody(group: Group, standing: Standing, suggestion?: string): string {
  const findings = group.map(({ fingerprint, digest }): Member => ({ fingerprint, digest, state: "open" }));
  return marked({ kind: "thread", state: "open", findings }, findingComment(group, standing, suggestion));
}

function fingerprintsOf(findings: readonly Finding[]): string[] {
  return findings.map(({ fingerprint }) => fingerprint);
}

/** Leaves out the lines that have an open comment for the same rule already. */
function groupsToComment(findings: readonly Finding[], review: JudgedReview, commented: ReadonlySet<string>): Group[] {
  const taken = new Set(review.findings.filter(({ fingerprint }) => commented.has(fingerprint)).map(groupKeyOf));
  return groupsOf(findings).filter(([first]) => !taken.has(groupKeyOf(first)));
}

/** An earlier attempt at the same review may have used some of the room. */
function roomFor(findings: readonly Finding[], commented: ReadonlySet<string>): number {
  const used = groupsOf(findings.filter(({ fingerprint }) => commented.has(fingerprint))).length;
  return Math.max(0, MAX_INLINE_COMMENTS - used);
}

export function unreported({ findings }: JudgedReview, { reported }: History): Finding[] {
  return followed(findings).filter(({ fingerprint }) => !reported.has(fingerprint));
}

/** A place file has no lines on the diff, so a finding in one of its scripts gets a comment on the whole file. */
export function planFileComments(
  findings: readonly Finding[],
  review: JudgedReview,
  commented: ReadonlySet<string>,
): FileComment[] {
  return groupsToComment(findings, review, commented)
    .slice(0, roomFor(findings, commented))
    .filter(([{ instance }]) => instance)
    .map((group) => ({
      fingerprints: fingerprintsOf(group),
      path: group[0].path,
      body: threadBody(group, review.standing),
    }));
}

/** Each finding has its own cause, so the comment leads with the worst whose cause is on the diff. */
function placed(group: Group, diff: Diff): (Placement & { readonly group: Group }) | undefined {
  for (const first of group) {
    const placement = placementOf(first, diff);
    if (placement) return { ...placement, group: [first, ...group.filter((other) => other !== first)] };
  }
  return undefined;
}

/**
 * One review for findings that were never reported. Those with no place on the diff go in its body. `commented` are the
 * fingerprints of findings that have a comment already.
 */
export function planReview(
  findings: readonly Finding[],
  review: JudgedReview,
  diff: Diff,
  commented: ReadonlySet<string>,
): PlannedReview {
  const { standing } = review;
  const comments = groupsToComment(findings, review, commented)
    .flatMap((group) => placed(group, diff) ?? [])
    .slice(0, roomFor(findings, commented));
  const inline = fingerprintsOf(comments.flatMap(({ group }) => group));
  const rest = findings.filter(({ fingerprint }) => !commented.has(fingerprint) && !inline.includes(fingerprint));
  const marker: Marker = { kind: "review", findings: findings.map(remembered) };
  // A review stays for good, so it leaves the verdict to the check.
  const lead = `Gatehouse has **${counted(findings.length, "new finding")}** in ${shortCommit(standing.head)}. Its check has the current verdict; ${code("/gatehouse help")} lists the commands.`;
  const aside =
    rest.length > 0 &&
    rest.length < findings.length &&
    `${findings.length - rest.length} on the diff, and the rest here:`;
  return {
    body: fitted(MAX_BODY_BYTES, (limit) => marked(marker, blocks(lead, aside, findingsOf(rest, limit, standing)))),
    comments: comments.map(({ group, at, suggestion }) => ({ ...at, body: threadBody(group, standing, suggestion) })),
    inline,
  };
}
