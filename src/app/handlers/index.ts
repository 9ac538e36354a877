import type { Probot } from "probot";
import { jobFor, type Task } from "../jobs/task.js";
import type { Enqueue } from "../ports.js";
import { checkRunTasks, commentTasks, mergeGroupTasks, pullRequestTasks } from "./tasks.js";

interface Delivery {
  readonly id: string;
  readonly payload: {
    readonly installation?: { readonly id: number };
    readonly repository?: {
      readonly id: number;
      readonly name: string;
      readonly html_url: string;
      readonly owner: { readonly login: string } | null;
    };
  };
}

/** A handler only queues. It asks GitHub nothing, so the webhook is answered at once. */
export function registerHandlers(app: Probot, enqueue: Enqueue): void {
  async function queue({ id: delivery, payload }: Delivery, tasks: readonly Task[]): Promise<void> {
    if (!payload.installation || !payload.repository?.owner) return;
    const { id, name: repo, html_url: url, owner } = payload.repository;
    const repository = { id, owner: owner.login, repo, url };
    for (const task of tasks)
      await enqueue(jobFor({ installationId: payload.installation.id, delivery, repository }, task));
  }

  app.on("pull_request", (event) => queue(event, pullRequestTasks(event.payload)));
  app.on(["check_run.rerequested", "check_run.requested_action"], (event) =>
    queue(event, checkRunTasks(event.payload)),
  );
  app.on("check_suite.rerequested", (event) =>
    queue(event, [{ kind: "rerun", head: event.payload.check_suite.head_sha }]),
  );
  app.on("issue_comment", async (event) => {
    const { issue } = event.payload;
    if (issue.pull_request) await queue(event, commentTasks(issue.number, event.payload));
  });
  app.on("pull_request_review_comment", (event) =>
    queue(event, commentTasks(event.payload.pull_request.number, event.payload)),
  );
  app.on("merge_group", (event) => queue(event, mergeGroupTasks(event.payload)));
}
