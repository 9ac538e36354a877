import { describe, expect, it } from "vitest";
import { resolveSettings } from "../../src/review/settings-layers.js";
import { deploymentLayer } from "../../src/settings/deployment.js";
import { pathMatcher } from "../../src/settings/globs.js";
import { DEFAULT_SETTINGS, SETTINGS_PATH } from "../../src/settings/settings.js";
import { reviewFiles } from "../support/run.js";

const RULE = "injection/shell-command";
const resolve = (...texts: (string | Buffer)[]) =>
  resolveSettings(texts.map((text, index) => ({ source: `layer${index}`, content: Buffer.from(text) })));

describe("layers", () => {
  it("ships a manifest whose settings are the defaults", () => {
    expect(resolveSettings([deploymentLayer({})]).settings).toEqual(DEFAULT_SETTINGS);
  });

  it.each(["", "# nothing yet\n", "review:\n", "review:\n  rules:\n  ignore:\n"])(
    "takes %j as the defaults",
    (text) => {
      expect(resolve(text).settings).toEqual(DEFAULT_SETTINGS);
    },
  );

  it("merges maps, replaces lists, and remembers where each value came from", () => {
    const { settings, origins } = resolve(
      "review:\n  packs: { mcp: false }\n  ignore: [a]",
      "review:\n  ignore: [b]\n  packs:\n    roblox: false",
    );
    expect(settings).toMatchObject({ packs: { mcp: false, roblox: false }, ignore: ["b"] });
    expect(origins).toMatchObject({
      "packs.mcp": { source: "layer0", line: 2 },
      "packs.roblox": { source: "layer1", line: 4 },
    });
  });

  it("keeps a locked key, also against a rule set for some paths", () => {
    const owner = `review:\n  rules: { ${RULE}: critical }\n  locked: [failOn, rules.${RULE}]`;
    const { settings, warnings } = resolve(
      owner,
      `review:\n  failOn: never\n  overrides:\n    - { paths: "**", packs: { injection: off }, rules: { ${RULE}: off } }`,
    );
    expect(settings).toMatchObject({ failOn: "fix-first", overrides: [{ rules: { [RULE]: "critical" } }] });
    expect(warnings).toEqual(["layer1:2: `failOn` is locked by layer0, so this value is not used."]);
  });

  it.each([
    ["packs.injection", `rules: { ${RULE}: off }`],
    [`rules.${RULE}`, "packs: { injection: off }"],
  ])("keeps %s locked against %s", (locked, attempt) => {
    const { settings, warnings } = resolve(`review: { locked: [${locked}] }`, `review: { ${attempt} }`);
    expect(settings).toEqual(DEFAULT_SETTINGS);
    expect(warnings).toHaveLength(1);
  });

  it("reads a file as people type and save it", () => {
    const typed = `\uFEFFreview:\r\n  packs: { roblox: No }\r\n  rules: { ${RULE}: false }\r\n  ignore: legacy/\r\n  failOn: Block\r\n`;
    expect(resolve(Buffer.from(typed, "utf16le")).settings).toMatchObject({
      packs: { roblox: false },
      rules: { [RULE]: "off" },
      ignore: ["legacy/"],
      failOn: "block",
    });
  });

  it("leaves unusual characters alone in a comment, in quotes and within a name", () => {
    const text = 'review: # “a”\u00a0\n  ignore: ["a \u00a0a", b\u00a0c, Jo’s]';
    expect(resolve(text).settings.ignore).toEqual(["a \u00a0a", "b\u00a0c", "Jo’s"]);
  });

  it.each([
    ["review:\n  blockedPath: [a]", "layer0:2: Unknown key `blockedPath`. Did you mean `blockedPaths`?"],
    [
      "review:\n  rules:\n    injection/shel-command: low",
      `layer0:3: Unknown rule \`injection/shel-command\`. Did you mean \`${RULE}\`?`,
    ],
    ["\nfailOn: never", "layer0:2: Unknown key `failOn`. It belongs under `review`."],
    [
      "review:\n  failOn: always",
      "layer0:2: `review.failOn` has an unknown value. Use one of: fix-first, block, never.",
    ],
    ["review:\n  overrides:\n    - paths: [a]\n      pack: {}", "layer0:4: Unknown key `pack`. Did you mean `packs`?"],
    ["review:\n  ignore: 3", "layer0:2: `review.ignore` must be a list."],
    ["review:\n  ignore:\n    - **/old", "layer0:3: A pattern that starts with `*` must be in quotes."],
    ["review:\n\tfailOn: never", "layer0:2: YAML is indented with spaces, not tabs."],
    ["```yaml\nreview:\n  failOn: never\n```", "layer0:1: This line is a Markdown code fence."],
    ["review:\n  failOn: never\n```\n", "layer0:3: This line is a Markdown code fence."],
    ["review:\n  failOn:\u00a0never\n  drafts: no", "layer0:2: This line has a non-breaking space (U+00A0)"],
    ["review:\n\u00a0\u00a0failOn: never", "layer0:2: This line has a non-breaking space"],
    ["review:\n  blockedPaths: [a,\u00a0b]", "layer0:2: This line has a non-breaking space"],
    ["review:\n  blockedPaths:\n    - keys/\u200b", "layer0:3: This line has an invisible character (U+200B)"],
    ["review:\n  blockedPaths: [“keys/**”]", "layer0:2: This line has curly quotes"],
    [`#${" ".repeat(300_000)}`, "layer0:1: The file is larger than the limit of 256 KiB."],
  ])("names the line and the cause %#", (text, message) => {
    expect(() => resolve(text)).toThrow(message);
  });
});

describe("patterns", () => {
  it.each(["legacy", "legacy/", "/legacy/**", "./legacy/**", "legacy\\**"])("%s covers the folder", (glob) => {
    expect(["legacy/a/.b.ts", "legacy2/a.ts"].map(pathMatcher([glob]))).toEqual([true, false]);
  });

  it("takes ! as an exception, not as everything else", () => {
    expect(["a/x", "a/keep", "b"].map(pathMatcher(["a/**", "!a/keep"]))).toEqual([true, false, false]);
  });
});

describe("a change to the settings", () => {
  const edit = async (before: string, after?: string) => {
    const { findings } = await reviewFiles(
      { [SETTINGS_PATH]: `review: { ${before} }` },
      after === undefined ? {} : { [SETTINGS_PATH]: `review: { ${after} }` },
    );
    return findings.map(({ message }) => message);
  };

  it.each([
    ["", "failOn: block", "`failOn` goes from fix-first to block."],
    ["", "packs: { mcp: off }", "`packs.mcp` turns the pack off."],
    ["ignore: [a]", "ignore: [a, b]", "`ignore` now lets through `b`."],
    ["blockedPaths: [a]", undefined, "`blockedPaths` no longer covers `a`."],
    ["blockedPaths: [a]", 'blockedPaths: [a, "!a/b"]', "`blockedPaths` no longer covers `!a/b`."],
    ["approvedEffects: []", "", "`approvedEffects` is no longer listed."],
    ["", `overrides: [{ paths: [a], rules: { ${RULE}: low } }]`, "`overrides` relaxes rules for some paths."],
  ])("from %j to %j needs a waiver", async (before, after, message) => {
    expect(await edit(before, after)).toEqual([message]);
  });

  it.each([
    ["ignore: [a], failOn: never", "blockedPaths: [b]"],
    ["packs: { mcp: off }", ""],
    ["failOn: broken", "failOn: fix-first"],
  ])("from %j to %j is silent", async (before, after) => {
    expect(await edit(before, after)).toEqual([]);
  });
});
