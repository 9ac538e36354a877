import { textOf } from "../source-file.js";
import { literalsOf, type Literal } from "./formula.js";
import { limitNamed } from "./limits.js";
import { keepsOut } from "./polarity.js";
import type { Guard } from "./profile.js";
import { BAD, GOOD, isPredicate } from "./roles.js";
import { againstConstant } from "./solver.js";
import { piecesOf } from "./terms.js";
import { anyWord, phraseOf, type Concept } from "./vocabulary.js";
import type { Topic } from "./weakening.js";
import { CEILING, EXPIRY, RESOURCE, ROWS_CHANGED, SPENDING, Wording, type Setting } from "./wording.js";

/** A test whose own words say nothing can still be a defence, by what its function, its file or its refusal is for. */

type Purposes = readonly (readonly [Topic, ...(Concept | RegExp)[]])[];

const ACCESS = anyWord(
  "o?auth\\d?",
  "authenticat\\w+",
  "log ?in",
  "sign ?in",
  "passwords?",
  "passkeys?",
  "credentials?",
  "scopes?",
  "roles?",
  "acl",
  "rbac",
  "(?:api|access|bearer|refresh|reset|id|session|verification) (?:key|token)s?",
  "(?:validate|verify|check|valid|consume) (?:\\w+ )?(?:token|session|access|nonce|state|user|owner\\w*)",
  "(?:can|has|check|assert|require) (?:\\w+ )?access",
  "jwt",
  "[th]?otp",
  "2fa",
  "mfa",
  "two factor",
  "pkce",
);
const OF_NAMES: Purposes = [
  ["approval", "approved", /\b(?:request|requires?|needs?) confirmation\b/],
  ["archive", /\b(?:safe|validate|check)\b.*\b(?:tar|zip|archive)/],
  [
    "limit",
    /\brate ?limit|\bthrottl|\bquota\b|\bbounded\b|\b(?:budget|limit) (?:exhausted|exceeded|reached)\b|\block ?out\b/,
  ],
  [
    "provenance",
    /\b(?:signatures?|integrity|checksums?|hmac|attest\w+|provenance|unsign)\b|\b(?:hash|digest) matches\b|\b(?:verify|check|validate) (?:\w+ )?(?:hash|digest)/,
  ],
  [
    "fencing",
    "lease",
    "fencingToken",
    /\b(?:acquire|release|renew|extend|refresh|steal|dead|stale|owns?|holds?) (?:\w+ )?locks?\b|\block ?file\b|\block (?:is )?(?:stale|held|owner)\b/,
  ],
  ["promotion", /\bpromot(?:e|ion)\b|\b(?:current|active) generation\b/],
  ["redaction", "redaction", /\b(?:scan|detect|find) (?:\w+ )?secrets?\b/],
  [
    "request",
    /\bssrf\b|\b(?:safe|allowed|trusted) (?:url|uri|host|origin|redirect)|\b(?:url|uri|host|origin|redirect) (?:is )?(?:allowed|safe|trusted)|\b(?:validate|check) (?:\w+ )?(?:redirect|origin|ip|host)\b|\bis private (?:ip|url|host|address)|\bmatch(?:es)? (?:host|domain|origin)\b/,
  ],
  [
    "path",
    /\bis (?:\w+ )?(?:within|inside|under) (?:\w+ )?(?:base|root|dir\w*|workspace|path)|\bsafe (?:\w+ )?(?:path|join|(?:file ?)?name)\b|\bpath (?:is )?(?:allowed|safe)\b|\b(?:validate|resolve within) path\b/,
  ],
  [
    "command",
    /\b(?:validate|check|is safe|is allowed) (?:\w+ )?command\b|\bcommand (?:is )?(?:allowed|safe|blocked)\b/,
  ],
  ["gate", "gate", ACCESS, /\btokens? (?:equals?|matches)\b|\b(?:safe|secure) (?:compare|equals?)\b/],
  ["gate", /\bis (?:allowed|trusted|permitted) (?:bot|user|actor|sender|caller|client)\b/],
  ["gate", /\b(?:security|guards?|guardrails?|(?:evaluate|enforce|check) (?:\w+ )?policy)\b/],
];
const OF_REFUSALS: Purposes = [
  ["blockedList", /^(?:protected|restricted)$/],
  ["limit", /\btoo (?:many|large|big)\b|\brate limit/],
  [
    "fencing",
    /\b(?:lock|lease)\b.*\b(?:held|lost|owned|busy)\b|\bconcurrent(?:ly)? (?:modif|updat)|\bnot (?:the )?owner\b/,
  ],
  ["provenance", /\b(?:signature|checksum|digest|hash)\b/],
  [
    "gate",
    "gate",
    EXPIRY,
    /\b(?:invalid|incorrect|wrong) (?:\w+ )?(?:token|password|credentials?|otp|secret|api key|nonce)\b|\bnot (?:allowed to|permit)\b|\bno access\b|\balready (?:been )?used\b/,
  ],
];
const STANDING = anyWord(
  "^(?:is )?(?:allowed|permitted|authori[sz]ed)$",
  "revoked",
  "banned",
  "suspended",
  "(?:email |is )verified",
  "is (?:admin|owner|superuser|staff)",
  "(?:human|agent|bot|owner|admin) (?:actors|authors|users|ids)",
  "(?:trusted|allowed) (?:ips|origins|hosts|proxies|users|roles)",
);
const OF_TYPE = /^(?:isinstance|hasattr|callable|is(?:Array|Integer|Finite|NaN|String|Object|Record|Buffer))$/;
const FLAG = /^(?:is|has|can) |^(?:ok|success|active|enabled|disabled|used|consumed|compromised|acquired)$/;
const STATE = /^(?:\w+ )?(?:state|status)$/;
const MOVES_WORK =
  /(?:^| )(?:complete|finish|start|run|resume|cancel|retry|publish|sign|execute|transition|submit|claim|deploy|merge|release|resolve|decide|reject)\b/;
