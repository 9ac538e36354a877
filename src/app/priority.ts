import { constants, getPriority, setPriority } from "node:os";
import { isMainThread } from "node:worker_threads";

/** About a third of the usual share of a busy core: enough to keep a lease. */
const STEP = 5;

/**
 * Lets webhooks go before this process or thread, and before the git processes that it starts, when the cores are full.
 * GitHub waits seconds for an answer, and a review loses nothing by waiting.
 */
export function giveWayToWebhooks(): void {
  // Only Linux gives each thread a priority. Elsewhere a thread would take the server down with it.
  if (!isMainThread && process.platform !== "linux") return;
  try {
    setPriority(Math.min(getPriority() + STEP, constants.priority.PRIORITY_LOW));
  } catch {
    // Some sandboxes forbid it, and all that is lost is speed.
  }
}
