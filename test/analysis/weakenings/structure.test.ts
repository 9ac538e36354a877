import { describe } from "vitest";
import { edits } from "./edits.js";

describe("the reach of a transaction", () => {
  const move = `def move(db, key):
    with db.transaction():
        db.execute("update parcels set shelf = 2 where key = ?", (key,))
        db.execute("insert into moves (key) values (?)", (key,))
        notify(key)
`;
  edits("store.py", move, [
    [
      "a write leaves it",
      "promotion",
      '        db.execute("insert',
      '    db.execute("insert',
      "        notify",
      "    notify",
    ],
    ["a notice leaves it", undefined, "        notify", "    notify"],
  ]);

  const callback = `function move(db, key) {
  db.transaction(() => {
    db.run("update parcels set shelf = 2 where key = ?", key);
    db.run("insert into moves (key) values (?)", key);
  });
}
`;
  edits("store.ts", callback, [
    [
      "a write leaves its callback",
      "promotion",
      '    db.run("insert',
      '  });\n  db.run("insert',
      "key);\n  });\n}",
      "key);\n}",
    ],
  ]);
});

describe("a promotion", () => {
  const stage = `def stage(folder, marker_path, body):
    write_bytes(folder / "body", body)
    write_bytes(marker_path, b"done")
`;
  const [, first = "", second = ""] = stage.split("\n");
  edits("stage.py", stage, [
    ["marked before it is written", "promotion", `${first}\n${second}`, `${second}\n${first}`],
  ]);

  const promote = `def promote(job):
    try:
        swap(job)
    except OSError:
        raise
`;
  edits("release.py", promote, [
    [
      "whose staging goes on failure",
      "promotion",
      "        raise",
      "        shutil.rmtree(job.staging)\n        raise",
    ],
    ["whose staging goes on success", undefined, "        raise\n", "        raise\n    shutil.rmtree(job.staging)\n"],
  ]);
});

describe("a filter", () => {
  const filter = `  return items.filter((item) => {
    if (sha256(item.description) !== item.approved_description_hash) return false;
    return true;
  });`;
  const loop = (skip: string) => `  const kept = [];
  for (const item of items) {
    if (sha256(item.description) !== item.approved_description_hash) ${skip};
    kept.push(item);
  }
  return kept;`;
  const around = (body: string) => `function getDispatchableItems(items) {\n${body}\n}\n`;
  edits("queue.ts", around(filter), [
    ["written as a loop", undefined, filter, loop("continue")],
    ["written as a loop that only warns", "dispatch", filter, loop('log.warn("changed")')],
  ]);
  edits("queue.ts", around(loop("continue")), [["written back as a filter", undefined, loop("continue"), filter]]);
});

describe("a test of a name", () => {
  const show = `function show(name) {
  if (name.includes("..") || name.includes("/")) throw new Error("bad name");
  return readFile(name);
}
`;
  const test = 'name.includes("..") || name.includes("/")';
  edits("files.ts", show, [
    ["as one pattern", undefined, test, String.raw`/\.\.|\//.test(name)`],
    ["as a pattern that forgets the dots", "path", test, String.raw`/\//.test(name)`],
  ]);

  const create = "function create(name) {\n  assert(/^\\w+$/.test(name));\n  save(name);\n}\n";
  edits("queues.ts", create, [
    ["with no end", "gate", "+$/", "+/"],
    ["with more letters", undefined, "\\w+", "[\\w-]+"],
  ]);

  const get = `def get(address):
    if not address.is_global:
        raise Denied("private")
    fetch(address)
`;
  edits("net.py", get, [["for loopback alone", "request", "not address.is_global", "address.is_loopback"]]);
});

describe("a check's refusal", () => {
  const read = "async function read(path) {\n  await validatePath(path);\n  return readFile(path);\n}\n";
  edits("files.ts", read, [
    ["swallowed by a promise's handler", "path", "validatePath(path)", "validatePath(path).catch(() => {})"],
    ["logged by it", "path", "validatePath(path)", "validatePath(path).catch(console.error)"],
    ["thrown again by it", undefined, "validatePath(path)", "validatePath(path).catch((error) => { throw error; })"],
  ]);

  const unsign = `def unsign(signed):
    if b":" not in signed:
        raise ValueError("no separator")
    body, mark = signed.rsplit(b":", 1)
    if not compare_digest(mark, sign(body)):
        raise ValueError("mismatch")
    return body
`;
  edits("wire.py", unsign, [
    ["turned into the input itself", "provenance", 'raise ValueError("no separator")', "return signed"],
  ]);
});

