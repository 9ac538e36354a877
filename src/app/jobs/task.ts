import * as z from "zod";
import type { Job } from "../ports.js";

/** A job's payload. An event is only a hint, so a task names what to look at, and the job reads how it stands now. */

const VERSION = 1;
const number = z.number().int();
const commit = z.string();

const taskSchema = z.discriminatedUnion("kind", [
  /** `head` is for reporting a failure when the pull request cannot be read. A draft is reviewed if `asked`. */
  z.object({ kind: z.literal("review"), number, head: commit, asked: z.boolean() }),
  /** The pull request has left this commit, by a push or by closing. */
  z.object({ kind: z.literal("retire"), number, head: commit }),
  /** A whole suite is to be run again, and its event does not say for what. */
  z.object({ kind: z.literal("rerun"), head: commit }),
  z.object({ kind: z.literal("command"), number, comment: z.string() }),
  /** A comment that held a waiver was edited or deleted. */
  z.object({ kind: z.literal("withdrawal"), number, author: z.string() }),
  z.object({ kind: z.literal("merge-group"), number, base: commit, head: commit, destroyed: z.boolean() }),
]);

const payloadSchema = z.object({
  version: z.literal(VERSION),
  repository: z.object({ id: number, owner: z.string(), repo: z.string(), url: z.string() }),
  task: taskSchema,
});

export type Task = z.infer<typeof taskSchema>;
export type TaskOf<Kind extends Task["kind"]> = Extract<Task, { kind: Kind }>;
export type Payload = z.infer<typeof payloadSchema>;

/** Where a task came from. */
export type Origin = Pick<Job, "installationId" | "delivery"> & Pick<Payload, "repository">;

export function jobFor({ installationId, delivery, repository }: Origin, task: Task): Job {
  const subject = task.kind === "merge-group" || task.kind === "rerun" ? `@${task.head}` : `#${task.number}`;
  return {
    installationId,
    repositoryId: repository.id,
    delivery,
    key: `${repository.id}${subject}`,
    replaceable: task.kind === "review" || task.kind === "merge-group",
    payload: { version: VERSION, repository, task } satisfies Payload,
  };
}

export function payloadOf(job: Job): Payload {
  return payloadSchema.parse(job.payload);
}
