import type { Finding, Slot } from "./slots.js";
import type { Term } from "./terms.js";
import { quote } from "./weakening.js";
import { Wording, type Setting } from "./wording.js";

const MAX_DEPTH = 7;
/** These keep only a part of what they are given. */
const LOSSY =
  /^(?:slice|substring|substr|keys|split|replace(?:All)?|sub|(?:to)?lower(?:Case)?|(?:to)?upper(?:Case)?|casefold|basename)$/i;
const NOT_CONTENT = /^(?:createHash|createHmac|digest|hexdigest)$|^[A-Z][a-z]/;

/** The values that a term is made from, each with whether all of it gets there. */
function sourcesOf(value: Term, whole = true, depth = 0, found = new Map<string, boolean>()): Map<string, boolean> {
  const { operator, parts, tip, key } = value;
  if (value.value !== undefined) return found;
  if (depth > MAX_DEPTH || parts.length === 0 || [".", "name", "each", "[]"].includes(operator ?? ""))
    return found.set(key, whole || found.get(key) === true);
  const loses = operator === "length" || (operator === "call" && LOSSY.test(tip));
  // A call's first part is a function or a module, unless it is all that the call is given or is cut by it.
  const content =
    operator === "call" && parts.length > 1 && !loses && !/^(?:encode|join|update)$/.test(tip) ? parts.slice(1) : parts;
  for (const part of content) sourcesOf(part, whole && !loses, depth + 1, found);
  return found;
}

/** Whether `after` is made from only a part of what `before` was made from. */
function coversLess(before: Term, after: Term): boolean {
  const [was, is] = [sourcesOf(before), sourcesOf(after)];
  const isMemberOfOld = (key: string): boolean => [...was.keys()].some((old) => key.startsWith(`${old}.`));
  const isFromOld = [...is].every(([key, whole]) => was.has(key) || isMemberOfOld(key) || !whole);
  return isFromOld && [...was].some(([key, whole]) => (is.has(key) ? whole && !is.get(key) : true));
}

/** A hash, or a key that tells operations apart, that is taken over less than before. */
export function narrowedHash({ name, before, after, base }: Slot, setting: Setting): Finding | undefined {
  if (base.kind === "bind" && after && new Wording([name], setting).has("idempotencyKey") && coversLess(before, after))
    return {
      topic: "promotion",
      held: `${quote(name)} told operations apart by more than it does now.`,
      now: "Two different operations can now pass for one.",
    };
  const receiver = /^(?:update|append|push)$/.test(base.name) ? (base.fields.get("receiver")?.names ?? []) : [];
  const hashes = new Wording([base.name, ...receiver], setting).has("hash");
  if (base.kind !== "call" || !hashes || name === "receiver" || NOT_CONTENT.test(base.name)) return undefined;
  const swapped = before.operator === "." && after?.operator === "." && before.parts[0]?.key === after.parts[0]?.key;
  return swapped || (after ? coversLess(before, after) : !/^\d/.test(name))
    ? {
        topic: "provenance",
        held: `The hash covered ${quote(before.site)}.`,
        now: "Part of that can now change while the hash stays the same.",
      }
    : undefined;
}

/** A digest of which only a part is kept. */
export function truncatedHash({ name, before, after, base }: Slot, setting: Setting): Finding | undefined {
  const isCut =
    after &&
    (/^(?:slice|substring|substr)$/.test(after.tip) || after.operator === "[]") &&
    after.parts[0]?.key === before.key;
  const isDigest = /^(?:hex)?digest$/.test(before.tip) && new Wording([name, ...base.within], setting).has("hash");
  return isCut && isDigest
    ? { topic: "provenance", now: "Only a part of it is kept now, which other content can match." }
    : undefined;
}
