import { reasonFor, unassessed, type Reviewer } from "../../github/assess.js";
import { planCheck } from "../../github/check-plan.js";
import type { Subject } from "../../github/check-subject.js";
import { Checks } from "../../github/checks.js";
import { NO_HISTORY } from "../../github/history.js";
import { judge } from "../../github/judge.js";
import type { PullRequest } from "../../github/pull-requests.js";
import type { Repository } from "../../github/repository.js";
import { readSettings, type SettingsInForce } from "../../github/settings.js";
import { retryWait } from "../failures.js";
import type { JobContext } from "../ports.js";
import { jobFor, type Origin, type Task } from "./task.js";

/** After this many, a job does without what it can, instead of waiting for GitHub to recover. */
const PATIENT_ATTEMPTS = 4;

/** One attempt at a job, with what its tasks have in common. */
export class Work {
  readonly repository: Repository;

  constructor(
    private readonly origin: Origin,
    readonly context: JobContext,
  ) {
    const { owner, repo } = origin.repository;
    this.repository = { api: context.octokit, name: { owner, repo }, beforeWrite: context.assertHeld };
  }

  checksOn(commit: string): Checks {
    return new Checks(this.repository, this.context.appId, commit);
  }

  async readSettings(): Promise<SettingsInForce> {
    return readSettings(this.repository, await this.context.ownerSettingsOctokit());
  }

  reviewer(self: string, inForce: SettingsInForce): Reviewer {
    const { installationId } = this.origin;
    return {
      repository: this.repository,
      self,
      inForce,
      willRetry: (error) => this.context.attempt <= PATIENT_ATTEMPTS && retryWait(error) !== undefined,
      analyse: ({ home, base, head }, settings) =>
        this.context.analyse({ installationId, repositoryId: home.id, cloneUrl: home.cloneUrl, base, head, settings }),
    };
  }

  enqueue(task: Task): Promise<void> {
    return this.context.enqueue(jobFor(this.origin, task));
  }

  enqueueReview({ number, head }: Pick<PullRequest, "number" | "head">, asked: boolean): Promise<void> {
    return this.enqueue({ kind: "review", number, head, asked });
  }

  /** Ends a commit's check as a failure that says why, and how to go on. */
  async fail(subject: Subject, head: string, error: unknown): Promise<void> {
    const checks = this.checksOn(head);
    const review = judge(unassessed(this.origin.repository.url, head, [reasonFor(error)]), [], NO_HISTORY);
    await checks.complete(await checks.start(subject), planCheck(review));
  }
}
