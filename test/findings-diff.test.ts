import { expect, it } from "vitest";
import { differences, render } from "../bench/findings-diff/compare.js";
import { fixtureSubjects } from "../bench/findings-diff/subjects.js";
import { aFinding, aReview } from "./support/reviews.js";

it("lists what was gained, lost and changed, by rule", () => {
  const [kept, lost, eased] = [aFinding({ line: 1 }), aFinding({ line: 2 }), aFinding({ line: 3 })];
  const gained = aFinding({ line: 4, rule: "injection/ssrf", severity: "high" });
  const before = aReview({ findings: [kept, lost, eased] });
  const after = aReview({ findings: [kept, { ...eased, confidence: "unproven" }, gained] });
  expect(render(differences("shop", before, after), 1).split("\n")).toEqual([
    "injection/shell-command: 0 gained, 1 lost, 1 changed",
    "  - shop src/tools.ts:2 critical",
    "  ~ shop src/tools.ts:3 critical -> critical unproven",
    "",
    "injection/ssrf: 1 gained, 0 lost, 0 changed",
    "  + shop src/tools.ts:4 high",
    "",
    "1 runs of each build: 1 gained, 1 lost, 1 changed",
  ]);
});

it("lists a build's failure, and not the findings that it would have had", () => {
  expect(differences("shop", aReview({ findings: [aFinding()] }), { error: "out of memory" })).toMatchObject([
    { rule: "(error)", kind: "gained" },
  ]);
});

it("finds the cases among the project's own fixtures", () => {
  expect(fixtureSubjects("fixtures").map(({ name }) => name)).toContain("fixtures/mcp/skipped-gate/switch/flawed");
});
