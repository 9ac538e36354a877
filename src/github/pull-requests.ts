import { UserError } from "../errors.js";
import { PER_PAGE, unlessMissing, type Repository } from "./repository.js";

/** Where a repository's commits are fetched from and shown. */
export interface Home {
  readonly id: number;
  readonly cloneUrl: string;
  readonly url: string;
  readonly defaultBranch: string;
}

export interface PullRequest {
  readonly number: number;
  readonly author: string;
  readonly isOpen: boolean;
  readonly isDraft: boolean;
  readonly head: string;
  readonly baseBranch: string;
  /** Neither the merge base nor the branch's tip, reliably. */
  readonly recordedBase: string;
  readonly home: Home;
}

function homeOf(data: { id: number; clone_url: string; html_url: string; default_branch: string }): Home {
  return { id: data.id, cloneUrl: data.clone_url, url: data.html_url, defaultBranch: data.default_branch };
}

export async function readHome({ api, name }: Repository): Promise<Home> {
  return homeOf((await api.rest.repos.get(name)).data);
}

export async function readPullRequest({ api, name }: Repository, number: number): Promise<PullRequest> {
  const { data } = await api.rest.pulls.get({ ...name, pull_number: number });
  return {
    number,
    author: data.user.login,
    isOpen: data.state === "open",
    isDraft: data.draft ?? false,
    head: data.head.sha,
    baseBranch: data.base.ref,
    recordedBase: data.base.sha,
    home: homeOf(data.base.repo),
  };
}

/** Whether a review of `before` still describes `now`. */
export function isSameChange(before: PullRequest, now: PullRequest): boolean {
  return now.isOpen === before.isOpen && now.head === before.head && now.baseBranch === before.baseBranch;
}

/** Pages through all open pull requests, since the look-up by commit misses those from forks. */
export async function openPullRequestsAt({ api, name }: Repository, heads: readonly string[]): Promise<number[]> {
  const open = await api.paginate(api.rest.pulls.list, { ...name, state: "open", per_page: PER_PAGE });
  return open.filter(({ head }) => heads.includes(head.sha)).map(({ number }) => number);
}

export async function mergeBaseOf({ api, name }: Repository, pull: PullRequest): Promise<string> {
  // Once merged, the head is part of the branch, and their difference is empty.
  const tip = pull.isOpen
    ? (await api.rest.git.getRef({ ...name, ref: `heads/${pull.baseBranch}` })).data.object.sha
    : pull.recordedBase;
  const comparison = await unlessMissing(
    api.rest.repos.compareCommitsWithBasehead({ ...name, basehead: `${tip}...${pull.head}`, per_page: 1 }),
  );
  if (!comparison) throw new UserError("GitHub finds no commit that the head and the base branch have in common.");
  return comparison.data.merge_base_commit.sha;
}

export async function commitsBetween({ api, name }: Repository, base: string, head: string): Promise<string[]> {
  const commits: string[] = [];
  for (let page = 1; ; page++) {
    const { data } = await api.rest.repos.compareCommitsWithBasehead({
      ...name,
      basehead: `${base}...${head}`,
      per_page: PER_PAGE,
      page,
    });
    commits.push(...data.commits.map(({ sha }) => sha));
    if (data.commits.length === 0 || commits.length >= data.total_commits) return commits;
  }
}
