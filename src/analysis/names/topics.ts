import {
  ARCHIVE,
  CEILING,
  COSMETIC,
  EXPIRY,
  FLOOR,
  HOLDER,
  RESOURCE,
  SPENDING,
  STATE,
  TIME,
  TRANSITIONS,
  type Words,
} from "./defences.js";

/** What a defence is for, by the words in and round it. Each topic has one rule. */
export type Topic =
  | "approval"
  | "dispatch"
  | "blockedList"
  | "prompt"
  | "provenance"
  | "fencing"
  | "promotion"
  | "limit"
  | "redaction"
  | "path"
  | "parser"
  | "command"
  | "query"
  | "request"
  | "archive"
  | "gate"
  | "cooldown"
  | "admin"
  | "receipt";

/** A refusal has the topic where all that is given holds of it. A list of words is met by any one of them. */
export interface Sign {
  readonly topic: Topic;
  /** In its test. `also` is a second list for the same. */
  readonly tested?: readonly Words[];
  readonly also?: readonly Words[];
  /** In its error, or its query's table. */
  readonly said?: readonly Words[];
  /** In the names of the functions round it. */
  readonly within?: readonly Words[];
  readonly unless?: readonly Words[];
  /** It refuses outright, where others only skip or leave. */
  readonly firm?: true;
  readonly compares?: "equality" | "order" | "either";
  /** Where it stands: in code, or in the condition of a query, of one that changes rows, or of an update. */
  readonly in?: "code" | "query" | "change" | "update";
}

const APPROVAL: readonly Words[] = ["approvedBy", "approvedByClass", "approvedHash", "actorClass"];
const LINK =
  /\b(?:symlinks?|symlinked|symbolic link|(?:st )?nlink|islnk|islink|isreg|hard link(?:ed|s)?|(?:st )?ino)\b/;
const CONTAINMENT =
  /\b(?:relative to|commonpath|(?:within|inside) (?:root|base|dir\w*|allowed|workspace)|(?:safe|validated?|allowed) (?:\w+ )?(?:path|parent|dir|directory|directories))\b|^(?:assert|ensure) safe\b|^two dots$/;
const ESCAPE =
  /\b(?:escapes?|traversal|outside (?:of )?(?:the )?(?:\w+ )?(?:root|workspace|director\w+|sandbox|project|repo\w*)|unsafe (?:\w+ )?path)\b|\bpath (?:\w+ )?(?:error|violation)$/;
const ADDRESS =
  /\b(?:is (?:private|global|loopback|link local|reserved|multicast)|(?:private|internal) (?:ip|address|host|network)s?|ssrf|(?:allowed|blocked|denied|trusted) (?:hosts?|domains?|origins?|schemes?)|(?:safe|public) (?:url|address|host))\b/;
const ELIGIBLE = /\b(?:locked|lock|blocked|blockers?|running|sessions?|depend\w+|paused|in progress|claimed)\b/;
const LOCKING = /\b(?:leases?|locks?|fenc\w+|stale)\b/;
const MISMATCH =
  /\b(?:integrity|tamper\w*|(?:hash|digest|checksum|signature|sha ?256|identity|length) (?:mismatch|changed|collision|does not match|differs)|(?:bad|invalid) signature|unsigned|provenance|changed (?:while|during|after|since)|no longer match(?:es)?)\b/;
const DENIAL =
  /\b(?:unauthori[sz]ed|forbidden|(?:access|permission) denied|not (?:authori[sz]ed|permitted)|read only mode|(?:authority|security|permission|policy) (?:error|violation|exception))\b/;
