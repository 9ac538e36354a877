import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { InstallationCaches } from "../../src/app/analysis/caches.js";
import type { Environment } from "../../src/app/config.js";
import type { AnalysisRequest } from "../../src/app/ports.js";
import type { Review } from "../../src/review/result.js";
import type { Files } from "../stand-in/git-store.js";
import { requestFor, startScripted } from "./scripted.js";

async function startAnalysing(env: Environment = {}, change: Partial<AnalysisRequest> = {}) {
  let review: Review | undefined;
  const app = await startScripted(
    async ({ analyse }) => (review = await analyse({ ...requestFor(app.repo.pulls.at(-1)!), ...change })),
    { env },
  );
  const reviewOf = async (files: Files) => {
    review = undefined;
    await app.repo.openPull({ files });
    await app.idle();
    return review;
  };
  return { ...app, reviewOf };
}

const refusal = (reason: RegExp) => ({
  verdict: "fix-first",
  unreviewed: [{ path: "", reason: expect.stringMatching(reason) }],
});

test("a failed fetch is tried again, and no code stays on the disk", async () => {
  const app = await startAnalysing();
  app.github.fail({ route: "git", status: 502 });
  expect(await app.reviewOf({ "a.luau": "local a = (" })).toMatchObject({ unreviewed: [{ path: "a.luau" }] });
  expect(readdirSync(join(app.dataDir, "fetched"))).toEqual([]);
});

test("a review that runs out of time does not pass", async () => {
  const reviews: Review[] = [];
  const app = await startScripted(async ({ analyse }) => reviews.push(await analyse(requestFor(app.repo.pulls[0]))), {
    env: { GATEHOUSE_MAX_REVIEW_SECONDS: "2" },
    threadFile: new URL("endless-thread.js", import.meta.url),
  });
  await app.repo.openPull({ files: { a: "a" } });
  await app.idle();
  expect(reviews).toMatchObject([refusal(/longer than the limit of 2 seconds/)]);
});

test("a review that runs out of memory does not pass, and the next one does", async () => {
  const app = await startAnalysing({ GATEHOUSE_MAX_REVIEW_MEMORY_MIB: "40" });
  const large = Array.from({ length: 8 }, (_, index) => [
    `${index}.server.luau`,
    `f(a${index}, {1})\n`.repeat(100_000),
  ]);
  expect(await app.reviewOf(Object.fromEntries(large))).toMatchObject(refusal(/more memory than the limit of 40 MiB/));
  expect(await app.reviewOf({ "a.md": "a" })).toMatchObject({ verdict: "ship" });
});

test("commits above the fetch limit do not pass", async () => {
  const app = await startAnalysing({ GATEHOUSE_MAX_FETCH_MIB: "1" });
  expect(await app.reviewOf({ "a.bin": randomBytes(2 ** 21) })).toMatchObject(
    refusal(/larger than the limit of 1 MiB/),
  );
});

test("a repository that is not on the configured host gets no token", async () => {
  const change: { cloneUrl?: string } = {};
  const app = await startAnalysing({}, change);
  change.cloneUrl = `${app.service.url}/acme/game.git`;
  expect(await app.reviewOf({ a: "a" })).toBeUndefined();
  expect([app.failures, app.github.credentials.tokens.size]).toEqual([[expect.stringContaining("was not fetched")], 0]);
});

test("each installation has its own cache, and the oldest files go first", () => {
  const caches = new InstallationCaches();
  const keys = (installation: number) => [...caches.of(installation).blobs.keys()];
  const add = (installation: number, key: string) =>
    caches.of(installation).blobs.set(key, { text: "x".repeat(10_000) });
  add(1, "a");
  add(1, "b");
  add(2, "c");
  caches.of(2).blobs.set("unread", { text: { reason: "is missing" } });
  caches.trim(25_000);
  expect([keys(1), keys(2)]).toEqual([["b"], ["c"]]);
});
