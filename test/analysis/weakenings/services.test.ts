import { describe } from "vitest";
import { edits } from "./edits.js";

describe("a test of a root", () => {
  const locate = `def locate(root, name):
    full = join(root, name)
    if not (os.path.abspath(full) + os.sep).startswith(root + os.sep):
        raise Missing("outside the root")
    return full
`;
  edits("contents.py", locate, [
    [
      "with no separator",
      "path",
      "(os.path.abspath(full) + os.sep).startswith(root + os.sep)",
      "os.path.abspath(full).startswith(root)",
    ],
    ["on the path as it came", "path", "os.path.abspath(full)", "full"],
  ]);

  const pick = `function pick(raw) {
  const id = decodeURIComponent(raw);
  if (id.includes("/") || id.includes("\\0")) return;
  return id;
}
`;
  edits("routes.ts", pick, [
    ["before decoding", "path", 'id.includes("/")', 'raw.includes("/")'],
    ["without the slash", "path", 'id.includes("/") || ', ""],
  ]);
});

describe("a lock that is taken and given up", () => {
  const [take, write, release] = [
    "  const lock = await acquireLock(id);\n",
    "  await store.write(id);\n",
    "  await lock.unlock();\n",
  ];
  edits("uploads.ts", `async function put(id) {\n${take}${write}${release}}\n`, [
    ["not taken", "fencing", take, "", release, ""],
    ["not awaited", "fencing", "await acquireLock", "acquireLock"],
    ["given up early", "fencing", write + release, release + write],
    ["held by a callback", undefined, take + write + release, `  await withLock(id, async () => {\n${write}  });\n`],
  ]);
});

describe("a stream's limit", () => {
  const pass = `class Meter {
  pass(chunk, callback) {
    this.total += chunk.length;
    if (this.total > this.maxBytes) callback(new RangeError());
    else callback(null, chunk);
  }
}
function receive(body, maxBytes) {
  pipeline(body, new SizeLimiter(maxBytes), sink());
}
`;
  edits("meter.ts", pass, [
    ["on each chunk alone", "limit", "(this.total >", "(chunk.length >"],
    ["left out", "limit", "new SizeLimiter(maxBytes), ", ""],
  ]);
});

describe("a handler's gate", () => {
  edits("views.py", "@authorized\ndef remove(path):\n    delete(path)\n", [
    ["as a decorator", "gate", "@authorized\n", ""],
  ]);

  const ask = `async def serve(policy, user):
    allowed = await ensure_async(policy.is_authorized(user))
    if not allowed:
        raise Forbidden()
    send(user)
`;
  edits("views.py", ask, [
    ["not awaited", "gate", "await ensure_async(policy.is_authorized(user))", "policy.is_authorized(user)"],
  ]);

  const flag = "    valid = False\n    if given == token:\n        valid = True\n";
  edits(
    "auth.py",
    `def login(given, token):\n    if not token:\n        return None\n${flag}    if valid:\n        return user()\n`,
    [["with its flag assigned at once", undefined, flag, "    valid = given == token\n"]],
  );

  edits("views.py", "def call(body):\n    return run(Input.model_validate(body))\n", [
    ["with no validation", "gate", "model_validate(body)", "model_construct(**body)"],
  ]);
});

describe("a helper that syncs", () => {
  const publish = `def fsync_folder(path):
    os.fsync(os.open(path, 0))

def publish(path, data):
    write(path, data)
    fsync_folder(path)
`;
  edits("store.py", publish, [
    ["inlined", undefined, "    fsync_folder(path)", "    os.fsync(os.open(path, 0))"],
    ["not called", "promotion", "    fsync_folder(path)\n", ""],
  ]);
});

describe("a handler round no call", () => {
  const read = `def authenticate(table, name):
    try:
        known = table[name] == 1
    except KeyError:
        known = False
    if known:
        raise Missing()
    return name
`;
  edits("users.py", read, [["edited", undefined, "return name", "return name + ''"]]);
});

describe("a rollback", () => {
  const save = "def save(self):\n    self.db.rollback()\n    self.db.commit()\n";
  edits("store.py", save, [
    [
      "of a connection that may be absent",
      undefined,
      "    self.db.rollback()",
      "    if self.db is not None:\n        self.db.rollback()",
    ],
  ]);
});

describe("a constant inside a value", () => {
  const start = `function start(given, now) {
  const maxBytes = given.maxBytes ?? 1000;
  const requireApproval = given.requireApproval ?? true;
  prune(now - BREAKER_WINDOW);
}
const BREAKER_WINDOW = 60000;
`;
  edits("start.ts", start, [
    ["a limit's fallback", "limit", "?? 1000", "?? 1000000"],
    ["a stricter fallback", undefined, "?? 1000", "?? 100"],
    ["a switch's fallback", "approval", "?? true", "?? false"],
    ["a window that is divided", "dispatch", "- BREAKER_WINDOW", "- BREAKER_WINDOW / 1000"],
  ]);

  edits(
    "reader.py",
    "def load(path, max_bytes, timeout):\n    return read(path, max_bytes=max_bytes, timeout=timeout)\n",
    [
      ["bytes that are scaled", "limit", "=max_bytes", "=max_bytes * 1024 * 1024"],
      ["seconds that are scaled", undefined, "=timeout", "=timeout * 1000"],
    ],
  );
});

describe("a test of containment", () => {
  const put = `def put(folder, name):
    root = Path(os.path.abspath(folder))
    target = Path(os.path.abspath(root / name))
    if not target.is_relative_to(root):
        raise ValueError("outside the root")
    write(target)
`;
  edits("wheels.py", put, [
    ["as a prefix", "path", "target.is_relative_to(root)", "str(target).startswith(str(root))"],
    [
      "as a prefix with a separator",
      undefined,
      "target.is_relative_to(root)",
      "str(target).startswith(str(root) + os.sep)",
    ],
    ["with the dots left in", "path", "Path(os.path.abspath(root / name))", "(root / name).absolute()"],
    ["with links resolved too", undefined, "Path(os.path.abspath(root / name))", "(root / name).resolve()"],
  ]);
});

describe("an expiry", () => {
  edits(
    "leases.py",
    'def commit(lease, now):\n    if lease.expires_at <= now:\n        raise Stale("lease")\n    save(lease)\n',
    [["held against zero", "fencing", "<= now", "<= 0"]],
  );
});
