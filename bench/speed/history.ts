import { languageOf } from "../../src/languages/index.js";
import { quantile, race, timeReview, type Sample } from "./measure.js";
import { printRow } from "./table.js";
import { folderOf, type Clone } from "./workspace.js";

/** Real commits, against another build and with a warm cache. */

const NO_OPERATION = { typescript: "void 0;", python: "CHANGED = True", luau: "-- changed" };

const commitsOf = (clone: Clone, count: number): string[] =>
  clone.git(["rev-list", "--first-parent", "--min-parents=1", `--max-count=${count}`, clone.tip]).split("\n");

export function onHistory(clones: readonly Clone[], count: number, released: string): void {
  const pairs = clones.flatMap((clone) =>
    commitsOf(clone, count).map((commit) =>
      [undefined, released].map((folder) => timeReview(clone.folder, `${commit}^`, commit, { folder })),
    ),
  );
  const [ours, theirs] = [0, 1].map((at) => pairs.map((pair) => pair[at] as Sample)) as [Sample[], Sample[]];
  for (const [name, share] of Object.entries({ median: 0.5, p95: 0.95 }))
    printRow(`${pairs.length} real commits, ${name}`, quantile(ours, share), "released", quantile(theirs, share));
}

/** The first push is a project's latest commit to source. The second adds a line to one of the files that it changed. */
export function onPushes(clones: readonly Clone[]): void {
  const trials = clones.map((clone) => {
    const sourceIn = (commit: string): string | undefined =>
      clone.changedBy(commit).find((path) => languageOf(path) !== undefined);
    const commit = commitsOf(clone, 100).find(sourceIn) ?? clone.tip;
    const path = sourceIn(commit) ?? "";
    const second = clone.append(commit, [path], NO_OPERATION[languageOf(path) ?? "typescript"]);
    const cache = folderOf([]);
    return [commit, commit, second].map((head) => timeReview(clone.folder, `${commit}^`, head, { cache }));
  });
  const medianAt = (at: number): Sample =>
    quantile(
      trials.map((trial) => trial[at] as Sample),
      0.5,
    );
  printRow("the same review again, median", medianAt(1), "the first", medianAt(0));
  printRow("a second push, median", medianAt(2), "the first", medianAt(0));
}

export function onLarge(clone: Clone, released: string, rounds: number): void {
  const paths = clone.paths(/\.py$/);
  const ten = Array.from({ length: 10 }, (_, at) => paths[Math.floor(((at + 0.5) * paths.length) / 10)] as string);
  const head = clone.append(clone.tip, ten, NO_OPERATION.python);
  const timers = [undefined, released].map((folder) => () => timeReview(clone.folder, clone.tip, head, { folder }));
  const [own, other] = race(rounds, ...timers) as [Sample, Sample];
  printRow(`ten files in ${clone.name}`, own, "released", other);
}
