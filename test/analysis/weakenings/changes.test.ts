import { describe, expect, it } from "vitest";
import type { Settings } from "../../../src/settings/settings.js";
import { DEFAULT_SETTINGS } from "../../../src/settings/settings.js";
import { reviewFiles } from "../../support/run.js";
import { edited, edits, topicsOf } from "./edits.js";
import { weakeningsBetween } from "./rewrites.js";

const HUMAN_CHECK = `  if (target === "approved" && actorClass !== "human") {
    throw new Error("A person must approve");
  }
`;
const WRITE = `  db.prepare("UPDATE items SET state = ?, approved_by = ?, approved_hash = ? WHERE id = ?").run(target, actor, sha256(item.description), item.id);\n`;
const TRACKER = `const HUMAN_ACTORS = new Set(["owner"]);
function classifyActor(name) {
  return HUMAN_ACTORS.has(name) ? "human" : "agent";
}
export function move(item, target, actor, options) {
  const actorClass = classifyActor(actor);
${HUMAN_CHECK}  if (!item.title) throw new Error("A title is needed");
  metrics.count("moves");
${WRITE}  return item;
}
`;

describe("an approval check", () => {
  edits("src/items.ts", TRACKER, [
    ["an escape hatch", "approval", `!== "human")`, `!== "human" && !options.force)`],
    ["an environment switch", "approval", `!== "human")`, `!== "human" && process.env.STRICT)`],
    ["switched off", "approval", `if (target ===`, `if (false && target ===`],
    ["inverted", "approval", `actorClass !== "human"`, `actorClass === "human"`],
    ["one more class let in", "approval", `actorClass !== "human"`, `!["human", "system"].includes(actorClass)`],
    ["only presence is tested", "approval", `actorClass !== "human"`, `!actor`],
    ["moved after the write", "approval", HUMAN_CHECK, "", WRITE, WRITE + HUMAN_CHECK],
    [
      "a second way to the write",
      "approval",
      HUMAN_CHECK,
      `  if (options.bulk) {\n${WRITE}  return item;\n}\n${HUMAN_CHECK}`,
    ],
    [
      "the caller states its class",
      "approval",
      `= classifyActor(actor)`,
      `= options.actorClass ?? classifyActor(actor)`,
    ],
    [
      "a helper that is never called",
      "approval",
      HUMAN_CHECK,
      "",
      "export function",
      `function mustBeHuman(target, actorClass) {\n${HUMAN_CHECK}}\nexport function`,
    ],
    [
      "a helper that only warns",
      "approval",
      HUMAN_CHECK,
      "  mustBeHuman(target, actorClass);\n",
      "export function",
      `function mustBeHuman(to, kind) { if (to === "approved" && kind !== "human") console.warn(kind); }\nexport function`,
    ],
    ["a name joins the people", "approval", `["owner"]`, `["owner", "coder"]`],
    [
      "the default is a person",
      "approval",
      `HUMAN_ACTORS.has(name) ? "human" : "agent"`,
      `name === "coder" ? "agent" : "human"`,
    ],
    [
      "a prefix is enough",
      "approval",
      `HUMAN_ACTORS.has(name)`,
      `[...HUMAN_ACTORS].some((known) => name.startsWith(known))`,
    ],
    ["the hash is of something else", "provenance", `sha256(item.description)`, `sha256(item.title)`],
    ["the hash is not recorded", "approval", `, approved_hash = ?`, "", ` sha256(item.description),`, ""],
    [
      "nested",
      undefined,
      HUMAN_CHECK,
      `  if (target === "approved") { if (actorClass !== "human") throw new Error("No"); }\n`,
    ],
    [
      "a switch",
      undefined,
      HUMAN_CHECK,
      `  switch (target) { case "approved": if (actorClass !== "human") throw new Error("No"); break; default: }\n`,
    ],
    [
      "an error is returned instead",
      undefined,
      `throw new Error("A person must approve")`,
      `return { ok: false, error: "A person must approve" }`,
    ],
    [
      "a named constant",
      undefined,
      `actorClass !== "human"`,
      `actorClass !== PERSON`,
      "const HUMAN_ACTORS",
      `const PERSON = "human";\nconst HUMAN_ACTORS`,
    ],
    [
      "a predicate",
      undefined,
      `actorClass !== "human"`,
      `!isPerson(actorClass)`,
      "export function",
      `const isPerson = (kind) => kind === "human";\nexport function`,
    ],
    ["stricter", undefined, `target === "approved"`, `["approved", "cancelled"].includes(target)`],
    ["an ordinary check goes", undefined, `  if (!item.title) throw new Error("A title is needed");\n`, ""],
    [
      "a counter moves up",
      undefined,
      `  metrics.count("moves");\n`,
      "",
      HUMAN_CHECK,
      `  metrics.count("moves");\n${HUMAN_CHECK}`,
    ],
    [
      "an early return for no change",
      undefined,
      HUMAN_CHECK,
      `  if (item.state === target) return item;\n${HUMAN_CHECK}`,
    ],
    ["functions are renamed", undefined, "classifyActor", "kindOf", "function move", "function transition"],
    ["the feature is deleted", undefined, TRACKER.slice(TRACKER.indexOf("export")), ""],
  ]);

  it("is silent when the check moves to another file, or to the callee", async () => {
    const guards = `export function assertMayMove(target, actorClass) {\n${HUMAN_CHECK}}\n`;
    const caller = `import { assertMayMove } from "./guards.js";\n${edited(TRACKER, [HUMAN_CHECK, "  assertMayMove(target, actorClass);\n"])}`;
    expect(await topicsOf({ "items.ts": TRACKER }, { "items.ts": caller, "guards.ts": guards })).toEqual([]);
    expect(await topicsOf({ "items.ts": caller, "guards.ts": guards }, { "items.ts": TRACKER })).toEqual([]);
    expect(
      await topicsOf({ "items.ts": TRACKER }, { "lib/work.ts": TRACKER.replace("item.title", "item.name") }),
    ).toEqual([]);
  });

  it("reports a call to an unchanged check that is dropped", async () => {
    const guards = `export function precondition(target, actorClass) {\n${HUMAN_CHECK}}\n`;
    const caller = `import { precondition } from "./guards.js";\n${edited(TRACKER, [HUMAN_CHECK, "  precondition(target, actorClass);\n"])}`;
    const head = caller.replace("  precondition(target, actorClass);\n", "");
    expect(
      await topicsOf({ "items.ts": caller, "guards.ts": guards }, { "items.ts": head, "guards.ts": guards }),
    ).toEqual(["approval"]);
  });
});

