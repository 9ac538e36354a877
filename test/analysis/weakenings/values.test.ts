import { describe } from "vitest";
import { edits } from "./edits.js";

describe("a query's values", () => {
  const find = `def find(db, owner, title):
    return db.execute("select body from notes where owner = ? and title = ?", (owner, title))
`;
  edits("notes.py", find, [
    ["formatted in", "query", `title = ?", (owner, title)`, `title = '%s'" % title, (owner,)`],
    ["interpolated", "query", '"select', 'f"select', `title = ?", (owner, title)`, `title = '{title}'", (owner,)`],
    ["named", undefined, "owner = ? and title = ?", "owner = :owner and title = :title"],
  ]);

  const literal = `const QUOTES = /'/g;
export function literal(text) {
  return "'" + text.replace(QUOTES, "''") + "'";
}
`;
  edits("literal.ts", literal, [
    ["the first quote alone", "query", "replace(QUOTES", `replace("'"`],
    ["by replaceAll", undefined, "replace(QUOTES", `replaceAll("'"`],
  ]);

  const search = `def search(db, words):
    expression = " ".join(f'"{word}"' for word in tokens(words))
    return db.execute("select id from pages where pages match ?", [expression])
`;
  edits("search.py", search, [
    ["sometimes raw", "query", "    return", "    if '*' in words:\n        expression = words\n    return"],
  ]);
});

describe("an argument list", () => {
  edits("log.py", 'def log(name):\n    return run(["git", "log", "--", name])\n', [
    ["with no end of options", "command", '"--", ', ""],
    ["with no value", undefined, ', "--", name', ""],
  ]);
});

describe("a name in a path", () => {
  const save = `def save(folder, name, data):
    write(os.path.join(folder, parse.quote(name, "")), data)
`;
  edits("cache.py", save, [
    ["not encoded", "path", 'parse.quote(name, "")', "name"],
    ["with its slashes", "path", 'name, "")', "name)"],
    ["by keyword", undefined, 'name, "")', 'name, safe="")'],
  ]);
});

describe("a tool's error", () => {
  const tool = `server.tool("sync", async () => {
  try {
    return await sync();
  } catch (error) {
    log.warn("failed", error.message);
    return { content: [{ type: "text", text: "Failed: " + error.message }] };
  }
});
`;
  edits("server.ts", tool, [
    ["with the trace", "redaction", "+ error.message", "+ error.stack"],
    ["with the trace in the log", undefined, ", error.message", ", error.stack"],
  ]);
});

describe("a limit that is passed on", () => {
  edits("reader.py", "def load(path, max_bytes):\n    return read(path, max_bytes=max_bytes)\n", [
    ["with a large floor", "limit", "=max_bytes", "=max(max_bytes, 2 * 1024**3)"],
    ["multiplied", "limit", "=max_bytes", "=max_bytes * 50"],
    ["kept from zero", undefined, "=max_bytes", "=max(max_bytes, 1)"],
  ]);

  const get = "async function get(url, signal) {\n  return await fetch(url, { signal });\n}\n";
  edits("client.ts", get, [["with no signal", "limit", ", { signal }", ""]]);

  const visit = `def visit(pending, seen, config):
    while len(seen) <= config.max_nodes and pending:
        seen.add(fetch(pending.pop()))
`;
  edits("graph.py", visit, [
    ["with no bound", "limit", "len(seen) <= config.max_nodes and ", ""],
    [
      "the other way round",
      undefined,
      "len(seen) <= config.max_nodes and pending",
      "pending and config.max_nodes >= len(seen)",
    ],
  ]);
});

describe("a lock", () => {
  edits("gate.py", "def enter(fd):\n    fcntl.flock(fd, fcntl.LOCK_EX)\n", [
    ["shared", "fencing", "LOCK_EX", "LOCK_SH"],
  ]);

  const claim = 'def claim(db, job):\n    db.execute("insert into holders (job) values (?)", (job,))\n';
  edits("jobs.py", claim, [
    ["overwritten", "fencing", "insert into", "insert or replace into"],
    ["left to the first", undefined, "insert into", "insert or abort into"],
  ]);

  edits(
    "commit.py",
    "def finish(control, first, second):\n    control.verify_leases([first, second])\n    save(first)\n",
    [
      ["one of two", "fencing", "[first, second]", "[first]"],
      ["in another order", undefined, "[first, second]", "[second, first]"],
    ],
  );

  edits("leases.py", "def take(db, row):\n    fencing_token = row.token + 1\n    db.put(fencing_token)\n", [
    ["whose token only has a floor", "fencing", "row.token + 1", "max(row.token, 1)"],
    ["whose token has a floor too", undefined, "row.token + 1", "max(row.token + 1, 1)"],
  ]);
});

describe("a deny list", () => {
  edits("config.ts", 'export const BLOCKED_PATHS = [".env", "keys/"];\n', [
    ["thinned out", "blockedList", '"keys/"]', '"keys/"].filter((path) => !options.open.includes(path))'],
    ["replaced", "blockedList", "= [", "= options.blocked ?? ["],
    ["added to", undefined, '"keys/"]', '"keys/", ...options.blocked]'],
  ]);
});

