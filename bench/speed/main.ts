import { cpus, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ReviewCache } from "../../src/review/cache.js";
import { CommitTree } from "../../src/git/commit-tree.js";
import { review } from "../../src/review/review.js";
import { DEFAULT_SETTINGS } from "../../src/settings/settings.js";
import { quantile, race, timeGatehouse, timeProcess, type Sample } from "./measure.js";
import { Clone, folderOf } from "./workspace.js";

/** Prints the rows of docs/performance.md, which explains the options. A row whose repository is not given is left out. */

const text = { type: "string" } as const;
const { values: options } = parseArgs({
  options: {
    typescript: text,
    python: text,
    large: text,
    history: { ...text, multiple: true },
    eslint: text,
    bandit: text,
    ruff: text,
    rounds: { ...text, default: "5" },
  },
});
const rounds = Number(options.rounds);
const HISTORY_COMMITS = 40;
const SCRIPT = /\.[cm]?[jt]sx?$/;

const seconds = (sample: Sample | undefined): string => `${sample?.seconds.toFixed(2) ?? "?"} s`;
const withMemory = (sample: Sample | undefined): string =>
  `${seconds(sample)}, ${sample?.mebibytes.toFixed(0) ?? "?"} MiB`;
const row = (work: string, outcome: string): void => console.log(`| ${work} | ${outcome} |`);

function scanAgainst(work: string, folder: string, peers: Record<string, (() => Sample) | undefined>): void {
  const present = Object.entries(peers).flatMap(([name, run]) => (run ? [{ name, run }] : []));
  const [own, ...others] = race(
    rounds,
    () => timeGatehouse("scan", "--repo", folder),
    ...present.map(({ run }) => run),
  );
  row(work, [withMemory(own), ...present.map(({ name }, index) => `${name} ${seconds(others[index])}`)].join("; "));
}

function eslintConfig(installation: string): string {
  return `import { createRequire } from "node:module";
const require = createRequire(${JSON.stringify(join(installation, "package.json"))});
export default [{ ...require("eslint-plugin-security").configs.recommended, files: ["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"], languageOptions: { parser: require("typescript-eslint").parser } }];`;
}

async function secondPush(clone: Clone): Promise<void> {
  const cache = new ReviewCache();
  const timed = async (head: string): Promise<number> => {
    const started = performance.now();
    await review(new CommitTree(clone.folder, clone.tip), new CommitTree(clone.folder, head), {
      settings: DEFAULT_SETTINGS,
      cache,
    });
    return (performance.now() - started) / 1000;
  };
  const first = clone.append(clone.tip, SCRIPT, 3, "void 1;");
  const second = clone.append(first, SCRIPT, 1, "void 2;");
  const [cold, warm] = [await timed(first), await timed(second)];
  row("A second push", `${warm.toFixed(2)} s after ${cold.toFixed(2)} s`);
}

async function onTypeScript(clone: Clone): Promise<void> {
  await secondPush(clone);
  const files = clone.files(SCRIPT).filter(([path]) => !path.includes("eslint.config"));
  const folder = folderOf(files);
  const installation = options.eslint && resolve(options.eslint);
  const config =
    installation && join(folderOf([["eslint.config.mjs", eslintConfig(installation)]]), "eslint.config.mjs");
  const eslint = config
    ? () =>
        timeProcess(
          join(installation, "node_modules/.bin/eslint"),
          ["--no-inline-config", "--config", config, "."],
          folder,
        )
    : undefined;
  scanAgainst("scan of TypeScript", folder, { ESLint: eslint });

  const docs = clone.append(clone.tip, /\.md$/, 1, "More.");
  row(
    "review of docs",
    withMemory(
      race(rounds, () => timeGatehouse("review", "--repo", clone.folder, "--base", clone.tip, "--head", docs))[0],
    ),
  );

  // Each copy differs by a comment, or the cache of parsed files would serve nine of the ten.
  const copies = Array.from({ length: 10 }, (_, copy) =>
    files.map(([path, bytes]) => [`copy${copy}/${path}`, `${bytes.toString()}\n// ${copy}\n`] as const),
  );
  const tenfold = folderOf(copies.flat());
  const [once, tenTimes] = race(
    1,
    () => timeGatehouse("scan", "--repo", folder),
    () => timeGatehouse("scan", "--repo", tenfold),
  );
  row("Ten times the code", `${withMemory(tenTimes)} against ${withMemory(once)}`);
}

function onPython(clone: Clone): void {
  const folder = folderOf(clone.files(/\.py$/));
  const { bandit, ruff } = options;
  scanAgainst("scan of Python", folder, {
    Bandit: bandit === undefined ? undefined : () => timeProcess(bandit, ["-q", "-r", folder]),
    Ruff:
      ruff === undefined
        ? undefined
        : () => timeProcess(ruff, ["check", "--isolated", "--no-cache", "--select", "S", folder]),
  });
}

function onLarge(clone: Clone): void {
  const head = clone.append(clone.tip, /\.py$/, 10, "CHANGED = True");
  row(
    "review of ten files in a large repository",
    withMemory(
      race(rounds, () => timeGatehouse("review", "--repo", clone.folder, "--base", clone.tip, "--head", head))[0],
    ),
  );
}

function onHistory(clones: readonly Clone[]): void {
  const samples = clones.flatMap((clone) => {
    const commits = clone
      .git(["rev-list", "--first-parent", "--min-parents=1", `--max-count=${HISTORY_COMMITS}`, clone.tip])
      .split("\n");
    return commits.map((commit) =>
      timeGatehouse("review", "--repo", clone.folder, "--base", `${commit}^`, "--head", commit),
    );
  });
  row(
    `review of ${samples.length} real commits`,
    `median ${seconds(quantile(samples, 0.5))}, p95 ${seconds(quantile(samples, 0.95))}`,
  );
}

console.log(
  `Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model ?? "?"}, ${(totalmem() / 2 ** 30).toFixed(0)} GiB`,
);
await onTypeScript(new Clone(options.typescript ?? "."));
if (options.python) onPython(new Clone(options.python));
if (options.large) onLarge(new Clone(options.large));
if (options.history) onHistory(options.history.map((source) => new Clone(source)));
