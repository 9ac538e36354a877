import { onTestFinished } from "vitest";
import type { Environment } from "../../src/app/config.js";
import type { Job, JobContext } from "../../src/app/ports.js";
import { DEFAULT_SETTINGS } from "../../src/settings/settings.js";
import type { Pull } from "../stand-in/pull.js";
import { startService } from "../stand-in/service.js";

export const NAME = { owner: "acme", repo: "game" };

type Script = (context: JobContext, job: Job) => unknown;

/** The machinery with a job of the test's own: each pull request event queues one that runs `run`. */
export async function startScripted(
  run: Script,
  { env, giveUp, ...more }: { env?: Environment; giveUp?: Script; threadFile?: URL } = {},
) {
  const failures: string[] = [];
  const app = await startService(
    {
      ...more,
      registerHandlers: (probot, enqueue) =>
        probot.on("pull_request", ({ id, payload }) =>
          enqueue({
            installationId: payload.installation!.id,
            repositoryId: payload.repository.id,
            key: `${payload.repository.full_name}#${payload.pull_request.number}`,
            replaceable: true,
            delivery: id,
            payload: payload.pull_request.head.sha,
          }),
        ),
      jobRunner: {
        run: async (job, context) => void (await run(context, job)),
        giveUp: async (job, context, error) => {
          await giveUp?.(context, job);
          failures.push((error as Error).message);
        },
      },
    },
    { env },
  );
  onTestFinished(app.stop);
  return { ...app, failures, repo: app.github.createRepository("acme/game") };
}

export function requestFor({ repo, mergeBase, headSha }: Pull) {
  const { installationId, id: repositoryId, cloneUrl } = repo;
  return { installationId, repositoryId, cloneUrl, base: mergeBase, head: headSha, settings: DEFAULT_SETTINGS };
}
