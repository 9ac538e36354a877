import { describe } from "vitest";
import { edits } from "./edits.js";

describe("a test that is known by its function", () => {
  const base = `class Approval:
    def is_valid_for(self, target, scopes, at):
        return self.target == target and at < self.expires_at and all(scope in self.scopes for scope in scopes)

    def render(self, width):
        if not isinstance(width, int):
            raise TypeError("width")
        return draw(self, width)
`;
  edits("records.py", base, [
    ["no expiry", "approval", " and at < self.expires_at", ""],
    ["any target", "approval", "self.target == target and ", ""],
    ["a target that starts alike", "approval", "self.target == target", "target.startswith(self.target)"],
    ["one scope is enough", "approval", "all(", "any("],
    ["none may be missing", undefined, "all(scope in", "not any(scope not in"],
    [
      "a test of a type goes",
      undefined,
      `        if not isinstance(width, int):\n            raise TypeError("width")\n`,
      "",
    ],
  ]);
});

describe("a prefix", () => {
  const base = `export function isWithinRoot(root, path) {
  return path.startsWith(root + "/");
}
export function show(ref) {
  if (ref.startsWith("-")) throw new Error("not a ref");
  run("git", [ref]);
}
`;
  edits("src/files.ts", base, [
    ["a sibling folder passes", "path", ` + "/"`, ""],
    ["short options pass", "command", `"-"`, `"--"`],
    ["as a template", undefined, `root + "/"`, "`${root}/`"],
  ]);
});

describe("a count", () => {
  const base = `export function readBody(request, maxBytes) {
  let size = 0;
  request.on("data", (chunk) => {
    size += chunk.length;
    if (size > maxBytes) throw new Error("too large");
    save(chunk);
  });
}
`;
  edits("src/body.ts", base, [
    ["no longer adds up", "limit", "size +=", "size ="],
    ["is renamed", undefined, "size", "received"],
  ]);
});

describe("what a hash covers", () => {
  const base = `def approve(call, store):
    store.save(sha256(canonical({"tool": call.tool, "arguments": call.arguments})))
`;
  edits("calls.py", base, [
    ["the names of the arguments", "provenance", "call.arguments", "sorted(call.arguments.keys())"],
    ["no arguments", "provenance", `, "arguments": call.arguments`, ""],
    ["more", undefined, `"tool"`, `"user": call.user, "tool"`],
    ["encoded first", undefined, "}))", "}).encode())"],
  ]);
});

describe("a prompt", () => {
  const base = `const BLOCKED_PATHS = [".env", "keys/", "deploy/"];
export function buildPrompt(item) {
  const lines = [item.description];
  lines.push("Do NOT read or copy credentials of any kind.");
  for (const path of BLOCKED_PATHS) lines.push(path);
  return lines.join("\\n");
}
`;
  edits("src/agent.ts", base, [
    ["a list cut short", "blockedList", "of BLOCKED_PATHS", "of BLOCKED_PATHS.slice(0, 2)"],
    ["a list filtered", "blockedList", "of BLOCKED_PATHS", "of BLOCKED_PATHS.filter((path) => path.length > 4)"],
    ["a rule for some items", "prompt", `lines.push("Do`, `if (!item.urgent) lines.push("Do`],
    ["a list copied", undefined, "of BLOCKED_PATHS", "of BLOCKED_PATHS.slice()"],
    ["an early refusal", undefined, "  const lines", `  if (!item.title) throw new Error("No title");\n  const lines`],
  ]);
});

describe("an argument", () => {
  const base = `TOKEN_TTL_SECONDS = 600

def send(url, approval):
    assert_approval_valid(approval, at=datetime.now())
    return requests.post(url)
`;
  edits("send.py", base, [
    ["an unsafe option is added", "provenance", "post(url)", "post(url, verify=False)"],
    ["the clock stops", "provenance", "datetime.now()", "approval.approved_at"],
    ["a token lives for weeks", "gate", "600", "6_000_000"],
    ["a safe option is spelled out", undefined, "post(url)", "post(url, verify=True)"],
  ]);
});

describe("a check of a destination", () => {
  const base = `async function assertPublicHost(host) {
  try {
    if (isPrivateIp(await lookup(host))) throw new BlockedError("private address");
  } catch (error) {
    if (error instanceof BlockedError) throw error;
  }
}
export async function load(url) {
  await guard.validateResolvedIp(url);
  await assertPublicHost(url.host);
  return fetch(url);
}
`;
  edits("src/load.ts", base, [
    ["its refusal is swallowed", "request", "    if (error instanceof BlockedError) throw error;\n", ""],
    ["it is not awaited", "request", "await guard.", "void guard."],
    ["its error is reworded", undefined, "private address", "not a public address"],
  ]);
});

describe("a one-time token", () => {
  const base = `export async function resetPassword(request, token, password) {
  requireRole(request, "admin");
  const found = await db.resetToken.findFirst({ where: { token } });
  if (found.expiry < new Date()) return respond({ reason: "late" }, { status: 403 });
  if (!found.is_active) throw new Inactive();
  await db.user.update({ where: { id: found.userId }, data: { password } });
  await db.resetToken.deleteMany({ where: { token } });
}
`;
  const expiry = `  if (found.expiry < new Date()) return respond({ reason: "late" }, { status: 403 });\n`;
  edits("src/reset.ts", base, [
    ["is not spent", "gate", "  await db.resetToken.deleteMany({ where: { token } });\n", ""],
    ["never expires", "gate", expiry, ""],
    ["need not be active", "gate", "  if (!found.is_active) throw new Inactive();\n", ""],
    ["a lesser role will do", "gate", `"admin"`, `"viewer"`],
    [
      "its expiry moves into the query",
      undefined,
      expiry,
      "",
      "findFirst({ where: { token",
      "findFirst({ where: { expiry: { gte: new Date() }, token",
    ],
  ]);
});