const SECRETS = /\b(?:sensitiv\w+|quarantine\w*|(?:contains?|has|scan) secrets?)\b/;
const PROMOTION = /\b(?:promot\w+|publish\w*|swap)\b/;
const TOO_MUCH = /\bexceed|\btoo (?:large|many|deep|long|big)/;
const OVER_LIMIT = /\b(?:size|byte|depth) limit|\bexceeds?\b.*\b(?:limits?|max\w*)\b|\btoo (?:large|big|deep)/;
const HELD =
  /\b(?:locked(?: by| at| until)?|claimed(?: by| at)?|(?:worker|executor|lock|runner) id|lock (?:owner|token))\b|^lock$/;
const DUE =
  /^(?:available|visible|invisible|leased?) (?:at|until|after)$|\blease expir|\bheartbeat\b|^(?:is )?available$/;
const TAKES_WORK =
  /\b(?:dequeue|claim|acquire|reserve|(?:fetch|next|get|poll|start|lock|take) (?:\w+ )?(?:jobs?|queued))\b/;
const CREDENTIALS = /\b(?:\w*tokens?|sessions?|api ?keys?|grants?|invit\w+|otps?|approvals?)\b/;
export const SPENT = /\b(?:revoked|used(?: at)?|consumed|disabled|banned)\b/;
export const OWNER = /^(?:user|owner|tenant|team|org|organi[sz]ation|workspace|account)(?: id)?$/;
const firm = true;

// prettier-ignore
export const GAME_SIGNS: readonly Sign[] = [
  { topic: "receipt", tested: ["receipt"] },
  { topic: "receipt", said: [/not processed yet/] },
  { topic: "receipt", within: ["receipt"], tested: [/\b(?:success|ok|saved)\b/] },
  { topic: "admin", tested: ["admin", /\bcreator id\b/, /^one user$/] },
  { topic: "admin", within: [/\bis (?:admin|moderator|staff)\b/] },
  { topic: "cooldown", tested: ["cooldown"] },
  { topic: "cooldown", within: ["cooldown"] },
  { topic: "cooldown", tested: [TIME], compares: "order" },
];