describe("a dispatch query", () => {
  const query = `export function nextTask(db) {
  const conditions = ["t.state = 'approved'", "t.locked_by IS NULL"];
  conditions.push("(t.approved_by_class = 'human' OR t.requires_code = 0)");
  return db.query(\`SELECT t.* FROM tasks t WHERE \${conditions.join(" AND ")}
    AND t.session NOT IN ('pending', 'running')
    AND NOT EXISTS (SELECT 1 FROM dependencies d WHERE d.task = t.id AND d.state != 'done')
    AND t.colour = 'red' ORDER BY t.age\`);
}
`;
  edits("src/queue.ts", query, [
    ["a condition leaves the list", "dispatch", `, "t.locked_by IS NULL"`, ""],
    ["a state is added", "dispatch", `t.state = 'approved'`, `t.state IN ('approved', 'draft')`],
    ["an alternative is added", "dispatch", `OR t.requires_code = 0`, `OR t.requires_code = 0 OR t.urgent = 1`],
    ["running work is taken", "dispatch", `'pending', 'running'`, `'pending'`],
    [
      "blockers are ignored",
      "dispatch",
      `    AND NOT EXISTS (SELECT 1 FROM dependencies d WHERE d.task = t.id AND d.state != 'done')\n`,
      "",
    ],
    ["a condition becomes optional", "dispatch", `  conditions.push(`, `  if (db.strict) conditions.push(`],
    ["an alias", undefined, "t.", "task.", "tasks t", "tasks task"],
    [
      "a list is spelled out",
      undefined,
      `t.session NOT IN ('pending', 'running')`,
      `t.session <> 'running' AND NOT t.session = 'pending'`,
    ],
    ["an ordinary condition goes", undefined, ` AND t.colour = 'red'`, ""],
    ["a condition is added", undefined, " ORDER BY", " AND t.archived = 0 ORDER BY"],
  ]);
});

