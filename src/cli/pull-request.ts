import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Octokit } from "@octokit/rest";
import { UserError } from "../errors.js";
import { CommitTree } from "../git/commit-tree.js";
import { fetchCommits } from "../git/fetch.js";
import { judgePullRequest, type Commits, type Judgement, type Reviewer } from "../github/assess.js";
import { fetchWhole } from "../github/fetch-whole.js";
import { withWarnings } from "../github/judge.js";
import { publishComments } from "../github/publish-comments.js";
import { isSameChange, readPullRequest } from "../github/pull-requests.js";
import { statusOf, unlessRefused, type Repository } from "../github/repository.js";
import { readSettings } from "../github/settings.js";
import type { JudgedReview } from "../report/markdown/standing.js";
import type { Review } from "../review/result.js";
import { review as reviewTrees } from "../review/review.js";
import { limitsFrom } from "../settings/limits.js";
import type { Settings } from "../settings/settings.js";

type Environment = Readonly<Record<string, string | undefined>>;

export interface PullRequestOptions {
  /** `OWNER/REPO#N`. */
  readonly reference: string;
  readonly post: boolean;
  readonly env: Environment;
}

const REFERENCE = /^([\w.-]+)\/([\w.-]+)#([1-9]\d*)$/;
/** Whose comments a workflow's token makes. */
const ACTIONS_LOGIN = "github-actions[bot]";
/** Failures are reported once, as errors, and standard output holds the report alone. */
const QUIET = { debug() {}, info() {}, warn() {}, error() {} };

function apiUrlOf({ GITHUB_API_URL, GHE_HOST, GHE_PROTOCOL }: Environment): string | undefined {
  return GITHUB_API_URL || (GHE_HOST ? `${GHE_PROTOCOL || "https"}://${GHE_HOST}/api/v3` : undefined);
}

/** An App's token may not ask REST who it is. Under the wrong name, every run would post its comments again. */
async function loginOf(api: Octokit): Promise<string> {
  const user = await unlessRefused(api.rest.users.getAuthenticated());
  if (user) return user.data.login;
  const answer = await api.graphql<{ viewer: { login: string } }>("query { viewer { login } }").catch(() => undefined);
  return answer ? answer.viewer.login.replace(/(\[bot\])?$/, "[bot]") : ACTIONS_LOGIN;
}

async function analyse(commits: Commits, settings: Settings, token: string, env: Environment): Promise<Review> {
  const { home, base, head } = commits;
  const directory = await mkdtemp(join(tmpdir(), "gatehouse-"));
  try {
    await fetchCommits({ directory, url: home.cloneUrl, commits: [base, head], token });
    const options = { settings, limits: limitsFrom(env) };
    return await reviewTrees(new CommitTree(directory, base), new CommitTree(directory, head), options);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

/** Returns warnings. The verdict stands whether or not it can be posted, as with a fork's read-only token. */
async function postComments(reviewer: Reviewer, judgement: Judgement): Promise<readonly string[]> {
  const { pull } = judgement;
  if (!isSameChange(pull, await readPullRequest(reviewer.repository, pull.number)))
    return ["The pull request changed during the review, so nothing was posted."];
  return (await publishComments(reviewer, judgement)).warnings;
}

function explained(error: unknown, reference: string): unknown {
  const status = statusOf(error);
  if (!status) return error;
  if (status === 401) return new UserError("GitHub did not accept GITHUB_TOKEN. Check that it has not expired.");
  if (status === 404) return new UserError(`${reference} was not found. Check it, and that GITHUB_TOKEN can read it.`);
  return new UserError(`${reference} could not be read from GitHub: ${(error as Error).message}`);
}

/** Reviews a pull request as the App would, waivers included. With `post` it comments, but makes no check. */
export async function reviewPullRequest(
  options: PullRequestOptions,
): Promise<{ review: JudgedReview; settings: Settings }> {
  const { reference, post, env } = options;
  const [, owner, repo, number] = REFERENCE.exec(reference) ?? [];
  if (!owner || !repo) throw new UserError(`--pr takes OWNER/REPO#NUMBER, such as acme/game#12, not "${reference}".`);
  const token = env.GITHUB_TOKEN || env.GH_TOKEN;
  if (!token) throw new UserError("--pr needs GITHUB_TOKEN: a token that can read the repository.");
  const api = new Octokit({
    auth: token,
    baseUrl: apiUrlOf(env)?.replace(/\/$/, ""),
    log: QUIET,
    request: { fetch: fetchWhole },
  });
  const repository: Repository = { api, name: { owner, repo }, beforeWrite: () => Promise.resolve() };
  try {
    const pull = await readPullRequest(repository, Number(number));
    // A job's result lands on the commit that started it, so another commit's pass must not stand in.
    if (env.GATEHOUSE_HEAD && env.GATEHOUSE_HEAD !== pull.head)
      throw new UserError(`${reference} has moved on to ${pull.head}, so the commit of this run was not reviewed.`);
    const reviewer: Reviewer = {
      repository,
      self: await loginOf(api),
      inForce: await readSettings(repository, api),
      willRetry: () => false,
      analyse: (commits, settings) => analyse(commits, settings, token, env),
    };
    const judgement = await judgePullRequest(reviewer, pull);
    const warnings = post ? await postComments(reviewer, judgement) : [];
    return { review: withWarnings(judgement.review, warnings), settings: judgement.settings };
  } catch (error) {
    throw explained(error, reference);
  }
}
