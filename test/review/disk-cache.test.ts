import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { Kind } from "../../src/analysis/store.js";
import { DiskStore } from "../../src/disk-cache/disk-store.js";
import { liesIn, usersCache } from "../../src/disk-cache/place.js";
import type { ReviewOptions } from "../../src/review/options.js";
import { review } from "../../src/review/review.js";
import { DEFAULT_SETTINGS } from "../../src/settings/settings.js";
import { gatehouse, scratch } from "../support/cli.js";
import { MemoryTree } from "../support/memory-tree.js";

const route = (helper: string): string => `import { ${helper} } from "../../../lib/jobs";
export async function POST(request) {
  const { name } = await request.json();
  return Response.json(${helper}(name));
}`;

const jobs = `import { exec, execFile } from "node:child_process";
export const build = (name) => execFile("make", ["--", name]);
export const clean = (name) => [name, "done"];`;

const base: Record<string, string> = {
  "package.json": '{ "dependencies": { "next": "15" } }',
  "lib/jobs.ts": jobs,
  "app/api/build/route.ts": route("build"),
  ...Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`app/api/clean${at}/route.ts`, route("clean")])),
};
const firstPush = { ...base, "lib/jobs.ts": jobs.replace('execFile("make", ["--", name])', "exec(`make ${name}`)") };
const laterPushes = {
  "another route": { ...firstPush, "app/api/clean3/route.ts": route("build") },
  "the helper of the routes that were not met": {
    ...firstPush,
    "lib/jobs.ts": firstPush["lib/jobs.ts"].replace('[name, "done"]', "eval(name)"),
  },
};

class CountingStore extends DiskStore {
  readonly hits = new Set<Kind>();

  override get(kind: Kind, key: string): unknown {
    const value = super.get(kind, key);
    if (value !== undefined) this.hits.add(kind);
    return value;
  }
}

const storeIn = (folder: string, owner = "build 1", maxBytes = 2 ** 24): CountingStore =>
  new CountingStore({ folder, maxBytes }, owner);

async function findingsOf(head: Record<string, string>, options: Partial<ReviewOptions>, store?: DiskStore) {
  const trees = [new MemoryTree(base), new MemoryTree(head)] as const;
  const { findings } = await review(...trees, { settings: DEFAULT_SETTINGS, store, ...options });
  store?.close();
  return findings;
}

describe("the cache on disk", () => {
  it.each(Object.entries(laterPushes))(
    "finds what sliced and full analyses find, after a push to %s",
    async (name, head) => {
      const folder = scratch().folder;
      const first = await findingsOf(firstPush, {}, storeIn(folder));
      expect(first).toEqual(await findingsOf(firstPush, { exhaustive: true }));
      const store = storeIn(folder);
      const [cached, full] = [await findingsOf(head, {}, store), await findingsOf(head, { exhaustive: true })];
      expect(full.length).toBeGreaterThanOrEqual(first.length);
      expect(full).not.toEqual([]);
      expect(cached).toEqual(full);
      expect(await findingsOf(head, {})).toEqual(full);
      expect([...store.hits].sort()).toEqual(["form", "imports", ...(name === "another route" ? ["unit"] : [])]);
    },
  );

  it("discards entries that are damaged, or that stand under another's name", async () => {
    const folder = scratch().folder;
    const first = await findingsOf(firstPush, {}, storeIn(folder));
    const files = readdirSync(folder).map((name) => join(folder, name));
    const contents = files.map((file) => readFileSync(file));
    files.forEach((file, at) => writeFileSync(file, at % 2 ? contents[at - 1]! : contents[at]!.subarray(0, -3)));
    const store = storeIn(folder);
    expect(store.get("imports", "any")).toBeUndefined();
    expect(readdirSync(folder)).toHaveLength(files.length - 1);
    expect(await findingsOf(firstPush, {}, store)).toEqual(first);
    expect(store.hits.has("form")).toBe(false);
  });

  it("shows nothing to another build or repository", () => {
    const folder = scratch().folder;
    storeIn(folder).set("report", "key", "kept");
    expect(storeIn(folder).get("report", "key")).toBe("kept");
    expect(storeIn(folder, "build 2").get("report", "key")).toBeUndefined();
  });

  it("stays within its size, and deletes only its own files", () => {
    const folder = scratch().folder;
    writeFileSync(join(folder, "notes.txt"), "");
    for (let job = 0; job < 20; job++) {
      const store = storeIn(folder, "build 1", 5000);
      store.set("report", String(job), "x".repeat(1000));
      store.close();
    }
    const names = readdirSync(folder);
    expect(names).toHaveLength(5);
    expect(names).toContain("notes.txt");
    expect(names.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)).toBeLessThanOrEqual(5000);
  });

  it("costs a review nothing but time where it cannot be written", async () => {
    const file = join(scratch().folder, "file");
    writeFileSync(file, "");
    expect(await findingsOf(firstPush, {}, storeIn(file))).toEqual(await findingsOf(firstPush, {}));
  });

  it("knows a folder in the reviewed tree, even by way of a link", () => {
    const [tree, outside] = [scratch().folder, scratch().folder];
    mkdirSync(join(tree, "in"));
    symlinkSync(join(tree, "in"), join(outside, "inwards"));
    symlinkSync(outside, join(tree, "outwards"));
    const folders = [join(tree, ".cache/new"), join(outside, "inwards/new"), join(tree, "outwards/new"), `${tree}-2`];
    expect(folders.map((folder) => liesIn(folder, tree))).toEqual([true, true, true, false]);
  });

  it("serves the command line, unless it lies in the reviewed tree or is turned off", async () => {
    const repo = scratch();
    const commits = ["--base", repo.commit(base), "--head", repo.commit(firstPush)];
    const reviewed = (env: Record<string, string>) =>
      gatehouse(["review", "--repo", repo.folder, ...commits, "--format", "json"], env);
    const { folder } = scratch();
    const uncached = await reviewed({ GATEHOUSE_CACHE_DIR: folder, GATEHOUSE_DISK_CACHE_MIB: "0" });
    expect(uncached.status).toBe(1);
    expect(readdirSync(folder)).toEqual([]);
    expect(await reviewed({ GATEHOUSE_CACHE_DIR: folder })).toEqual(uncached);
    const inodes = (): number[] => readdirSync(folder).map((name) => statSync(join(folder, name)).ino);
    const written = inodes();
    expect(written).not.toEqual([]);
    expect(await reviewed({ GATEHOUSE_CACHE_DIR: folder })).toEqual(uncached);
    expect(inodes()).toEqual(written);
    expect(await reviewed({ GATEHOUSE_CACHE_DIR: join(repo.folder, "cache") })).toEqual(uncached);
    expect(readdirSync(repo.folder)).not.toContain("cache");
  });

  it("is placed, sized and turned off by the environment", () => {
    expect(usersCache({ HOME: "/home/a" })).toEqual({ folder: "/home/a/.cache/gatehouse/analysis", maxBytes: 2 ** 28 });
    expect(usersCache({ HOME: "/home/a", GATEHOUSE_DISK_CACHE_MIB: "0" })).toBeUndefined();
    expect(() => usersCache({ GATEHOUSE_CACHE_DIR: ".cache" })).toThrow("must be an absolute path");
    expect(() => usersCache({ HOME: "/home/a", GATEHOUSE_DISK_CACHE_MIB: "lots" })).toThrow('not "lots"');
  });
});