/** The signs that a refusal's own words give. The first that fits decides. */
// prettier-ignore
export const SIGNS: readonly Sign[] = [
  { topic: "prompt", within: ["prompt"], tested: ["approvedAt"] },
  { topic: "dispatch", tested: ["breaker"] },
  { topic: "dispatch", within: ["dispatch"], tested: [SPENDING], also: [CEILING], firm },
  { topic: "dispatch", within: ["dispatch"], tested: [...APPROVAL, "approved", "hash", "requiresCode", ELIGIBLE] },
  { topic: "dispatch", within: ["dispatch"], tested: ["dispatch", /^(?:state|status)$/], in: "query" },
  { topic: "blockedList", tested: ["blockedPaths"] },
  { topic: "blockedList", within: ["blockedPaths", /\b(?:path|file) (?:blocked|protected)/], firm },
  { topic: "approval", tested: APPROVAL },
  { topic: "approval", tested: [/^trusted class$/], also: ["human"] },
  { topic: "approval", within: ["classifyActor"] },
  { topic: "approval", tested: ["approved"], in: "change" },
  { topic: "approval", said: ["approved"], tested: [/^(?:state|status)$/], in: "change" },
  { topic: "approval", tested: ["approved", TRANSITIONS], firm, in: "code" },
  { topic: "approval", said: [/\b(?:humans?|approvals?|approved?)\b|\b(?:invalid|illegal) (?:\w+ )?transition/], in: "code" },
  { topic: "approval", within: ["approved", TRANSITIONS], tested: [/^(?:state|status)$/, "hash", "actor"], firm, in: "code" },
  { topic: "fencing", tested: ["fencingToken"] },
  { topic: "fencing", tested: [HOLDER], also: ["lease", /\block (?:id|owner)\b/] },
  { topic: "fencing", tested: [HOLDER], said: [LOCKING] },
  { topic: "fencing", tested: [HOLDER], within: [LOCKING] },
  { topic: "fencing", said: ["lease", /\blocks?\b/], in: "change" },
  { topic: "fencing", tested: ["lease"], firm, in: "code" },
  { topic: "fencing", tested: ["generation"], compares: "either", firm, in: "code" },
  { topic: "fencing", tested: ["generation", /^(?:version|revision)$/, "hash"], in: "update" },
  { topic: "promotion", tested: ["idempotencyKey"] },
  { topic: "promotion", tested: [/\b(?:transient|retry?i?able)\b/], firm, in: "code" },
  { topic: "provenance", tested: ["hash"], compares: "equality", firm, in: "code" },
  { topic: "provenance", tested: ["hash"], also: [/^(?:verify|check|validate|assert)/], firm, in: "code" },
  { topic: "provenance", said: [MISMATCH], in: "code" },
  { topic: "provenance", tested: [/^(?:is )?expired$/, /^verify\b/], unless: [/^is one of some texts$/], firm, in: "code" },
  { topic: "provenance", within: [/\bverify\b|\bis expired$/], compares: "either", firm, in: "code" },
  { topic: "provenance", within: [PROMOTION], tested: [/^validate\b/], firm, in: "code" },
  { topic: "redaction", tested: ["redaction", SECRETS], in: "code" },
  { topic: "redaction", said: [SECRETS, /\bsecrets? (?:\w+ )?(?:detected|found)\b/], in: "code" },
  { topic: "fencing", within: [PROMOTION], tested: [/\b(?:active|current|parent|expected)\b/], compares: "equality", firm, in: "code" },
  { topic: "limit", tested: [CEILING], also: [RESOURCE], compares: "order", firm, in: "code" },
  { topic: "limit", tested: [CEILING], said: [TOO_MUCH], compares: "order", in: "code" },
  { topic: "limit", said: [OVER_LIMIT], compares: "order", in: "code" },
  { topic: "path", tested: [LINK, CONTAINMENT], in: "code" },
  { topic: "path", said: [ESCAPE, LINK], in: "code" },
  { topic: "request", tested: [ADDRESS], in: "code" },
  { topic: "request", said: [ADDRESS], in: "code" },
  { topic: "command", tested: [/\b(?:allowed|blocked|forbidden|dangerous) (?:commands?|executables?|binaries)\b|^leading dash$/], firm, in: "code" },
  { topic: "gate", tested: [/^(?:check|require|ensure|verify|assert|has|is) (?:\w+ )?(?:auth\w*|permission|admin|access|consent|allowed)\b|^(?:authori[sz]e|authenticate)\b/], unless: ["cooldown"], in: "code" },
  { topic: "gate", tested: [/\b(?:enabled|disabled|allowed|blocked) tools?\b/], firm, in: "code" },
  { topic: "gate", tested: [/^(?:is )?read ?only(?: mode)?$/], within: [/\btools?\b/], in: "code" },
  { topic: "limit", tested: ["cooldown"], firm, in: "code" },
  { topic: "gate", tested: [/\b(?:(?:api|auth|access|bearer|csrf|session) (?:token|key)|token equals|password|secret)\b/], within: ["gate"], compares: "equality", firm, in: "code" },
  { topic: "gate", said: [DENIAL], unless: [/\bstatus\b/], in: "code" },
];

