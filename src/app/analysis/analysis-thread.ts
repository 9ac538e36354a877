import { withStore } from "../../disk-cache/disk-store.js";
import type { Reading } from "../../git/lfs-fetch.js";
import { reviewCommits } from "../../git/review-commits.js";
import type { Review } from "../../review/result.js";
import { giveWayToWebhooks } from "../priority.js";
import { InstallationCaches } from "./caches.js";
import type { Task } from "./threads.js";

giveWayToWebhooks();

const caches = new InstallationCaches();

export default async function analyse(task: Task): Promise<Reading<Review>> {
  const {
    installationId,
    repositoryId,
    directory,
    base,
    head,
    settings,
    limits,
    cacheBytes,
    diskCache,
    hasLfsObjects,
  } = task;
  try {
    // An object would be kept under its pointer's id, where a repository that has only the pointer could read it.
    const cache = hasLfsObjects ? undefined : caches.of(installationId);
    const packets = settings.secondReader !== "off";
    return await withStore(
      hasLfsObjects ? undefined : diskCache,
      `${installationId} ${repositoryId}`,
      limits,
      (store) => reviewCommits(directory, base, head, { settings, limits, cache, store, packets }),
    );
  } finally {
    caches.trim(cacheBytes);
  }
}