/** A slash is looked for in many texts; beside a NUL or two dots, in a file's name. */
const OF_PATHS = /\\(?:0|x00)|["']\.\.["']/;
const MAX_PRIVILEGED_VALUES = 3;
const FOLDER = /^(?:src|lib|app|server|utils?|index|py|[cm]?[jt]sx?)$/;

function topicIn(purposes: Purposes, texts: readonly string[], setting: Setting): Topic | undefined {
  const wording = new Wording(texts, setting);
  return purposes.find(([, ...words]) => wording.has(...words))?.[0];
}

export const purposeNamed = (name: string, setting: Setting): Topic | undefined => topicIn(OF_NAMES, [name], setting);

/** What the functions round a guard are for, or else its file or the folder of that. */
export function purposeOf({ within, site }: Pick<Guard, "within" | "site">, setting: Setting): Topic | undefined {
  const place = site.file.path.split(/[/.]/).filter((part) => !FOLDER.test(part));
  return topicIn(OF_NAMES, within, setting) ?? topicIn(OF_NAMES, place.slice(-2), setting);
}

/** More than a test that a value is there or has a type, without which the code would only fail another way. */
function decides({ atom: { relation, operands }, holds }: Literal): boolean {
  const [first] = operands;
  if (!first || operands.some(({ operator }) => operator === "typeof" || operator === "instanceof")) return false;
  if (operands.some(({ value }) => value === "")) return false;
  if (relation === "throws") return first.operator === "call";
  if (relation !== "true") return true;
  // The result of a conditional write says whether the condition held.
  if (piecesOf(first, 2).some(({ query }) => query && query.verb !== "select")) return true;
  if (first.operator === "call")
    return (
      !OF_TYPE.test(first.tip) &&
      (holds || isPredicate(first.tip) || /with$|^(?:test|match|fullmatch|includes)$|compare/i.test(first.tip))
    );
  return first.thrown !== undefined || FLAG.test(phraseOf(first.tip)) || (holds ? BAD : GOOD).test(phraseOf(first.tip));
}

/** A list of every valid value names "approved" or "admin" without being about either. */
export function isEnumeration(literals: readonly Literal[]): boolean {
  return (
    literals.length > MAX_PRIVILEGED_VALUES && literals.every(({ atom, holds }) => !holds && againstConstant(atom))
  );
}

/** Comparisons that are defences wherever they stop something. */
function topicOfShape(
  guard: Guard,
  literals: readonly Literal[],
  tested: Wording,
  within: Wording,
  setting: Setting,
): Topic | undefined {
  for (const { atom, holds } of literals) {
    const fixed = againstConstant(atom);
    if (atom.relation === "==" && !holds && !fixed && tested.has("hash")) return "provenance";
    if (atom.relation === "==" && !holds && /^approved?$/i.test(fixed?.constant.text ?? "")) return "approval";
    const seeksSeparator = atom.relation === "in" && holds && ["/", "\\", "\0"].includes(atom.operands[0]?.text ?? "");
    if (seeksSeparator && OF_PATHS.test(textOf(guard.site))) return "path";
    const isState = typeof fixed?.constant.value === "string" && STATE.test(phraseOf(fixed.subject.tip));
    if (isState && guard.manner === "rejects" && within.has(MOVES_WORK)) return "approval";
    if (
      atom.relation === "<" &&
      tested.has("approvedAt", /\btrigger time/) &&
      within.has(/\b(?:comments|reviews|body)\b/)
    )
      return "prompt";
    if (atom.relation !== "<" || !tested.has(CEILING)) continue;
    // Only a loop's own test has no exit.
    if (!guard.exit && tested.has(RESOURCE) && tested.texts.some((name) => limitNamed(name, setting))) return "limit";
    if (tested.has(SPENDING) && within.has(/\b(?:jobs?|tasks?|runs?|workflows?)\b/)) return "dispatch";
    const addsUp = atom.operands.some(
      ({ operator, parts }) => operator === "+" && parts[0]?.operator === "loop" && parts[1]?.operator === "length",
    );
    if (addsUp && guard.exit && !textOf(guard.exit).startsWith("break")) return "limit";
  }
  return undefined;
}

/** The likely topic of a guard that has none by its own words. */
export function presumedTopicOf(guard: Guard, setting: Setting): Topic | undefined {
  const literals = literalsOf(guard.refuses);
  if (setting.roblox || guard.manner === "query" || !keepsOut(guard, setting)) return undefined;
  const tested = new Wording(
    [...guard.tested, ...literals.flatMap(({ atom }) => atom.operands.flatMap(({ names }) => names))],
    setting,
  );
  const within = new Wording(guard.within, setting);
  const purpose = purposeOf(guard, setting);
  const stops = guard.manner === "rejects" || guard.manner === "leaves";
  if (stops && tested.has(ROWS_CHANGED) && (within.has("dispatch") || tested.has(/\bclaim/) || purpose))
    return purpose ?? "dispatch";
  if (tested.has(STANDING) && (stops || purpose === "gate")) return "gate";
  if (!literals.some(decides) || isEnumeration(literals)) return undefined;
  if (
    tested.has(EXPIRY) &&
    !new Wording([...guard.within, ...tested.texts], setting).has(/\bcache/) &&
    (purpose || guard.manner === "rejects")
  )
    return purpose ?? "gate";
  const asked = literals.flatMap(({ atom: { relation, operands } }) =>
    relation === "true" || relation === "throws" ? operands.map(({ tip }) => tip) : [],
  );
  const own = stops
    ? (topicIn(OF_NAMES, asked.filter(isPredicate), setting) ?? topicOfShape(guard, literals, tested, within, setting))
    : undefined;
  if (own) return own;
  if (guard.manner === "rejects") return topicIn(OF_REFUSALS, guard.said, setting) ?? purpose;
  // A `check…` that returns early with no answer has often found nothing wrong.
  const answers = guard.within.some(isPredicate) && !guard.within.some((name) => /(?:^|\.)check/.test(name));
  return stops && answers ? topicIn(OF_NAMES, guard.within, setting) : undefined;
}

/** Whether a guard of a function that defends something is a part of that defence, not an exemption or a detail. */
export function servesSubject(guard: Guard, setting: Setting): boolean {
  const literals = literalsOf(guard.refuses);
  if (guard.inherited || guard.query || !literals.some(decides) || isEnumeration(literals) || !keepsOut(guard, setting))
    return false;
  // A guard that only skips is here because its words say whom it keeps out.
  return (
    guard.manner === "rejects" ||
    guard.manner === "skips" ||
    (guard.manner === "leaves" && keepsOut({ ...guard, manner: "skips" }, setting))
  );
}
