// Measures the second reader with answers from any model. docs/second-reader.md gives the method.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { Command } from "commander";
import { settingsForChange } from "../../src/library/local-settings.js";
import { parseAnswer } from "../../src/opinion/endpoint.js";
import { withGivenAnswers } from "../../src/opinion/reading.js";
import { Findings, fullInstructions } from "../../src/opinion/second-reader.js";
import { ReviewCache } from "../../src/review/cache.js";
import { tokensIn, type Packet } from "../../src/review/packets/packet.js";
import type { Review } from "../../src/review/result.js";
import { review } from "../../src/review/review.js";
import { isSerious } from "../../src/review/verdict.js";
import { MemoryTree } from "../../test/support/memory-tree.js";
import { casesIn, type Case } from "./cases.js";

interface Reviewed extends Omit<Case, "base" | "head"> {
  readonly review: Review;
  readonly packets: readonly Packet[];
}

async function reviewAll(folders: readonly string[]): Promise<Reviewed[]> {
  const cache = new ReviewCache();
  const all: Reviewed[] = [];
  for (const { base: before, head: after, ...each } of casesIn(folders)) {
    const [base, head] = [new MemoryTree(before), new MemoryTree(after)];
    const result = await review(base, head, { settings: settingsForChange(base, head), cache, packets: true });
    all.push({ ...each, review: result, packets: result.packets?.packets ?? [] });
  }
  return all.length > 0 ? all : program.error(`There is no .case file in ${folders.join(", ")}.`);
}

function tokensOf(all: readonly Reviewed[]): string {
  const sums = all
    .map(({ packets }) => packets.reduce((sum, { text }) => sum + tokensIn(fullInstructions() + text), 0))
    .sort((a, b) => a - b);
  const mean = Math.round(sums.reduce((a, b) => a + b) / sums.length);
  return `tokens sent a review, estimated: mean ${mean}, median ${sums[sums.length >> 1]}, most ${sums.at(-1)}`;
}

/** Twins go to different folders, so that one who answers a folder cannot compare them. Which goes where follows a hash. */
function batchOf({ name, packets }: Reviewed, all: readonly Reviewed[]): number {
  const stemOf = (path: string): string => path.replace(/(?:-safe)?\.case$/, "");
  const twins = all.filter((other) => stemOf(other.name) === stemOf(name)).map((other) => other.packets[0]?.id ?? "");
  return twins.length > 1 ? twins.sort().indexOf(packets[0]?.id ?? "") : parseInt(packets[0]?.id ?? "0", 16) % 2;
}

async function writePackets(folders: string[], { out, key }: { out: string; key: string }): Promise<void> {
  if (existsSync(out) && readdirSync(out).length > 0) program.error(`${out} is not empty.`);
  const all = await reviewAll(folders);
  const files = all.flatMap((each) =>
    each.packets.map(({ id, text }) => ({ id, text, batch: join(out, `batch-${batchOf(each, all) + 1}`) })),
  );
  // In the order of their hashes, so that not even the files' times follow the cases.
  for (const { id, text, batch } of files.sort((a, b) => a.id.localeCompare(b.id))) {
    mkdirSync(batch, { recursive: true });
    writeFileSync(join(batch, "INSTRUCTIONS.txt"), `${fullInstructions()}\n`);
    writeFileSync(join(batch, `${id}.txt`), `${text}\n`);
  }
  writeFileSync(key, serialize({ version: 1, all }));
  const count = (test: (each: Reviewed) => unknown): number => all.filter(test).length;
  console.log(`${files.length} packets for ${all.length} cases; ${tokensOf(all)}`);
  console.log(
    `cases with no packet: ${count(({ packets }) => packets.length === 0)}; with changes left out: ${count((each) => each.review.packets?.unseen.length)}`,
  );
}

function answersIn(folder: string): Map<string, unknown[]> {
  const answers = new Map<string, unknown[]>();
  for (const path of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const id = /([0-9a-f]{12})\.json$/.exec(path)?.[1];
    try {
      if (id) answers.set(id, parseAnswer(Findings, readFileSync(join(folder, path), "utf8")).findings);
    } catch (error) {
      console.log(`${path}: ${(error as Error).message}`);
    }
  }
  return answers;
}

function isStopped({ at, isFlawed }: Reviewed, { verdict, findings }: Review): boolean {
  if (!isFlawed) return verdict !== "ship" || findings.some(({ severity }) => severity !== "low");
  return findings.some(
    (finding) =>
      isSerious(finding) && (at.length === 0 || [finding, ...finding.trace].some(({ path }) => at.includes(path))),
  );
}

function score(options: { answers: string; key: string }): void {
  const answers = answersIn(options.answers);
  const all = (deserialize(readFileSync(options.key)) as { all: Reviewed[] }).all.map((each) => ({
    ...each,
    read: withGivenAnswers(each.review, answers, "fix-first", "model"),
    alone: withGivenAnswers({ ...each.review, findings: [], unreviewed: [] }, answers, "fix-first", "model"),
  }));
  for (const each of all) {
    const { name, isFlawed, read } = each;
    if (isStopped(each, read) !== isFlawed)
      console.log(`${isFlawed ? "missed" : "false alarm"}: ${name} ${JSON.stringify(read.reading?.dropped)}`);
  }
  const share = (isFlawed: boolean, key: "review" | "read" | "alone"): string => {
    const some = all.filter((each) => each.isFlawed === isFlawed);
    return `${some.filter((each) => isStopped(each, each[key])).length}/${some.length}`;
  };
  const row = (key: "review" | "read" | "alone"): object => ({
    caught: share(true, key),
    "false alarms": share(false, key),
  });
  console.table({ engine: row("review"), "engine and reader": row("read"), "reader alone": row("alone") });
  const dropped: Record<string, number> = {};
  for (const [reason, count] of all.flatMap(({ read }) => Object.entries(read.reading?.dropped ?? {})))
    dropped[reason] = (dropped[reason] ?? 0) + count;
  const packets = all.flatMap((each) => each.packets);
  const unanswered = packets.filter(({ id }) => !answers.has(id)).length;
  console.log(
    `answers kept: ${all.reduce((sum, { read }) => sum + (read.reading?.kept ?? 0), 0)}; dropped: ${JSON.stringify(dropped)}`,
  );
  console.log(`${tokensOf(all)}\npackets with no answer: ${unanswered} of ${packets.length}`);
  if (unanswered > 0) program.error("The figures are incomplete.");
}

const program = new Command("bench:reader");
program
  .command("packets <cases...>")
  .requiredOption("--out <folder>", "where to write them")
  .requiredOption("--key <file>", "where to keep the reviews and labels, away from whoever answers")
  .action(writePackets);
program
  .command("score")
  .requiredOption("--key <file>", "as the packets command wrote it")
  .requiredOption("--answers <folder>", "holds ID.json for each packet ID.txt")
  .action(score);
await program.parseAsync();
