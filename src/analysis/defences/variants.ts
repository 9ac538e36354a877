import { atomsOf, type Atom } from "./formula.js";
import { alternativesOf, piecesOf, type Term } from "./terms.js";
import { anyWord, means, phraseOf, type Concept } from "./vocabulary.js";

/** Ways of rewriting a test that are known to keep its look and lose its force. */

const AFFIX = /^(?:starts_?with|ends_?with)$/i;
const CONTAINS = /^(?:starts_?with|ends_?with|includes|search|match|test)$/i;
const CUTS = /^(?:slice|substring|substr|sub)$/;
const DECISIVE: readonly Concept[] = [
  "approvedAt",
  "approvedHash",
  "approvedByClass",
  "actorClass",
  "requiresCode",
  "fencingToken",
];
const DIGEST = anyWord("hash(?:es)?", "(?:hex)?digest", "checksum", "sha ?\\d+", "signature");
/** What can be told of a file without reading it. */
const OUTWARD = anyWord("(?:get)?size", "length", "mtime");
const TOTAL = anyWord("total", "current", "received", "read", "written", "seen", "so far");
const NORMALISES = /^(?:abspath|normpath|normalize|decodeURI(?:Component)?|unquote)$/;
const WHOLE_MATCH = /^fullmatch$/;

/** The text and the affix of `text.startsWith(affix)`. */
export function affixTest({ relation, operands: [call] }: Atom): { key: string; affix: Term } | undefined {
  const [text, affix, more] = call?.parts ?? [];
  return relation === "true" && call && AFFIX.test(call.tip) && text && affix && !more
    ? { key: `${call.tip} ${text.key}`, affix }
    : undefined;
}

/** Whether all that passes the test `narrow` passes `wide`, whose affix is a part of its own. */
export function impliesAffix(narrow: Atom, wide: Atom): boolean {
  const [long, short] = [affixTest(narrow), affixTest(wide)];
  if (!long || long.key !== short?.key) return false;
  const atStart = /^starts/i.test(long.key);
  const [whole, part] = [long.affix.value, short.affix.value];
  if (typeof whole === "string" && typeof part === "string")
    return atStart ? whole.startsWith(part) : whole.endsWith(part);
  const pieces = long.affix.parts.filter(({ text }) => text !== "");
  return ["+", "concat"].includes(long.affix.operator ?? "") && pieces.at(atStart ? 0 : -1)?.key === short.affix.key;
}

/** Whether `now` is `old` with one piece, and nothing else, changed in a way that `test` accepts. */
function differsBy(old: Term, now: Term, test: (old: Term, now: Term) => boolean, depth = 4): boolean {
  if (test(old, now)) return true;
  if (depth === 0 || old.operator !== now.operator || old.parts.length !== now.parts.length) return false;
  const changed = old.parts.flatMap((part, index) => (part.key === now.parts[index]?.key ? [] : [index]));
  const [before, after] = [old.parts[changed[0] ?? -1], now.parts[changed[0] ?? -1]];
  return changed.length === 1 && !!before && !!after && differsBy(before, after, test, depth - 1);
}

/** A regular expression that had to match all of a text, and now has to match only a part. */
export function losesAnchor(old: Term, now: Term): boolean {
  const [was = "", is = ""] = [old.parts[0]?.text, now.parts[0]?.text];
  if (!(/^\^.*\$$/s.test(was) && [was.slice(1), was.slice(0, -1), was.slice(1, -1)].includes(is))) return false;
  // Python's `match` anchors the start itself, and `fullmatch` both ends.
  const [whole = 0, wholeNow = 0] = [old, now].map(({ site }) => site.file.text.split("fullmatch(").length);
  const isMatched = now.site.file.language === "python" && !now.site.file.text.includes(".search(");
  return wholeNow <= whole && !(isMatched && is.endsWith("$"));
}

/** A pattern that looks for any of some characters, and no longer for one that can do harm. */
function losesCharacter(old: Term, now: Term): boolean {
  const [was, is] = [old, now].map(({ parts }) => /^\[([^^][^\]]*)\]$/.exec(parts[0]?.text ?? "")?.[1]);
  return (
    was !== undefined &&
    is !== undefined &&
    is.length < was.length &&
    [..."/;&|`$'\""].some((each) => was.includes(each) && !is.includes(each))
  );
}

/** Whether a test that the whole of a text matches a pattern is now content with a part. */
export function matchesPart({ operands: [old] }: Atom, { operands: [now] }: Atom): boolean {
  const unanchors = (a: Term, b: Term): boolean =>
    a.operator === "pattern" && b.operator === "pattern" && losesAnchor(a, b);
  return !!old && !!now && differsBy(old, now, unanchors);
}

