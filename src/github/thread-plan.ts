import { isDeepStrictEqual } from "node:util";
import { findingComment, waivedBy } from "../report/markdown/finding.js";
import type { JudgedReview } from "../report/markdown/standing.js";
import { blocks, folded, shortCommit } from "../report/markdown/text.js";
import type { Comment } from "./conversation.js";
import type { History, Thread } from "./history.js";
import { marked, unmarked, type Member } from "./markers.js";

export interface ThreadEdit {
  readonly comment: Comment;
  readonly body: string;
  /** Absent where only the text changes, so that a thread that a person resolved stays so. */
  readonly resolved?: boolean;
}

/** A finding that is neither found nor fixed may be in a file that could not be read, and stays as it was. */
function memberNow(member: Member, { findings, standing }: JudgedReview): Member {
  const { fingerprint } = member;
  const isIt = (other: { fingerprint: string }): boolean => other.fingerprint === fingerprint;
  const open = findings.find(isIt);
  if (open) return { fingerprint, digest: open.digest, state: "open" };
  const waived = standing.waivedFindings.find(({ finding }) => isIt(finding));
  if (waived) return { fingerprint, digest: waived.finding.digest, state: "waived" };
  return standing.fixed.some(isIt) ? { ...member, state: "fixed" } : member;
}

/** A thread is open while any of its findings is. */
function stateOf(members: readonly Member[]): Member["state"] {
  return (["open", "waived"] as const).find((wanted) => members.some(({ state }) => state === wanted)) ?? "fixed";
}

function textOf(
  { comment, state: was, members }: Thread,
  state: Member["state"],
  review: JudgedReview,
): string | undefined {
  const { findings, standing } = review;
  const commit = shortCommit(standing.head);
  const isMember = ({ fingerprint }: { fingerprint: string }): boolean =>
    members.some((member) => member.fingerprint === fingerprint);
  if (state === "open") {
    const [first, ...others] = findings.filter(isMember);
    const banner = was !== "open" && `🔁 **Reopened** at ${commit}.`;
    return first && blocks(banner, findingComment([first, ...others], standing));
  }
  if (state === "waived") {
    const [first, ...others] = standing.waivedFindings.filter(({ finding }) => isMember(finding));
    if (!first) return undefined;
    const text = findingComment([first.finding, ...others.map(({ finding }) => finding)], standing);
    return blocks(`☑️ **Waived** ${waivedBy(first.waiver)}`, folded("The finding", text));
  }
  const before = unmarked(comment.body);
  // A waived comment is already folded, under a one-line banner.
  const earlier = was === "waived" ? before.replace(/^.*\s*/, "") : folded("The finding", before);
  return blocks(`✅ **Fixed** in ${commit}.`, earlier);
}

function editOf(thread: Thread, review: JudgedReview): ThreadEdit | undefined {
  const findings = thread.members.map((member) => memberNow(member, review));
  if (isDeepStrictEqual(findings, thread.members)) return undefined;
  const state = stateOf(findings);
  const text = textOf(thread, state, review);
  if (!text) return undefined;
  const resolved = state === thread.state ? undefined : state !== "open";
  return { comment: thread.comment, body: marked({ kind: "thread", state, findings }, text), resolved };
}

/** Brings each earlier comment up to date: fixed, waived, reopened, or with the waiver ID of changed code. */
export function planThreadEdits(review: JudgedReview, { threads }: History): ThreadEdit[] {
  return threads.flatMap((thread) => editOf(thread, review) ?? []);
}
