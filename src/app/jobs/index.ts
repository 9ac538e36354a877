import type { Job, JobContext, JobRunner } from "../ports.js";
import { runCommands, withdrawWaiver } from "./command.js";
import { reviewMergeGroup } from "./merge-group.js";
import { failReview, rerun, retire, review } from "./review.js";
import { payloadOf, type Task } from "./task.js";
import { Work } from "./work.js";

function open(job: Job, context: JobContext): { work: Work; task: Task } {
  const { repository, task } = payloadOf(job);
  const { installationId, delivery } = job;
  return { work: new Work({ installationId, delivery, repository }, context), task };
}

/** Every task can be run again from its start, after a crash at any step. */
export const jobRunner: JobRunner = {
  async run(job, context) {
    const { work, task } = open(job, context);
    switch (task.kind) {
      case "review":
        return review(work, task);
      case "retire":
        return retire(work, task);
      case "rerun":
        return rerun(work, task);
      case "command":
        return runCommands(work, task);
      case "withdrawal":
        return withdrawWaiver(work, task);
      case "merge-group":
        return reviewMergeGroup(work, task);
    }
  },

  async giveUp(job, context, error) {
    const { work, task } = open(job, context);
    if (task.kind === "review") await failReview(work, task, error);
    if (task.kind === "merge-group" && !task.destroyed) await work.fail(task, task.head, error);
  },
};
