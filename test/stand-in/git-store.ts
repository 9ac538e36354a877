import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** `null` deletes. A link or a submodule is given by its mode, and an object that exists by its id. */
export type Content =
  string | Buffer | null | { mode: "120000" | "160000" | "100755"; content: string } | { mode: string; id: string };
export type Files = Record<string, Content>;

export interface FileDiff {
  sha: string;
  filename: string;
  previous_filename?: string;
  status: string;
  additions: number;
  deletions: number;
  patch?: string;
}

const STATUSES: Record<string, string> = { A: "added", D: "removed", M: "modified", R: "renamed", T: "changed" };
const MAX_PATCH_BYTES = 500_000;

/** The machine's own git settings must not change what a test sees. */
export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_LITERAL_PATHSPECS: "1", LC_ALL: "C" };

function quoted(path: string) {
  return `"${[...Buffer.from(path)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("")}"`;
}

function data(content: string | Buffer) {
  return [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
}

function fileCommand(path: string, content: Content) {
  if (content === null) return [`D ${quoted(path)}\n`];
  if (typeof content === "string" || Buffer.isBuffer(content))
    return [`M 100644 inline ${quoted(path)}\n`, ...data(content)];
  if ("id" in content) return [`M ${content.mode} ${content.id} ${quoted(path)}\n`];
  if (content.mode === "160000") return [`M 160000 ${content.content} ${quoted(path)}\n`];
  return [`M ${content.mode} inline ${quoted(path)}\n`, ...data(content.content)];
}

/** A real bare repository. Every question is about commit ids, so its answer is remembered. */
export class GitStore {
  private readonly answers = new Map<string, Buffer | undefined>();
  private clock = 1_700_000_000;

  constructor(readonly directory: string) {
    execFileSync("git", ["init", "--quiet", "--bare", "--template=", directory], { env: GIT_ENV });
  }

  commit(files: Files, parents: string[], message = "Change") {
    const stream = [
      `commit refs/commits/${++this.clock}\nmark :1\ncommitter Test <test@example.com> ${this.clock} +0000\n`,
      ...data(message),
      ...parents.map((parent, index) => `${index === 0 ? "from" : "merge"} ${parent}\n`),
      ...Object.entries(files).flatMap(([path, content]) => fileCommand(path, content)),
      "\nget-mark :1\n",
    ];
    const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
    return this.run(["fast-import", "--quiet"], input).toString().trim();
  }

  /** Lets commits here use another repository's objects, which are only read. */
  borrow(objects: string) {
    writeFileSync(join(this.directory, "objects", "info", "alternates"), `${objects}\n`);
  }

  missing(ids: string[]) {
    const output = this.run(["cat-file", "--batch-check", "--buffer"], Buffer.from(`${ids.join("\n")}\n`));
    return new Set(String(output).match(/^\w+(?= missing$)/gm));
  }

  has(sha: string) {
    return /^[0-9a-f]{40}$/.test(sha) && this.ask("cat-file", "commit", sha) !== undefined;
  }

  describe(sha: string) {
    const [tree = "", parents = "", message = ""] = String(this.ask("log", "-1", "--format=%T%n%P%n%s", sha)).split(
      "\n",
    );
    return { tree, parents: parents.split(" ").filter(Boolean), message };
  }

  mergeBase(base: string, head: string) {
    return this.ask("merge-base", base, head)?.toString().trim();
  }

  /** Oldest first. */
  commitsBetween(base: string, head: string) {
    return String(this.ask("rev-list", "--reverse", `${base}..${head}`))
      .split("\n")
      .filter(Boolean);
  }

  entry(commit: string, path: string) {
    const [mode, type, sha] = String(this.ask("ls-tree", "-z", commit, "--", path) ?? "").split(/\s/);
    return mode && type && sha ? { mode, type, sha } : undefined;
  }

  blob(sha: string) {
    return this.ask("cat-file", "blob", sha)!;
  }

  /** Works out now what a review of `head` will ask, so that a timed run does not wait for git. */
  prepare(base: string, head: string) {
    this.has(head);
    this.describe(head);
    this.mergeBase(base, head);
    this.commitsBetween(base, head);
    this.diff(base, head);
  }

  /** What `head` changes, as files to commit somewhere else. */
  changes(base: string, head: string): Files {
    return Object.fromEntries(
      this.diff(base, head).flatMap(({ filename, previous_filename, status, sha }): [string, Content][] => [
        ...(previous_filename ? [[previous_filename, null] as [string, Content]] : []),
        [filename, status === "removed" ? null : this.blob(sha)],
      ]),
    );
  }

  diff(base: string, head: string, context = 3): FileDiff[] {
    const output = String(this.ask("diff-tree", "-r", "-M", "-z", "--raw", "-p", `-U${context}`, base, head));
    const [raw = "", text = ""] = [output.slice(0, output.indexOf("\0\0")), output.slice(output.indexOf("\0\0") + 2)];
    const fields = output ? raw.split("\0") : [];
    const patches = text.split(/^diff --git .*\n/m).slice(1);
    const files: FileDiff[] = [];
    while (fields.length > 0) {
      const [, , oldSha = "", newSha = "", [letter = ""] = ""] = fields.shift()!.split(" ");
      const previous_filename = letter === "R" ? fields.shift() : undefined;
      // A change of type is printed as a removal and then an addition.
      const printed = patches.splice(0, letter === "T" ? 2 : 1).at(-1) ?? "";
      const start = printed.search(/^@@ /m);
      const patch = start < 0 ? "" : printed.slice(start, -1);
      files.push({
        sha: letter === "D" ? oldSha : newSha,
        filename: fields.shift()!,
        previous_filename,
        status: STATUSES[letter]!,
        additions: patch.split("\n+").length - 1,
        deletions: patch.split("\n-").length - 1,
        patch: patch && Buffer.byteLength(patch) <= MAX_PATCH_BYTES ? patch : undefined,
      });
    }
    return files;
  }

  private ask(...args: string[]) {
    const question = args.join("\0");
    if (!this.answers.has(question)) {
      try {
        this.answers.set(question, this.run(args));
      } catch {
        return undefined;
      }
    }
    return this.answers.get(question);
  }

  private run(args: string[], input?: Buffer) {
    return execFileSync("git", ["-C", this.directory, ...args], {
      input,
      env: GIT_ENV,
      maxBuffer: 2 ** 30,
      stdio: "pipe",
    });
  }
}

export function hunksOf(patch: string) {
  return [...patch.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)].map((match) => ({
    LEFT: { start: Number(match[1]), count: Number(match[2] ?? 1) },
    RIGHT: { start: Number(match[3]), count: Number(match[4] ?? 1) },
  }));
}
