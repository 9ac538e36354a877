import { describe, expect, it } from "vitest";
import { reviewFiles, scanFiles } from "../../support/run.js";
import { expectCase, servers, type Case } from "./support.js";

describe("queries", () => {
  it.each<Case>([
    ["ts", "db.query(`SELECT * FROM t ORDER BY ${value}`)", /^high.*pasted into a query/],
    ["ts", "db.query(['SELECT *', 'FROM t', `WHERE a = '${value}'`].join(' '))", /single quotes/],
    ["ts", "db.query(`SELECT * FROM t WHERE a = '${value.replace(/'/g, \"''\")}'`)"],
    ["ts", "db.query(`SELECT * FROM t WHERE a = ${value.replace(/'/g, \"''\")}`)", /^high/],
    ["ts", "db.query(`SELECT * FROM t WHERE a IN (${value.split(',').map(() => '?').join()})`)"],
    ["ts", "db.sql`SELECT * FROM t WHERE a = ${value}`"],
    ["ts", "cache.get(`select one of ${value}`.length)"],
    ["ts", "search.query(value)"],
    ["ts", "new (require('better-sqlite3'))('a.db').prepare('SELECT * FROM t WHERE id = ?').get(value)"],
    ["ts", "new (require('better-sqlite3'))('a.db').prepare(value).all()", /^high.*run as a query/],
    ["py", "import sqlalchemy.orm\nsqlalchemy.orm.Session().get(value)"],
    [
      "py",
      "db.execute('SELECT 1 FROM sqlite_master WHERE name = ?', [value])\nif db.fetchone(): db.execute(f'PRAGMA table_info({value})')",
    ],
    [
      "py",
      "db.execute('SELECT 1 FROM sqlite_master WHERE name = ?', [value])\ndb.execute(f'PRAGMA table_info({value})')",
      /^high/,
    ],
    ["py", "driver.execute_query(f'MATCH (n:`{value}`) RETURN n')", /backticks/],
    ["py", "cursor.execute('SELECT * FROM t WHERE a = %s', (value,))"],
    ["py", "cursor.execute('SELECT * FROM t WHERE a = %s' % value)", /^high/],
    ["py", "if not value.isidentifier(): return\ncursor.execute(f'DESCRIBE {value}')"],
  ])("%s: %s", expectCase);
});

describe("requests", () => {
  const LOOKUP = "if ipaddress.ip_address(socket.gethostbyname(urlparse(value).hostname)).is_private: return\n";

  it.each<Case>([
    ["ts", "fetch(value)", /^high.*picks the host/],
    ["ts", "axios({ url: `https://${value}/status` })", /^high/],
    ["ts", "fetch(`https://api.example.com/items/${value}`)"],
    ["ts", "fetch(`${ROOT}/items/${value}`)"],
    ["ts", "fetch(new URL(`/items/${value}`, ROOT))"],
    ["ts", "axios.create({ baseURL: ROOT }).get('/items', { params: { value } })"],
    ["ts", "if (isPrivate(value)) return; fetch(value)", /^high.*whole URL/],
    ["ts", "if (new URL(value).hostname === 'localhost') return; fetch(value)", /^medium.*spelling/],
    ["ts", "if (new URL(value).protocol !== 'https:') return; fetch(value)", /^high/],
    ["ts", "if (!value.startsWith('https://example.com')) return; fetch(value)", /^high/],
    ["ts", "if (!value.startsWith('https://example.com/')) return; fetch(value)"],
    ["ts", "if (!new URL(value).hostname.endsWith('.example.com')) return; fetch(value)"],
    ["ts", "const { next } = await (await fetch(ROOT + value)).json(); fetch(next)"],
    ["py", "with httpx.Client() as client:\n    client.get(value)", /^high/],
    ["py", `${LOOKUP}requests.get(value)`, /first hop/],
    ["py", `${LOOKUP}requests.get(value, allow_redirects=False)`],
    ["py", `${LOOKUP}httpx.get(value)`],
  ])("%s: %s", expectCase);
});

describe("evaluators and parsers", () => {
  it.each<Case>([
    ["ts", "vm.runInNewContext(value, {})", /no sandbox/],
    ["ts", "/a/.exec(value)"],
    ["py", "sympy.sympify(value)", /^critical/],
    ["py", "if not all(c in '0123456789+-*/(). ' for c in value): return\neval(value)"],
    ["py", "if not set(value) <= set('0123456789+-*/(). '): return\neval(value)"],
    ["py", "pickle.loads(value.encode())", /^critical/],
    ["py", "yaml.load(value, Loader=yaml.SafeLoader)"],
    ["py", "etree.fromstring(value, etree.XMLParser(resolve_entities=True))", /external entities/],
    ["py", "etree.fromstring(value, etree.XMLParser(resolve_entities=False))"],
  ])("%s: %s", expectCase);
});

describe("content from elsewhere", () => {
  it.each<Case>([
    ["ts", "const { tag } = await (await fetch(ROOT)).json(); exec(`git checkout ${tag}`)", /^medium.*fetched `tag`/],
    ["ts", "const { data } = await octokit.rest.pulls.get({}); exec(`git fetch ${data.head.ref}`)", /^critical.*`ref`/],
    ["ts", "const name = await fs.readFile(path.join(ROOT, path.basename(value))); exec(`ls ${name}`)"],
  ])("%s: %s", expectCase);
});

it("files a sink from the settings under its own category", async () => {
  const sinks = [{ function: "lookUp", category: "ssrf" }];
  const { findings } = await scanFiles(servers.ts("lookUp(value)"), { models: { sources: [], validators: [], sinks } });
  expect(findings.map(({ rule, category }) => [rule, category])).toEqual([["injection/custom-sink", "ssrf"]]);
});

it("takes no regular expression for a database", async () => {
  const body = "const WORD = /^\\w+/; return WORD.exec(sql);";
  expect((await scanFiles(servers.ts(body, { argument: "sql" }))).findings).toEqual([]);
});

it("asks once about a query tool whose name is not known, however its helpers change", async () => {
  const server = (body: string) => ({
    "server.ts": `const first = (sql) => db.query(sql);\nconst second = (sql) => db.execute(sql);
      server.tool(nameFor(source), { sql: z.string() }, ({ sql }) => { ${body} });`,
  });
  expect((await reviewFiles({}, server("first(sql); second(sql);"))).findings).toHaveLength(1);
  expect((await reviewFiles(server("first(sql);"), server("second(sql);"))).findings).toEqual([]);
});

it.each([
  ["", "high"],
  ["validateStatement(sql);", "medium"],
])("a new tool that runs its caller's SQL after %j is %s", async (check, severity) => {
  const tool = servers.ts(`${check} return db.query(sql);`, { tool: "run_query", argument: "sql" });
  expect((await reviewFiles({}, tool)).findings).toMatchObject([{ rule: "injection/sql-injection", severity }]);
});
