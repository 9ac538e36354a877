import type { Concept, Vocabulary } from "../settings/settings.js";
import { memoizedText } from "./memoized.js";
import { anyWord, isListed, phraseOf } from "./words.js";

/**
 * The English words that Gatehouse knows, each under the concept that it labels. They rank and word a finding, or stand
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

const anyOf = (words: string): ((name: string) => boolean) =>
  concept(new RegExp(`\\b(?:${words.trim().split(/\s+/).join("|")})s?\\d*\\b`));

/** In a game: its staff, what only they may do, and the switches that are meant for them. */
export const namesStaff = concept(
  /\b(?:admin|administrator|moderator|mod|staff|whitelist(?:ed)?|allowlist|authori[sz]ed?|developer|dev|operator|tester|privileged|gm)s?\b(?! products?)/,
);
export const namesPermission = anyOf("permission perm privilege role rank clearance access");
export const namesDebugging = anyOf("debug cheat studio dev(?!\\sproduct)");
export const namesLeader = anyOf("owner host leader master captain");
/** A test's name that asks a question, and one that turns its answer round. */
export const namesQuestion = anyOf("is has can");
export const namesNegation = anyOf("not non no denied banned");
/** A parameter that stands for a player, and a field that holds the whole of their record. */
export const namesPlayer = concept(/^(?:\w+ )?(?:player|plr|sender|client|user)$|^p$/);
export const namesRecord = concept(/^(?:(?:player|saved?) )?(?:data|profile|replica|save|document|doc)$/);
/** In a game: what players want, and what is saved, where its use does not show that. */
export const namesWealth = anyOf(`coin cash money gold gem diamond currency currencies balance credit ^token tokens buck
  point score xp exp experience level rebirth prestige win wallet bank ticket crystal shard`);
export const namesProgress = anyOf("kill multiplier income strength");
export const namesGoods = anyOf("inventory inventories item owned pet unlock unlocked upgrade perk");
export const namesGear = anyOf("weapon tool backpack skin gamepass passes purchased");
export const namesValuable = (name: string): boolean => namesWealth(name) || namesGoods(name);
export const namesSaved = anyOf("data profile save saved store datastore document replica leaderstat stat");
/** A flag by which a loader tells the code that saves how the load went. */
export const namesSaving = anyOf(`fail failed failure lock locked save saving savable saveable load loaded loading
  error errored temporary temp readonly persist persistent fallback corrupt corrupted safe ok success ready`);
export const namesPersonal = anyOf("email phone birthday birthdate dob postcode password");
export const namesHealth = anyOf("health hp damage");
export const namesEnergy = anyOf("stamina mana mp ammo");
/** State that is worth nothing: preferences, selections and bookkeeping. */
export const namesPreference = anyOf("setting preference pref option keybind tutorial analytic telemetry metric");
export const namesUpkeep = anyOf("cooldown debounce last timestamp index id selected favou?rited? history seen");
export const namesTrifle = anyOf("volume time rate limit limiter bucket colou?r");
export const namesTally = anyOf(
  "request call strike violation warning attempt log sequence seq revision version counter dirty ping pending queue queued zoom",
);
export const namesChoice = anyOf("selected current equipped active spawn aim target hit name title type mode slot");
export const namesKind = anyOf("name id item type kind rarity index slot");
export const namesMoment = concept(/\b(?:at|last|time|since)\b/);
/** A field of a catalogue's row that says what it costs, or what it takes to earn it. */
export const namesPrice = concept(/\b(?:price|cost)s?\b/);
export const namesRequirement = concept(
  /\b(?:requir\w+|req|need\w*|goal|target|threshold|min \w+|unlock \w+|(?:game ?)?pass id|premium|vip)\b/,
);
/** In a trade: what is offered, a player's agreement to it, and how far along it is. */
export const namesTrade = anyOf("trade trading swap barter");
export const namesOffer = anyOf("offer offered item");
export const namesConsent = anyOf("accept accepted confirm confirmed ready locked agreed");
export const namesPhase = anyOf("state status phase stage");
/** What a request says has happened, or asks for. */
export const namesVictory = concept(
  /^(?:won|win|victory|finish(?:ed)?|completed|killed|defeated|survived)s?\b|\b(?:won|win|victory|finish(?:ed)?|completed|killed|defeated|survived)s?$/,
);
export const namesStats = concept(/^(?:(?:player|session|user) ?)?stats$/);
export const namesRevision = concept(/^(?:revision|version)$/);
export const namesAside = concept(/^(?:equipped|log|revision|version)$/);
/** The rank of a player who has none. */
export const namesNoRank = concept(/^(?:guest|none|player|user)$/);
export const namesStaffTool = (name: string): boolean =>
  /admin|moderator/i.test(name) ? namesStaff(name) : namesDebugging(name);
