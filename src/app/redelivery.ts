import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { ProbotOctokit } from "probot";
import * as z from "zod";
import { rateLimitWait } from "./failures.js";

interface Delivery {
  /** May be above 2^53, when Octokit gives a bigint. */
  readonly id: number | bigint;
  readonly guid: string;
  readonly delivered_at: string;
  readonly status_code: number;
}

/** Every delivery before `since` has arrived, or has been given up on. */
const Checkpoint = z.object({ version: z.literal(1), since: z.number() });

/** GitHub resends nothing older. */
const WINDOW_MS = 3 * 24 * 3_600_000;
/** A delivery can be listed some time after it was made, and clocks differ. */
const OVERLAP_MS = 5 * 60_000;
/** A delivery that fails this often is not failing because the server was down. */
const MAX_FAILURES = 6;

async function readCheckpoint(file: string): Promise<number> {
  try {
    return Checkpoint.parse(JSON.parse(await readFile(file, "utf8"))).since;
  } catch {
    // Without one, the whole window is read: slower, and as safe.
    return 0;
  }
}

async function missedSince(app: ProbotOctokit, since: number): Promise<Delivery[]> {
  const arrived = new Set<string>();
  const failures = new Map<string, Delivery[]>();
  for await (const { data } of app.paginate.iterator("GET /app/hook/deliveries", { per_page: 100 })) {
    const recent = data.filter(({ delivered_at }) => Date.parse(delivered_at) >= since);
    for (const delivery of recent) {
      const { guid, status_code: status } = delivery;
      // Probot answers 202 when a handler is still running, so the job may never have been stored.
      if (status === 200) arrived.add(guid);
      else failures.set(guid, [...(failures.get(guid) ?? []), delivery]);
    }
    if (recent.length < data.length) break;
  }
  return [...failures]
    .flatMap(([guid, tries]) => (arrived.has(guid) || tries.length >= MAX_FAILURES ? [] : tries.slice(-1)))
    .reverse();
}

/** GitHub never resends by itself. Asks for each delivery that has not arrived, oldest first, and returns how many. */
export async function redeliverMissed(app: ProbotOctokit, dataDir: string, signal: AbortSignal): Promise<number> {
  const file = join(dataDir, "deliveries.json");
  const started = Date.now();
  const missed = await missedSince(app, Math.max(await readCheckpoint(file), started - WINDOW_MS));
  let asked = 0;
  for (const { id } of missed) {
    if (signal.aborted) break;
    try {
      await app.request(`POST /app/hook/deliveries/${id}/attempts`);
      asked++;
    } catch (error) {
      // One that fails does not hold up the rest: it is still missing at the next sweep.
      if (rateLimitWait(error) !== undefined) throw error;
    }
  }
  const since = Math.min(started, Date.parse(missed[0]?.delivered_at ?? "") || started) - OVERLAP_MS;
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeFile(file, JSON.stringify({ version: 1, since } satisfies z.infer<typeof Checkpoint>));
  return asked;
}