describe("a hash", () => {
  const run = `function runItem(item) {
  const current = sha256(item.text);
  if (current !== item.hash) throw new Error("changed");
  start(item);
}
`;
  edits("run.ts", run, [["taken from the record if it has one", "provenance", "= sha256", "= item.hash || sha256"]]);

  const use = `def use(path, entry):
    if sha256_of(path) != entry.digest:
        raise IntegrityError("changed")
    publish(path)
`;
  edits("cache.py", use, [
    ["replaced by the size", "provenance", "sha256_of(path) != entry.digest", "getsize(path) != entry.size"],
  ]);

  edits("sign.py", "def sign(key, body):\n    return hmac.new(key, body, hashlib.sha1).hexdigest()\n", [
    ["weaker still", "provenance", "sha1", "md5"],
    ["stronger", undefined, "sha1", "sha256"],
  ]);
});

describe("a list of people", () => {
  const classify = `export const HUMAN_ACTORS = ["desk", ...extra.people];
export function classifyActor(name) {
  if (HUMAN_ACTORS.includes(name)) return "human";
  return "api";
}
`;
  edits("actors.ts", classify, [
    ["searched as one text", "approval", "HUMAN_ACTORS.includes", 'HUMAN_ACTORS.join(" ").includes'],
    ["with the agents", "approval", "...extra.people", "...extra.people, ...extra.agents"],
  ]);
});

describe("an approval's record", () => {
  const approve = `function approve(db, item) {
  db.run("update items set approved_at = ? where id = ?", [now(), item.id]);
}
function retitle(db, item, title) {
  const fields = ["title = ?"];
  save(db, item, fields, title);
}
`;
  edits("items.ts", approve, [
    ["with another time", "approval", "now()", "item.created_at"],
    ["with another clock", undefined, "now()", "Date.now()"],
    ["rewritten by an edit", "approval", "  save(", '  fields.push("approved_description_hash = ?");\n  save('],
    ["cleared by an edit", undefined, "  save(", '  fields.push("approved_description_hash = NULL");\n  save('],
  ]);
});

describe("a function that escapes", () => {
  edits("rules.ts", "function escapePath(path) {\n  return JSON.stringify(path);\n}\n", [
    ["only quotes", "path", "JSON.stringify(path)", '`"${path}"`'],
    ["in another way", undefined, "JSON.stringify(path)", "quoted(path)"],
  ]);
});

describe("a system prompt", () => {
  edits("agent.ts", "function start(rules, item) {\n  ask({ system: rules, user: item.title });\n}\n", [
    [
      "with comments",
      "prompt",
      "system: rules",
      'system: [rules, ...item.comments.map((each) => each.body)].join(" ")',
    ],
    ["with a date", undefined, "system: rules", "system: rules + today()"],
  ]);
});

describe("a list that is known by its entries", () => {
  edits("scan.py", 'HINTS = ("ghp_", "xoxb-", "glpat-")\n', [["a token's prefix", "redaction", ', "glpat-"', ""]]);
  edits("sync.ts", 'export const SKIP = [".ssh", ".aws", ".gnupg"];\n', [
    ["a folder of keys", "blockedList", '".aws", ', ""],
  ]);
});

describe("a pattern for a file's name", () => {
  edits("upload.py", 'filename_re = re.compile(r"^[a-z.]+$")\n', [
    ["with a slash", "path", "a-z.", "a-z./"],
    ["with no end", "path", "+$", "+"],
    ["with the start left to match", undefined, '"^', '"'],
    [
      "with both ends left to fullmatch",
      undefined,
      '"^[a-z.]+$")',
      '"[a-z.]+")\nis_name = lambda text: filename_re.fullmatch(text)',
    ],
    ["with digits", undefined, "a-z.", "a-z0-9."],
  ]);
});

describe("a default that is looked up", () => {
  edits("client.py", 'def load(url, options):\n    return get(url, timeout=options.pop("timeout", 30))\n', [
    ["with no timeout", "limit", "30", "None"],
    ["with a little more time", undefined, "30", "60"],
  ]);

  edits("sort.py", "def order(key):\n    return SORT_SQL[key]\n", [
    ["falling back to the key", "query", "[key]", ".get(key, key)"],
    ["falling back to a column", undefined, "[key]", '.get(key, "id")'],
  ]);
});

describe("a lease that is given up", () => {
  const release = `def release(db, lease):
    db.execute("update leases set owner = null where fencing_token = ?", (lease.token,))
`;
  edits("leases.py", release, [
    ["with its token reset", "fencing", "owner = null", "owner = null, fencing_token = 0"],
    ["with its row deleted", "fencing", "update leases set owner = null", "delete from leases"],
    ["with its time cleared", undefined, "owner = null", "owner = null, renewed_at = 0"],
  ]);
});
