import { expect, test } from "vitest";
import { aFinding, aReview } from "../../support/reviews.js";
import { outcomeOf, summaryOf, useWorld, waiverIn } from "../../support/world.js";

const world = useWorld({ github: { permissions: { contents: "write" } } });
const { after, open } = world;

const BANK = {
  "src/server/Bank.luau":
    "local Bank = {}\nfunction Bank.pay(player, amount)\n\tplayer.leaderstats.Coins.Value += amount\nend\nreturn Bank\n",
};
const caller = (name: string, amount = "price") => ({
  [`src/server/${name}.server.luau`]: [
    "local Bank = require(script.Parent.Bank)",
    `game.ReplicatedStorage.${name}.OnServerEvent:Connect(function(player, price)`,
    `\tBank.pay(player, ${amount})`,
    "end)\n",
  ].join("\n"),
});
const waiversIn = (text: string) => text.match(/\/gatehouse waive [\da-f]+/g) ?? [];

test("a helper that three remotes reach gets one comment, open until each is fixed or waived", async () => {
  const pull = await open({ ...BANK, ...caller("Gift"), ...caller("Sell"), ...caller("Trade") });
  const [thread] = pull.reviewComments;
  for (const name of ["Gift", "Sell", "Trade"]) expect(thread.body).toContain(`${name}.server.luau:2`);
  expect(new Set(waiversIn(thread.body)).size).toBe(3);
  expect(waiversIn(summaryOf(pull))).toEqual(waiversIn(thread.body));
  expect(pull.check!.annotations).toEqual([]);

  await after(pull.comment("maintainer", waiverIn(thread.body)));
  expect([outcomeOf(pull), waiversIn(thread.body).length]).toEqual(["block failure", 2]);
  expect(thread.resolved).toBeFalsy();

  await after(pull.push({ ...caller("Sell", "1"), ...caller("Trade", "1") }));
  expect(outcomeOf(pull)).toBe("ship success");
  expect(thread).toMatchObject({ resolved: true, body: expect.stringContaining("**Waived**") });

  await after(pull.push(caller("Trade")));
  expect(thread).toMatchObject({ resolved: false, body: expect.stringMatching(/Reopened[^]*Trade/) });
  expect(summaryOf(pull)).toContain("1 fixed · 1 back again");

  await after(pull.push(caller("Tip")));
  expect(pull.reviews[1].body).toContain("Tip.server.luau:2");
  expect(pull.reviewComments).toEqual([thread]);
});

test("findings that share a line take one of the 20 comments", async () => {
  const shared = Array.from({ length: 25 }, (_, at) => ({ ...aFinding({ line: 100 + at }), path: "a.ts", line: 1 }));
  const others = Array.from({ length: 19 }, (_, at) => aFinding({ path: "a.ts", line: at + 2 }));
  world.adjust = () => ({ analyse: async () => aReview({ findings: [...shared, ...others] }) });
  const pull = await open({ "a.ts": "run();\n".repeat(20) });
  await after(pull.repo.rerun(pull.check!));
  expect(pull.reviewComments.map(({ line }) => line)).toEqual([1, ...others.map(({ line }) => line)]);
  expect(pull.reviewComments.filter(({ edited }) => edited)).toEqual([]);
  expect(new Set(waiversIn(summaryOf(pull))).size).toBe(44);
});

test("in a place file, findings share a comment only within one script", async () => {
  const inScript = (instance: string, at: number) => ({
    ...aFinding({ line: at }),
    path: "game.rbxl",
    line: 1,
    instance,
  });
  const findings = [inScript("Bank", 1), inScript("Bank", 2), inScript("Shop", 3)];
  world.adjust = () => ({ analyse: async () => aReview({ findings }) });
  const pull = await open({ "game.rbxl": Buffer.from([0, 1, 2]) });
  await after(pull.repo.rerun(pull.check!));
  expect(pull.reviewComments.map(({ body }) => waiversIn(body).length)).toEqual([2, 1]);
});
