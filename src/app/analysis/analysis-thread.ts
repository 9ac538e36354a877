import { CommitTree } from "../../git/commit-tree.js";
import type { Review } from "../../review/result.js";
import { review } from "../../review/review.js";
import { giveWayToWebhooks } from "../priority.js";
import { InstallationCaches } from "./caches.js";
import type { Task } from "./threads.js";

giveWayToWebhooks();

const caches = new InstallationCaches();

export default async function analyse({
  installationId,
  directory,
  base,
  head,
  settings,
  limits,
  cacheBytes,
}: Task): Promise<Review> {
  try {
    const cache = caches.of(installationId);
    return await review(new CommitTree(directory, base), new CommitTree(directory, head), { settings, limits, cache });
  } finally {
    caches.trim(cacheBytes);
  }
}
