import { libraryCalls } from "../../src/analysis/flow/events.js";
import { fieldOf } from "../../src/analysis/flow/resolve.js";
import type { Call, Run } from "../../src/analysis/flow/run.js";
import type { Value } from "../../src/analysis/flow/values.js";
import { memoized } from "../../src/analysis/memoized.js";

/** The dangerous calls of each library. */

export type SinkKind =
  | "shell"
  | "process"
  | "applescript"
  | "read"
  | "write"
  | "query"
  | "request"
  | "code"
  | "object-stream"
  | "yaml"
  | "xml"
  | "extract";

/** Where the dangerous value is: at a position, under a keyword or option, or before the dot. */
type Slot = number | string;
const RECEIVER = "<receiver>";

/** `owner` is matched against what comes before the method in the call's name; a bare function has none. */
type Row = readonly [kind: SinkKind, owner: RegExp, methods: string, ...slots: Slot[]];

const GLOBAL = /^$/;
const ANY = /(?:)/;
const FS = /^(?:graceful-)?fs(?:[./]promises|-extra)?$/;
const HTTP_CLIENT =
  /^(?:axios|got|ky|superagent|needle|undici|https?|requests|httpx|aiohttp|urllib3|curl_cffi\.requests)(?:\.(?:create|extend|\w*Client|\w*[sS]ession|PoolManager)(?:\(\))?)?$/;

const ROWS: readonly Row[] = [
  ["shell", /^(?:child_process|shelljs)$/, "exec execSync", 0],
  ["shell", /^os$/, "system popen", 0],
  ["shell", /^subprocess$/, "getoutput getstatusoutput", 0],
  ["shell", /^asyncio(?:\.subprocess)?$/, "create_subprocess_shell", 0, "cmd"],
  ["shell", /^paramiko\./, "exec_command", 0, "command"],
  ["process", /^child_process$/, "execFile execFileSync spawn spawnSync", 0],
  ["process", /^(?:execa)?$/, "execa execaSync execaCommand execaCommandSync cross-spawn", 0],
  ["process", /^(?:Bun|node-pty|pexpect)$/, "spawn spawnSync", 0],
  ["process", /^subprocess$/, "run call check_call check_output Popen", 0, "args"],
  ["process", /^(?:asyncio(?:\.subprocess)?|anyio)$/, "create_subprocess_exec run_process open_process", 0],

  ["applescript", /^run-applescript$/, "runAppleScript runAppleScriptSync", 0],

  ["read", FS, "readFile readFileSync createReadStream readdir readdirSync opendir open openSync readJson", 0],
  ["read", FS, "copyFile copyFileSync cp cpSync copy", 0],
  ["write", FS, "writeFile writeFileSync appendFile appendFileSync createWriteStream outputFile writeJson", 0],
  ["write", FS, "unlink unlinkSync rm rmSync rmdir rmdirSync remove emptyDir truncate chmod rename renameSync move", 0],
  ["write", FS, "copyFile copyFileSync cp cpSync copy rename renameSync move symlink symlinkSync", 1],
  ["read", /^Bun$/, "file", 0],
  ["write", /^Bun$/, "write", 0],
  ["read", /^(?:|io|codecs|aiofiles|os|gzip)$/, "open", 0, "file"],
  ["read", /^os$/, "listdir scandir walk", 0],
  ["write", /^os$/, "remove unlink rmdir rename replace chmod", 0],
  ["read", /^shutil$/, "copy copy2 copyfile copytree", 0],
  ["write", /^shutil$/, "rmtree move", 0],
  ["write", /^(?:shutil|os)$/, "copy copy2 copyfile copytree move rename replace", 1],
  ["read", ANY, "read_text read_bytes iterdir rglob open", RECEIVER],
  ["write", ANY, "write_text write_bytes unlink rmdir touch", RECEIVER],
  ["read", /^(?:flask|(?:fastapi|starlette)\.responses)$/, "send_file FileResponse", 0, "path"],
  ["read", /(?:^|[?.])(?:res|response|reply)$/, "sendFile download", 0],
  [
    "read",
    /^(?:openpyxl|docx|pptx|PIL\.Image|fitz|pdfplumber|pypdf|PyPDF2|xlsx)$/,
    "load_workbook Document Presentation open PdfReader readFile",
    0,
    "filename",
  ],
  ["write", /^(?:openpyxl|docx|pptx|PIL|fitz|sharp)\b.*\(\)$/, "save toFile", 0],
  ["read", /^git$/, "Repo", 0],
  ["read", /^git\.Repo\b.*\.index$/, "add", 0],

  [
    "query",
    ANY,
    "execute executemany executescript exec_driver_sql execute_query execute_sql executeQuery executeSQL executeSql",
    0,
    "query",
  ],
  ["query", ANY, "query query_raw exec prepare run all get each raw unsafe sql $queryRawUnsafe $executeRawUnsafe", 0],
  ["query", ANY, "fetch fetchrow fetchval fetch_all fetch_one jql cql read_sql read_sql_query command", 0],
  ["query", /^(?:sqlalchemy(?:\.sql)?|neo4j|psycopg2?\.sql)$/, "text Query SQL", 0],

  ["request", /^(?:|globalThis|undici)$/, "fetch node-fetch cross-fetch axios got ky", 0, "url"],
  ["request", HTTP_CLIENT, "get post put patch delete head", 0, "url"],
  ["request", HTTP_CLIENT, "request stream", "url", 1, 0],
  ["request", /^\?.*(?:session|http_?client)$/i, "get post", 0, "url"],
  ["request", /^(?:playwright|puppeteer)\b|page$/, "goto", 0],
  [
    "request",
    /^(?:axios|got|ky|httpx|aiohttp)$/,
    "create extend Client AsyncClient ClientSession",
    "baseURL",
    "prefixUrl",
    "base_url",
  ],
  ["request", /^urllib\.request$/, "urlopen urlretrieve", 0, "url"],

  ["code", GLOBAL, "eval exec", 0],
  ["code", GLOBAL, "Function", -1],
  ["code", /^vm$/, "runInContext runInNewContext runInThisContext Script compileFunction", 0],
  ["code", /^sympy\b/, "sympify parse_expr", 0],
  ["code", /^(?:pandas|numexpr)$/, "eval evaluate", 0],
  ["code", /^(?:jinja2(?:\.Environment\(\))?|flask|mako\.template)$/, "Template from_string render_template_string", 0],
  ["code", /^(?:ejs|pug)$/, "render compile", 0],
  ["object-stream", /^(?:pickle|_pickle|cPickle|dill|cloudpickle|marshal|joblib)$/, "load loads", 0],
  ["object-stream", /^(?:jsonpickle|node-serialize|pandas)$/, "decode unserialize read_pickle", 0],
  ["yaml", /^yaml$/, "load load_all unsafe_load unsafe_load_all", 0, "stream"],
  ["xml", /^(?:lxml\.etree|libxmljs2?)$/, "fromstring XML parse parseXml parseXmlString", 0],

  ["extract", /^(?:tarfile|zipfile)\b|^\?.*(?:tar|tf)\w*$/i, "extractall extract", RECEIVER],
  ["extract", /^shutil$/, "unpack_archive", 0],
  ["extract", /^adm-zip\b/, "extractAllTo extractAllToAsync", RECEIVER],
  ["extract", /^tar$/, "x extract", "file"],
];