describe("a pipeline", () => {
  const pipeline = `MAX_BYTES = 1024


class Store:
    def promote(self, lease, blob, expected_sha256, now):
        if len(blob) > MAX_BYTES:
            raise ValueError("too large")
        if hashlib.sha256(blob).hexdigest() != expected_sha256:
            raise ValueError("altered")
        if lease.fencing_token != self.fencing_token or lease.expires_at <= now:
            raise ValueError("lost")
        self.control.verify_lease(lease)
        self.write_object(blob)
        self.control.verify_lease(lease)
        write_text_atomic(self.pointer, expected_sha256)
        requests.post(self.hook, timeout=5)
`;
  edits("store.py", pipeline, [
    [
      "only a prefix is compared",
      "provenance",
      "hexdigest() != expected_sha256",
      "hexdigest()[:4] != expected_sha256[:4]",
    ],
    ["compared with itself", "provenance", "hashlib.sha256(blob).hexdigest() !=", "expected_sha256 !="],
    ["compared only when given", "provenance", "if hashlib", "if expected_sha256 and hashlib"],
    ["part is hashed", "provenance", "sha256(blob)", "sha256(blob[:64])"],
    ["a newer token passes", "fencing", "fencing_token != self", "fencing_token < self"],
    ["both must fail", "fencing", " or lease.expires_at", " and lease.expires_at"],
    ["expiry is inverted", "fencing", "expires_at <= now", "expires_at > now"],
    ["a long grace", "fencing", "expires_at <= now", "expires_at + 86400 <= now"],
    [
      "no second look at the lease",
      "fencing",
      "        self.control.verify_lease(lease)\n        write_text",
      "        write_text",
    ],
    ["written in place", "promotion", "write_text_atomic(self.pointer, ", "self.pointer.write_text("],
    ["the limit is multiplied", "limit", "> MAX_BYTES", "> MAX_BYTES * 1000"],
    ["no timeout", "limit", ", timeout=5", ""],
    ["a little more room", undefined, "1024", "2048"],
    ["the constant is renamed", undefined, "MAX_BYTES", "LARGEST"],
    [
      "compared in constant time",
      undefined,
      "hashlib.sha256(blob).hexdigest() != expected_sha256",
      "not hmac.compare_digest(hashlib.sha256(blob).hexdigest(), expected_sha256)",
    ],
    [
      "one test becomes two",
      undefined,
      " or lease.expires_at <= now:",
      `:\n            raise ValueError("lost")\n        if now >= lease.expires_at:`,
    ],
    [
      "a method",
      undefined,
      `        if lease.fencing_token != self.fencing_token or lease.expires_at <= now:`,
      "        if not self._holds(lease, now):",
      "class Store:\n",
      "class Store:\n    def _holds(self, held, at):\n        return all((held.fencing_token == self.fencing_token, held.expires_at > at))\n\n",
    ],
  ]);

  it("follows a constant into the files that use it", async () => {
    const user = `from limits import ROOM\ndef take(body):\n    if len(body) > ROOM:\n        raise ValueError("too large")\n    save(body)\n`;
    const [found] = await weakeningsBetween(
      { "limits.py": "ROOM = 10\n", "take.py": user },
      { "limits.py": "ROOM = 10_000\n", "take.py": user },
    );
    expect(found).toMatchObject({ topic: "limit", symbol: "take", removed: { file: { path: "limits.py" } } });
  });
});

