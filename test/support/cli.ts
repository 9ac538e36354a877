import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export const ROOT = join(import.meta.dirname, "../..");

export function run(program: string, args: string[], env: Record<string, string> = {}) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((done) => {
    execFile(program, args, { env: { PATH: process.env.PATH, ...env } }, (error, stdout, stderr) =>
      done({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** Runs the built command. */
export const gatehouse = (args: string[], env?: Record<string, string>) =>
  run(process.execPath, [join(ROOT, "dist/gatehouse.js"), ...args], env);

/** A folder that lasts for one test. It becomes a git repository at its first commit. */
export function scratch(files: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "gatehouse-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const git = (...args: string[]) =>
    execFileSync("git", ["-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], {
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const write = (written: Record<string, string>) => {
    for (const [path, text] of Object.entries(written)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  };
  const commit = (written: Record<string, string>) => {
    write(written);
    git("init", "-q", "-b", "main");
    git("add", "-A");
    git("commit", "-qm", "change");
    return git("rev-parse", "HEAD");
  };
  write(files);
  return { folder, git, write, commit };
}
