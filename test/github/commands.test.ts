import { describe, expect, test } from "vitest";
import { commandsIn } from "../../src/github/commands.js";
import { objectionTo } from "../../src/github/waivers.js";

const REVIEW = "/gatehouse review";

describe("reading commands", () => {
  test.each([
    REVIEW,
    "/Gatehouse  REVIEW  \r\n",
    `Done.\r\n\r\n${REVIEW}`,
    `> <details>\n> earlier\n\n${REVIEW}`,
    `\`\`\`\ncode\n\`\`\`\n\n${REVIEW}`,
  ])("%j is one", (body) => expect(commandsIn(body)).toEqual([{ name: "review" }]));

  test.each([
    `> ${REVIEW}`,
    `> They said\n${REVIEW}`,
    `    ${REVIEW}`,
    `Try ${REVIEW}`,
    `\`${REVIEW}\``,
    `\`\n${REVIEW}\n\``,
    `\`\`\`\n\n${REVIEW}\n\`\`\``,
    `\`\`\`\`\n\`\`\`\n\n${REVIEW}\n\`\`\`\``,
    `\`\`\`\n    \`\`\`\n\n${REVIEW}\n\`\`\``,
    `~~~\n\n${REVIEW}`,
    `\`\`\`span\`\`\`\n\n\`\`\`\n\n${REVIEW}\n\`\`\``,
    `<!--\n\n${REVIEW}\n\n-->`,
    `<blockquote>\n\n${REVIEW}\n\n</blockquote>`,
    "/gatehouses review",
  ])("%j is none", (body) => expect(commandsIn(body)).toEqual([]));

  test("several can follow one another", () => {
    expect(commandsIn("/gatehouse waive AB Staff  only\n/gatehouse explain `a/b`\n/gatehouse")).toEqual([
      { name: "waive", id: "ab", reason: "Staff  only" },
      { name: "explain", rule: "a/b" },
      { name: "help" },
    ]);
  });
});

describe("a maintainer's waiver", () => {
  const id = "a".repeat(48);
  const objection = (command: object, comment: object = {}) =>
    objectionTo(
      { name: "waive", id, reason: "Staff only", ...command },
      { author: "maintainer", isAutomated: false, isEdited: false, ...comment },
      "writer",
      { author: "author" },
    );

  test("counts with a whole ID and a reason", () => expect(objection({})).toBeUndefined());
  test("needs all of the ID", () => expect(objection({ id: id.slice(0, 12) })).toContain("copy the whole line"));
  test.each(["", "REASON"])("needs more reason than %j", (reason) =>
    expect(objection({ reason })).toContain("needs a reason"),
  );
  test("cannot be made for them by an App", () =>
    expect(objection({}, { isAutomated: true })).toContain("from a person"));
});
