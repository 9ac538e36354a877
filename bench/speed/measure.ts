import { spawnSync } from "node:child_process";
import { join } from "node:path";

export interface Sample {
  readonly seconds: number;
  /** Peak resident memory. Known only for Gatehouse's own process. */
  readonly mebibytes: number;
}

const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error("\\nmaxRSS",process.resourceUsage().maxRSS))';

/** Times a whole process. Status 1 means findings, for every tool measured here. */
export function timeProcess(program: string, args: readonly string[], cwd?: string): Sample {
  const started = performance.now();
  const { status, stderr, error } = spawnSync(program, args, {
    cwd,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (status !== 0 && status !== 1) throw new Error(`${program} ${args.join(" ")} failed: ${error?.message ?? stderr}`);
  return { seconds: (performance.now() - started) / 1000, mebibytes: Number(/maxRSS (\d+)/.exec(stderr)?.[1]) / 1024 };
}

export function timeGatehouse(...args: string[]): Sample {
  return timeProcess(process.execPath, [
    "--import",
    REPORT_MEMORY,
    join(import.meta.dirname, "gatehouse.js"),
    ...args,
    "--format",
    "json",
  ]);
}

export function quantile(samples: readonly Sample[], share: number): Sample {
  return [...samples].sort((a, b) => a.seconds - b.seconds)[Math.floor(share * (samples.length - 1))] as Sample;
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
