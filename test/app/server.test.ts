import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { MAX_BODY_BYTES } from "../../src/app/webhook-route.js";
import { until } from "../stand-in/service.js";
import { Webhooks } from "../stand-in/webhooks.js";
import { NAME, requestFor, startScripted } from "./scripted.js";

test("a delivery is answered while its job is still to run, and the logs name both", async () => {
  const app = await startScripted(() => until(() => app.github.webhooks.deliveries.length > 0));
  await app.repo.openPull({ files: { a: "a" } });
  await app.idle();
  const [{ guid, status }] = app.github.webhooks.deliveries;
  expect(status).toBe(200);
  expect(app.logs.filter(({ delivery }) => delivery === guid)).toMatchObject([
    { event: "pull_request", status: 200 },
    { pull: "acme/game#1", outcome: "done" },
  ]);
});

test("a delivery signed with Probot's default secret starts nothing", async () => {
  let runs = 0;
  const app = await startScripted(() => runs++);
  await app.repo.openPull({ files: { a: "a" } });
  await app.idle();
  const wrong = Object.assign(new Webhooks("development"), { url: app.github.webhooks.url });
  expect(await wrong.resend(app.github.webhooks.deliveries[0])).toMatchObject({ status: 400 });
  await app.idle();
  expect(runs).toBe(1);
});

test.each([
  ["declared", (bytes: Buffer) => bytes],
  ["streamed", (bytes: Buffer) => Readable.from([bytes])],
])("a %s body above the cap is refused", async (_, wrap) => {
  const { github } = await startScripted(() => {});
  const body = wrap(Buffer.alloc(MAX_BODY_BYTES + 1));
  expect((await fetch(github.webhooks.url!, { method: "POST", body, duplex: "half" })).status).toBe(413);
});

test("health, readiness and metrics", async () => {
  const app = await startScripted(() => {}, { env: { GATEHOUSE_METRICS_TOKEN: "scrape" } });
  await app.repo.openPull({ files: { a: "a" } });
  await app.idle();
  const get = (path: string, authorization = "") => fetch(app.service.url + path, { headers: { authorization } });
  const replies = await Promise.all(["/healthz", "/readyz", "/metrics", "/"].map((path) => get(path)));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 401, 404]);
  const metrics = await (await get("/metrics", "Bearer scrape")).text();
  expect(metrics).toContain('gatehouse_webhook_seconds_count{status="200"} 1');
  expect(metrics).toContain('gatehouse_job_seconds_count{outcome="done"} 1');
  expect(metrics).toContain("gatehouse_queue_jobs 0");
});

test("missed deliveries are asked for again, once, however many pages back", async () => {
  const heads: unknown[] = [];
  const app = await startScripted((_, { payload }) => heads.push(payload), {
    env: { GATEHOUSE_REDELIVERY_SECONDS: "0.1" },
  });
  const { webhooks } = app.github;
  const sweeps = () => app.github.requests.filter(({ url }) => url.endsWith("deliveries?per_page=100")).length;
  const hold = app.github.hold("GET /app/hook/deliveries");
  await hold.reached;
  const { url } = webhooks;
  webhooks.url = undefined;
  const pull = await app.repo.openPull({ files: { a: "a" } });
  webhooks.url = url;
  for (let count = 0; count < 110; count++) await app.github.deliver("ping", {});
  hold.release();
  await until(() => heads.length > 0);
  await app.idle();
  const settled = sweeps() + 2;
  await until(() => sweeps() > settled);
  expect(heads).toContain(pull.headSha);
  expect(webhooks.deliveries.filter(({ redelivery }) => redelivery)).toMatchObject([{ status: 200 }]);
});

test("tokens reach one repository each, git's can only read, and none is in a URL or a log", async () => {
  const app = await startScripted(
    async (context) => {
      await context.analyse(requestFor(app.repo.pulls[0]));
      await (await context.ownerSettingsOctokit())!.rest.repos.get({ ...NAME, repo: ".github" });
      await context.octokit.rest.repos.get(NAME);
      await context.octokit.rest.repos.get({ ...NAME, repo: ".github" });
    },
    { env: { LOG_LEVEL: "trace" } },
  );
  const settings = app.github.createRepository("acme/.github");
  await app.repo.openPull({ files: { a: "a" } });
  await app.idle();
  expect(app.failures).toEqual([expect.stringContaining("Not Found")]);
  const tokens = [...app.github.credentials.tokens.values()];
  expect(tokens.map(({ repositoryIds, permissions }) => [repositoryIds, permissions])).toEqual([
    [[app.repo.id], { contents: "read" }],
    [[settings.id], { contents: "read" }],
    [[app.repo.id], app.github.permissions],
  ]);
  const visible = JSON.stringify([app.logs, app.github.requests.map(({ url }) => url)]);
  for (const secret of [...tokens.map(({ value }) => value), app.github.credentials.webhookSecret, "PRIVATE KEY"])
    expect(visible).not.toContain(secret);
});
