import { nameOf } from "../../flow/resolve.js";
import { ADDRESS, BROWSER, type Row } from "./row.js";

const LIBRARIES = [
  "axios redaxios got got\\.got got-scraping\\.gotScraping ky ky-universal superagent needle request request-promise(?:-native)? undici",
  "https? follow-redirects\\.https? @nestjs/axios\\.HttpService @actions/http-client",
  "requests requests_cache requests_html grequests niquests cloudscraper http(?:x|core|lib)\\d* aiohttp aiohttp_retry urllib3",
  "curl_cffi(?:\\.requests)? treq asks primp tls_client hishel",
].flatMap((line) => line.split(" "));

/** The library itself, or a client that it makes. */
const HTTP_CLIENT = new RegExp(
  `^(?:${LIBRARIES.join("|")})(?:\\.default|\\.sessions)?(?:\\.(?:create|create_scraper|extend|agent|defaults|Axios|Http|axiosRef|\\w*Client|\\w*[sS]ession|\\w+Manager))?(?:\\(\\))?(?:\\.axiosRef)?$`,
);

export const REQUESTS: readonly Row[] = [
  [
    "request",
    /^(?:|globalThis|global|window|undici|node-fetch(?:-native)?|cross-fetch|@whatwg-node\/fetch)$/,
    "fetch node-fetch cross-fetch axios got ky",
    0,
    "url",
  ],
  [
    "request",
    /^(?:|ofetch|got-scraping)$/,
    "ofetch $fetch gotScraping request-promise isomorphic-fetch isomorphic-unfetch make-fetch-happen",
    0,
    "url",
  ],
  ["request", /^$/, "wretch phin superagent request request-promise-native", "url", "uri", 0],
  ["request", /^$/, "needle", 1],
  ["request", /^(?:axios|got|ky|ofetch(?:\.ofetch)?)$/, "create() extend()", 0, "url"],
  [
    "request",
    HTTP_CLIENT,
    "get post put patch delete head options postForm putForm patchForm ws_connect",
    0,
    "url",
    "uri",
    "hostname",
    "host",
  ],
  ["request", HTTP_CLIENT, "request stream urlopen", "url", "hostname", "host", ADDRESS],
  ["request", /^\?.*(?:session|http_?client|http_?service)$/i, "get post", 0, "url"],
  [
    "request",
    /^(?:axios|got|ky|httpx\d*|aiohttp)$/,
    "create extend Client AsyncClient ClientSession",
    "baseURL",
    "prefixUrl",
    "base_url",
  ],
  ["request", /^(?:urllib\.request|urllib2|six\.moves\.urllib\.request)$/, "urlopen urlretrieve", 0, "url"],
  ["request", /^urllib\.request\.\w+\(\)$/, "open", 0, "fullurl"],
  [
    "request",
    /^(?:http\.client|urllib3)$/,
    "HTTPConnection HTTPSConnection HTTPConnectionPool HTTPSConnectionPool",
    0,
    "host",
  ],
  ["request", /^tornado\.httpclient\./, "fetch", 0, "request"],
  [
    "request",
    { owner: /^pycurl\./, when: ({ args: [option] }) => !!option && nameOf(option).endsWith(".URL") },
    "setopt",
    1,
  ],
  ["request", /^undici$/, "Client Pool", 0],
  ["request", /^(?:http2|websockets(?:\.\w+)*|websocket)$/, "connect create_connection", 0, "uri", "url"],
  ["request", /^(?:|ws|undici|eventsource)$/, "WebSocket EventSource", 0],
  ["request", /^(?:net|tls)$/, "connect createConnection", "host", 1],
  ["request", /^(?:trafilatura|feedparser)$/, "fetch_url parse", 0],
  ["request", /^markitdown\b/, "convert_uri convert_url", 0],
  ["request", /^(?:jsdom\.JSDOM|cheerio)$/, "fromURL", 0],
  ["request", BROWSER, "goto", 0],
];
