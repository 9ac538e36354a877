import type { Concept, Vocabulary } from "../settings/settings.js";
import { memoizedText } from "./memoized.js";
import { anyWord, isListed, phraseOf } from "./words.js";

/**
 * The English words that the map knows, each under the concept that it labels. They rank and word a finding, or stand
 * in where code was not followed. None decides that something is not a guard.
 */

const concept = (words: RegExp): ((name: string) => boolean) => memoizedText((name) => words.test(phraseOf(name)));

/** A column that holds a credential, or its digest. */
export const namesCredential = concept(
  /\b(?:token|api ?key|secret|password|passcode|signature|authorization|bearer|sid|otp|credential)s?\b|\bkey (?:hash|digest)|\bhashed key/,
);
/** A column that holds a password, or its digest, and says nothing about one. */
export const namesPassword = concept(/^(?:(?:hashed|encrypted) )?(?:password|passwd|pw)(?: (?:hash|digest))?$/);
/** A column that holds a credential itself, and not its name, its end or a count. */
export const holdsCredential = concept(/\b(?:token|api ?key|secret|password|passwd|otp)(?: (?:hash|digest))?$/);
/** A record that lets its bearer in, and the column by which it is presented. */
export const namesGrant = concept(
  /\b(?:invit\w+|reset|verif\w+|confirm\w*|recovery|session|share|magic|login|access)s?\b/,
);
export const namesGrantCode = concept(/\b(?:code|digest|hash|key|pin|nonce)$/);
/** A relation that leads to someone's account. */
export const namesAccountLink = concept(/^(?:user|owner|author|creator|assignee|sender|recipient)s?$|\bby$/);
/** A field that picks one row. */
export const namesKey = concept(/^(?:id|pk|uid|uuid|sub|key|email|username|login|slug)$/);
/** A field that tells one person from another, as opposed to the group that they are in. */
export const namesPerson = concept(/^(?:(?:user|account|member) )?(?:id|pk|uid|sub|email|username|name)$|^$/);
/** A table of the people who sign in. */
export const namesAccounts = concept(/(?:user|account|member|profile|staff|customer|people|person|employee)s?$/);
/** A parameter that stands for whoever is calling. */
export const namesCaller = concept(
  /^(?:(?:current|auth|authed|session|acting) user|user|me|caller|actor|principal|viewer|staff|requester)$/,
);
/** A field that records who did something. */
export const namesActor = concept(
  /\bby(?: id| name)?$|^(?:author|actor|creator|sender|signer|approver|reviewer)(?: id| name)?$/,
);
/** A field that says what someone may do. */
export const namesPrivilege = concept(
  /\b(?:role|permission|scope|admin|staff|superuser|privilege|rank|tier|plan|level|access|can|group)s?\b/,
);
/** A function of a library, or one that was not followed, that throws to refuse. */
export const namesRefusal = concept(
  /^(?:assert|require|ensure|authori[sz]e|authenticate|enforce|protect|guard|throw unless|(?:check|verify) (?:\w+ )*(?:auth\w*|permissions?|access|owner\w*|role|admin|token|signature|session))\b/,
);
/** Middleware that was not followed, and is likely to ask who is calling. */
export const namesSignIn = concept(
  /\b(?:auth\w*|jwt|login|logged|signed|protect\w*|guard|permission\w*|admin|role|api key|token|session required)\b/,
);
/** An entry point that has to be open, since it is how callers get or recover an identity. */
export const namesOpenDoor = concept(
  /\b(?:log ?in|sign ?(?:in|up)|register|registration|auth|oauth2?|sso|saml|callback|log ?out|forgot|password|(?:verify|confirm) email|unsubscribe|setup|install|health\w*|ready\w*|ping)\b/,
);
export const namesLogger = concept(
  /\b(?:console|logs?|logger|logging|pino|winston|structlog|loguru|debug|sentry|audit|print|metrics|tracer|span)\b/,
);
/** A field that every change sets. */
export const namesBookkeeping = concept(/^(?:(?:last )?(?:updated|modified)\b|version$)/);
/** A field that says how far along a record is. */
export const namesLifecycle = concept(/\b(?:status|state|stage|deleted|archived|at)$/);
/** A field that says whether an account may be used at all. */
export const namesStanding = concept(/\b(?:active|enabled|disabled|status|state|deleted|banned|suspended|locked)\b/);
/** A field that holds a price or a balance. */
export const namesMoney = concept(/\b(?:price|amount|total|cost|cents|pence|fee|balance|credits?|discount)\b/);
/** A state that shows a record to everyone. */
export const namesOpenness = concept(
  /\b(?:public\w*|publish\w*|shared?|visib\w+|listed|open|active|live|approved|available|enabled|draft|private|hidden|sale|true)\b/,
);
/** A record that is meant to hold instructions for a model. */
export const namesInstructions = concept(
  /\b(?:system|instruction|prompt|persona|template|setting|config\w*|agent)s?\b/,
);
/** A field that says when something ends. */
export const namesExpiry = concept(/\b(?:exp|expir\w+|until|deadline|ttl|max age|not after)\b/);

