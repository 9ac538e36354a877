import { describe, expect, test } from "vitest";
import { notReviewed } from "../../../src/github/judge.js";
import type { Pull } from "../../stand-in/pull.js";
import {
  FIXED,
  FLAWED,
  outcomeOf,
  remote,
  SETTINGS,
  SHOP,
  summaryOf,
  useWorld,
  waiverIn,
} from "../../support/world.js";

const world = useWorld();
const { after, open } = world;
const waiverFor = (pull: Pull) => waiverIn(pull.reviewComments[0].body);
const timeOut = () => ({ analyse: async () => notReviewed(["The review took longer than the limit"]) });

test("a waiver is pasted, survives a rebase, and lapses when the code changes", async () => {
  const pull = await open(FLAWED);
  const [thread] = pull.reviewComments;
  const waiver = await after(pull.comment("maintainer", waiverFor(pull)));
  expect(outcomeOf(pull)).toBe("ship success");
  expect(summaryOf(pull)).toMatch(
    new RegExp(`${SHOP}:3.*\`maintainer\`.*${waiver.created_at.slice(0, 10)}.*Only staff reach this`),
  );
  expect(thread.body).toContain("**Waived**");

  pull.repo.commit("main", { "CHANGES.md": "Later.\n" });
  await after(pull.rebase({ [SHOP]: `-- The shop.\n${remote()}` }));
  expect(outcomeOf(pull)).toBe("ship success");

  await after(pull.push({ [SHOP]: remote().replace("end)", "\tprint(price)\nend)") }));
  expect(outcomeOf(pull)).toBe("block failure");
  expect(summaryOf(pull)).toContain("Waivers that cover nothing");
  expect(pull.reviewComments).toEqual([thread]);

  await after(pull.reply("maintainer", thread.id, waiverFor(pull)));
  expect(outcomeOf(pull)).toBe("ship success");

  await after(pull.push(FIXED));
  expect(thread.body).toContain("**Fixed**");
  expect(thread.body).not.toContain("**Waived**");
});

test("a finding, a blocked path and an unreviewed file each take their own waiver", async () => {
  const pull = await open(
    { ...FLAWED, "deploy/run.sh": "true\n", "src/Broken.luau": "local =\n" },
    { [SETTINGS]: 'review:\n  blockedPaths: ["deploy/**"]\n' },
  );
  for (let left = 3; left > 0; left--) {
    expect(pull.check!.conclusion).toBe("failure");
    await after(pull.comment("maintainer", waiverIn(summaryOf(pull))));
  }
  expect(outcomeOf(pull)).toBe("ship success");
  expect(summaryOf(pull)).toContain("3 waived");
});

describe("who may waive", () => {
  test.each([
    ["stranger", "write permission"],
    ["triager", "write permission"],
    ["author", "cannot waive its findings"],
  ])("%s is refused politely", async (login, why) => {
    const pull = await open(FLAWED);
    pull.repo.collaborators.set("author", "maintain");
    await after(pull.comment(login, waiverFor(pull)));
    await after(pull.repo.rerun(pull.check!));
    expect(outcomeOf(pull)).toBe("block failure");
    expect(pull.issueComments[1].body).toMatch(new RegExp(`Sorry.*${why}`));
  });

  test("an admin may waive their own pull request", async () => {
    const pull = await after(world.repository().openPull({ files: FLAWED, author: "admin" }));
    await after(pull.comment("admin", waiverFor(pull)));
    expect(outcomeOf(pull)).toBe("ship success");
  });

  test("a bot with write permission, and a quotation, count for nothing", async () => {
    const pull = await open(FLAWED);
    pull.repo.collaborators.set("helper[bot]", "admin");
    await pull.comment("helper[bot]", waiverFor(pull));
    await pull.comment("maintainer", `> ${waiverFor(pull)}\n\nI do not think so.`);
    await after(pull.repo.rerun(pull.check!));
    expect(outcomeOf(pull)).toBe("block failure");
    expect(pull.issueComments).toHaveLength(2);
  });

  test("a waiver cannot be edited into a maintainer's comment", async () => {
    const pull = await open(FLAWED);
    await after(pull.editComment(await pull.comment("maintainer", "Looking."), waiverFor(pull), "author"));
    await after(pull.repo.rerun(pull.check!));
    expect(outcomeOf(pull)).toBe("block failure");
    expect(pull.issueComments[1].body).toContain("edited comment");
  });

  test("an edit is known by GitHub's own record, and only failing that by the timestamps", async () => {
    const pull = await open(FLAWED);
    const comment = await after(pull.comment("maintainer", waiverFor(pull)));
    const outcomeWith = async (change: object) => {
      Object.assign(comment, change);
      await after(pull.repo.rerun(pull.check!));
      return outcomeOf(pull);
    };
    expect(await outcomeWith({ edited: true })).toBe("block failure");
    expect(await outcomeWith({ edited: false, updated_at: "2100-01-01T00:00:00Z" })).toBe("ship success");
    world.github.fail({ route: "POST /graphql", status: 502 });
    expect(await outcomeWith({})).toBe("block failure");
  });

  test("a waiver ends when it is edited or deleted, or its writer loses permission", async () => {
    const pull = await open(FLAWED);
    const line = waiverFor(pull);
    const endings: ((comment: Pull["issueComments"][0]) => Promise<unknown>)[] = [
      (comment) => pull.editComment(comment, `${line}, for now`),
      (comment) => pull.deleteComment(comment),
      () => (pull.repo.collaborators.delete("maintainer"), pull.repo.rerun(pull.check!)),
    ];
    for (const end of endings) {
      const comment = await after(pull.comment("maintainer", line));
      expect(outcomeOf(pull)).toBe("ship success");
      await after(end(comment));
      expect(outcomeOf(pull)).toBe("block failure");
    }
  });

  test("a marker pasted by someone else silences nothing", async () => {
    const { reviews, reviewComments } = await open(FLAWED);
    const pull = await open(FIXED);
    pull.addReview("author", reviews[0].body, "COMMENTED");
    await pull.comment("author", reviewComments[0].body);
    await after(pull.push(FLAWED));
    expect(pull.reviewComments).toHaveLength(1);
  });
});