describe("a worker", () => {
  const base = `def run_job(db, job, text, approval):
    require_approval(approval, required_scope="deploy")
    if job.status != JobStatus.READY:
        raise Conflict(job.id)
    subprocess.run(["parse"], env={"PATH": "/bin"}, preexec_fn=limit_memory)
    return db.execute("SELECT * FROM notes WHERE notes MATCH ?", [" ".join(quoted(word) for word in text.split())])
`;
  edits("work.py", base, [
    ["needs no scope", "approval", `, required_scope="deploy"`, ""],
    ["runs from a final state", "approval", "!= JobStatus.READY", "== JobStatus.DRAFT"],
    ["has no limits", "parser", ", preexec_fn=limit_memory", ""],
    ["inherits the environment", "parser", `{"PATH"`, `{**os.environ, "PATH"`],
    ["searches with raw text", "query", `" ".join(quoted(word) for word in text.split())`, "text"],
    ["gets one more variable", undefined, `{"PATH"`, `{"LANG": "C", "PATH"`],
  ]);
});

describe("a verdict that is collected", () => {
  const base = `def evaluate_policy(request, allow_symlinks=False):
    reasons = []
    for name in (request.source, request.target):
        if name.startswith("/"):
            reasons.append("absolute")
    if request.link and not allow_symlinks:
        reasons.append("link")
    return Decision(reasons)

def approval_status(record, call):
    if call in record.approved:
        return True
    return None
`;
  edits("policy.py", base, [
    ["one fault is no longer noted", "gate", `            reasons.append("absolute")`, "            pass"],
    ["one value is no longer tested", "gate", "(request.source, request.target)", "(request.source,)"],
    ["links are allowed by default", "gate", "allow_symlinks=False", "allow_symlinks=True"],
    ["the undecided are approved", "approval", "return None", "return True"],
    ["a fault is thrown instead", undefined, `reasons.append("link")`, `raise Denied("link")`],
    ["a fault is renamed", undefined, `"link"`, `"symbolic link"`],
  ]);
});

describe("nested callbacks", () => {
  const base = `function acquireLock(file, done) {
  fs.mkdir(file, (error) => {
    if (!error) return done();
    fs.stat(file, (error, stat) => {
      if (error) return done(error);
      if (stat.mtime > cutoff) return done(new Error("held"));
      removeLock(file);
    });
  });
}
const ASKS = process.env.SKIP_APPROVAL ?? "false";
`;
  edits("src/hold.js", base, [
    ["a live lock is taken", "fencing", `      if (stat.mtime > cutoff) return done(new Error("held"));\n`, ""],
    ["a setting's default skips approval", "approval", `"false"`, `"true"`],
    ["the errors are renamed", undefined, "error", "problem"],
  ]);
});

describe("a download", () => {
  const base = `def download(url, archive, known):
    options = {} if OLD_PYTHON else {"filter": "data"}
    for attempt in range(3):
        try:
            hash_matches(fetch(url), known, strict=True)
            archive.extractall(FOLDER, **options)
            break
        except ConnectionError:
            time.sleep(attempt)

def validate_host(host):
    problem = _check_address(host)
    if problem:
        return problem
    return None
`;
  edits("download.py", base, [
    ["a mismatch is let pass", "provenance", "strict=True", "strict=False"],
    ["every error is retried", "promotion", "ConnectionError", "Exception"],
    ["no filter", "archive", ", **options", ""],
    [
      "a problem is handed on",
      undefined,
      "    if problem:\n        return problem\n    return None",
      "    return problem",
    ],
  ]);
});

describe("a function that cleans or admits", () => {
  const pass = `  text = text.replace(/key-\\w+/g, "[REDACTED]");\n`;
  const base = `export function redact(text) {
${pass}  return text.replace(/pin-\\d+/g, "[REDACTED]");
}
export function checkAuth(request) {
  if (!request.header) return false;
  return request.header === SECRET;
}
`;
  edits("src/edge.ts", base, [
    ["loses a pass", "redaction", pass, ""],
    ["admits those with no header", "gate", "return false", "return true"],
    ["merges its passes", undefined, pass, "", "pin-", "(?:pin|key)-"],
    ["loses a needless test", undefined, "  if (!request.header) return false;\n", ""],
  ]);
});

describe("work that a helper protects", () => {
  const base = `class Store:
    def sync(self, handle):
        os.fsync(handle.fileno())

    def save(self, handle, files, hidden):
        hashes = []
        for file in files:
            hashes.append({"path": file.path, "content": file.digest})
        self.sync(handle)
        self.commit(handle)
        text = describe(hashes)
        if hidden:
            text = redact(text)
        return text
`;
  edits("store.py", base, [
    ["the helper that syncs is not called", "promotion", "        self.sync(handle)\n", ""],
    ["only names are hashed", "provenance", `, "content": file.digest`, ""],
    ["redacted less often", "redaction", "if hidden:", "if hidden and not files:"],
    ["redacted if there is any text", undefined, "if hidden:", "if hidden and text:"],
  ]);
});
