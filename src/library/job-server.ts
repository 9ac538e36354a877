import { on } from "node:events";
import { getHeapStatistics } from "node:v8";
import type { MessagePort } from "node:worker_threads";
import type { Store } from "../analysis/store.js";
import { withStore } from "../disk-cache/disk-store.js";
import { liesIn } from "../disk-cache/place.js";
import { UserError } from "../errors.js";
import { ReviewCache } from "../review/cache.js";
import { jobs, type Message, type Request, type Setup } from "./jobs.js";
import { rootOf } from "./trees.js";

export { warmUp } from "./warm-up.js";

/** Runs jobs for an `Analyst`, which can end this thread. */
export async function serve(port: MessagePort, { limits, diskCache }: Setup): Promise<void> {
  const send = (message: Message): void => port.postMessage(message);
  const progress = (step: string, done: number, total: number): void => send({ progress: [step, done, total] });
  let cache = new ReviewCache(true);

  for await (const [{ job, target }] of on(port, "message") as AsyncIterable<[Request]>) {
    // What earlier jobs left must not crowd this one out.
    if (getHeapStatistics().used_heap_size > limits.reviewMemoryBytes / 2) cache = new ReviewCache(true);
    // A file that could not be read last time may be readable now.
    for (const [key, { text }] of cache.blobs) if (typeof text !== "string" && !text.ordinary) cache.blobs.delete(key);
    try {
      const root = rootOf(target.repo);
      const place = diskCache && !liesIn(diskCache.folder, root) ? diskCache : undefined;
      const run = (store?: Store): Promise<unknown> => jobs[job](target, { limits, cache, store, progress });
      send({ result: await withStore(place, root, limits, run) });
    } catch (error) {
      // An error loses its class on the way to another thread.
      if (!(error instanceof UserError)) throw error;
      send({ refusal: error.message });
    }
  }
}
