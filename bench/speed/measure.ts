import { spawnSync } from "node:child_process";
import { join } from "node:path";

export interface Sample {
  readonly seconds: number;
  /** Of all its threads and child processes. */
  readonly processorSeconds: number;
  /** Peak resident memory. Known only for Gatehouse's own process. */
  readonly mebibytes: number;
}

const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error("\\nmaxRSS",process.resourceUsage().maxRSS))';
/** The last line of the shell's `times` is what its children used. */
const WITH_TIMES = '"$@"; status=$?; times >&2; exit $status';

interface Surroundings {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
}

/** Times a whole process. Status 1 means findings, for every tool measured here. */
export function timeProcess(program: string, args: readonly string[], { cwd, env }: Surroundings = {}): Sample {
  const started = performance.now();
  const { status, stderr, error } = spawnSync("sh", ["-c", WITH_TIMES, "sh", program, ...args], {
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
    maxBuffer: 2 ** 28,
  });
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0 && status !== 1) throw new Error(`${program} ${args.join(" ")} failed: ${error?.message ?? stderr}`);
  const used = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return {
    seconds,
    processorSeconds: used.reduce((sum, [, minutes, rest]) => sum + 60 * Number(minutes) + Number(rest), 0),
    mebibytes: Number(/maxRSS (\d+)/.exec(stderr)?.[1]) / 1024,
  };
}

export interface Build {
  /** A built copy of Gatehouse. The default is this one. */
  readonly folder?: string;
  /** The folder of its cache. The default is no cache. */
  readonly cache?: string;
}

export function timeGatehouse(args: readonly string[], { folder, cache }: Build = {}): Sample {
  const program = join(folder ? join(folder, "dist") : import.meta.dirname, "gatehouse.js");
  return timeProcess(process.execPath, ["--import", REPORT_MEMORY, program, ...args, "--format", "json"], {
    env: { GATEHOUSE_CACHE_DIR: cache ?? "", GATEHOUSE_DISK_CACHE_MIB: cache ? "" : "0" },
  });
}

export const timeReview = (repo: string, base: string, head: string, build?: Build): Sample =>
  timeGatehouse(["review", "--repo", repo, "--base", base, "--head", head], build);

/** Of each measure by itself. */
export function quantile(samples: readonly Sample[], share: number): Sample {
  const of = (measure: keyof Sample): number =>
    samples.map((sample) => sample[measure]).sort((a, b) => a - b)[Math.ceil(share * samples.length) - 1] ?? NaN;
  return { seconds: of("seconds"), processorSeconds: of("processorSeconds"), mebibytes: of("mebibytes") };
}

/** Runs the contenders in turn, so that a busy moment hits all of them, and gives each one's median. */
export function race(rounds: number, ...contenders: (() => Sample)[]): Sample[] {
  const results = Array.from({ length: rounds }, () => contenders.map((run) => run()));
  return contenders.map((_, index) =>
    quantile(
      results.map((round) => round[index] as Sample),
      0.5,
    ),
  );
}
