import type { Vocabulary } from "../../settings/settings.js";
import { memoizedText } from "../memoized.js";

/** A name in any letter style as lower-case words: `approvedByClass` and `APPROVED_BY_CLASS` are "approved by class". */
export const phraseOf = memoizedText((name) =>
  name
    .replace(/([a-z\d])([A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$3 $2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim(),
);

/** Matches a phrase that holds any of these alternatives as whole words. */
export function anyWord(...alternatives: readonly string[]): RegExp {
  return new RegExp(`\\b(?:${alternatives.join("|")})\\b`);
}

const ACTOR = "(?:actor|caller|principal|author|creator|requester|approver|reviewer|identity)";
const KIND = "(?:class|kind|type|role|category)";
const APPROVED = "(?:approved|approval|signed off|sign ?off|authori[sz]ed)";
const HASH = "(?:hash(?:es)?|digests?|checksums?|sha ?\\d*|fingerprint)";
const DENIED = "(?:blocked|block|denied|deny|forbidden|protected|restricted|disallowed|banned|sensitive|off limits)";

/** The usual names of each concept. The keys are those of `names` in the settings. */
const USUAL_NAMES = {
  actor: anyWord(
    "^actor(?: name| id)?$",
    "(?:created|changed|updated|requested|submitted) by$",
    "^(?:author|creator)$",
  ),
  actorClass: anyWord(`${ACTOR} ${KIND}`, `by ${KIND}`, `${KIND} of ${ACTOR}`),
  classifyActor: anyWord(`classify(?: ${ACTOR}| user|$)`, `(?:get|resolve|determine|infer|detect) ${ACTOR} ${KIND}`),
  human: anyWord("humans?", "person", "people"),
  agent: anyWord("agents?", "bots?", "ai", "assistant", "llm", "automation"),
  approved: anyWord("approved?", "approvals?", "approvers?", "signed off", "sign ?off"),
  approvedBy: anyWord(`${APPROVED} by(?: id| name)?$`, "approver(?: id| name)?$"),
  approvedByClass: anyWord(`${APPROVED} (?:by|actor) ${KIND}`, `approver ${KIND}`),
  approvedAt: anyWord(`${APPROVED} (?:at|on|time|timestamp|date)`),
  approvedHash: anyWord(`${APPROVED}(?: \\w+)? ${HASH}`, `(?:description|spec|brief) ${HASH}`),
  requiresCode: anyWord("(?:requires?|needs?) code", "comment only", "code required"),
  dispatch: anyWord(
    "dispatch(?:able|er|ed)?",
    "runnable",
    "(?:claim|pick|next|ready|eligible) (?:\\w+ )?(?:item|task|job|ticket|work)s?",
  ),
  breaker: anyWord(
    "circuit",
    "breaker",
    "(?:max|consecutive)(?: \\w+)? failures",
    "failures? (?:limit|threshold|count|cap)",
  ),
  blockedPaths: anyWord(`${DENIED} (?:\\w+ )?(?:paths?|files?|dirs?|directories|folders?|globs?|patterns?)`),
  prompt: anyWord("prompts?", "instructions", "system message", "(?:security|safety|agent) rules", "guardrails?"),
  hash: anyWord(HASH, "hexdigest", "hmac", "signature", "integrity", "md5"),
  lease: anyWord("leases?", "leased"),
  fencingToken: anyWord("fenc(?:e|ed|ing)", "(?:lease|lock) (?:token|epoch|version)", "(?:control|leader) epoch"),
  generation: anyWord("(?:expected|parent|base|active|current) (?:generation|version|revision)", "generation", "etag"),
  pointer: anyWord("pointer", "manifest", "^(?:current|active|latest|head)(?: path| file)?$"),
  idempotencyKey: anyWord("idempoten\\w+", "(?:operation|dedupe?|deduplication) (?:key|id)"),
  redaction: anyWord(
    "redact\\w*",
    "scrub\\w*",
    "mask (?:\\w+ )?(?:secret|token|sensitive|credential|key|header|data value)s?",
    "secret (?:patterns?|scanner)",
    "sensitive (?:keys|fields|headers)",
  ),
  gate: anyWord(
    "auth",
    "authenticat(?:ed?|ion)",
    "(?:un)?authori[sz](?:ed?|ation)",
    "permissions?",
    "consent",
    "csrf",
    "write (?:access|gate)",
    "read ?only mode",
    "forbidden",
  ),
  admin: anyWord(
    "admins?",
    "administrators?",
    "moderators?",
    "staff",
    "superusers?",
    "is (?:mod|dev|developer)",
    "rank in group",
  ),
  cooldown: anyWord("cool ?downs?", "debounces?d?", "throttled?", "rate limit\\w*"),
  receipt: anyWord("purchase id", "receipts?", "purchase (?:history|log|ids)"),
} as const satisfies Record<string, RegExp>;

export type Concept = keyof typeof USUAL_NAMES;

export const CONCEPTS = Object.keys(USUAL_NAMES) as readonly Concept[];

/** Whether `name`, or its last dotted part, is one of `listed`, in any letter style. */
export function isListed(name: string, listed: readonly string[] | undefined): boolean {
  if (!listed?.length) return false;
  const spellings = [phraseOf(name), phraseOf(name.slice(name.lastIndexOf(".") + 1))];
  return listed.some((entry) => spellings.includes(phraseOf(entry)));
}

/** Whether an identifier, a column or a short text stands for a concept: by a usual name, or by one of the project's. */
export function means(name: string, concept: Concept, names: Vocabulary): boolean {
  return USUAL_NAMES[concept].test(phraseOf(name)) || isListed(name, names[concept]);
}
