import { beforeAll, describe, expect, test } from "vitest";
import { TransientError } from "../../src/app/failures.js";
import type { Pull } from "../stand-in/pull.js";
import { aFinding, aReview } from "../support/reviews.js";
import { CREATE_REVIEW, FIXED, FLAWED, LIST_FILES, outcomeOf, summaryOf, useWorld } from "../support/world.js";

const world = useWorld({ github: { permissions: { contents: "write" } }, env: { GATEHOUSE_ATTEMPTS: "6" } });
const { after, open } = world;
const isWrite = (route: string) => /^(POST|PATCH|DELETE) \/(repos|graphql)/.test(route);
const conclusionsOf = (pull: Pull) => pull.checkRuns.map(({ conclusion }) => conclusion);

describe("a job that is cut off", () => {
  const at = (line: number) => aFinding({ path: "a.ts", line });
  const before = [at(1), at(2)];
  const now = [
    at(2),
    aFinding({ path: "b.rbxl", instance: "Shop" }),
    ...Array.from({ length: 75 }, (_, index) => at(index + 3)),
  ];
  const analyseAs = (findings: typeof now) => ({ analyse: async () => aReview({ findings }) });

  /** A re-review that makes every kind of write. `cut` is set up just before it. */
  async function reviewAgain(cut: () => void) {
    world.adjust = () => analyseAs(before);
    const pull = await open({ "a.ts": "run();\n".repeat(80), "b.rbxl": Buffer.from([0]) });
    world.adjust = () => analyseAs(now);
    cut();
    await after(pull.push({ "NOTES.md": "More.\n" }));
    return {
      pending: pull.checkRuns.filter(({ status }) => status !== "completed").length,
      outcome: outcomeOf(pull),
      progress: /So far.*/.exec(summaryOf(pull))?.[0],
      annotations: pull.check!.annotations.length,
      reviews: pull.reviews.length,
      comments: pull.reviewComments.map(({ line, resolved, body }) => [line, resolved, body.split("**Fixed**").length]),
    };
  }

  const WRITES = 9;
  let uncut: Awaited<ReturnType<typeof reviewAgain>>;
  beforeAll(async () => {
    let since = 0;
    uncut = await reviewAgain(() => (since = world.github.requests.length));
    expect(uncut).toMatchObject({ pending: 0, outcome: "block failure", annotations: 56 });
    expect(world.github.requests.slice(since).filter(({ route }) => isWrite(route))).toHaveLength(WRITES);
  });

  test.each(Array.from({ length: WRITES }, (_, index) => index + 1))(
    "just after write %i ends as if it had not been",
    async (nth) => {
      let seen = 0;
      const route = (name: string) => isWrite(name) && ++seen === nth;
      expect(await reviewAgain(() => world.github.fail({ route, status: 0, after: true }))).toEqual(uncut);
      expect(seen).toBe(nth);
    },
  );

  test("asks whether it still holds the job before each write", async () => {
    let since = 0;
    const heldAt: number[] = [];
    const written = () =>
      world.github.requests
        .slice(since)
        .filter(({ route, body }) => isWrite(route) && !/^query/.test(Object(body).query)).length;
    await reviewAgain(() => {
      since = world.github.requests.length;
      world.adjust = () => ({ ...analyseAs(now), assertHeld: async () => void heldAt.push(written()) });
    });
    expect(heldAt).toEqual([...Array(written()).keys()]);
  });

  test("does not answer a command twice", async () => {
    const pull = await open(FIXED);
    world.github.fail({ route: "POST /repos/{owner}/{repo}/issues/{issue_number}/comments", status: 502, after: true });
    await after(pull.comment("author", "/gatehouse help"));
    expect(pull.issueComments).toHaveLength(2);
  });
});

describe("a review that is overtaken", () => {
  async function overtake(action: (pull: Pull) => Promise<unknown>) {
    const fetching = world.github.hold("git");
    const pull = await world.repository().openPull({ files: FLAWED });
    await fetching.reached;
    await action(pull);
    await after(Promise.resolve(fetching.release()));
    expect(pull.reviews).toEqual([]);
    return pull;
  }

  test("by two pushes posts nothing, and leaves no run pending", async () => {
    const pull = await overtake((pull) => pull.push({ "NOTES.md": "More.\n" }).then(() => pull.push(FIXED)));
    expect(conclusionsOf(pull).join()).toMatch(/^(cancelled,)+success$/);
  });

  test("by closing is cancelled", async () => {
    expect(conclusionsOf(await overtake((pull) => pull.close()))).toEqual(["cancelled"]);
  });

  test("by a push whose event never comes reviews the new head", async () => {
    const pull = await overtake(async (pull) => pull.heads.push(pull.repo.git.commit(FIXED, [pull.headSha])));
    expect(conclusionsOf(pull)).toEqual(["cancelled", "success"]);
  });

  test("by the end of its merge group is cancelled", async () => {
    const { repo } = await open(FIXED);
    const fetching = world.github.hold("git");
    const merge_group = await repo.mergeGroup(repo.pulls);
    await fetching.reached;
    await repo.deliver("merge_group", "maintainer", { action: "destroyed", merge_group });
    await after(Promise.resolve(fetching.release()));
    expect(repo.checkRuns.map(({ conclusion }) => conclusion)).toEqual(["success", "cancelled"]);
  });
});

describe("a job that keeps failing", () => {
  test("ends as a failed check that says why and how to go on, and a re-run clears it", async () => {
    const end = world.github.fail({
      route: "GET /repos/{owner}/{repo}/pulls/{pull_number}",
      status: 503,
      times: Infinity,
    });
    const pull = await open(FIXED);
    end();
    expect(conclusionsOf(pull)).toEqual(["failure"]);
    expect(summaryOf(pull)).toMatch(/not reviewed[^]*503[^]*\/gatehouse review/);
    await after(pull.repo.rerun(pull.check!));
    expect(outcomeOf(pull)).toBe("ship success");
  });

  test("fails a merge group's check too", async () => {
    const { repo } = await open(FIXED);
    world.adjust = () => ({ analyse: () => Promise.reject(new TransientError("The disk is full.")) });
    await after(repo.mergeGroup(repo.pulls));
    expect(repo.checkRuns.map(({ conclusion }) => conclusion)).toEqual(["success", "failure"]);
  });

  test("only to list the files still gives the findings", async () => {
    const end = world.github.fail({ route: LIST_FILES, status: 500, times: Infinity });
    const pull = await open(FLAWED);
    end();
    expect([outcomeOf(pull), pull.reviews.length, pull.check!.annotations.length]).toEqual(["block failure", 1, 1]);
  });

  test("only to comment still gives the verdict", async () => {
    const end = world.github.fail({ route: CREATE_REVIEW, status: 502, times: Infinity });
    const pull = await open(FLAWED);
    end();
    expect([outcomeOf(pull), pull.check!.annotations.length]).toEqual(["block failure", 1]);
  });
});
