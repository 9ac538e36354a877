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
export type Slot = number | string;
export const RECEIVER = "<receiver>";

/** `owner` is matched against what comes before the method in the call's name; a bare function has none. */
export type Row = readonly [kind: SinkKind, owner: RegExp, methods: string, ...slots: Slot[]];

const GLOBAL = /^$/;
const ANY = /(?:)/;
const FS = /^(?:graceful-)?fs(?:[./]promises|-extra)?$/;
const BROWSER = /^(?:playwright|patchright|puppeteer)\b|page$/;
const HTTP_CLIENT =
  /^(?:axios|got|got-scraping\.gotScraping|ky|superagent|needle|request|undici|https?|follow-redirects\.https?|requests|niquests|cloudscraper|httpx|aiohttp|urllib3|curl_cffi(?:\.requests)?)(?:\.(?:create|create_scraper|extend|\w*Client|\w*[sS]ession|PoolManager)(?:\(\))?)?$/;

export const ROWS: readonly Row[] = [
  ["shell", /^(?:child_process|shelljs)$/, "exec execSync", 0],
  ["shell", /^os$/, "system popen", 0],
  ["shell", /^subprocess$/, "getoutput getstatusoutput", 0],
  ["shell", /^asyncio(?:\.subprocess)?$/, "create_subprocess_shell", 0, "cmd"],
  ["shell", /^paramiko\./, "exec_command", 0, "command"],
  ["shell", /^node-ssh\b/, "execCommand", 0],
  ["shell", /^ssh2\.Client\b/, "exec", 0],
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
  ["read", /^(?:pandas|polars)$/, "read_csv read_excel read_parquet ExcelFile", 0],
  ["write", /^(?:pandas|polars)\b/, "to_csv to_excel to_parquet write_csv ExcelWriter", 0],
  ["read", /^cv2$/, "imread", 0],
  ["write", /^(?:cv2|matplotlib\.pyplot)$/, "imwrite savefig", 0],
  ["read", /^googleapiclient\.http$/, "MediaFileUpload", 0],
  ["read", /^mammoth$/, "extractRawText convertToHtml", "path"],
  ["read", /^exceljs\b.*\.(?:xlsx|csv)$/, "readFile", 0],
  ["write", /^exceljs\b.*\.(?:xlsx|csv)$/, "writeFile", 0],
  ["write", /^xlsx$/, "writeFile", 1],
  ["write", BROWSER, "screenshot pdf", "path"],
  ["write", /^urllib\.request$/, "urlretrieve", 1],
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
  [
    "request",
    /^(?:|ofetch|got-scraping)$/,
    "ofetch gotScraping request-promise isomorphic-fetch make-fetch-happen",
    0,
    "url",
  ],
  ["request", /^(?:trafilatura|feedparser)$/, "fetch_url parse", 0],
  ["request", /^markitdown\b/, "convert_uri convert_url", 0],
  ["request", /^jsdom\.JSDOM$/, "fromURL", 0],
  ["request", HTTP_CLIENT, "get post put patch delete head", 0, "url"],
  ["request", HTTP_CLIENT, "request stream", "url", 1, 0],
  ["request", /^\?.*(?:session|http_?client)$/i, "get post", 0, "url"],
  ["request", BROWSER, "goto", 0],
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