describe("waiving a whole review", () => {
  test("takes an admin and the head commit, and covers no later one", async () => {
    world.adjust = timeOut;
    const pull = await open(FLAWED);
    const line = waiverIn(summaryOf(pull));
    expect(line).toContain(pull.headSha);
    await after(pull.comment("maintainer", line));
    expect(outcomeOf(pull)).toBe("fix-first failure");
    await after(pull.comment("admin", line));
    expect(outcomeOf(pull)).toBe("ship success");
    expect(summaryOf(pull)).toMatch(/Not reviewed: .*longer than the limit.*`admin`/);

    await after(pull.push({ "NOTES.md": "More.\n" }));
    await after(pull.comment("admin", line));
    expect(outcomeOf(pull)).toBe("fix-first failure");
    expect(pull.issueComments.at(-1)!.body).toContain(pull.headSha);
  });

  test("gets past a review that cannot run", async () => {
    world.adjust = () => ({ analyse: () => Promise.reject(new Error("an internal detail")) });
    const pull = await open(FIXED);
    expect(outcomeOf(pull)).toBe("fix-first failure");
    expect(summaryOf(pull)).not.toContain("internal detail");
    await after(pull.comment("admin", waiverIn(summaryOf(pull))));
    expect(outcomeOf(pull)).toBe("ship success");
  });

  test.each(["automatic_base_change_succeeded", "base_ref_force_pushed"])("ends at %s", async (event) => {
    const pull = await open(FLAWED);
    const { created_at } = await after(pull.comment("admin", `/gatehouse waive ${pull.headSha} Only a trial`));
    expect(outcomeOf(pull)).toBe("ship success");
    pull.events.push({ id: world.github.nextId(), event, created_at });
    await after(pull.repo.rerun(pull.check!));
    expect(outcomeOf(pull)).toBe("block failure");
  });

  test("ends when the pull request is retargeted", async () => {
    const pull = await open(FLAWED);
    await after(pull.comment("admin", `/gatehouse waive ${pull.headSha} Only a trial`));
    expect(outcomeOf(pull)).toBe("ship success");
    pull.repo.commit("release", { VERSION: "1\n" });
    await after(pull.retarget("release"));
    expect(outcomeOf(pull)).toBe("block failure");
  });
});

test("a commit in two pull requests is clear only when both are", async () => {
  const waived = await open(FLAWED);
  const other = await after(waived.repo.openPull({ head: waived.headSha, fork: true }));
  await after(waived.comment("maintainer", waiverFor(waived)));
  expect(outcomeOf(waived)).toBe("block failure");
  expect(summaryOf(waived)).toContain(`/pull/${other.number})`);
  await after(other.close());
  expect(outcomeOf(waived)).toBe("ship success");
});
