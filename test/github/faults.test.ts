import { Octokit } from "@octokit/rest";
import nock from "nock";
import { afterEach, beforeAll, expect, test } from "vitest";
import type { Judgement, Reviewer } from "../../src/github/assess.js";
import { planCheck } from "../../src/github/check-plan.js";
import { Checks, type CheckRun } from "../../src/github/checks.js";
import { NO_HISTORY } from "../../src/github/history.js";
import { judge } from "../../src/github/judge.js";
import { marked, markerOf } from "../../src/github/markers.js";
import { publishComments } from "../../src/github/publish-comments.js";
import { readSettings } from "../../src/github/settings.js";
import { roleOf } from "../../src/github/waivers.js";
import { DEFAULT_SETTINGS } from "../../src/settings/settings.js";
import { aFinding, aReview } from "../support/reviews.js";

const baseUrl = "https://github.test";
const github = () => nock(`${baseUrl}/repos/acme/game`);
const api = new Octokit({ baseUrl, log: { debug() {}, info() {}, warn() {}, error() {} } });
const repository = { api, name: { owner: "acme", repo: "game" }, beforeWrite: async () => {} };
const head = "a".repeat(40);
const assessment = { repositoryUrl: baseUrl, head, settings: DEFAULT_SETTINGS, warnings: [] };
const review = judge({ ...assessment, review: aReview({ findings: [aFinding()] }) }, [], NO_HISTORY);

function publish() {
  github()
    .get("/pulls/1/files")
    .query(true)
    .reply(200, [{ filename: "src/tools.ts", patch: "@@ -0,0 +1,5 @@" }]);
  return publishComments(
    { repository, self: "gatehouse[bot]", willRetry: () => true } as unknown as Reviewer,
    { pull: { number: 1, head }, review, history: NO_HISTORY, conversation: { reviews: [] } } as unknown as Judgement,
  );
}

beforeAll(() => nock.disableNetConnect());
afterEach(() => expect(nock.pendingMocks()).toEqual([]));

test("a rejected anchor moves the findings into the review's body", async () => {
  github()
    .post("/pulls/1/reviews", ({ comments }) => comments.length === 1)
    .reply(422, { message: "Line could not be resolved" });
  github()
    .post("/pulls/1/reviews", ({ comments, body }) => comments.length === 0 && body.includes("src/tools.ts:3"))
    .reply(200, {});
  expect(await publish()).toEqual({ inline: new Set(), warnings: [] });
});

test("a refused review becomes a warning", async () => {
  github().post("/pulls/1/reviews").twice().reply(403, { message: "Resource not accessible by integration" });
  expect((await publish()).warnings).toEqual([expect.stringContaining("refused")]);
});

test.each([
  [403, "You have exceeded a secondary rate limit", {}],
  [403, "Forbidden", { "retry-after": "30" }],
  [403, "Forbidden", { "x-ratelimit-remaining": "0" }],
  [429, "Too many requests", {}],
  [502, "Bad gateway", {}],
])("%i %s %j is left to the queue, and not repeated", async (status, message, headers) => {
  github().post("/pulls/1/reviews").reply(status, { message }, headers);
  await expect(publish()).rejects.toMatchObject({ status });
});

test("refused annotations do not lose the conclusion", async () => {
  github()
    .patch("/check-runs/7", ({ output }) => output.annotations?.length === 1)
    .reply(422, {});
  const completion = github()
    .patch("/check-runs/7", ({ conclusion }) => conclusion === "failure")
    .reply(200, {});
  await new Checks(repository, 1, head).complete({ id: 7 } as CheckRun, planCheck(review));
  expect(completion.isDone()).toBe(true);
});

test.each([403, 500])("settings that answer %i are not taken to be absent", async (status) => {
  github()
    .get(/contents/)
    .reply(status, {});
  await expect(readSettings(repository)).rejects.toMatchObject({ status });
});

test.each([403, 404])("a permission that answers %i is none", async (status) => {
  github().get("/collaborators/maintainer/permission").reply(status, {});
  expect(await roleOf(repository, "maintainer")).toBe("other");
});

test("a marker counts only on the first line, whole, and in its own version", () => {
  const body = marked({ kind: "reply", to: "-->" }, "Hello");
  expect(markerOf(body)).toEqual({ kind: "reply", to: "-->" });
  const spoiled = [`Quoting:\n${body}`, body.replace(":v1:", ":v2:"), body.replace(":7b", ":")];
  expect(spoiled.map(markerOf)).toEqual([undefined, undefined, undefined]);
});