/** What a player takes on, as against what they own. */
export const namesErrand = anyOf("quest mission task objective achievement contract challenge");
export const namesCancelling = anyOf("cancel refund abort abandon withdraw");
/** What chance or play is meant to decide, and the field of a row that says how likely it is. */
export const namesOutcome = anyOf(
  "outcome result roll seed won win victory success perfect place grade quality rarity",
);
export const namesChance = anyOf("chance weight odds probability");
export const namesPurchase = anyOf("buy purchase bought purchased");
export const namesHit = anyOf("hit damage hurt");
export const namesOneOff = anyOf("claim reward redeem daily bonus gift prize rebirth prestige");
export const namesExpulsion = anyOf("kick ban");
export const namesReset = anyOf("reset restart shutdown wipe");
/** A flag that says that a player has a right. */
export const namesRight = concept(
  /^(?:(?:is|has|can|did) .*\b(?:admin|vip|premium|owner|paid|purchased|bought|verified|authorized|allowed|afford|won)\b|owns\b|won\b|paid\b)/,
);
export const namesStatus = concept(/^(?:(?:is|has|owns) )?(?:admin|moderator|staff|vip|premium|game ?pass|god ?mode)$/);
/** A function out of sight that paces a player, that only tells or shows something, or that compares two tables. */
export const namesPacing = anyOf("rate ratelimit(?:er)? limiter throttle cooldown debounce");
export const namesTelling = concept(
  /^(?:notify|send|sync|replicate|track|fire|show|play|emit|publish|refresh|broadcast|save|toast|announce|report|tell|subscribe)\b/,
);
export const namesEquality = concept(
  /(?:deep|tables?) ?(?:equal|match|compare)|(?:match|equal|compare)s? ?(?:deep|table)/,
);
/** A library that carries messages from clients, and its call that listens for them. */
export const namesNetwork = anyOf("net network networker networking remote packet bridge rpc comm server client");
export const namesListening = anyOf("on listen handle handler connect register bind subscribe callback receive");

export type Access = "get" | "set" | "add" | "subtract" | "spend" | "update" | "insert" | "find" | "transact";

const ACCESSES: readonly (readonly [Access, RegExp])[] = [
  ["get", /^(?:get|read|peek|fetch)$/],
  ["set", /^(?:set|write)$/],
  ["add", /^(?:add|give|grant|award|reward|increment|increase|earn|credit|deposit|unlock)$/],
  ["subtract", /^(?:decrement|decrease|subtract)$/],
  ["spend", /^(?:remove|take|spend|deduct|consume|charge|withdraw|use)$/],
  ["update", /^(?:update|mutate|edit|modify|change)$/],
  ["insert", /^insert$/],
  ["find", /^find$/],
  ["transact", /^(?:tx|transaction|transact)$/],
];
const FILLER = /^(?:async|try|array|table|values?|cache|data|state|stat|field|key|path|player)$/;

