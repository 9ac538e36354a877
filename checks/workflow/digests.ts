import { stringOf } from "../../src/analysis/flow/resolve.js";
import type { Call } from "../../src/analysis/flow/run.js";
import type { Value } from "../../src/analysis/flow/values.js";

const FINISHES = /^(?:digest|hexdigest|update|hex|toString|decode|encode|from|b64encode|lower|toLowerCase)$/;
const STARTS = /(?:^|\.)create(?:Hash|Hmac)$|^hashlib\.|^hmac\.(?:new|digest)$|subtle\.digest$/;
const MAX_DEPTH = 8;

/** The call that began the hash of which `value` is the text or the bytes. */
export function digestOf(value: Value | undefined, depth = 0): Call | undefined {
  if (!value || depth > MAX_DEPTH) return undefined;
  const first = (values: readonly (Value | undefined)[]): Call | undefined =>
    values.map((part) => digestOf(part, depth + 1)).find((call) => call);
  if (value.kind === "choice") return first(value.options.slice(0, MAX_DEPTH).map((option) => option.value));
  if (value.kind === "operation") return ["concat", "+"].includes(value.operator) ? first(value.operands) : undefined;
  if (value.kind !== "result") return undefined;
  const { call } = value;
  if (STARTS.test(call.name) && !call.name.includes("()." + call.method)) return call;
  return FINISHES.test(call.method) ? first([call.receiver, call.args[0]]) : undefined;
}

export function isKeyed(digest: Call): boolean {
  return /hmac/i.test(digest.name);
}

/** The algorithm, if `value` is a plain hash for which two inputs can be made to collide. */
export function weakDigestIn(value: Value | undefined): string | undefined {
  const digest = digestOf(value);
  if (!digest || isKeyed(digest)) return undefined;
  return [digest.method, stringOf(digest.args[0]) ?? ""].find((name) => /^(?:md5|sha-?1)$/i.test(name))?.toUpperCase();
}
