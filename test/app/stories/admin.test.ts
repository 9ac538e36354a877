import { describe, expect, test } from "vitest";
import type { Repository } from "../../stand-in/repository.js";
import { FIXED, FLAWED, outcomeOf, RULE, SETTINGS, summaryOf, useWorld, waiverIn } from "../../support/world.js";

const world = useWorld();
const { after, open } = world;
const settings = (...lines: string[]) => ({ [SETTINGS]: ["review:", ...lines].join("\n  ") });
const BROKEN = settings("failOnn: never");
const ownerOf = (repo: Repository, files: Record<string, string>) =>
  world.github.createRepository(`${repo.owner}/.github`, { files });

test("an admin sets the owner's rules, a repository overrides them, and a lock holds", async () => {
  const repo = world.repository();
  const owner = ownerOf(repo, settings(`rules: { ${RULE}: high }`));
  const pull = await after(repo.openPull({ files: FLAWED }));
  expect(outcomeOf(pull)).toBe("fix-first failure");

  repo.commit("main", settings(`rules: { ${RULE}: medium }`));
  await after(repo.rerun(pull.check!));
  expect(outcomeOf(pull)).toBe("ship success");

  owner.commit("main", settings(`rules: { ${RULE}: high }`, "locked: [rules]"));
  await after(repo.rerun(pull.check!));
  expect(outcomeOf(pull)).toBe("fix-first failure");
  expect(summaryOf(pull)).toContain("is locked by");
});

test("a pull request is not judged by its own settings, and loosening them takes a waiver", async () => {
  const pull = await open({ ...FLAWED, ...settings("failOn: never") });
  expect(outcomeOf(pull)).toBe("block failure");
  await after(pull.push(FIXED));
  expect(pull.check!.conclusion).toBe("failure");
  await after(pull.comment("maintainer", waiverIn(summaryOf(pull))));
  expect(outcomeOf(pull)).toBe("ship success");
});

test("advisory settings keep the verdict and pass the check", async () => {
  const pull = await open(FLAWED, settings("failOn: never"));
  expect(outcomeOf(pull)).toBe("block success");
  expect(summaryOf(pull)).toContain("`failOn`");
});

test("drafts can be left alone until they are ready, or their author asks", async () => {
  const repo = world.repository(settings("drafts: false"));
  const pull = await after(repo.openPull({ files: FLAWED, draft: true }));
  expect([...pull.checkRuns, ...pull.reviews]).toEqual([]);
  await after(pull.comment("author", "/gatehouse review"));
  expect(outcomeOf(pull)).toBe("block failure");
  await after(pull.push(FIXED));
  expect(pull.check).toBeUndefined();
  await after(pull.markReady());
  expect(outcomeOf(pull)).toBe("ship success");
});

test("a draft that is left alone does not inherit a pass against another base", async () => {
  const repo = world.repository(settings("drafts: false"));
  repo.commit("trial", FLAWED);
  const passed = await after(repo.openPull({ base: "trial", files: { "NOTES.md": "Soon.\n" } }));
  expect(outcomeOf(passed)).toBe("ship success");
  expect(outcomeOf(await after(repo.openPull({ head: passed.headSha, draft: true })))).toBe("block failure");
});

test("drafts are reviewed by default", async () => {
  expect(outcomeOf(await after(world.repository().openPull({ files: FLAWED, draft: true })))).toBe("block failure");
});

describe("broken repository settings", () => {
  test("fail the check with the file and line, whatever lies beneath", async () => {
    const repo = world.repository(BROKEN);
    ownerOf(repo, settings("failOn: never"));
    const pull = await after(repo.openPull({ files: FIXED }));
    expect(outcomeOf(pull)).toBe("fix-first failure");
    expect(summaryOf(pull)).toContain(`${repo.fullName}/${SETTINGS}:2`);
  });

  test.each([
    ["correcting", settings("failOn: fix-first")],
    ["deleting", { [SETTINGS]: null }],
  ])("can be repaired by %s them, and the repair is still reviewed", async (_, repair) => {
    const pull = await open(repair, BROKEN);
    expect(outcomeOf(pull)).toBe("ship success");
    await after(pull.push(FLAWED));
    expect(outcomeOf(pull)).toBe("block failure");
  });

  test("are not repaired by other broken ones, nor by a branch from before the break", async () => {
    const older = await open(FIXED, settings("failOn: block"));
    older.repo.commit("main", BROKEN);
    await older.repo.rerun(older.check!);
    const attempt = await after(older.repo.openPull({ files: settings("failOn: sometimes") }));
    expect([older, attempt].map(outcomeOf)).toEqual(["fix-first failure", "fix-first failure"]);
  });

  test("include a file too large for GitHub to send whole", async () => {
    const pull = await open(FIXED, { [SETTINGS]: "# padding\n".repeat(110_000) });
    expect(outcomeOf(pull)).toBe("fix-first failure");
    expect(summaryOf(pull)).toContain("larger than the limit");
  });
});

describe("broken owner settings", () => {
  test("fall back to their last valid version, with a warning", async () => {
    const repo = world.repository();
    const owner = ownerOf(repo, settings("failOn: never"));
    const valid = owner.commit("main", settings(`rules: { ${RULE}: high }`));
    owner.commit("main", BROKEN);
    owner.commit("main", { [SETTINGS]: "review: [" });
    const pull = await after(repo.openPull({ files: FLAWED }));
    expect(outcomeOf(pull)).toBe("fix-first failure");
    expect(summaryOf(pull)).toContain(`last valid version (\`${valid.slice(0, 7)}\`)`);
  });

  test("are left out if they were never valid", async () => {
    const repo = world.repository();
    ownerOf(repo, BROKEN);
    const pull = await after(repo.openPull({ files: FIXED }));
    expect(outcomeOf(pull)).toBe("ship success");
    expect(summaryOf(pull)).toContain("never been valid");
  });
});