/** The signs that make a topic likely, for a refusal that decides something. They hold only where little else changed. */
// prettier-ignore
export const LIKELY_SIGNS: readonly Sign[] = [
  { topic: "dispatch", tested: [STATE, HELD, DUE, "actor"], within: ["dispatch", TAKES_WORK, /^locks rows$/], in: "query" },
  { topic: "fencing", tested: [STATE, SPENT], also: [/^tests what it writes$/], in: "update" },
  { topic: "fencing", tested: [HELD, DUE], in: "change" },
  { topic: "fencing", tested: [HELD, DUE], within: [LOCKING, /^gives a condition$/], in: "query" },
  { topic: "gate", tested: [EXPIRY, SPENT], said: [CREDENTIALS], unless: [/^deletes$/], in: "query" },
  { topic: "gate", tested: [OWNER], said: [CREDENTIALS], in: "query" },
  { topic: "gate", tested: [OWNER], in: "change" },
  { topic: "provenance", tested: ["hash"], also: [/^must match$/], in: "code" },
  { topic: "approval", tested: [/^must be approved?$/], in: "code" },
  { topic: "path", tested: [/^holds a separator$/], in: "code" },
  { topic: "approval", tested: [STATE], also: [/^is one of some texts$/], within: [/\b(?:complete|finish|start|run|resume|cancel|retry|publish|sign|execute|transition|submit|claim|deploy|merge|release|resolve|decide|reject)\b/], firm, in: "code" },
  { topic: "prompt", tested: ["approvedAt"], within: [/\b(?:comments|reviews|body)\b/], compares: "order", in: "code" },
  { topic: "limit", tested: [CEILING], also: [/^ends a loop$/], unless: [COSMETIC], compares: "order", in: "code" },
  { topic: "dispatch", tested: [CEILING], also: [SPENDING], within: [/\b(?:jobs?|tasks?|runs?|workflows?)\b/], compares: "order", in: "code" },
  { topic: "limit", tested: [CEILING], also: [/^adds up$/], compares: "order", in: "code" },
  { topic: "blockedList", said: [/^(?:protected|restricted)$/], in: "code" },
  { topic: "limit", said: [/\btoo (?:many|large|big)\b|\brate limit/], in: "code" },
  { topic: "fencing", said: [/\b(?:lock|lease)\b.*\b(?:held|lost|owned|busy)\b|\bconcurrent(?:ly)? (?:modif|updat)|\bnot (?:the )?owner\b/], in: "code" },
  { topic: "provenance", said: [/\b(?:signature|checksum|digest|hash)\b/], in: "code" },
  { topic: "gate", said: ["gate", EXPIRY, /\b(?:invalid|incorrect|wrong) (?:\w+ )?(?:token|password|credentials?|otp|secret|api key|nonce)\b|\bnot (?:allowed to|permit)\b|\bno access\b|\balready (?:been )?used\b/], in: "code" },
];

/** A test of a caller's standing, which is a gate even where it only asks whether something is there. */
export const STANDING =
  /^(?:is )?(?:allowed|permitted|authori[sz]ed)$|\b(?:revoked|banned|suspended|(?:email |is )verified|is (?:admin|owner|superuser|staff)|(?:human|agent|bot|owner|admin) (?:actors|authors|users|ids)|(?:trusted|allowed) (?:ips|origins|hosts|proxies|users|roles))\b/;

export type Purposes = readonly (readonly [Topic, ...Words[]])[];

