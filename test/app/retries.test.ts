import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { retryWait } from "../../src/app/failures.js";
import type { JobContext } from "../../src/app/ports.js";
import { until } from "../stand-in/service.js";
import { NAME, startScripted } from "./scripted.js";

const READ = "GET /repos/{owner}/{repo}/pulls/{pull_number}";
const WRITE = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments";
const read = ({ octokit }: JobContext) => octokit.request(READ, { ...NAME, pull_number: 1 });
const write = ({ octokit, attempt }: JobContext) =>
  octokit.request(WRITE, { ...NAME, issue_number: 1, body: `attempt ${attempt}` });

async function runOnce({ repo, idle }: Awaited<ReturnType<typeof startScripted>>) {
  const pull = await repo.openPull({ files: { a: "a" } });
  await idle();
  return pull.issueComments.map(({ body }) => body);
}

describe("a failed request", () => {
  test("is repeated in place if it is a read", async () => {
    const app = await startScripted((context) => read(context).then(() => write(context)));
    app.github.fail({ route: READ, status: 502, times: 2 });
    expect(await runOnce(app)).toEqual(["attempt 1"]);
  });

  test.each([502, 0])("is left to the next attempt if it is a write (%i)", async (status) => {
    const app = await startScripted(write);
    app.github.fail({ route: WRITE, status });
    expect(await runOnce(app)).toEqual(["attempt 2"]);
  });

  test("is not retried if it is refused", async () => {
    const app = await startScripted(write);
    app.github.fail({ route: WRITE, status: 422, message: "No good" });
    expect([await runOnce(app), app.failures]).toEqual([[], ["No good"]]);
  });

  test("gets a new token if the old one has expired", async () => {
    const app = await startScripted(async (context) => {
      await read(context);
      if (context.attempt === 1) app.github.credentials.tokens.clear();
      await write(context);
    });
    expect(await runOnce(app)).toEqual(["attempt 2"]);
  });
});

test("a job that keeps failing is given up, and the report outlasts the outage without running it again", async () => {
  const app = await startScripted(write, { env: { GATEHOUSE_ATTEMPTS: "3" }, giveUp: write });
  app.github.fail({ route: WRITE, status: 503, message: "Down", times: 6 });
  expect([await runOnce(app), app.failures]).toEqual([["attempt 6"], ["Down"]]);
});

test("a rate limit stops every request of that installation, and of no other", async () => {
  const done: number[] = [];
  const app = await startScripted(async (context, { installationId }) => {
    if (installationId === app.repo.installationId) await read(context);
    done.push(installationId);
  });
  app.github.fail({ route: READ, status: 403, message: "secondary rate limit", headers: { "retry-after": "3600" } });
  await app.repo.openPull({ files: { a: "a" } });
  await until(() => app.logs.some(({ outcome }) => outcome === "retried"));
  await app.repo.openPull({ files: { b: "b" } });
  const other = app.github.createRepository("other/game");
  await other.openPull({ files: { a: "a" } });
  await until(() => done.length > 0);
  expect(done).toEqual([other.installationId]);
  expect(app.github.requests.filter(({ route }) => route === READ)).toHaveLength(1);
  expect(app.logs.filter(({ delayMs }) => delayMs)).toMatchObject([{ delayMs: 3_600_000 }]);
});

test.each([
  ["a server error", { status: 500 }, 0],
  ["retry-after on a 429", { status: 429, response: { headers: { "retry-after": "7" } } }, 7000],
  ["retry-after on a 503", { status: 503, response: { headers: { "retry-after": "2" } } }, 2000],
  ["a secondary limit with no header", { status: 403, message: "You have exceeded a secondary rate limit" }, 60_000],
  ["GraphQL's limit", { errors: [{ type: "RATE_LIMITED" }], headers: {} }, 60_000],
  ["a missing permission", { status: 403, message: "Resource not accessible by integration" }, undefined],
  [
    "a 404 on the last request of the hour",
    { status: 404, response: { headers: { "x-ratelimit-remaining": "0" } } },
    undefined,
  ],
  ["a bug", new TypeError("x is not a function"), undefined],
])("the wait after %s", (_, error, wait) => expect(retryWait(error)).toBe(wait));

test("the wait after the hourly limit lasts until its reset", () => {
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Date.now() / 1000 + 1800) };
  expect(retryWait({ status: 403, response: { headers } })! / 60_000).toBeCloseTo(30, 0);
});

test("a job that is replaced is told so, may not write, and is not given up", async () => {
  const started: unknown[] = [];
  const app = await startScripted(
    async (context, { payload }) => {
      if (started.push(payload) === 1) await once(context.signal, "abort");
      await context.assertHeld();
      await context.octokit.request(WRITE, { ...NAME, issue_number: 1, body: String(payload) });
    },
    { env: { GATEHOUSE_LEASE_SECONDS: "3" } },
  );
  const pull = await app.repo.openPull({ files: { a: "a" } });
  await until(() => started.length > 0);
  const head = await pull.push({ a: "b" });
  await app.idle();
  expect([pull.issueComments.map(({ body }) => body), app.failures]).toEqual([[head], []]);
});
