import { reviewWithRemedies } from "../fixes/index.js";
import type { ReviewOptions } from "../review/options.js";
import type { Review } from "../review/result.js";
import { CommitTree } from "./commit-tree.js";
import type { Reading } from "./lfs-fetch.js";
import { keptReport } from "./kept-reports.js";
import { LfsStore } from "./lfs.js";

/** Reviews two fetched commits, and says which Git LFS objects that lacked. */
export async function reviewCommits(
  directory: string,
  base: string,
  head: string,
  options: ReviewOptions,
): Promise<Reading<Review>> {
  const store = new LfsStore(directory);
  const trees = [new CommitTree(directory, base, store), new CommitTree(directory, head, store)] as const;
  const result = await keptReport(trees, options, () => reviewWithRemedies(...trees, options));
  return { result, missing: [...store.missing.values()] };
}
