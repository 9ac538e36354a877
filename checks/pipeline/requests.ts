import { contentsAt } from "../../src/analysis/flow/flows.js";
import { stringOf } from "../../src/analysis/flow/resolve.js";
import type { Call } from "../../src/analysis/flow/run.js";
import type { Value } from "../../src/analysis/flow/values.js";

const CLIENT =
  /^(?:(?:globalThis\.|window\.)?fetch|node-fetch|undici|axios|got|ky|superagent|https?|requests|httpx|aiohttp|urllib3?|WebSocket|ws|websockets|smtplib|socket|net|tls)\b/;
const SENDS =
  /^(?:fetch|node-fetch|axios|got|ky|default|get|post|put|patch|delete|request|stream|urlopen|urlretrieve|WebSocket|ws|connect|create_?[cC]onnection|SMTP(?:_SSL)?)$/;
const METHOD_FIRST = /^(?:requests|httpx|aiohttp|urllib3)\b.*\.(?:request|stream)$/;
/** `get` is also how a response's headers and JSON are read. */
const ON_RESPONSE = /\b(?:fetch|get|post|put|patch|delete|request|urlopen|stream|createServer)\(\)/;

/** Where a call sends a request: a URL or a host. Nothing if it sends none. */
export function destinationOf(call: Call): Value | undefined {
  if (!SENDS.test(call.method) || !CLIENT.test(call.name) || ON_RESPONSE.test(call.name)) return undefined;
  const target = call.named?.get("url") ?? call.args[METHOD_FIRST.test(call.name) ? 1 : 0];
  if (target?.kind !== "object") return target;
  const options = contentsAt(target, call);
  return (options.find(({ key }) => /^(?:url|hostname|host)$/.test(stringOf(key) ?? "")) ?? options[0])?.value;
}
