import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { Environment } from "../../src/app/config.js";
import { Service, type ServiceOptions } from "../../src/app/service.js";
import { StandInGitHub, type GitHubOptions } from "./github.js";

export interface HarnessOptions {
  github?: GitHubOptions;
  env?: Environment;
}

export async function until(condition: () => unknown, what = "the condition", limitMs = 100_000) {
  for (const deadline = Date.now() + limitMs; !(await condition()); await sleep(10))
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
}

/** The real server, queue and threads, with the given behaviour, against a new stand-in GitHub. */
export async function startService(behaviour: ServiceOptions, options: HarnessOptions = {}) {
  const github = await StandInGitHub.start(options.github);
  const dataDir = mkdtempSync(join(tmpdir(), "gatehouse-"));
  const logs: Record<string, unknown>[] = [];
  const service = await Service.start(
    {
      ...github.env,
      HOST: "127.0.0.1",
      PORT: "0",
      GATEHOUSE_DATA_DIR: dataDir,
      GATEHOUSE_THREADS: "1",
      GATEHOUSE_RETRY_SECONDS: "0.002",
      // The stand-in shares this thread, and a large commit can hold it for a while.
      GATEHOUSE_LEASE_SECONDS: "60",
      ...options.env,
    },
    {
      threadFile: pathToFileURL("dist/analysis-thread.js"),
      logTo: { write: (line) => void logs.push(JSON.parse(line)) },
      ...behaviour,
    },
  );
  github.webhooks.url = `${service.url}/api/github/webhooks`;
  return {
    github,
    service,
    dataDir,
    logs,
    /** Waits until every delivery is answered and every job is over. */
    idle: (limitMs?: number) =>
      until(async () => github.webhooks.inFlight === 0 && (await service.isIdle()), "the App to be idle", limitMs),
    stop: async () => {
      await service.stop();
      await github.stop();
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}