describe("a step under a condition", () => {
  const parse = `def parse(data, command):
    if supported():
        command = ["bwrap", *command]
    return run(command, input=data)
`;
  edits("pdf.py", parse, [
    ["a sandbox for large inputs alone", "parser", "if supported()", "if len(data) > 4096 and supported()"],
  ]);

  const save = `def save(handle, data, quick):
    handle.write(data)
    if not quick:
        os.fsync(handle)
`;
  edits("disk.py", save, [["inverted", "promotion", "if not quick", "if quick"]]);

  const trip = `function recordFailure(failures) {
  if (failures.length >= CIRCUIT_BREAKER_THRESHOLD) {
    state.broken = true;
    state.paused = true;
  }
}
`;
  edits("breaker.ts", trip, [["a breaker that no longer pauses", "dispatch", "    state.paused = true;\n", ""]]);
});

describe("a promise for an answer", () => {
  const open = `async function connect(policy, host) {
  const allowed = await policy.filter(host, 443);
  if (!allowed) throw new Error("no");
  send(host);
}
`;
  edits("proxy.ts", open, [
    ["taken for the answer", "gate", "await ", ""],
    ["awaited later", undefined, "await policy", "policy", "!allowed", "!(await allowed)"],
  ]);

  const ready = "function getDispatchableItems(items) {\n  return items.filter((item) => !item.locked_by);\n}\n";
  edits("queue.ts", ready, [["from a filter's callback", "dispatch", "filter((item)", "filter(async (item)"]]);
});

describe("a helper that vets a path", () => {
  const notes = `function locate(name) {
  const full = resolve(ROOT, name);
  if (relative(ROOT, full).startsWith("..")) throw new Error("outside the root");
  return full;
}
function store(name, text) {
  const full = locate(name);
  writeFile(full, text);
}
`;
  edits("notes.ts", notes, [
    ["passed by", "path", "= locate(name)", "= join(ROOT, name)"],
    [
      "left early",
      "path",
      "  const full = resolve",
      '  if (name.startsWith("/")) return resolve(name);\n  const full = resolve',
    ],
    [
      "with a cache",
      undefined,
      "  const full = resolve",
      "  if (known.has(name)) return known.get(name);\n  const full = resolve",
    ],
  ]);
});

describe("a breaker's count", () => {
  const trip = `function recordFailure(failures, id) {
  if (failures.length >= CIRCUIT_BREAKER_THRESHOLD) state.paused = true;
}
`;
  edits("breaker.ts", trip, [
    ["of one item alone", "dispatch", "failures.length", "failures.filter((each) => each.id === id).length"],
    ["of the recent ones", undefined, "failures.length", "failures.filter((each) => each.at > since).length"],
  ]);
});

describe("what only looks like a defence", () => {
  const load = `function start(name) {
  const settings = parse(path.resolve(name));
  if (settings.verbose) show(settings);
}
`;
  edits("start.ts", load, [["a test of what a path holds", undefined, "path.resolve(name)", "name"]]);

  const probe = "function ready() {\n  report(hasSeccompSupport(), version());\n  save();\n}\n";
  edits("probe.ts", probe, [["a question about a sandbox", undefined, "hasSeccompSupport(), ", ""]]);
});

describe("a download", () => {
  const [check, move] = ["    hash_matches(part, known, strict=True)\n", "    shutil.move(part, target)\n"];
  edits("get.py", `def keep(part, target, known, tries):\n${check}${move}`, [
    ["kept before it is checked", "provenance", check + move, move + check],
    ["checked only at first", "provenance", "strict=True", "strict=tries < 2"],
  ]);

  const matches = `def hash_matches(path, known, strict):
    same = sha256_of(path) == known
    if strict and not same:
        raise ValueError("The hash does not match")
    return same
`;
  edits("hashes.py", matches, [["whose mismatch is only logged", "provenance", "raise ValueError", "warnings.warn"]]);

  const admit = `def admit(package):
    state = State.NEW
    if sha256(package.data) != package.digest:
        state = State.QUARANTINED
        note(package)
    return record(package, state)
`;
  edits("catalog.py", admit, [["no longer quarantined", "provenance", "        state = State.QUARANTINED\n", ""]]);
});

describe("the parts of a path", () => {
  const test = 'any(part in {".", ".."} for part in path.parts)';
  edits(
    "paths.py",
    `def load(path):\n    if ${test}:\n        raise Escape("outside the root")\n    return open(path)\n`,
    [
      ["tested by intersection", undefined, test, '{".", ".."} & set(path.parts)'],
      ["tested by a smaller one", "path", test, '{"."} & set(path.parts)'],
    ],
  );
});

describe("a scan of each file", () => {
  const pack = `def pack(files, scanner, redact):
    for file in files:
        if file.is_symlink():
            raise Unsafe("symlink")
        if redact and scanner.scan(file).found:
            report["redacted"].append(file)
            continue
        store(file)
`;
  edits("backup.py", pack, [
    [
      "with some files left out",
      undefined,
      "        if redact",
      "        if file.name == 'cache':\n            continue\n        if redact",
    ],
  ]);
});