/** What a data library's method does, and to what: `AddCoins` adds to `coins`, and `SetValue` sets what it is told to. */
export const accessOf = memoizedText((method): { access: Access; noun: string } | null => {
  const [verb = "", ...rest] = phraseOf(method)
    .split(" ")
    .filter((word) => !FILLER.test(word));
  const access = ACCESSES.find(([, verbs]) => verbs.test(verb))?.[0];
  return access ? { access, noun: rest.join(" ") } : null;
});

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
  fencingToken: anyWord("fenc(?:e|ed|ing)", "(?:lease|lock) (?:token|epoch|version)", "leader epoch"),
  generation: anyWord("(?:expected|parent|base|active|current) (?:generation|version|revision)", "generation", "etag"),
  pointer: anyWord("pointer", "manifest", "^(?:current|active|latest|head)(?: path| file)?$"),
  idempotencyKey: anyWord("idempoten\\w+", "(?:operation|dedupe?|deduplication) (?:key|id)"),
  redaction: anyWord(
    "redact\\w*",
    "scrub\\w*",
    "mask (?:\\w+ )?(?:secret|token|sensitive|credential|key|header)s?",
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

// Approval and dispatch

export const STATE_COLUMN = /^(?:approval |workflow )?(?:state|status|stage)$/;
export const APPROVED_STATE = /^(?:approved|signed off)$/;
export const CANCELLED_STATE = /^cancell?ed$/;
export const HUMAN_CLASS = /^(?:human|person)$/;
export const AGENT_CLASS = /^(?:agent|bot)$/;
/** A file or a function that fills a store before anyone uses it. */
export const SETS_UP_DATA = /migrat|seed|backfill|schema|^init/i;
/** A function that hands approved work on. */
export const RUNS_WORK = /\bto (?:run|execute)$|\b(?:run|execute|start|launch) (?:all |next )?approved\b/;
export const LOCK_COLUMN = /\b(?:locked|claimed|leased) (?:by|at)\b/;
export const LOCK = /\b(?:lock|locked|claimed|leased?)\b/;
/** What one item waits for. */
export const BLOCKER_TABLE = /\b(?:depends on|blocked by)\b/;
export const BLOCKER = /\b(?:depends|dependenc\w+|blocked|blockers?)\b/;
export const BUILDS_WORK_PROMPT =
  /\b(?:build|make|create|render|compose|assemble) (?:(?:agent|task|work|item|ticket|coder|coding|dispatch|execution|worker) )*prompt$/;
/** Prose that marks a comment as no part of what was approved. */
export const UNAPPROVED_LABEL = /unverified|untrusted|unapproved|(?:post|after)[- ]approval|not approved/i;
/** A file that has all the words of one row is worth running for its approvals. */
export const APPROVAL_WORDS = [
  [/^approved$|(?:state|status|stage)\s*(?:[!=]+|in\s*\()\s*["']approved\b|dispatchable/],
  [/classify_?(?:actor|caller|user|author)|(?:actor|caller)_?(?:class|kind)/],
  [/(?:build|make|render)_?\w{0,12}prompt$/, /\bcomments\b/],
];
/** A file on which a project's security rests. */
export const CRITICAL_FILE = anyWord(
  "auth",
  "authentication",
  "authori[sz]ation",
  "security",
  "secrets?",
  "credentials?",
  "permissions?",
  "sandbox",
  "approvals?",
  "access control",
);

// Leases, generations and promotion

/** The same for its leases, hashes and pointers. */
export const PIPELINE_WORDS = [
  [/createHmac|^hmac\.(?:new|digest)$|expected_?(?:sha|hash|digest|checksum|md5)/],
  [/acquire_?lease|^leases?$|\bleases?\s+SET\b|\bSET\s[^;]{0,200}generation\w*\s*=/],
  [/^os\.replace$|^rename(?:Sync)?$|te?mp\w*\.replace$/],
  [/(?:^|\/)(?:CURRENT|ACTIVE|LATEST)$|manifest/, /^(?:write_?(?:file\w*|text|bytes)|wb?)$/],
  [/pointer_?(?:path|file)/],
  [/synchronous(?:_commit)?\s*(?:=|to)\s*'?(?:off|0)|journal_mode\s*=\s*(?:off|memory)|into\s+\w*outbox/],
];
export const PROVENANCE = /\b(?:sha ?256|checksum|hexdigest|hmac|compare digest|timing safe)\b/;
export const PROMOTION = /\b(?:fsync|promote|outbox|os replace|rename sync)\b/;
export const LEASE_OWNER = /\b(?:owner|holder|held by|(?:locked|leased|claimed) by|worker(?: id)?$)/;
export const TAKES_LEASE = /\b(?:acquire|take|takeover|steal|claim|obtain|grab)\b/;
/** A fencing token, where a lease is at hand. */
export const BARE_TOKEN = /^(?:token|epoch)$/;
export const RELEASES_LEASE = /release|unlock|expire|reap|revoke/i;
export const VERIFIES_LEASE = /^(?:verify|check|assert|ensure|require|hold|is)\b.*\bleases?\b/;
/** A name that speaks of a lease without holding one. */
export const ABOUT_LEASE = / (?:ms|seconds|ttl|duration|id|path)$/;
export const FENCING_TOKEN = /\bfenc(?:e|ing) token|\blease epoch/;
export const PROMOTES_GENERATIONS = /\bpromot(?:e|ion)\b|\b(?:current|parent|active) generation\b/;
/** Source whose names show whether a project has approvals or leases. */
export const WORKFLOW_SOURCE = /approv|\blease|Lease|fenc|fsync|classify/i;
/** A function that was not followed, and is likely to test what it is given. */
export const CHECKS =
  /^(?:assert|require|ensure|verify|check|validate|enforce|guard|must|is|can|compare|hold)\b|equals?\b/;
export const COUNTS_UP = /^(?:incr\w*|next\w*|\w*_ns|now|time|monotonic)$/i;
/** Code that keeps other writers out. */
export const SERIALISES = /transaction|\b(?:begin|atomic|f?lock|locked|lockf|lease|mutex|for update)\b/;
export const TRANSACTION = /transaction|^(?:begin|commit|atomic|batch)$/i;
/** A connection used in `with`, or one that the caller hands over inside its own transaction. */
export const HELD_TRANSACTION = /\bwith\s+[\w.]*(?:conn|db|session)\w*(?:\([^)]*\))?(?: as \w+)?:|\b(?:tx|trx|txn)\b/;
export const OUTBOX = /outbox/i;
export const JOURNAL_TABLE = /(?:^|_)(?:wal|journal|promotions?|txns?)(?:_|$)/i;
/** A file that tells readers which data is live. */
export const POINTER_FILE =
  /^(?:CURRENT|ACTIVE|LATEST)(?:\.\w+)?$|pointer|^(?:current|active)[-_.](?:generation|gen|snapshot)/;
export const POINTER_NAME = /\bpointer(?: path| file)?$/;
export const SCRATCH_FILE = /te?mp(?![a-z])|tempor|staging|staged|\.new$|\.part(?:ial)?$|mkdtemp|mkstemp/i;
export const MANIFEST_FILE = /^manifest(?:\.\w+|_?path)?$/i;
export const WRITES_FIRST_VALUE = /^_*(?:init|bootstrap|scaffold|setup)/i;
export const PUBLISHES = /promot|publish|durabl/i;
export const CALLS_PROMOTE = /(?:\b|_)promote\w*\(/i;
export const REMOVES_FILES = /\b(?:rmtree|rm|rm sync|remove|remove sync|rimraf)$/;
export const ATTEMPTS = /\b(?:attempts?|retry|retries|tries)\b/;
export const STAGING = /stag(?:ing|ed?)/i;
/** The hash that some content should have. */
export const CONTENT_HASH =
  /\b(?:sha ?(?:256|512)|checksum|integrity)$|\b(?:expected|content|approved) (?:\w+ )?(?:hash|digest)$/;
export const EXPECTED = /\b(?:expected|approved|trusted|pinned)\b/;
export const VERIFIES = /verif|compare|check/i;
export const SIZE = /\b(?:max|limit|cap)\b|content length|\b(?:size|bytes|received|total)$/;

// Secrets

const SECRET = anyWord(
  "(?:password|passwd|passphrase|secret|(?:api|access|secret|private|signing|encryption|license) ?key)$",
  "(?:api|access|admin|master|refresh|auth|bearer|bot|oauth|personal|session|id|github|gh|gitlab|slack|app) token$",
  "^(?:auth|authorization) header$|^authorization$|connection string$|(?:database|db|postgres|mongo|mongodb|redis) ur[il]$",
);

/** Names that speak of a secret without holding it. */
const ABOUT_SECRET =
  /^(?:has|is|no|use|need|needs|with|include|show|missing|masked|redacted|hashed|encrypted|safe|display|example|invalid|requires?)\b|\b(?:masked|redacted|public|publishable)\b/;

export function isSecretName(name: string): boolean {
  const phrase = phraseOf(name);
  return SECRET.test(phrase) && !ABOUT_SECRET.test(phrase);
}

/** In the environment, a bare `TOKEN` or `KEY` at the end of a name is a credential too. */
export function isSecretVariable(name: string): boolean {
  return isSecretName(name) || (/(?:^|_)(?:TOKEN|PAT|PASS|DSN)$/.test(name) && !ABOUT_SECRET.test(phraseOf(name)));
}

/** A variable that holds what callers must present. */
export const PRESENTED_SECRET = /\b(?:secret|token|password|(?:api|admin|access|auth) key)$/;
/** A tool that is meant to give one out. */
export const GIVES_SECRETS =
  /^(?:(?:get|print|show|list) )?(?:\w+ )?(?:env|environment|token|credentials|connection string)$/;
export const CONFIGURATION = /config|settings|credentials|options|^\?(?:self|this)\b/i;
/** Source that may hold one. */
export const MENTIONS_SECRET =
  /passw|secret|_?token\b|api_?key|private_?key|auth\w*header|auth_header|connection_?string|process\.env\b[^.[]|os\.environ\b[^.[]/i;
/** Records that say something about each setting, under the setting's name. */
export const DESCRIBES_FIELDS = /(?:source|origin|name|label|field|error|message|check|statu|result|path|type)s?$/i;
export const MASKS = /mask|redact|hash/i;
export const LOGGER_CALL =
  /^(?:console|(?:\w+\.)*_?(?:\w*logger|log|logging))\.(?:log|trace|debug|info|warn|warning|error|exception|critical)$/i;
export const CALLS_LOGGER =
  /\b(?:console|_?log|logging|\w*logger)\.(?:log|trace|debug|info|warn|error|exception|critical)/i;
export const SECRET_WORD = /secret|token|passw|pwd|credential|auth|key|signature/i;
/** The ends and starts of names whose values are no secret. */
export const PUBLIC_SUFFIX =
  /id|name|url|uri|path|file|hash|digest|sha|address|type|prefix|chars|alphabet|ref|arn|user|role|izer|s$/i;
export const PUBLIC_PREFIX =
  /(?:public|publishable|anon|page|next|continuation|cursor|csrf|fencing|site|search)\w{0,8}$/i;
export const USUAL_PASSWORD =
  /^(?:my|the|db|test)?[-_]?(?:p[a@]ss(?:w[o0]r?d)?|pwd|secret|token|admin|postgres|root|guest)\d*$/i;
export const PLACEHOLDER =
  /example|sample|placeholder|change[-_ ]?(?:me|this|it)|replace|redacted|dummy|fake[-_A-Z]|mock[-_A-Z]|your[-_ ]|yourk|yourt|insert|[-_]here|not[-_]?(?:a[-_]?)?real|deadbeef|x{5}|\*{3}|\.{3}|…/i;

// Agents' tools

/** An argument that says who is calling, or what they may do. */
export const CLAIMS_PRIVILEGE = anyWord(
  "^(?:is |as )?(?:admin|superuser|staff|human|privileged)$",
  "^(?:caller|requester|actor|acting|current|my)(?: user)?(?: id| name| role| is admin)?$",
  "^(?:user )?role$",
);
/** The prose of a refusal. */
export const DENIAL =
  /denied|not (?:allowed|permitted|authori[sz]ed)|unauthori[sz]ed|forbidden|permission|\bonly\b.{0,40}\b(?:can|may)\b|\bcan only\b|admin\w* (?:only|required)/i;
/** A variable that switches a gate. */
export const GATE_VARIABLE = /BYPASS|CONSENT|APPROV|READ_?ONLY|CONFIRM|ALLOW_(?:WRITE|DESTRUCTIVE)|UNSAFE/;
/** An argument in which the caller is meant to write instructions. */
export const MEANT_AS_INSTRUCTIONS = /system|instruction|prompt|persona|role|messages/i;

// Text that reaches an interpreter

/** Functions that were not followed, and may clean or refuse a value. */
export const CLEANS =
  /escape|quote|saniti[sz]|slug|secure|safe_?(?:join|name|file)|filenamify|identifier|literal|format\w*value/i;
export const VALIDATES =
  /valid|saniti[sz]|(?:assert|ensure|check|is|require)_?(?:safe|allowed|no|within|public)|guard|inside|subpath/i;
/** An argument that is meant to be a program or a query, and a tool that is meant to run one. */
export const PROGRAM_TEXT =
  /(?:^|_)(?:commands?|cmd|cmdline|script|code|snippet|sql|query|queries|statements?|cypher|args|argv|arguments|flags|options)(?:_(?:line|text|str|string|content|body|source))?$/;
export const QUERY_TEXT = /sql|query|statement|cypher/i;
export const RUNS_PROGRAMS =
  /\b(?:exec\w*|run\w*|eval\w*|shell|bash|terminal|repl|commands?|quer(?:y|ies)|sql|cypher|start|launch|spawn)\b/;
export const TESTS_ADDRESS = /private|loopback|is_?ip|ip_?addr/i;
/** A client's options: where its server is, and how it signs in. */
export const BASE_URL = /^(?:\w+ )?(?:base|api|server|endpoint|instance) url$|^endpoint$/;
export const CLIENT_CREDENTIAL = /\b(?:token|password|api key|auth|session)$/;

// The parameters of a handler whose framework has no model

export const RESPONSE_PARAMETER = /^_?(?:res|resp|response|reply|h|w|callback|cb|done|next|send)$/;
export const SERVER_PARAMETER = /^_?(?:ctx|context|env|info|server|self|db|deps|services?|app|logger|log)$/;
export const MESSAGE_PARAMETER = /^(?:data|payload|body|args|params|input|message|msg)$/;
export const REQUEST_PARAMETER =
  /^_?(?:req|request|ctx|context|event|body|params|query|payload|args|data|url|environ|handler)$/;
export const REPLY_PARAMETER = /^_?(?:cb|callback|ack\w*|fn|done|respond|reply|isBinary)$/i;
export const DEPENDENCY_PARAMETER = /context|ctx|client|server|api|db|config|deps/i;

// The titles of security tests

export const ATTACK =
  /\b(?:security|travers\w+|(?:sql|command|shell|prompt|code|option|argument) injection|xss|csrf|ssrf|xxe|unauthori[sz]ed|unauthenticated|impersonat\w+|spoof\w*|forge[dr]\w*|tamper\w*|malicious|exploit\w*|attack\w*|zip (?:slip|bomb)|privilege\w*|redact\w*|fencing|fails? closed|constant time|circuit breaker|actor class\w*|only (?:a )?humans?|non human|unapproved)\b/;
export const REFUSES =
  /\b(?:reject|refus|den[yi]|block|forbid|prevent|cannot|can t|never|not |no |only|requir|must|fail|throw|rais|detect|exclud|quarantin|invalid|mismatch|wrong|bad |expire|revoke|stale|corrupt|altered|mutated|40[13])/;
export const PROTECTED_THING =
  /\b(?:approv\w+|human|actor|(?:sym|hard) ?link\w*|secrets?|credentials?|password|signature|hash\w*|digest|checksum|leases?|fence\w*|permissions?|admin|auth|authori[sz]\w+|escap\w+|outside|sandbox|allow ?list\w*|blocked|locked|oversized?|untrusted|unsafe|injection|private (?:ip|address|network)\w*|egress|replay\w*|sha ?256|integrity|tokens?|scopes?|api keys?|rate limit\w*)\b/;
export const SECURITY_ERROR =
  /^(?:\w*(?:Integrity|Signature|Authority|Authori[sz]ation|Permission|Security|Policy|HashMismatch|Checksum|Approval|Lease)\w*(?:Error|Exception|Denied|Required|Busy|Lost))$/;

// Others

export const ADMINISTRATIVE = /admin|staff|super/i;
export const EXPIRING_RECORD = /session|invit|reset/i;
export const CALLER_TABLE = /user|account|session/i;
export const IDENTIFIES_ACCOUNT = /^(?:(?:user|account)_?id|(?:user_?)?name)$/i;
