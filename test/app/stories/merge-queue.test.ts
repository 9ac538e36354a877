import { expect, test } from "vitest";
import { notReviewed } from "../../../src/github/judge.js";
import type { Pull } from "../../stand-in/pull.js";
import type { Repository } from "../../stand-in/repository.js";
import { FLAWED, outcomeOf, useWorld, waiverIn } from "../../support/world.js";

const world = useWorld();
const { after, open } = world;
const NOTES = { "NOTES.md": "Soon.\n" };
const timeOut = () => ({ analyse: async () => notReviewed(["The review took longer than the limit"]) });
const waive = (pull: Pull) => after(pull.comment("maintainer", waiverIn(pull.reviewComments[0].body)));
const waiveWhole = (pull: Pull) => after(pull.comment("admin", `/gatehouse waive ${pull.headSha} Read it all myself`));
const checkOn = (repo: Repository, sha: string) => repo.checkRuns.findLast(({ head_sha }) => head_sha === sha)!;

async function queued(pull: Pull) {
  const { head_sha } = await after(pull.repo.mergeGroup([pull]));
  return outcomeOf({ check: checkOn(pull.repo, head_sha) });
}

/** One group whose base is the branch itself, and so holds all of `pulls`. */
async function queuedTogether(pulls: Pull[], squash: boolean) {
  const [{ repo }] = pulls;
  const group = { ...(await after(repo.mergeGroup(pulls, { squash }))), base_sha: repo.resolve("main") };
  await after(repo.deliver("merge_group", "maintainer", { action: "checks_requested", merge_group: group }));
  return checkOn(repo, group.head_sha);
}

test.each([false, true])("a group honours its pull request's waiver (squash: %s), also on a re-run", async (squash) => {
  const pull = await open(FLAWED);
  const { repo } = pull;
  const { head_sha } = await after(repo.mergeGroup([await repo.openPull({ files: NOTES }), pull], { squash }));
  expect(outcomeOf({ check: checkOn(repo, head_sha) })).toBe("block failure");
  await waive(pull);
  await after(repo.rerun(checkOn(repo, head_sha)));
  expect(outcomeOf({ check: checkOn(repo, head_sha) })).toBe("ship success");
});

test("a group honours the waivers of every pull request in it, and no other's", async () => {
  const first = await open(FLAWED);
  await waive(first);
  const check = await queuedTogether([first, await first.repo.openPull({ files: NOTES })], false);
  expect(check.output.summary).toContain("1 waived");
  expect(await queued(await first.repo.openPull({ files: { ...FLAWED, ...NOTES } }))).toBe("block failure");
});

test("a squashed pull request is known by the run on its own place in the queue", async () => {
  const first = await open(FLAWED);
  const { repo } = first;
  await waive(first);
  const ahead = await after(repo.mergeGroup([first], { squash: true }));
  const second = await repo.openPull({ files: NOTES });
  const merge_group = {
    ...ahead,
    head_sha: repo.git.commit(NOTES, [ahead.head_sha], "Notes"),
    head_ref: `refs/heads/gh-readonly-queue/main/pr-${second.number}-${ahead.head_sha}`,
  };
  repo.branches.set(merge_group.head_ref.replace("refs/heads/", ""), merge_group.head_sha);
  await after(repo.deliver("merge_group", "maintainer", { action: "checks_requested", merge_group }));
  expect(checkOn(repo, merge_group.head_sha).output.summary).toContain("1 waived");
});

test("a waiver given for another branch does not come along with the commit", async () => {
  const pull = await open(FLAWED);
  const { repo } = pull;
  repo.commit("trial", { VERSION: "1\n" });
  await waive(await after(repo.openPull({ base: "trial", head: pull.headSha })));
  expect(await queued(pull)).toBe("block failure");
  const check = await queuedTogether([pull, await repo.openPull({ files: NOTES })], false);
  expect(outcomeOf({ check })).toBe("block failure");
});

test("a waiver that is withdrawn during the group's review does not count", async () => {
  const pull = await open(FLAWED);
  const comment = await waive(pull);
  world.adjust = ({ analyse }) => ({
    async analyse(request) {
      if (request.head !== pull.headSha) await pull.deleteComment(comment);
      return analyse(request);
    },
  });
  expect(await queued(pull)).toBe("block failure");
});

test.each([
  ["findings", undefined],
  ["a time-out", timeOut],
])("a group honours an admin's waiver of a whole review with %s", async (_, adjust) => {
  world.adjust = adjust;
  const pull = await open(FLAWED);
  await waiveWhole(pull);
  expect(await queued(pull)).toBe("ship success");
});

test("the waiver of a time-out does not cover another pull request that was squashed into the group", async () => {
  world.adjust = timeOut;
  const pull = await open(NOTES);
  await waiveWhole(pull);
  const check = await queuedTogether([await pull.repo.openPull({ files: FLAWED }), pull], true);
  expect(outcomeOf({ check })).toBe("fix-first failure");
});
