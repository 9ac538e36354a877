import { randomUUID } from "node:crypto";
import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../errors.js";
import { fetchCommits, fetchMergeBase, FetchTooLargeError, type FetchRequest } from "../../git/fetch.js";
import { fetchLfsObjects, withLfsObjects } from "../../git/lfs-fetch.js";
import { sha256 } from "../../review/finding.js";
import type { Review } from "../../review/result.js";
import { unreadReview } from "../../review/verdict.js";
import type { Clients } from "../clients.js";
import type { Config } from "../config.js";
import { TransientError } from "../failures.js";
import type { AnalysisRequest, FetchedCommits } from "../ports.js";
import { LimitError, Threads } from "./threads.js";

const MIB = 2 ** 20;

function notReviewed(reason: string, { base, head }: AnalysisRequest): Review {
  return unreadReview([{ path: "", reason, digest: sha256("unreviewed", base, head) }]);
}

/** Fetches two commits into a folder that lasts as long as their review, and reviews them in a thread. */
export class Analyser {
  private readonly threads: Threads;
  private readonly folder: string;

  constructor(
    private readonly config: Config,
    private readonly clients: Clients,
    threadFile: URL,
  ) {
    this.threads = new Threads(threadFile, config.GATEHOUSE_THREADS, config.limits);
    this.folder = join(config.GATEHOUSE_DATA_DIR, "fetched");
  }

  async analyse(request: AnalysisRequest, signal: AbortSignal): Promise<Review> {
    const { limits, diskCache, GATEHOUSE_CACHE_MIB, GATEHOUSE_MAX_FETCH_MIB } = this.config;
    try {
      return await this.inFolder(async (directory) => {
        await this.fetch(request, directory, signal, fetchCommits);
        const task = { ...request, directory, limits, diskCache, cacheBytes: GATEHOUSE_CACHE_MIB * MIB };
        return withLfsObjects(
          (hasLfsObjects) => this.threads.run({ ...task, hasLfsObjects }, signal),
          (objects) => this.fetch(request, directory, signal, (remote) => fetchLfsObjects(remote, objects)),
          GATEHOUSE_MAX_FETCH_MIB * MIB,
        );
      });
    } catch (error) {
      if (error instanceof LimitError || error instanceof FetchTooLargeError)
        return notReviewed(error.message, request);
      throw error;
    }
  }

  findMergeBase(request: FetchedCommits, signal: AbortSignal): Promise<string | undefined> {
    return this.inFolder((directory) => this.fetch(request, directory, signal, fetchMergeBase));
  }

  /** Deletes what a killed process left. Other processes may share the folder, so only what no review can be using. */
  async sweep(): Promise<void> {
    const { limits, GATEHOUSE_JOBS, GATEHOUSE_THREADS } = this.config;
    const longestUseMs = limits.reviewSeconds * 1000 * (2 + GATEHOUSE_JOBS / GATEHOUSE_THREADS);
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    for (const name of await readdir(this.folder)) {
      const directory = join(this.folder, name);
      const stats = await stat(directory).catch(() => undefined);
      if (stats && Date.now() - stats.mtimeMs > longestUseMs) await rm(directory, { recursive: true, force: true });
    }
  }

  close(): Promise<void> {
    return this.threads.close();
  }

  private async inFolder<Result>(use: (directory: string) => Promise<Result>): Promise<Result> {
    const directory = join(this.folder, randomUUID());
    try {
      return await use(directory);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw code === "ENOSPC" || code === "EDQUOT" ? new TransientError("The disk is full.") : error;
    } finally {
      // A git process that was just stopped may still be writing there. `sweep` takes what is left.
      await rm(directory, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
    }
  }

  private async fetch<Result>(
    request: FetchedCommits,
    directory: string,
    signal: AbortSignal,
    transfer: (request: FetchRequest) => Promise<Result>,
  ): Promise<Result> {
    const { installationId, repositoryId, cloneUrl: url, base, head } = request;
    const { webUrl, limits, GATEHOUSE_MAX_FETCH_MIB } = this.config;
    if (!URL.canParse(url) || new URL(url).origin !== webUrl)
      throw new UserError(`The repository's address is not on ${webUrl}, so it was not fetched. Check GHE_HOST.`);
    const late = new AbortController();
    const timer = setTimeout(
      () => late.abort(new TransientError(`The fetch took longer than the limit of ${limits.reviewSeconds} seconds.`)),
      limits.reviewSeconds * 1000,
    );
    const fetch = { directory, url, commits: [base, head], maxBytes: GATEHOUSE_MAX_FETCH_MIB * MIB };
    return this.clients
      .withReadToken(installationId, repositoryId, (token) =>
        transfer({ ...fetch, token, signal: AbortSignal.any([signal, late.signal]) }),
      )
      .finally(() => clearTimeout(timer));
  }
}
