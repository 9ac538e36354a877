import type { Call } from "../../flow/run.js";
import { ANY, type Row } from "./row.js";

export const PROCESSES: readonly Row[] = [
  ["shell", /^(?:child[_-]process(?:-promise)?|promisify-child-process|shelljs)$/, "exec execSync", 0],
  ["shell", /^(?:os|posix)$/, "system popen", 0, "command", "cmd"],
  ["shell", /^(?:subprocess|commands)$/, "getoutput getstatusoutput", 0, "cmd"],
  ["shell", /^asyncio(?:\.subprocess)?$/, "create_subprocess_shell", 0, "cmd"],
  ["shell", ANY, "subprocess_shell", 1, "cmd"],
  ["shell", /^paramiko\./, "exec_command", 0, "command"],
  ["shell", /^(?:fabric2?|invoke)\b/, "run sudo local", 0, "command"],
  ["shell", /^asyncssh\./, "run create_process", 0, "command"],
  ["shell", /^delegator$/, "run", 0],
  ["shell", /^node-ssh\b/, "execCommand exec", 0],
  ["shell", /^ssh2(?:-promise)?\b/, "exec", 0],
  ["shell", /^(?:sudo-prompt|@vscode\/sudo-prompt|node-cmd)$/, "exec run runSync", 0],
  [
    "process",
    /^(?:child[_-]process(?:-promise)?|promisify-child-process)$/,
    "execFile execFileSync spawn spawnSync",
    0,
  ],
  ["process", /^(?:execa)?$/, "execa execaSync execaCommand execaCommandSync cross-spawn nano-spawn", 0],
  ["process", /^(?:execa|cross-spawn)$/, "sync spawn command commandSync", 0],
  ["process", /^(?:tinyexec|@actions\/exec)$/, "x exec getExecOutput", 0],
  ["process", /^(?:Bun|bun|node-pty|pty|pexpect)$/, "spawn spawnSync run", 0, "cmd", "command"],
  ["process", /^Deno$/, "Command run", 0, "cmd"],
  [
    "process",
    /^(?:(?:gevent\.|eventlet\.green\.)?subprocess|psutil)$/,
    "run call check_call check_output Popen",
    0,
    "args",
  ],
  [
    "process",
    /^(?:asyncio(?:\.subprocess)?|anyio|trio(?:\.lowlevel)?)$/,
    "create_subprocess_exec run_process open_process",
    0,
    "command",
  ],
  ["named-process", /^os$/, "execl execle execlp execlpe execv execve execvp execvpe posix_spawn posix_spawnp", 0],
  ["named-process", /^os$/, "spawnl spawnle spawnlp spawnlpe spawnv spawnve spawnvp spawnvpe", 1],
  ["applescript", /^run-applescript$/, "runAppleScript runAppleScriptSync", 0],
];

/** Writes to a running program's standard input. */
export const feedsProcess = ({ name }: Call): boolean =>
  /^(?:subprocess|child_process)\..*\.(?:stdin\.write|communicate)$/.test(name);

export const importsLauncher = (source: string): boolean =>
  /\bchild_process\b|\bexeca\b|^\s*import (?:subprocess|pty)\b/m.test(source);
