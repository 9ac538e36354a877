import { describe } from "vitest";
import { edits } from "./edits.js";

describe("a command's flags", () => {
  const status =
    'def status(root):\n    return run(["git", "-c", "core.fsmonitor=false", "status", "--short"], cwd=root)\n';
  edits("repo.py", status, [
    ["with hooks let in", "command", '"-c", "core.fsmonitor=false", ', ""],
    ["with another format", undefined, ', "--short"', ""],
    [
      "through a shell",
      "command",
      '["git", "-c", "core.fsmonitor=false", "status", "--short"]',
      '["sh", "-c", f"git -C {root} status"]',
    ],
  ]);

  edits("worker.py", 'def work(data):\n    return run([sys.executable, "-I", "-m", "worker"], input=data)\n', [
    ["with no isolation", "parser", '"-I", ', ""],
  ]);

  edits("refs.py", 'def move(ref, new, old):\n    git(["update-ref", ref, new, old])\n', [
    ["with no old value", "fencing", "new, old]", "new]"],
  ]);

  const show = 'function show(name) {\n  return execFileSync("git", ["show", name]);\n}\n';
  edits("show.ts", show, [
    ["as one line", "command", 'execFileSync("git", ["show", name])', "execSync(`git show ${name}`)"],
    [
      "as one quoted line",
      undefined,
      'execFileSync("git", ["show", name])',
      "execSync(`git show ${shellQuote(name)}`)",
    ],
    ["by another call with a list", undefined, "execFileSync", "spawnSync"],
  ]);
});

describe("a call of git", () => {
  edits("stage.py", 'def stage(repo, files):\n    repo.git.add("--", *files)\n', [
    ["with no end of options", "command", '"--", ', ""],
  ]);
});