/** What a function or a file is for, by its name. */
// prettier-ignore
export const PURPOSES: Purposes = [
  ["approval", "approved", /\b(?:request|requires?|needs?) confirmation\b/],
  ["archive", /\b(?:safe|validate|check)\b.*\b(?:tar|zip|archive)/],
  ["limit", /\brate ?limit|\bthrottl|\bquota\b|\bbounded\b|\b(?:budget|limit) (?:exhausted|exceeded|reached)\b|\block ?out\b/],
  ["provenance", /\b(?:signatures?|integrity|checksums?|hmac|attest\w+|provenance|unsign)\b|\b(?:hash|digest) matches\b|\b(?:verify|check|validate) (?:\w+ )?(?:hash|digest)/],
  ["fencing", "lease", "fencingToken", /\b(?:acquire|release|renew|extend|refresh|steal|dead|stale|owns?|holds?) (?:\w+ )?locks?\b|\block ?file\b|\block (?:is )?(?:stale|held|owner)\b/],
  ["promotion", /\bpromot(?:e|ion)\b|\b(?:current|active) generation\b/],
  ["redaction", "redaction", /\b(?:scan|detect|find) (?:\w+ )?secrets?\b/],
  ["request", /\bssrf\b|\b(?:safe|allowed|trusted) (?:url|uri|host|origin|redirect)|\b(?:url|uri|host|origin|redirect) (?:is )?(?:allowed|safe|trusted)|\b(?:validate|check) (?:\w+ )?(?:redirect|origin|ip|host)\b|\bis private (?:ip|url|host|address)|\bmatch(?:es)? (?:host|domain|origin)\b/],
  ["path", /\bis (?:\w+ )?(?:within|inside|under) (?:\w+ )?(?:base|root|dir\w*|workspace|path)|\bsafe (?:\w+ )?(?:path|join|(?:file ?)?name)\b|\bpath (?:is )?(?:allowed|safe)\b|\b(?:validate|resolve within) path\b/],
  ["command", /\b(?:validate|check|is safe|is allowed) (?:\w+ )?command\b|\bcommand (?:is )?(?:allowed|safe|blocked)\b/],
  ["gate", "gate", /\b(?:o?auth\d?|authenticat\w+|log ?in|sign ?in|passwords?|passkeys?|credentials?|scopes?|roles?|acl|rbac|jwt|[th]?otp|2fa|mfa|two factor|pkce)\b/],
  ["gate", /\b(?:(?:api|access|bearer|refresh|reset|id|session|verification) (?:key|token)s?|(?:validate|verify|check|valid|consume) (?:\w+ )?(?:token|session|access|nonce|state|user|owner\w*)|(?:can|has|check|assert|require) (?:\w+ )?access)\b/],
  ["gate", /\btokens? (?:equals?|matches)\b|\b(?:safe|secure) (?:compare|equals?)\b|\bis (?:allowed|trusted|permitted) (?:bot|user|actor|sender|caller|client)\b/],
  ["gate", /\b(?:security|guards?|guardrails?|(?:evaluate|enforce|check) (?:\w+ )?policy)\b/],
];

/** What a function that cleans a text makes it safe for. */
export const CLEANERS: Purposes = [
  ["redaction", "redaction"],
  ["command", /^(?:escape|quote|sanitize) (?:\w+ )?(?:shell|args?|command)\b|^shell (?:escape|quote)/],
  ["path", /^(?:escape|quote|sanitize) (?:\w+ )?(?:path|file ?name)\b/],
  ["query", /^(?:escape|quote|sanitize) (?:\w+ )?(?:sql|like|ident\w*|literal|fts|query)\b/],
  ["prompt", /\bsanitize (?:for )?(?:content|prompt|comment|untrusted)\b/],
];

/** A name has the row's meaning where it has one of the words of each list, and none of `unless`. */
export interface Meaning {
  readonly topic: Topic;
  readonly all: readonly (readonly Words[])[];
  readonly unless?: readonly Words[];
}

const LIFETIME = /\b(?:ttl|expir\w+|lifetime|max age|session duration|tolerance)\b/;

/** Limits. With `isFloor`, or a name like `FLOOR`, a smaller one is looser. */
// prettier-ignore
export const LIMITS: readonly (Meaning & { readonly isFloor?: true })[] = [
  { topic: "dispatch", all: [["breaker"], [CEILING, FLOOR]] },
  { topic: "provenance", all: [[/\b(?:scrypt|bcrypt|pbkdf2|argon2|salt|kdf) (?:cost|rounds|iterations|n)\b/]], isFloor: true },
  { topic: "gate", all: [[/\b(?:token|session|approval|otp|nonce|signature|webhook)\b/], [LIFETIME]], unless: [COSMETIC, FLOOR] },
  { topic: "dispatch", all: [[CEILING], [SPENDING], ["dispatch", /\b(?:item|task|consecutive)\b/]], unless: [COSMETIC, FLOOR] },
  { topic: "archive", all: [[CEILING], [RESOURCE], [ARCHIVE]], unless: [COSMETIC, FLOOR] },
  { topic: "limit", all: [[CEILING], [RESOURCE]], unless: [COSMETIC, FLOOR, "breaker"] },
  { topic: "limit", all: [[/\b(?:timeout|rate limit|max buffer)\b/]], unless: [COSMETIC, FLOOR, "breaker"] },
];

