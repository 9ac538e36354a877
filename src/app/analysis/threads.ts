import { Piscina } from "piscina";
import { gitEnvironment } from "../../git/fetch.js";
import type { CachePlace } from "../../disk-cache/place.js";
import type { Reading } from "../../git/lfs-fetch.js";
import type { Review } from "../../review/result.js";
import { heapLimitsOf, type Limits } from "../../settings/limits.js";
import { messageOf, TransientError } from "../failures.js";
import type { AnalysisRequest } from "../ports.js";

export interface Task extends Omit<AnalysisRequest, "cloneUrl"> {
  /** A repository that holds both commits. */
  readonly directory: string;
  readonly limits: Limits;
  readonly cacheBytes: number;
  readonly diskCache: CachePlace | undefined;
  readonly hasLfsObjects: boolean;
}

/** A review ran out of time or memory. */
export class LimitError extends Error {}

/** One thread, in a pool of its own so that a repository can be sent back to the thread that has its files parsed. */
interface Lane {
  readonly pool: Piscina<Task, Reading<Review>>;
  repositoryId?: number;
}

/** Ending a thread loses its parsers and its cache, so a review that nobody wants has this long to finish. */
const GRACE_MS = 2000;

export class Threads {
  private readonly lanes: readonly Lane[];
  /** Longest idle first. */
  private readonly idle: Lane[];
  private readonly waiting = new Set<(lane: Lane) => void>();

  constructor(
    file: URL,
    count: number,
    private readonly limits: Limits,
  ) {
    this.lanes = Array.from({ length: count }, () => ({
      pool: new Piscina<Task, Reading<Review>>({
        filename: file.href,
        minThreads: 0,
        maxThreads: 1,
        idleTimeout: Infinity,
        env: gitEnvironment(),
        resourceLimits: heapLimitsOf(limits),
      }),
    }));
    // A thread that dies between tasks is replaced by the next. With no listener, it would end the process.
    for (const { pool } of this.lanes) pool.on("error", () => undefined);
    this.idle = [...this.lanes];
  }

  async run(task: Task, signal: AbortSignal): Promise<Reading<Review>> {
    const lane = await this.acquire(task.repositoryId, signal);
    const { reviewSeconds, reviewMemoryBytes } = this.limits;
    const end = new AbortController();
    const endIn = (delay: number): NodeJS.Timeout => setTimeout(() => end.abort(), delay);
    const timers = [endIn(reviewSeconds * 1000)];
    const onAbort = (): void => void timers.push(endIn(GRACE_MS));
    signal.addEventListener("abort", onAbort);
    // A thread that dies while it starts has not taken the task, which would wait until the time limit.
    let death: unknown;
    const onDeath = (error: unknown): void => {
      death = error;
      end.abort();
    };
    // If it exits with no error, this is the only sign. A task that it had taken fails first, with its own cause.
    const onGone = (): void => void timers.push(setTimeout(() => onDeath(new Error("it exited at its start"))));
    lane.pool.on("error", onDeath).on("workerDestroy", onGone);
    try {
      lane.repositoryId = task.repositoryId;
      return await lane.pool.run(task, { signal: end.signal });
    } catch (error) {
      signal.throwIfAborted();
      const cause = death ?? error;
      if ((cause as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY")
        throw new LimitError(`The review needed more memory than the limit of ${reviewMemoryBytes / 2 ** 20} MiB`);
      if (death || messageOf(error).startsWith("worker exited"))
        throw new TransientError(`The analysis thread stopped: ${messageOf(cause)}`);
      if (end.signal.aborted) throw new LimitError(`The review took longer than the limit of ${reviewSeconds} seconds`);
      throw error;
    } finally {
      lane.pool.off("error", onDeath).off("workerDestroy", onGone);
      signal.removeEventListener("abort", onAbort);
      timers.forEach(clearTimeout);
      this.release(lane);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.lanes.map(({ pool }) => pool.destroy()));
  }

  private async acquire(repositoryId: number, signal: AbortSignal): Promise<Lane> {
    signal.throwIfAborted();
    const warm = this.idle.findIndex((lane) => lane.repositoryId === repositoryId);
    const [free] = this.idle.splice(Math.max(warm, 0), 1);
    if (free) return free;
    return new Promise((resolve, reject) => {
      this.waiting.add(resolve);
      signal.addEventListener("abort", () => {
        if (this.waiting.delete(resolve)) reject(signal.reason as Error);
      });
    });
  }

  private release(lane: Lane): void {
    const [next] = this.waiting;
    if (!next) return void this.idle.push(lane);
    this.waiting.delete(next);
    next(lane);
  }
}
