import { spawn } from "node:child_process";
import { mkdir, readdir, stat } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { UserError } from "../errors.js";

export interface FetchRequest {
  /** Becomes a bare repository. */
  readonly directory: string;
  readonly url: string;
  /** Whole commit ids. */
  readonly commits: readonly string[];
  readonly token?: string;
  readonly signal?: AbortSignal;
  readonly maxBytes?: number;
}

/** The transfer failed. Another try may work. */
export class FetchError extends UserError {}

export class FetchTooLargeError extends UserError {}

const COMMIT_ID = /^[0-9a-f]{40}$/;
const INHERITED = /^(path|systemroot|tmpdir|(https?|all|no)_proxy|git_ssl_ca(info|path)|ssl_cert_(file|dir))$/i;
const SIZE_POLL_MS = 250;

/** What git may see of this process's environment: how to find programs, proxies and certificates, and no secret. */
export function gitEnvironment(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value = ""]) => (INHERITED.test(name) ? [[name, value]] : [])),
  );
}

/** Settings go through the environment, because any user of the machine can read a command's arguments. */
function environmentFor(url: URL, token: string | undefined): NodeJS.ProcessEnv {
  const settings = Object.entries({
    "protocol.allow": "never",
    "protocol.https.allow": "always",
    "protocol.http.allow": "always",
    "credential.helper": "",
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
    "fetch.unpackLimit": "1",
    "core.fsync": "none",
    "maintenance.auto": "false",
    ...(token && { [`http.${url.origin}/.extraHeader`]: `Authorization: Basic ${btoa(`x-access-token:${token}`)}` }),
  });
  return {
    ...gitEnvironment(),
    GIT_CONFIG_GLOBAL: devNull,
    GIT_TERMINAL_PROMPT: "0",
    LC_ALL: "C",
    GIT_CONFIG_COUNT: String(settings.length),
    ...Object.fromEntries(settings.map(([key], index) => [`GIT_CONFIG_KEY_${index}`, key])),
    ...Object.fromEntries(settings.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
  };
}

function run(directory: string, args: readonly string[], env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const child = spawn("git", ["-C", directory, ...args], { env, signal, stdio: ["ignore", "ignore", "pipe"] });
    let message = "";
    child.stderr.on("data", (chunk: Buffer) => (message = (message + chunk.toString()).slice(-1000)));
    child.on("error", (error: NodeJS.ErrnoException) => {
      if (signal.aborted) reject(signal.reason as Error);
      else reject(error.code === "ENOENT" ? new UserError("git is not installed, or is not on PATH.") : error);
    });
    child.on("close", (status) => {
      // With prompts off, this is how git reports a 401.
      const cause = message.includes("could not read Username") ? "the server refused the token" : message.trim();
      if (status === 0) resolve();
      else reject(new FetchError(`git ${args[0] ?? ""} failed: ${cause.replace(/^fatal: /, "")}`));
    });
  });
}

async function packedBytes(directory: string): Promise<number> {
  const folder = join(directory, "objects", "pack");
  const names = await readdir(folder).catch(() => []);
  // Git renames its files as it finishes them.
  const files = await Promise.all(names.map((name) => stat(join(folder, name)).catch(() => ({ size: 0 }))));
  return files.reduce((total, { size }) => total + size, 0);
}

/** Fetches commits without their history. Nothing is checked out, so no hook, filter, link or submodule takes effect. */
export async function fetchCommits({
  directory,
  url,
  commits,
  token,
  signal,
  maxBytes = Infinity,
}: FetchRequest): Promise<void> {
  const remote = URL.canParse(url) ? new URL(url) : undefined;
  if (!remote || !/^https?:$/.test(remote.protocol) || remote.username || remote.password)
    throw new UserError("A repository's address must be an http or https URL with no credentials in it.");
  const stray = commits.find((commit) => !COMMIT_ID.test(commit));
  if (stray !== undefined) throw new UserError(`"${stray}" is not a whole commit id.`);

  const size = new AbortController();
  const stop = signal ? AbortSignal.any([signal, size.signal]) : size.signal;
  const measure = async (): Promise<void> => {
    if ((await packedBytes(directory)) > maxBytes)
      size.abort(new FetchTooLargeError(`The commits are larger than the limit of ${maxBytes / 2 ** 20} MiB`));
  };
  const env = environmentFor(remote, token);
  await mkdir(directory, { recursive: true });
  await run(directory, ["init", "--quiet", "--bare", "--template="], env, stop);
  const watch = setInterval(() => void measure(), SIZE_POLL_MS);
  try {
    const flags = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
    await run(directory, ["fetch", ...flags, "--", remote.href, ...new Set(commits)], env, stop);
  } finally {
    clearInterval(watch);
  }
  await measure();
  size.signal.throwIfAborted();
}
