import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { reviewPullRequest } from "../../src/cli/pull-request.js";
import { UserError } from "../../src/errors.js";
import { renderMarkdown } from "../../src/report/markdown.js";
import { StandInGitHub } from "../stand-in/github.js";
import type { Pull } from "../stand-in/pull.js";
import { CREATE_REVIEW, FIXED, FLAWED, useFewRules, waiverIn } from "../support/world.js";

let github: StandInGitHub;
useFewRules();
beforeAll(async () => void (github = await StandInGitHub.start()));
afterAll(() => github.stop());

function open() {
  const repo = github.createRepository(`acme/game${github.nextId()}`);
  repo.collaborators.set("maintainer", "write");
  return repo.openPull({ files: FLAWED, fork: true });
}

function envFor(login = "github-actions[bot]", access: "read" | "write" = "write") {
  const token = github.credentials.issue({
    login,
    owner: "acme",
    permissions: { contents: "read", pull_requests: access },
  });
  return { GITHUB_TOKEN: token.value, GITHUB_API_URL: github.apiUrl };
}

async function run(pull: Pull, post: boolean, env = envFor()) {
  return (await reviewPullRequest({ reference: `${pull.repo.fullName}#${pull.number}`, post, env })).review;
}

test("without --post it writes nothing", async () => {
  const pull = await open();
  expect((await run(pull, false)).verdict).toBe("block");
  expect([...pull.reviews, ...pull.checkRuns]).toEqual([]);
});

test.each(["github-actions[bot]", "maintainer"])("%s posts a finding once, and marks it fixed", async (login) => {
  const pull = await open();
  await run(pull, true, envFor(login));
  await run(pull, true, envFor(login));
  await pull.push(FIXED);
  expect((await run(pull, true, envFor(login))).verdict).toBe("ship");
  expect(pull.reviewComments).toMatchObject([{ login, body: expect.stringContaining("**Fixed**") }]);
});

test.each(["deployer", "deployer[bot]"])("an App's token, named %s by GraphQL, posts a finding once", async (login) => {
  const { fetch } = globalThis;
  const spy = vi
    .spyOn(globalThis, "fetch")
    .mockImplementation(async (url, init) =>
      String(init?.body).includes("viewer {") ? Response.json({ data: { viewer: { login } } }) : fetch(url, init),
    );
  onTestFinished(() => spy.mockRestore());
  const pull = await open();
  await run(pull, true, envFor("deployer[bot]"));
  await run(pull, true, envFor("deployer[bot]"));
  expect(pull.reviewComments).toHaveLength(1);
});

test("a fork's read-only token gives the verdict and a warning, and honours a waiver", async () => {
  const pull = await open();
  const env = envFor(undefined, "read");
  const first = await run(pull, true, env);
  expect(first).toMatchObject({ verdict: "block", standing: { warnings: [expect.stringContaining("refused")] } });
  await pull.comment("maintainer", waiverIn(renderMarkdown(first)));
  const second = await run(pull, true, env);
  expect(second).toMatchObject({ verdict: "ship", findings: [] });
  expect(renderMarkdown(second)).toContain("Only staff reach this");
});

test("a failure to post keeps the verdict", async () => {
  github.fail({ route: CREATE_REVIEW, status: 502 });
  expect(await run(await open(), true)).toMatchObject({
    verdict: "block",
    standing: { warnings: [expect.stringContaining("502")] },
  });
});

test("a person's own draft review is left alone", async () => {
  const pull = await open();
  const draft = pull.addReview("maintainer", "Half a thought", "PENDING");
  await run(pull, true, envFor("maintainer"));
  expect(pull.reviews).toEqual([draft]);
});

test("a merged pull request is reviewed against the base that it had", async () => {
  const pull = await open();
  pull.repo.branches.set("main", pull.headSha);
  await pull.close({ merged: true });
  expect((await run(pull, false)).verdict).toBe("block");
});

test.each([
  ["12", {}, "OWNER/REPO#NUMBER"],
  ["acme/game#1", { GITHUB_TOKEN: "" }, "needs GITHUB_TOKEN"],
  ["acme/game#1", { GITHUB_TOKEN: "expired" }, "did not accept"],
  ["acme/missing#1", {}, "acme/missing#1 was not found"],
])("%s with %j gets one clear message", async (reference, change, message) => {
  const failure = reviewPullRequest({ reference, post: false, env: { ...envFor(), ...change } });
  await expect(failure).rejects.toThrow(UserError);
  await expect(failure).rejects.toThrow(message);
});
