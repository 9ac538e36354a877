import { assess, assessPullRequest, unlessWaived, type Reviewer } from "../../github/assess.js";
import { planCheck } from "../../github/check-plan.js";
import { readComments } from "../../github/conversation.js";
import { NO_HISTORY } from "../../github/history.js";
import { judge } from "../../github/judge.js";
import {
  commitsBetween,
  openPullRequestsAt,
  readHome,
  readPullRequest,
  type PullRequest,
} from "../../github/pull-requests.js";
import { unlessMissing, type Repository } from "../../github/repository.js";
import { readWaivers } from "../../github/waivers.js";
import { waiverId, type Waiver } from "../../report/markdown/standing.js";
import type { TaskOf } from "./task.js";
import type { Work } from "./work.js";

/** The one that the group is named for, and others by their commits. Commit messages are anyone's to write. */
async function membersOf(
  repository: Repository,
  { number, base, head }: TaskOf<"merge-group">,
): Promise<PullRequest[]> {
  const merged = await openPullRequestsAt(repository, await commitsBetween(repository, base, head));
  const pulls = [...new Set([number, ...merged])].map((member) => unlessMissing(readPullRequest(repository, member)));
  return (await Promise.all(pulls)).flatMap((pull) => pull ?? []);
}

/**
 * A waiver of a pull request's whole review covers what that review held, and not what arises only in the merge. Where
 * that review could not run, it covers the group's commit, if the pull request is alone in it.
 */
async function waiversOf(reviewer: Reviewer, pull: PullRequest, aloneAt?: string): Promise<Waiver[]> {
  const { repository } = reviewer;
  const waivers = await readWaivers(repository, pull, await readComments(repository, pull.number));
  const whole = waivers.find(({ id }) => id === pull.head);
  if (!whole) return waivers;
  const { review } = await unlessWaived(reviewer, assessPullRequest(reviewer, pull), pull, () =>
    Promise.resolve(waivers),
  );
  const ids = [...review.findings, ...review.unreviewed].map(({ path, digest }) =>
    path === "" && aloneAt ? aloneAt : waiverId(digest),
  );
  return [...waivers.filter(({ id }) => id !== pull.head), ...ids.map((id) => ({ ...whole, id }))];
}

export async function reviewMergeGroup(work: Work, task: TaskOf<"merge-group">): Promise<void> {
  const { repository } = work;
  const { base, head } = task;
  const checks = work.checksOn(head);
  if (task.destroyed) return checks.cancel(task);

  const run = await checks.start(task);
  const reviewer = work.reviewer(run.self, await work.readSettings());
  const [home, members] = await Promise.all([readHome(repository), membersOf(repository, task)]);
  const waivers: Waiver[] = [];
  for (const pull of members)
    waivers.push(...(await waiversOf(reviewer, pull, members.length === 1 ? head : undefined)));

  const commits = { home, base, head };
  const assessing = assess(reviewer, commits, members[0]?.baseBranch);
  const assessment = await unlessWaived(reviewer, assessing, commits, () => Promise.resolve(waivers));
  await checks.complete(run, planCheck(judge(assessment, waivers, NO_HISTORY)));
}