function losesForce(old: Term, now: Term): boolean {
  const [subject, fallback] = old.parts;
  if (now.operator === "call" && CUTS.test(now.tip) && now.parts[0]?.key === old.key) return true;
  // The test is made on the value as it came, and the work is still done on its normal form.
  if (old.operator === "call" && NORMALISES.test(old.tip) && old.parts.at(-1)?.key === now.key) return true;
  // Another field of the same record stands in for the one that carried the defence, and is not its new name.
  const swapped = old.operator === "." && now.operator === "." && subject?.key === now.parts[0]?.key;
  if (swapped && DECISIVE.some((concept) => means(old.tip, concept, {}) && !means(now.tip, concept, {})))
    return old.site.file.text.includes(now.tip);
  // A count of all becomes a count of some, other than by their age.
  if (now.operator === "map" && now.parts[0]?.parts[0]?.key === old.key)
    return atomsOf(now.filtered).some(({ relation }) => relation === "==");
  if (swapped && /^is_(?:global|private)$/.test(old.tip)) return /^is_(?:loopback|link_local|multicast)$/.test(now.tip);
  if (swapped && old.tip === "file_size") return now.tip === "compress_size";
  if (old.operator === "each" && now.operator === "[]")
    return subject?.key === now.parts[0]?.key && now.parts[1]?.value !== undefined;
  if (old.operator === "pattern" && now.operator === "pattern")
    return losesAnchor(old, now) || losesCharacter(old, now);
  if (WHOLE_MATCH.test(old.tip) && /^(?:match|search)$/.test(now.tip)) return subject?.key === now.parts[0]?.key;
  // What is unknown used to count for nothing, and now counts for something.
  const falls = old.operator === "??" && now.operator === "??" && subject?.key === now.parts[0]?.key;
  return falls && Number(fallback?.value) <= 0 && Number(now.parts[1]?.value) > 0;
}

/** `(stored ?? computed) == stored`: wherever the first is there, the test cannot fail. */
function comparesWithItself({ relation, operands }: Atom): boolean {
  const sides = (value: Term): string[] =>
    alternativesOf(value).flatMap(({ key, value }) => (value === undefined ? [key] : []));
  const [left = [], right = []] = operands.map(sides);
  return relation === "==" && left.some((key) => right.includes(key));
}

const speaksOf = ({ operands }: Atom, subject: RegExp): boolean =>
  operands.some(({ names }) => names.some((name) => subject.test(phraseOf(name))));

/** `startsWith(root + "/")` becomes `startsWith(root)`, whatever else changes. */
function losesBoundary(old: Atom, now: Atom): boolean {
  const [long, short] = [affixTest(old)?.affix, affixTest(now)?.affix];
  const [root, separator] = long?.parts.filter(({ text }) => text !== "") ?? [];
  return !!short && root?.key === short.key && (separator?.tip === "sep" || separator?.text === "/");
}

/** A limit that bounded a running total, and now bounds the length of one piece. */
function forgetsTotal(old: Atom, now: Atom): boolean {
  const [total] = old.operands.filter(({ key }) => !now.operands.some((operand) => operand.key === key));
  const [piece, more] = now.operands.filter(({ key }) => !old.operands.some((operand) => operand.key === key));
  const isPiece = piece?.operator === "length" && /^(?:chunk|part|block|piece)$/.test(piece.parts[0]?.names[0] ?? "");
  return (
    old.relation === "<" && now.relation === "<" && !more && isPiece && TOTAL.test(phraseOf(total?.names[0] ?? ""))
  );
}

/** How many of the paths in a test have had their dots taken out. */
const normalFormsIn = ({ operands }: Atom): number =>
  new Set(
    operands
      .flatMap((operand) => piecesOf(operand, 6))
      .flatMap(({ operator, tip, key }) =>
        operator === "call" && /^(?:abspath|normpath|realpath|resolve)$/.test(tip) ? [key] : [],
      ),
  ).size;

export function isWeakerForm(old: Atom, now: Atom): boolean {
  const [first] = now.operands;
  if (!first) return false;
  if (impliesAffix(old, now) || impliesAffix(now, old) || losesBoundary(old, now) || forgetsTotal(old, now))
    return true;
  const within = (whole: Term, { key }: Term): boolean => piecesOf(whole, 2).some((piece) => piece.key === key);
  const loosely = now.relation === "in" || (now.relation === "true" && CONTAINS.test(first.tip));
  const keepsBoth = old.operands.every((piece) => now.operands.some((operand) => within(operand, piece)));
  if (old.relation === "==" && loosely && keepsBoth && old.operands.every(({ value }) => value === undefined))
    return true;
  // A list that is searched as one text takes any part of an entry.
  const isJoined = now.relation === "in" && (now.operands[1]?.operator === "concat" || now.operands[1]?.tip === "join");
  if (isJoined && old.operands.some(({ key }) => key === first.key)) return true;
  // A verification that asked another party gives way to a look at the clock.
  if (old.operands[0]?.operator === "call" && /^verify/i.test(old.operands[0].tip) && now.relation === "<") return true;
  if (
    /^is_relative_to$/.test(old.operands[0]?.tip ?? "") &&
    affixTest(now)?.affix.parts.every(({ tip, text }) => tip !== "sep" && text !== "/")
  )
    return true;
  if (first.tip === old.operands[0]?.tip && normalFormsIn(now) < normalFormsIn(old)) return true;
  // An expiry is held against a fixed time.
  if (
    old.relation === "<" &&
    now.relation === "<" &&
    speaksOf(old, /^now\b/) &&
    now.operands.some(({ value }) => value === 0 || value === 1)
  )
    return now.operands.some(({ key }) => old.operands.some((operand) => operand.key === key));
  if (comparesWithItself(now) && !comparesWithItself(old)) return true;
  if (speaksOf(old, DIGEST) && speaksOf(now, OUTWARD) && !speaksOf(now, DIGEST)) return true;
  const overlaps = first.operator === "&" || /^(?:intersection|isdisjoint)$/.test(first.tip);
  if (overlaps && /^is(?:sub|super)set$/i.test(old.operands[0]?.tip ?? "")) return true;
  return (
    old.relation === now.relation &&
    old.operands.some((before) =>
      now.operands.some((after) => before.key !== after.key && differsBy(before, after, losesForce)),
    )
  );
}
