import { stringOf } from "../flow/resolve.js";
import type { Call } from "../flow/run.js";
import type { Value } from "../flow/values.js";

const FINISHES = /^(?:digest|hexdigest|update|hex|toString|decode|encode|from|b64encode|lower|toLowerCase)$/;
const STARTS = /(?:^|\.)create(?:Hash|Hmac)$|^hashlib\.|^hmac\.(?:new|digest)$|subtle\.digest$/;
const MAX_PARTS = 60;

/** The call that began the hash of which `value` is the text or the bytes. */
export function digestOf(value: Value | undefined): Call | undefined {
  const parts = new Set([value]);
  for (const part of parts) {
    let below: readonly (Value | undefined)[] = [];
    if (part?.kind === "choice") below = part.options.map((option) => option.value);
    else if (part?.kind === "operation" && ["concat", "+"].includes(part.operator)) below = part.operands;
    else if (part?.kind === "result") {
      const { call } = part;
      if (STARTS.test(call.name) && !call.name.includes("()." + call.method)) return call;
      if (FINISHES.test(call.method)) below = [call.receiver, call.args[0]];
    }
    if (parts.size < MAX_PARTS) for (const next of below) parts.add(next);
  }
  return undefined;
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