const ROWS_BY_METHOD = new Map<string, Row[]>();
for (const row of ROWS)
  for (const method of row[2].split(" ")) ROWS_BY_METHOD.set(method, [...(ROWS_BY_METHOD.get(method) ?? []), row]);

export interface Sink {
  readonly kind: SinkKind;
  readonly call: Call;
  readonly value: Value;
}

/** A keyword argument, or a field of an options object. */
export function optionOf({ args, named }: Call, name: string): Value | undefined {
  return named?.get(name) ?? args.map((arg) => (arg.kind === "object" ? fieldOf(arg, name) : undefined)).find(Boolean);
}

function valueIn(call: Call, slot: Slot): Value | undefined {
  if (slot === RECEIVER) return call.receiver;
  if (typeof slot === "string") return optionOf(call, slot);
  const value = call.args.at(slot);
  // An options object holds the dangerous value in one of its fields, if at all.
  return value?.kind === "object" && value.cells && value.items.length === 0 ? undefined : value;
}

export function sinksAt(call: Call): Sink[] {
  const rows = call.targets.length === 0 ? ROWS_BY_METHOD.get(call.method) : undefined;
  const owner = rows && call.name.slice(0, Math.max(0, call.name.length - call.method.length - 1));
  return (rows ?? []).flatMap(([kind, owners, , ...slots]) => {
    const known = owners.test(call.name.startsWith("?") ? owner || "?" : (owner ?? ""));
    const value = known ? slots.map((slot) => valueIn(call, slot)).find(Boolean) : undefined;
    return value ? [{ kind, call, value }] : [];
  });
}

const sinksOfRuns = memoized((runs: readonly Run[]) =>
  runs.flatMap((run) => libraryCalls(run).filter(({ method }) => ROWS_BY_METHOD.has(method))).flatMap(sinksAt),
);

export function sinksIn(runs: readonly Run[], ...kinds: SinkKind[]): Sink[] {
  return sinksOfRuns(runs).filter(({ kind }) => kinds.includes(kind));
}
