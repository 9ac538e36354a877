import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import type { Environment } from "../../src/app/config.js";
import { StandInGitHub } from "../stand-in/github.js";
import { deploy, type QueueKind } from "../stand-in/processes.js";
import type { Pull } from "../stand-in/pull.js";
import { until } from "../stand-in/service.js";

const FLAWED = {
  "Shop.server.luau": readFileSync("fixtures/roblox/unvalidated-remote/client-price/flawed.server.luau"),
};
const START = "POST /repos/{owner}/{repo}/check-runs";
const REVIEW = "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews";
const COMPLETE = "PATCH /repos/{owner}/{repo}/check-runs/{check_run_id}";

function expectReviewedOnce(pull: Pull) {
  expect(pull.check).toMatchObject({ conclusion: "failure", output: { title: "block" } });
  expect(pull.checkRuns.filter(({ status }) => status !== "completed")).toEqual([]);
  expect([pull.reviews.length, pull.reviewComments.length]).toEqual([1, 1]);
}

/** What real processes do when they are killed or told to stop, on either queue. */
export function recoveryTests(queue: QueueKind) {
  async function start(env: Environment = {}) {
    const github = await StandInGitHub.start();
    onTestFinished(() => github.stop());
    const deployment = await deploy(github, queue, { env: { GATEHOUSE_LEASE_SECONDS: "2", ...env } });
    onTestFinished(deployment.stop);
    const repo = github.createRepository("acme/game");
    return { ...deployment, github, repo, runner: deployment.runners[0], open: () => repo.openPull({ files: FLAWED }) };
  }

  test("a review survives kill -9 at each of its steps", async () => {
    const { github, runner, open, isIdle } = await start();
    const steps = [
      [START, true],
      ["git", false],
      [REVIEW, true],
      [COMPLETE, true],
    ] as const;
    for (const [route, after] of steps) {
      const hold = github.hold(route, { after });
      const pull = await open();
      await hold.reached;
      await runner.stop("SIGKILL");
      hold.release();
      await runner.start();
      await until(isIdle);
      expectReviewedOnce(pull);
    }
  });

  test("a review that kills its worker every time ends as a failed check", async () => {
    const { github, runner, open, isIdle } = await start({ GATEHOUSE_ATTEMPTS: "1" });
    const hold = github.hold("git");
    const pull = await open();
    await hold.reached;
    await runner.stop("SIGKILL");
    await runner.start();
    await until(isIdle);
    expect(pull.checkRuns.filter(({ status }) => status !== "completed")).toEqual([]);
    expect(pull.check).toMatchObject({
      conclusion: "failure",
      output: { summary: expect.stringContaining("worker stopped") },
    });
  });

  test("SIGTERM lets a running review finish, and what is missed meanwhile is reviewed after the restart", async () => {
    const { github, runner, processes, open, isIdle } = await start();
    const hold = github.hold("git");
    const running = await open();
    await hold.reached;
    const stopped = Promise.all(processes.map((daemon) => daemon.stop("SIGTERM")));
    await until(() => runner.lines.some((line) => line.includes("Draining")));
    hold.release();
    expect(await stopped).toEqual(processes.map(() => 0));
    expectReviewedOnce(running);

    const missed = await open();
    await Promise.all(processes.map((daemon) => daemon.start()));
    await until(async () => missed.check?.conclusion && (await isIdle()));
    expectReviewedOnce(missed);
  });

  test("SIGTERM hands back a review that outlasts the drain, without waiting for its lease", async () => {
    const { github, runner, open, isIdle } = await start({
      GATEHOUSE_DRAIN_SECONDS: "0.1",
      GATEHOUSE_LEASE_SECONDS: "3600",
    });
    const hold = github.hold("git");
    const pull = await open();
    await hold.reached;
    expect(await runner.stop("SIGTERM")).toBe(0);
    await runner.start();
    await until(isIdle);
    expectReviewedOnce(pull);
  });
}