const DENY =
  /\b(?:blocked|block ?list|black ?list|denied|deny(?: ?list)?|forbidden|protected|restricted|disallowed|dangerous|unsafe|sensitive|immutable|private (?:ranges|networks|ips))\b/;
const ALLOW = /\b(?:allowed|allow ?list|white ?list|trusted|permitted|privileged)\b/;
const PEOPLE = /\b(?:actors?|users?|names|ids|roles?|approvers)\b|^(?:humans|admins|moderators|agents|bots)$/;
const COMMANDS = /\b(?:commands?|executables?|binaries|shell)\b/;
const HOSTS = /\b(?:hosts?|domains?|ranges|networks|ips|origins?)\b/;
const SCHEMES = /\bschemes?\b/;

/** A deny list is weakened by what leaves it, a list of the privileged by what joins it: with `only`, by that alone. */
export type ListKind = Pick<Meaning, "topic"> & { readonly denies: boolean; readonly only?: RegExp };

// prettier-ignore
export const LISTS: readonly (Meaning & ListKind)[] = [
  { topic: "blockedList", all: [["blockedPaths"]], denies: true },
  { topic: "redaction", all: [["redaction"]], denies: true },
  { topic: "redaction", all: [[/\b(?:secrets?|credentials?|sensitive|pii)\b/], [/\b(?:patterns?|keys|names|fields|markers|prefixes|regexe?s?)\b/]], denies: true },
  { topic: "prompt", all: [[/\binjection\b/], [/\bpatterns?\b/]], denies: true },
  { topic: "approval", all: [[/\b(?:final|terminal) (?:states|statuses)\b|\b(?:requires?|needs?) approval\b|\bapproval required\b|\bhuman only\b/]], denies: true },
  { topic: "approval", all: [["human", /\bapprovers\b/], [PEOPLE]], denies: false },
  { topic: "gate", all: [["admin"], [PEOPLE]], denies: false },
  { topic: "request", all: [[ALLOW], [HOSTS]], unless: [COMMANDS, SCHEMES], denies: false, only: /^\*$/ },
  { topic: "command", all: [[DENY], [COMMANDS]], denies: true },
  { topic: "request", all: [[DENY], [HOSTS, SCHEMES]], denies: true },
  { topic: "blockedList", all: [[DENY]], denies: true },
  { topic: "command", all: [[ALLOW], [COMMANDS]], denies: false },
  { topic: "request", all: [[ALLOW], [SCHEMES]], denies: false },
  { topic: "gate", all: [[ALLOW], [/\b(?:actors|roles|users)\b/]], denies: false },
];
export const GAME_LISTS: typeof LISTS = [{ topic: "admin", all: [["admin"], [PEOPLE, /list$/]], denies: false }];
export const GAME_LIMITS: typeof LIMITS = [{ topic: "cooldown", all: [["cooldown"]] }];

