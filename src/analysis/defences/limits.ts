import type { Term } from "./terms.js";
import { ARCHIVE, CEILING, RESOURCE, SPENDING, Wording, type Setting } from "./wording.js";
import { anyWord, isListed } from "./vocabulary.js";
import type { Topic } from "./weakening.js";

const MUCH = 5;
/** Times are tuned more freely than sizes, and a game's pace most of all. */
const MUCH_TIME = 10;
const TIME = anyWord("timeout", "deadline", "seconds", "ms", "ttl", "expir\\w+", "lifetime", "duration", "age");
const WORK_FACTOR = /\b(?:scrypt|bcrypt|pbkdf2|argon2|salt|kdf) (?:cost|rounds|iterations|n)\b/;
const CREDENTIAL = anyWord("token", "session", "approval", "otp", "nonce", "signature", "webhook");
const LIFETIME = anyWord("ttl", "expir\\w+", "lifetime", "max age", "session duration", "tolerance");
const EXACT = anyWord("n?links?", "rank", "signatures?", "threshold");
/** Sizes that shape output or speed, and keep nobody out. */
const COSMETIC = anyWord(
  "preview",
  "display",
  "page size",
  "per page",
  "batch",
  "chunk",
  "cache",
  "pool",
  "title",
  "label",
  "summary",
  "snippet",
  "width",
  "height",
  "font",
  "truncate\\w*",
  "history",
  "results?",
  "log",
  "buffer size",
  "poll\\w*",
);

/** By what factor a bound may move before the move counts. */
export function toleranceOf(names: readonly string[], setting: Setting): number {
  const wording = new Wording(names, setting);
  if (wording.has("breaker", EXACT) || names.some((name) => isListed(name, setting.guarded.limits))) return 1;
  return setting.roblox || wording.has(TIME) ? MUCH_TIME : MUCH;
}

/** What a limit of that name is for, and whether a larger one is looser. */
export function limitNamed(name: string, setting: Setting): { topic: Topic; largerIsLooser: boolean } | undefined {
  const wording = new Wording([name], setting);
  const floor = wording.has(anyWord("min(?:imum)?", "window", "interval", "cool ?down", "debounce", "backoff"));
  if (isListed(name, setting.guarded.limits)) return { topic: "limit", largerIsLooser: !floor };
  if (setting.roblox) return wording.has("cooldown") ? { topic: "cooldown", largerIsLooser: !floor } : undefined;
  if (wording.has("breaker"))
    return wording.has(CEILING) || floor ? { topic: "dispatch", largerIsLooser: !floor } : undefined;
  if (wording.has(WORK_FACTOR)) return { topic: "provenance", largerIsLooser: false };
  if (wording.has(CREDENTIAL) && wording.has(LIFETIME) && !wording.has(COSMETIC))
    return { topic: "gate", largerIsLooser: true };
  if (floor || wording.has(COSMETIC)) return undefined;
  if (wording.has(CEILING) && wording.has(SPENDING) && wording.has("dispatch", /\b(?:item|task|consecutive)\b/))
    return { topic: "dispatch", largerIsLooser: true };
  const bounds =
    (wording.has(CEILING) && wording.has(RESOURCE)) || wording.has(/\btimeout\b/, /\brate limit\b/, /\bmax buffer\b/);
  return bounds ? { topic: wording.has(ARCHIVE) ? "archive" : "limit", largerIsLooser: true } : undefined;
}

/** A limit's value. None, or an infinite one, is no limit. */
export function amountOf({ value, tip }: Term): number | undefined {
  if (value === null || /^(?:Infinity|inf|huge|maxsize|MAX_SAFE_INTEGER|MAX_VALUE|POSITIVE_INFINITY)$/.test(tip))
    return Infinity;
  const amount = typeof value === "number" || (typeof value === "string" && value !== "") ? Number(value) : NaN;
  return Number.isNaN(amount) ? undefined : amount;
}

/** A smaller floor only keeps a limit from being zero. */
const LARGE_FLOOR = 1_000_000;
const UNITS = new Set([60, 1000, 60_000, 1024, 1024 ** 2]);

/** By what `value` multiplies `limit`, if that is all that it does. */
function factorOf(value: Term, limit: Term): number | undefined {
  if (value.key === limit.key) return 1;
  const scale = value.operator === "*" ? value.parts.find((part) => typeof part.value === "number") : undefined;
  const rest = scale && value.parts.find((part) => part !== scale);
  const inner = rest && factorOf(rest, limit);
  return inner && inner * Number(scale?.value);
}

/** Whether `value` is a given limit with a large floor under it, or multiplied by at least `tolerance`. */
export function overrides(value: Term, limit: Term, tolerance: number): boolean {
  const { operator, tip, parts } = value;
  if (operator === "call" && tip === "max")
    return parts.some(({ key }) => key === limit.key) && parts.some((part) => Number(part.value) >= LARGE_FLOOR);
  const factor = factorOf(value, limit) ?? 1;
  // A change of unit is no change of limit, but bytes have no smaller unit.
  return factor > 1 && factor >= tolerance && (!UNITS.has(factor) || /bytes$/i.test(limit.tip));
}
