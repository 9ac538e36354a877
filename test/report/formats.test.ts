import { describe, expect, it } from "vitest";
import { rules } from "../../checks/index.js";
import { renderWorkflowCommands } from "../../src/report/github.js";
import { renderSarif } from "../../src/report/sarif.js";
import { renderText } from "../../src/report/text.js";
import { noise } from "../support/credentials.js";
import { reviewFiles } from "../support/run.js";

const PATH = "a,b\n::error::path \x1b[2J.server.luau";
const TOKEN = `ghp_${noise(36)}`;
const review = await reviewFiles(
  {},
  {
    [PATH]: `game.ReplicatedStorage.Sell.OnServerEvent:Connect(function(player, price) --[[\n::stop-commands::x ##[error]\u202E ${TOKEN} ]]\n\tplayer.leaderstats.Coins.Value += price\nend)\n`,
    "broken.py": "\ndef (",
  },
);

describe("text from a change stays text", () => {
  it("on a terminal and in a workflow's log", () => {
    const text = renderText(review, false);
    expect(text).toContain("::stop-commands::x ## [error]\\u{202e}");
    expect(text).not.toMatch(/^\s*::/m);
    expect(text).not.toContain("\x1b");
    expect(text).toContain("not reviewed broken.py:2 does not parse");
  });

  it("in workflow commands", () => {
    const lines = renderWorkflowCommands(review).trimEnd().split("\n");
    expect(lines).toHaveLength(review.findings.length + 2);
    expect(lines[0]).toMatch(/^::error file=a%2Cb%0A%3A%3Aerror%3A%3Apath [^,:]+,line=\d+,endLine=\d+,title=[^,:]+::/);
    expect(lines.at(-2)).toMatch(/^::error file=broken\.py,line=2,title=Not reviewed::/);
  });

  it("and no format holds a credential", () => {
    for (const output of [
      renderText(review, false),
      renderWorkflowCommands(review),
      renderSarif(review, rules, "1.0.0"),
      JSON.stringify(review),
    ]) {
      expect(output).not.toContain(TOKEN.slice(8, 24));
    }
  });
});

describe("SARIF", () => {
  const { version, runs } = JSON.parse(renderSarif(review, rules, "1.0.0"));
  const [{ tool, results }] = runs;

  it("has all that GitHub requires of rules", () => {
    expect(version).toBe("2.1.0");
    for (const { shortDescription, fullDescription, help, properties } of tool.driver.rules) {
      for (const { text } of [shortDescription, fullDescription]) expect(text).toMatch(/^.{1,1024}$/s);
      expect(help.text).toBeTruthy();
      expect(properties["security-severity"]).toMatch(/^\d\.\d$/);
    }
  });

  it("has all that GitHub requires of results, and their flows", () => {
    expect(results).toHaveLength(review.findings.length + 1);
    for (const { ruleId, locations, partialFingerprints } of results) {
      expect(tool.driver.rules.map(({ id }) => id)).toContain(ruleId);
      expect(Object.keys(locations[0].physicalLocation.region)).toEqual([
        "startLine",
        "startColumn",
        "endLine",
        "endColumn",
      ]);
      expect(partialFingerprints.primaryLocationLineHash).toMatch(/^[\da-f]+$/);
    }
    const flow = results.find(({ ruleId }) => ruleId === "roblox/unvalidated-remote");
    expect(decodeURIComponent(flow.locations[0].physicalLocation.artifactLocation.uri)).toBe(PATH);
    expect(flow.codeFlows[0].threadFlows[0].locations.length).toBeGreaterThan(1);
  });
});
