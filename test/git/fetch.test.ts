import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { CommitTree } from "../../src/git/commit-tree.js";
import { fetchCommits, FetchError } from "../../src/git/fetch.js";
import { runGit } from "../../src/git/git.js";
import { StandInGitHub } from "../stand-in/github.js";

const github = await StandInGitHub.start();
const folder = mkdtempSync(join(tmpdir(), "fetch-"));
afterAll(() => github.stop().then(() => rmSync(folder, { recursive: true, maxRetries: 5 })));

const repo = github.createRepository("acme/game");
const [first, base, head] = [repo.resolve("main")!, repo.commit("main", { a: "1" }), repo.commit("main", { a: "2" })];
const token = github.credentials.issue({ login: "reader", owner: "acme", permissions: { contents: "read" } }).value;
const request = () => ({
  directory: mkdtempSync(join(folder, "repo-")),
  url: repo.cloneUrl,
  commits: [base, head],
  token,
});

test("fetches the commits, without their history and without storing the token", async () => {
  const { directory, ...rest } = request();
  await fetchCommits({ directory, ...rest });
  expect([base, head].map((commit) => String(new CommitTree(directory, commit).read(["a"], 10)))).toEqual(["1", "2"]);
  expect(runGit(directory, ["cat-file", "-e", first]).ok).toBe(false);
  expect(readFileSync(join(directory, "config"), "utf8")).not.toMatch(/http|ghs_/);
});

test.each([
  [{ token: "expired" }, "refused the token"],
  [{ commits: ["1".repeat(40)] }, "git fetch failed"],
  [{ commits: ["--all"] }, "not a whole commit id"],
  [{ url: `file://${repo.git.directory}` }, "must be an http or https URL"],
  [{ url: repo.cloneUrl.replace("//", "//user:word@") }, "no credentials"],
])("refuses case %#", (change, message) => expect(fetchCommits({ ...request(), ...change })).rejects.toThrow(message));

test("does not carry the token through a redirect", async () => {
  github.fail({
    route: "git",
    status: 302,
    headers: { location: `${github.url}/acme/moved.git/info/refs?service=git-upload-pack` },
  });
  await expect(fetchCommits(request())).rejects.toThrow(FetchError);
  expect(github.requests.filter(({ url }) => url.includes("moved"))).toEqual([]);
});

test("stops when it is told to", async () => {
  const [stop, hold] = [new AbortController(), github.hold("git")];
  const fetching = fetchCommits({ ...request(), signal: stop.signal });
  await hold.reached;
  stop.abort(new Error("Replaced"));
  await expect(fetching).rejects.toThrow("Replaced");
  hold.release();
});