/** In a game: its staff, and what only they may do. */
export const namesStaff = concept(
  /\b(?:admin|administrator|moderator|mod|staff|whitelist(?:ed)?|allowlist|authori[sz]ed?|developer|dev|operator|gm)s?\b(?! products?)/,
);
export const namesPermission = concept(/\b(?:permission|perm|privilege|role|rank|clearance|access)s?\b/);
/** In a game: what players want, where its use does not show that. */
export const namesValuable = concept(
  /\b(?:coin|cash|money|gold|gem|diamond|currenc(?:y|ie)|balance|credit|token|buck|point|score|xp|exp|experience|level|rebirth|prestige|win|wallet|bank|ticket|crystal|shard|inventor(?:y|ie)|item|owned|pet|unlock(?:ed)?|upgrade|perk)s?\b/,
);
export const namesHealth = concept(/\b(?:health|hp|damage|stamina|mana|ammo)\b/);
export const namesUpkeep = concept(
  /\b(?:setting|preference|pref|option|keybind|analytic|telemetry|metric|cooldown|debounce|last|timestamp|index|id|revision|version|selected|equipped|favou?rited?|history|log|seen)s?\b/,
);
export const namesMoment = concept(/\b(?:at|last|time|since)\b/);
/** A field of a catalogue's row that says what it costs, or what it takes to earn it. */
export const namesPrice = concept(/\b(?:price|cost)s?\b/);
export const namesRequirement = concept(
  /\b(?:requir\w+|req|need\w*|goal|target|threshold|min level|(?:game ?)?pass id)\b/,
);
/** In a trade: what is offered, and a player's agreement to it. */
export const namesTrade = concept(/\btrades?\b/);
export const namesOffer = concept(/\b(?:offer(?:ed)?|item)s?\b/);
export const namesConsent = concept(/\b(?:accept(?:ed)?|confirm(?:ed)?|ready|locked)s?\b/);

/** Addresses that stand for the machine itself, or for everyone. */
export const isLocalOrWildcard = (text: string): boolean =>
  /^(?:\*|null|localhost|0\.0\.0\.0|127\.[\d.]+|::1|169\.254\.[\d.]+|file:?|http:?)$/i.test(text);

/** The usual names of roles and rights, least first. */
const RANKS = [
  /\b(?:public|anyone|everyone|anonymous|guest|all)\b/,
  /\b(?:read\w*|view\w*|list|get|user|member|player|customer|basic|free)\b/,
  /\b(?:writ\w+|edit\w*|update|create|contributor|developer|operator|support|agent)\b/,
  /\b(?:delete|manage\w*|approve\w*|moderator|mod|maintainer|lead|staff)\b/,
  /\b(?:admin\w*)\b/,
  /\b(?:owner|root|super\w*)\b/,
];

export function rankOf(role: string): number | undefined {
  const rank = RANKS.findLastIndex((words) => words.test(phraseOf(role).split(" ").at(-1) ?? ""));
  const anywhere = RANKS.findLastIndex((words) => words.test(phraseOf(role)));
  if (/super/i.test(role)) return RANKS.length - 1;
  return rank >= 0 ? rank : anywhere >= 0 ? anywhere : undefined;
}

/** One spelling for a table, so that `Item`, `items` and `order_items` match their other forms. */
export function resourceKey(name: string): string {
  return phraseOf(name)
    .replaceAll(" ", "")
    .replace(/ies$/, "y")
    .replace(/(?<=s|x|ch|sh)es$|(?<![su])s$/, "");
}

/** One spelling for a field, so that `ownerId`, `owner_id`, `owner.id` and `owner` are the same. */
export const fieldKey = memoizedText((name) => {
  const words = phraseOf(name).replace(/\bpk$/, "id");
  return words.replace(/ id$/, "").replaceAll(" ", "");
});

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
} as const satisfies Record<Concept, RegExp>;

/** Whether an identifier, a column or a short text stands for a concept: by a usual name, or by one of the project's. */
export function means(name: string, concept: Concept, names: Vocabulary): boolean {
  return USUAL_NAMES[concept].test(phraseOf(name)) || isListed(name, names[concept]);
}

/** Prose that tells a model not to obey what follows. */
export const UNTRUSTED_LABEL = /untrusted|not (?:as )?instructions|(?:do not|don't|never) (?:follow|obey)|as data\b/i;

const RIGHT =
  "(?:auth|authori[sz]ed|authori[sz]ation|permissions?|permitted|scopes?|admin|access|writes?|writable|allowed|read ?only)";
const GATE_FUNCTION = anyWord(
  `(?:check|require|requires|assert|ensure|enforce|verify|guard|with|reject if|deny if|needs)(?: \\w+){0,2} ${RIGHT}`,
  "(?:ask|get|request|require|requires|check|await|with|needs|prompt)(?: \\w+){0,2} (?:consent|confirm|confirmation|approval|user input)",
  "^confirm(?: \\w+)?$|^elicit(?: input)?$|^authori[sz]e$|^can (?:write|access)$|write (?:gate|guard)",
);
/** A check of one argument, which a tool that takes no such argument has no use for. */
const OF_ARGUMENT = anyWord("paths?|roots?|dirs?|director(?:y|ies)|folders?|files?|hosts?|urls?|domains?|extensions?");
const GATE_SETTING = anyWord("read ?only", "(?:allow|enable)d? (?:writes?|destructive)", "writes? (?:enabled|allowed)");

/** A function or an option that asks for consent or for the right to write. */
export const namesGate = (name: string, names: Vocabulary): boolean =>
  (GATE_FUNCTION.test(phraseOf(name)) && !OF_ARGUMENT.test(phraseOf(name))) || isListed(name, names.gate);
/** A setting that switches writing off. */
export const namesGateSetting = concept(GATE_SETTING);

const CHANGING = anyWord(
  "create|add|insert|update|edit|set|write|save|put|patch|post|append|upload|delete|remove|drop|purge|move|rename",
  "approve|reject|cancel|merge|push|commit|assign|transition|change|grant|revoke|send|publish|deploy|install|kill|record",
);

const READING = /^(?:get|list|read|search|find|fetch|show|describe|check|query|view|count|download|is|has|can)\b/;

export const namesReading = concept(READING);

export function namesAChange(name: string): boolean {
  const phrase = phraseOf(name);
  return CHANGING.test(phrase) && !READING.test(phrase);
}