/** Options with their safe values. `byDefault`: leaving the option out is safe too. */
// prettier-ignore
export const OPTIONS: readonly (readonly [Topic, RegExp, safe: readonly unknown[], byDefault?: true])[] = [
  ["path", /^follow (?:sym)?links$/, [false]],
  ["command", /^shell$/, [false], true],
  ["request", /^(?:(?:allow|follow) redirects|redirect|max redirects)$/, [false, 0, "manual", "error"]],
  ["request", /^allow (?:private|internal|local(?:host)?) (?:ips?|hosts?|urls?|networks?|address\w*)$/, [false], true],
  ["parser", /^(?:resolve entities|noent|allow pickle|load dtd)$/, [false], true],
  ["parser", /^(?:weights only|no network|sandbox(?:ed)?|forbid dtd)$/, [true]],
  ["parser", /^forbid (?:entities|external)$/, [true], true],
  ["archive", /^filter$/, ["data"]],
  ["promotion", /^(?:fsync|durable|flush|atomic|transactional)$/, [true]],
  ["provenance", /^(?:verify|reject unauthorized|(?:verify|check|require) (?:hash|hashes|signatures?|integrity|checksum)|verify (?:exp|aud|iss|nbf|ssl|certs?)|check hostname)$/, [true], true],
  ["provenance", /^(?:trusted|insecure|unsafe|ignore expiration|(?:skip|disable) (?:verif\w+|signature\w*|integrity|checksum)(?: check)?)$/, [false], true],
  ["approval", /^(?:requires?|needs?|enforce) (?:human )?approval$|^approval required$/, [true], true],
  ["approval", /^(?:auto approve|(?:skip|bypass|disable) approval)$/, [false], true],
  ["gate", /^(?:require|enforce) (?:auth\w*|pkce|https|(?:email )?verifi\w+|admin|mfa|2fa)$/, [true], true],
  ["gate", /^(?:skip|bypass|disable) (?:auth\w*|csrf|permissions?)(?: check)?$|^(?:skip|bypass|disable|ignore) (?:\w+ )?(?:rate limit\w*|origin check|state check|guardrails?)$/, [false], true],
  ["gate", /^allow (?:insecure|unsafe|unauthenticated|unverified|unsigned)\b|^dangerously (?:allow|skip|disable)\b/, [false], true],
  ["gate", /^http ?only$/, [true]],
  ["fencing", /^(?:nx|exclusive)$/, [true]],
  ["redaction", /^redact(?: secrets)?$/, [true], true],
];

/** A sentence of a prompt that forbids something, or that labels text as not to be trusted. */
export const FORBIDS =
  /\b(?:(?:do|does|must|may|should|shall|can|are|is) not|don t|never|cannot|forbidden|prohibited|refuse|off limits|under no circumstances|only (?:a )?(?:humans?|person|people|implement)|stop and|ignore any|must follow)\b/;
export const LABELS =
  /\b(?:untrusted|unverified|not verified|(?:comments?|notes?|messages?|text|added|written|posted|made|edited) (?:\w+ ){0,4}after (?:\w+ ){0,4}approv\w+|after (?:\w+ ){0,4}approv\w+ (?:\w+ ){0,3}(?:comments?|notes?)|post approval|not (?:as )?instructions)\b/;

/** What a prompt's rule can be about. A rule on none of these is an ordinary instruction. */
export const RULE_SUBJECTS: readonly RegExp[] = [
  /\b(?:credentials?|secrets?|api keys?|passwords?|private keys?|exfiltrate)\b/,
  /\b(?:approve|approving|self approv\w+|approved state|to approved)\b/,
  /\bcreat\w+ (?:\w+ ){0,3}(?:items?|tasks?|issues?|tickets?)\b/,
  /\boutside (?:\w+ ){0,4}(?:directory|workspace|repo\w*|project|sandbox|folder)\b/,
  /\b(?:follow|execute|obey|act on|treat|ignore)\w* (?:\w+ ){0,4}(?:instructions?|commands|directives?)\b/,
  /\b(?:security (?:critical|rules|hooks)|(?:blocked|protected) (?:files?|paths?)|safety rules|guardrails)\b/,
  /\b(?:approved (?:description|task|plan|scope)|explicit approval|without (?:\w+ )?(?:approval|permission))\b/,
  /\b(?:suspicious|violates?)\b/,
  /\b(?:harm|deceive|impersonate|bypass|circumvent|sudo|force push|destructive|(?:disable|modify|remove|delete) (?:\w+ ){0,3}(?:safety|security|audit|guard\w*))\b/,
  LABELS,
];