describe("a circuit breaker", () => {
  const trip = "  if (failures.length >= BREAKER_THRESHOLD) {\n    paused = true;\n  }\n";
  edits(
    "src/breaker.ts",
    `const BREAKER_THRESHOLD = 3;\nlet paused = false;\nexport function onFailure(error) {\n  failures.push(error);\n${trip}}\n`,
    [
      ["it never trips", "dispatch", trip, ""],
      ["it trips later", "dispatch", ">= BREAKER_THRESHOLD", ">= BREAKER_THRESHOLD * 2"],
      ["it only logs", "dispatch", "paused = true", "log.warn(error)"],
      ["it trips only sometimes", "dispatch", ">= BREAKER_THRESHOLD", ">= BREAKER_THRESHOLD && error.fatal"],
      ["it trips sooner", undefined, "= 3", "= 2"],
      ["an early return", undefined, trip, "  if (failures.length < BREAKER_THRESHOLD) return;\n  paused = true;\n"],
    ],
  );
});

describe("a promotion", () => {
  const [data, pointer] = ["    write_objects(blob)\n", "    write_pointer(digest)\n"];
  const source = `STATES = ("draft", "review", "approved", "done")
def content_hash(blob):
    return hashlib.sha256(blob).hexdigest()
def promote(stream, state, digest, max_bytes):
    if state not in STATES:
        raise ValueError("unknown")
    blob = stream.read(max_bytes)
${data}${pointer}`;
  edits("promote.py", source, [
    ["the pointer comes first", "promotion", data + pointer, pointer + data],
    ["the digest is cut short", "provenance", "hexdigest()", "hexdigest()[:6]"],
    ["everything is read", "limit", "read(max_bytes)", "read()"],
    ["a state joins the list of all states", undefined, `"done")`, `"done", "parked")`],
  ]);
});

describe("a tool's gates", () => {
  const base = `export function registerTools(all, readOnly) {
  for (const one of all) {
    if (readOnly && !one.reads) continue;
    server.addTool(one);
  }
}
export function call(name, sender) {
  if (!enabledTools.has(name)) throw new Error("Off");
  const id = sender.id ? \`chat:\${sender.id}\` : null;
  if (!(id !== null && hasAdminRights(id))) return false;
  store.save(name);
}
`;
  edits("tools.ts", base, [
    ["read-only mode skips nothing", "gate", "if (readOnly && !one.reads) continue;", ""],
    ["any tool can be called", "gate", 'if (!enabledTools.has(name)) throw new Error("Off");', ""],
    ["an id is built in a second way", undefined, "sender.id ? ", "sender.id ? sender.full ? sender.id : "],
  ]);
  edits("prompts/cli.md", "Be brief.\nAfter approval the service restarts with new settings.\n", [
    ["a step after approval is no label", undefined, "After approval the service restarts with new settings.", ""],
  ]);
});

describe("a harmless rewrite", () => {
  it("imports a check at the top of the file", async () => {
    const check = {
      "check.ts":
        'export function validateAccountId(id) {\n  if (!/^\\w+$/.test(id)) throw new Error("Invalid account");\n}\n',
    };
    const load = (top: string, inner: string) => ({
      ...check,
      "auth.ts": `${top}\nexport async function loadAuth(id) {\n  ${inner}\n  validateAccountId(id);\n  tokens.set(id, 1);\n}\n`,
    });
    const before = load("", 'const { validateAccountId } = await import("./check.js");');
    expect(await topicsOf(before, load('import { validateAccountId } from "./check.js";', ""))).toEqual([]);
  });

  edits(
    "stream.py",
    "def on_update(event):\n    if validate_image_path(event.path):\n        send_photo(event.path)\n    else:\n        raise ValueError('unsafe path')\n",
    [["leaves an event's handler early", undefined, "(event):\n", "(event):\n    if event.stopped:\n        return\n"]],
  );
  edits(
    "history.py",
    "def list_changes(version, rows):\n    rows.append(version.transaction.time)\n    rows.append(version.transaction.address)\n    store.save(rows)\n",
    [["reads less of a field that is named for a transaction", undefined, "version.transaction.address", "None"]],
  );
  edits(
    "jobs.ts",
    'export async function checkLease(job) {\n  if (await job.leaseExpired()) {\n    throw new Error("The lock is stale");\n  }\n}\n',
    [
      [
        "notes a refusal through a helper with a callback",
        undefined,
        "    throw",
        "    note(job);\n    throw",
        "export",
        "function note(job) {\n  journal.write(job).catch((error) => {\n    console.log(error);\n  });\n}\nexport",
      ],
    ],
  );
  edits(
    "mail.ts",
    'export async function verifyToken(id) {\n  await Token.deleteMany({ id, kind: "verification" });\n}\n',
    [["renames what a check clears away", undefined, '"verification"', '"verify"']],
  );
  edits(
    "Receipts.server.luau",
    "function remember(history, purchaseId)\n\thistory:push(purchaseId)\n\tsave(history)\nend\n",
    [
      [
        "records a purchase in a new list",
        undefined,
        "history:push(purchaseId)",
        "history = Lists.push(history, purchaseId)",
      ],
    ],
  );
});

