import { SUPERSEDED, type CheckPlan } from "./check-plan.js";
import { externalIdOf, subjectOf, type Subject } from "./check-subject.js";
import { PER_PAGE, tryWrite, type Repository } from "./repository.js";

const CHECK_NAME = "Gatehouse";
const REVIEW_AGAIN = { label: "Review again", description: "Review this change again", identifier: "review" };
const ANNOTATIONS_PER_REQUEST = 50;

export interface CheckRun {
  readonly id: number;
  readonly subject?: Subject;
  readonly isPending: boolean;
  readonly isAnnotated: boolean;
  /** The login of the App's comments. */
  readonly self: string;
}

interface CheckRunData {
  readonly id: number;
  readonly external_id: string | null;
  readonly status: string;
  readonly output: { readonly annotations_count: number };
  readonly app: { readonly slug?: string } | null;
}

function runOf({ id, external_id, status, output, app }: CheckRunData): CheckRun {
  return {
    id,
    subject: subjectOf(external_id),
    isPending: status !== "completed",
    isAnnotated: output.annotations_count > 0,
    self: `${app?.slug ?? ""}[bot]`,
  };
}

function isPendingFor(run: CheckRun, subject: Subject): boolean {
  return run.isPending && run.subject !== undefined && externalIdOf(run.subject) === externalIdOf(subject);
}

/** The App's check runs on one commit. */
export class Checks {
  constructor(
    private readonly repository: Repository,
    private readonly appId: number,
    private readonly commit: string,
  ) {}

  /** Newest first. */
  async list(): Promise<CheckRun[]> {
    const { api, name } = this.repository;
    const runs = await api.paginate(api.rest.checks.listForRef, {
      ...name,
      ref: this.commit,
      app_id: this.appId,
      check_name: CHECK_NAME,
      filter: "all",
      per_page: PER_PAGE,
    });
    return runs.map(runOf).sort((a, b) => b.id - a.id);
  }

  /** The numbers of the pull requests that this commit has been reviewed for, as their head or in the queue. */
  async reviewedFor(kind: Subject["kind"]): Promise<number[]> {
    const runs = await this.list();
    return [...new Set(runs.flatMap(({ subject }) => (subject?.kind === kind ? subject.number : [])))];
  }

  /**
   * Takes over the run that an interrupted review left, or makes one. Only the newest run counts, a completed one
   * cannot be restarted, and annotations cannot be removed, so any other is replaced.
   */
  async start(subject: Subject): Promise<CheckRun> {
    const runs = await this.list();
    const pending = runs.filter((run) => isPendingFor(run, subject));
    const usable = pending.find((run) => run === runs[0] && !run.isAnnotated);
    for (const run of pending) if (run !== usable) await this.complete(run, SUPERSEDED);
    if (usable) return usable;
    const { api, name, beforeWrite } = this.repository;
    await beforeWrite();
    const { data } = await api.rest.checks.create({
      ...name,
      name: CHECK_NAME,
      head_sha: this.commit,
      external_id: externalIdOf(subject),
      status: "in_progress",
    });
    return runOf(data);
  }

  /** The conclusion goes last and alone, so that a refused annotation cannot lose it. */
  async complete({ id }: CheckRun, { conclusion, title, summary, annotations }: CheckPlan): Promise<void> {
    const { api, name, beforeWrite } = this.repository;
    const run = { ...name, check_run_id: id };
    for (let from = 0; from < annotations.length; from += ANNOTATIONS_PER_REQUEST) {
      const output = { title, summary, annotations: annotations.slice(from, from + ANNOTATIONS_PER_REQUEST) };
      await tryWrite(this.repository, () => api.rest.checks.update({ ...run, output }));
    }
    await beforeWrite();
    const output = { title, summary };
    await api.rest.checks.update({ ...run, status: "completed", conclusion, output, actions: [REVIEW_AGAIN] });
  }

  async cancel(subject: Subject): Promise<void> {
    for (const run of await this.list()) if (isPendingFor(run, subject)) await this.complete(run, SUPERSEDED);
  }
}
