import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { UserError } from "../errors.js";

export interface GitOutcome {
  readonly ok: boolean;
  readonly output: Buffer;
  readonly message: string;
}

/** Reading must not reach the network, rewrite history or start a program that the repository names. */
const READ_ONLY = ["--no-replace-objects", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"];

export function runGit(repository: string, args: readonly string[], input?: string): GitOutcome {
  const env = {
    ...process.env,
    GIT_NO_LAZY_FETCH: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    LC_ALL: "C",
  };
  const { status, stdout, stderr, error } = spawnSync("git", ["-C", repository, ...READ_ONLY, ...args], {
    input,
    env,
    maxBuffer: 2 ** 31 - 1,
  });
  if (error && "code" in error && error.code === "ENOENT")
    throw new UserError("git is not installed, or is not on PATH.");
  return {
    ok: status === 0,
    output: stdout,
    message:
      error?.message ??
      stderr
        .toString()
        .trim()
        .replace(/^fatal: /, ""),
  };
}

export function git(repository: string, args: readonly string[], input?: string): Buffer {
  const { ok, output, message } = runGit(repository, args, input);
  if (!ok) throw new UserError(`git ${args[0] ?? ""} failed in ${repository}: ${message}`);
  return output;
}

export function requireFolder(folder: string): void {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`${folder} is not a folder. Check --repo.`);
}

export function resolveCommit(repository: string, revision: string): string {
  const { ok, output, message } = runGit(repository, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${revision}^{commit}`,
  ]);
  if (ok) return output.toString().trim();
  requireFolder(repository);
  if (message.includes("not a git repository"))
    throw new UserError(`${repository} is not a git repository. Check --repo, or use scan for a plain folder.`);
  throw new UserError(
    `${repository} has no commit named "${revision}". ${message || "Check the spelling, or fetch it."}`,
  );
}

export function mergeBase(repository: string, base: string, head: string): string {
  const { ok, output } = runGit(repository, ["merge-base", base, head]);
  if (ok) return output.toString().trim();
  throw new UserError(
    `${base.slice(0, 12)} and ${head.slice(0, 12)} have no commit in common. In a shallow clone, fetch more history.`,
  );
}