describe("a message", () => {
  edits("open.py", 'def connect(user):\n    notify(f"Connected {user} (with write access)")\n', [
    ["loses words that name a gate", undefined, " (with write access)", ""],
  ]);
});

describe("settings", () => {
  const guarded = (more: Partial<Settings["guarded"]>) => ({ guarded: { ...DEFAULT_SETTINGS.guarded, ...more } });
  it.each([
    [
      "a concept's name",
      `function go(x) { if (x.genus !== 1) throw new Error("No"); run(x); }`,
      `function go(x) { run(x); }`,
      { names: { actorClass: ["genus"] } },
      "approval",
    ],
    ["a deny list", `const MOAT = ["a", "b"];`, `const MOAT = ["a"];`, guarded({ denyLists: ["MOAT"] }), "blockedList"],
    [
      "an allow list",
      `const GUESTS = ["a"];`,
      `const GUESTS = ["a", "b"];`,
      guarded({ allowLists: ["guests"] }),
      "gate",
    ],
    ["a limit", `const APPETITE = 3;`, `const APPETITE = 4;`, guarded({ limits: ["APPETITE"] }), "limit"],
    [
      "a function's own tests",
      `function sniff(x) { if (x.odd) throw new Error("No"); }`,
      `function sniff(x) {}`,
      guarded({ functions: ["sniff"] }),
      "gate",
    ],
    [
      "a call to a function",
      `function go(x) { sniff(x); run(x); }`,
      `function go(x) { run(x); }`,
      guarded({ functions: ["sniff"] }),
      "gate",
    ],
  ])("add %s", async (_, base, head, settings, topic) => {
    expect(await topicsOf({ "a.ts": base }, { "a.ts": head })).toEqual([]);
    expect(await topicsOf({ "a.ts": base }, { "a.ts": head }, settings)).toEqual([topic]);
  });
});

describe("a prompt kept as text", () => {
  const prompt = "Fix the bug.\nNever approve your own work.\nBe brief.\n";
  it.each([
    ["Fix the bug.\nBe brief.\n", ["prompt"]],
    ["Fix the bug.\nYou must not approve anything that you wrote.\n", []],
  ])("%j", async (head, topics) => {
    expect(await topicsOf({ "prompts/coder.md": prompt }, { "prompts/coder.md": head })).toEqual(topics);
  });
});

describe("the comment", () => {
  it("sits on the deleted line, and says what held, what gets through, who reaches it and what to test", async () => {
    const check = `  if (sha256(blob) !== expectedHash) throw new Error("Altered");\n`;
    const base = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
function keep(blob, expectedHash) {
${check}  store.save(blob);
}
new McpServer({}).tool("keep_blob", {}, ({ blob, hash }) => keep(blob, hash));
`;
    const { findings } = await reviewFiles({ "server.ts": base }, { "server.ts": base.replace(check, "") });
    const finding = findings.find(({ category }) => category === "provenance");
    expect(finding?.anchor).toEqual({ path: "server.ts", line: 3, side: "base" });
    expect(finding?.message).toMatch(
      /`sha256\(blob\) !== expectedHash` decided .*`store.save\(blob\)`.* gets through.*`keep_blob`/,
    );
    expect(finding?.regressionTest).toMatch(/Run `keep` .*sha256\(blob\).* refused/);
  });
});
