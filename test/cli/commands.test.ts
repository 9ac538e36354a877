import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { rules } from "../../checks/index.js";
import { gatehouse, ROOT, scratch } from "../support/cli.js";

const SETTINGS = ".github/app.yml";
const FLAW = {
  "Shop.server.luau":
    "game.ReplicatedStorage.Sell.OnServerEvent:Connect(function(player, price)\n\tplayer.leaderstats.Coins.Value += price\nend)\n",
};

const json = async (...args: string[]) => JSON.parse((await gatehouse([...args, "--format", "json"])).stdout);

describe("review", () => {
  it("reviews the working tree against the default branch, from any folder in it", async () => {
    const repo = scratch();
    repo.commit({ "docs/a.md": "Hello" });
    expect(await gatehouse(["review", "--repo", repo.folder])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("ship: no findings"),
    });
    repo.write(FLAW);
    const { status, stdout, stderr } = await gatehouse(["review", "--repo", join(repo.folder, "docs")]);
    expect({ status, stderr }).toEqual({ status: 1, stderr: "" });
    expect(stdout).toMatch(
      /critical Shop\.server\.luau:2[^]*> 2 │ .*Coins\.Value \+= price[^]*Path:[^]*Fix:[^]*block: /,
    );
    expect(stdout).not.toContain("\x1b[");
    expect((await gatehouse(["review", "--repo", repo.folder], { FORCE_COLOR: "1" })).stdout).toContain("\x1b[31m");
  });

  it("starts from the merge base, in a bare repository, whatever the attributes say", async () => {
    const repo = scratch();
    const start = repo.commit({ "a.md": "Hello" });
    const flawed = repo.commit({ ...FLAW, ".gitattributes": "* export-ignore -diff" });
    repo.git("checkout", "-q", start);
    const harmless = repo.commit({ "b.md": "Hello" });
    const bare = join(repo.folder, ".git");
    expect(await json("review", "--repo", bare, "--base", flawed, "--head", harmless)).toMatchObject({
      version: 1,
      verdict: "ship",
    });
    expect(await json("review", "--repo", bare, "--base", harmless, "--head", flawed)).toMatchObject({
      verdict: "block",
    });
  });

  it("does not pass a file whose blob is missing", async () => {
    const repo = scratch();
    const base = repo.commit({ "a.md": "Hello" });
    repo.commit(FLAW);
    const id = repo.git("rev-parse", "HEAD:Shop.server.luau");
    rmSync(join(repo.folder, ".git/objects", id.slice(0, 2), id.slice(2)));
    expect(await json("review", "--repo", repo.folder, "--base", base, "--head", "HEAD")).toMatchObject({
      verdict: "fix-first",
      unreviewed: [{ reason: expect.stringContaining("missing") }],
    });
  });

  it("takes its settings from the base, and follows failOn only with --check", async () => {
    const repo = scratch();
    repo.commit({ [SETTINGS]: "review: { failOn: never }" });
    repo.write({ ...FLAW, [SETTINGS]: "review: { failOn: never, packs: { roblox: off } }" });
    const summary = join(scratch().folder, "summary.md");
    expect((await json("review", "--repo", repo.folder)).findings.map(({ rule }) => rule)).toEqual(
      expect.arrayContaining(["roblox/unvalidated-remote", "repository/loosened-settings"]),
    );
    expect((await gatehouse(["review", "--repo", repo.folder, "--check", "--summary", summary])).status).toBe(0);
    expect(readFileSync(summary, "utf8")).toContain("Shop.server.luau");
  });

  it("refuses broken settings, except for the change that repairs them", async () => {
    const repo = scratch();
    repo.commit({ [SETTINGS]: "review:\n  failon: never" });
    expect(await gatehouse(["review", "--repo", repo.folder])).toEqual({
      status: 2,
      stdout: "",
      stderr: "gatehouse: .github/app.yml:2: Unknown key `failon`. Did you mean `failOn`?\n",
    });
    repo.write({ [SETTINGS]: "review:\n  failOn: fix-first" });
    expect((await gatehouse(["review", "--repo", repo.folder])).status).toBe(0);
  });
});

describe("bad input", () => {
  it.each([
    [["review", "--base", "nowhere"], /has no commit named "nowhere"/],
    [["review", "--repo", "/no/such/folder"], /is not a folder/],
    [["scan", "--repo", "/no/such/folder"], /is not a folder/],
    [["review", "--post"], /--post needs --pr/],
    [["scan", "--format", "xml"], /Allowed choices are text, json/],
    [["explain", "roblox/unvalidated-remot"], /Did you mean roblox\/unvalidated-remote\?/],
  ])("%j gives one message and no stack", async (args, message) => {
    const repo = scratch();
    repo.commit({ "a.md": "Hello" });
    const { status, stdout, stderr } = await gatehouse(
      args.includes("--repo") || args[0] === "explain" ? args : [...args, "--repo", repo.folder],
    );
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  it("says that review needs a git repository, which scan does not", async () => {
    const { folder } = scratch(FLAW);
    expect((await gatehouse(["review", "--repo", folder])).stderr).toContain("is not a git repository");
    expect(await json("scan", "--repo", folder)).toMatchObject({ verdict: "block", surfaces: ["remotes"] });
  });
});

describe("rules, explain and config", () => {
  it("lists and explains the rules", async () => {
    expect((await json("rules")).rules.map(({ id }) => id)).toEqual(rules.map(({ id }) => id));
    expect((await gatehouse(["explain", rules[0]!.id])).stdout).toMatch(/Risk[^]*Wrong[^]*Right[^]*Limits/);
  });

  it("says where each setting came from", async () => {
    const { folder } = scratch({
      [SETTINGS]: "review:\n  ignore: [old]\n  failOn: never",
      "owner.yml": "review: { failOn: block, locked: [failOn] }",
    });
    const { stdout } = await gatehouse(["config", "--repo", folder, "--owner-file", join(folder, "owner.yml")]);
    expect(stdout).toMatch(/^ignore: \["old"\] +# \.github\/app\.yml:2$/m);
    expect(stdout).toMatch(/^failOn: "block" +# .*owner\.yml:1, locked$/m);
    expect(stdout).toMatch(/^drafts: true +# default$/m);
  });

  it("keeps the committed JSON Schema current, and it accepts app.yml", async () => {
    const schema = JSON.parse((await gatehouse(["config", "--schema"])).stdout);
    expect(JSON.parse(readFileSync(join(ROOT, "app.schema.json"), "utf8")), "run npm run generate").toEqual(schema);
    const validate = new Ajv().compile(schema);
    expect(validate(parse(readFileSync(join(ROOT, "app.yml"), "utf8")))).toBe(true);
    expect(validate({ review: { rules: { "no/such-rule": "off" } } })).toBe(false);
  });

  it("keeps the page of rules current", () => {
    const listed = [...readFileSync(join(ROOT, "docs/rules.md"), "utf8").matchAll(/^\| `([\w/-]+)` +\| (\w+)/gm)].map(
      ([, id, severity]) => `${id} ${severity}`,
    );
    expect(listed, "run npm run generate").toEqual(rules.map(({ id, severity }) => `${id} ${severity}`));
  });
});
