import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fixturesOf } from "../../test/support/fixtures.js";
import { Clone, folderOf } from "../speed/workspace.js";

/** Something that both builds are run on. */
export interface Subject {
  readonly name: string;
  /** Makes whatever is needed on disk, and gives the arguments for `gatehouse`. */
  readonly prepare: () => string[];
}

type Files = Record<string, string>;

const foldersIn = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [] : entry.name));

/** A repository whose last commit turns `base` into `head`. */
function changeOf(base: Files, head: Files): string[] {
  const repository = folderOf([]);
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
  const git = (...args: string[]): unknown => execFileSync("git", ["-C", repository, ...identity, ...args]);
  git("init", "--quiet");
  for (const files of [base, head]) {
    git("--work-tree", folderOf(Object.entries(files)), "add", "--all", "--force");
    git("commit", "--quiet", "--allow-empty", "--message", "change");
  }
  return ["review", "--repo", repository, "--base", "HEAD^", "--head", "HEAD"];
}

/** The flawed and the fixed version of each fixture, as a change from its base or from nothing. */
export function fixtureSubjects(root: string): Subject[] {
  // The routers' samples are apps with their routes, not cases of a rule.
  const packs = foldersIn(root).filter((folder) => folder !== "routers");
  const rules = packs.flatMap((pack) => foldersIn(join(root, pack)).map((name) => `${pack}/${name}`));
  return rules.flatMap((rule) =>
    fixturesOf(rule, root).flatMap(({ name, base, flawed, fixed, settings }) => {
      const own = Object.keys(settings as object).length > 0;
      const common: Files = own ? { ".github/app.yml": JSON.stringify({ review: settings as object }) } : {};
      return Object.entries({ flawed, fixed }).map(([version, head]) => ({
        name: `fixtures/${rule}/${name}/${version}`,
        prepare: () => changeOf({ ...common, ...base }, { ...common, ...head }),
      }));
    }),
  );
}

/** A folder of clones may hold them directly, or one level down by owner. */
function repositoriesIn(folder: string, depth = 2): string[] {
  if (existsSync(join(folder, ".git")) || existsSync(join(folder, "HEAD"))) return [folder];
  return depth === 0 ? [] : foldersIn(folder).flatMap((name) => repositoriesIn(join(folder, name), depth - 1));
}

/** A scan of each clone's last commit, and a review of each of the `commits` before it. */
export function cloneSubjects(folder: string, commits: number): Subject[] {
  return repositoriesIn(folder).flatMap((path) => {
    const name = path.slice(folder.length).replace(/^\/+/, "") || path;
    const clone = new Clone(path);
    const history = clone.git(["rev-list", "--first-parent", "--min-parents=1", `--max-count=${commits}`, clone.tip]);
    return [
      { name, prepare: () => ["scan", "--repo", clone.folder, "--ref", clone.tip] },
      ...(history.match(/\w+/g) ?? []).map((commit) => ({
        name: `${name}@${commit.slice(0, 10)}`,
        prepare: () => ["review", "--repo", clone.folder, "--base", `${commit}^`, "--head", commit],
      })),
    ];
  });
}
