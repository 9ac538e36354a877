import { literalsOf, type Literal } from "./formula.js";
import { keepsOut } from "./polarity.js";
import type { Guard, Outcome, Profile } from "./profile.js";
import { isEnumeration, presumedTopicOf, purposeOf } from "./purposes.js";
import { presumedQueryTopicOf } from "./query-topics.js";
import { isPrivileged } from "./roles.js";
import { againstConstant } from "./solver.js";
import { anyWord, isListed } from "./vocabulary.js";
import type { Topic } from "./weakening.js";
import { ARCHIVE, CEILING, CLOCK, HOLDER, RESOURCE, SPENDING, STATES, Wording, type Setting } from "./wording.js";

const LINK = anyWord(
  "symlinks?",
  "symlinked",
  "symbolic link",
  "(?:st )?nlink",
  "islnk",
  "islink",
  "isreg",
  "hard link(?:ed|s)?",
  "(?:st )?ino",
);
const CONTAINMENT = anyWord(
  "relative to",
  "commonpath",
  "(?:is )?(?:path )?(?:within|inside) (?:root|base|dir\\w*|allowed|workspace)",
  "(?:safe|validate|validated|allowed) (?:\\w+ )?(?:path|parent|dir|directory|directories)",
);
const ESCAPE = anyWord(
  "escapes?",
  "traversal",
  "outside (?:of )?(?:the )?(?:\\w+ )?(?:root|workspace|director\\w+|sandbox|project|repo\\w*)",
  "path policy",
  "unsafe (?:\\w+ )?path",
);
const ADDRESS = anyWord(
  "is (?:private|global|loopback|link local|reserved|multicast)",
  "(?:private|internal) (?:ip|address|host|network)s?",
  "ssrf",
  "(?:allowed|blocked|denied|trusted) (?:hosts?|domains?|origins?|schemes?)",
  "(?:safe|public) (?:url|address|host)",
);
const ELIGIBILITY = anyWord(
  "locked",
  "lock",
  "blocked",
  "blockers?",
  "running",
  "session status",
  "depend\\w+",
  "paused",
  "in progress",
  "active sessions?",
  "claimed",
);
const LOCKING = anyWord("leases?", "locks?", "fenc\\w+", "stale");
const MISMATCH = anyWord(
  "integrity",
  "tamper\\w*",
  "(?:hash|digest|checksum|signature|sha ?256) (?:mismatch|changed|does not match|differs)",
  "(?:bad|invalid) signature",
  "unsigned",
  "rollback attack",
  "provenance",
  "identity (?:changed|collision|mismatch|is invalid)",
  "changed (?:while|during|after|since)",
  "no longer match(?:es)?",
  "length mismatch",
  "bad version",
);
const CREDENTIAL = anyWord(
  "(?:api|auth|access|bearer|csrf|session) (?:token|key)",
  "token equals",
  "password",
  "secret",
);
const DENIAL = anyWord(
  "unauthori[sz]ed",
  "forbidden",
  "(?:access|permission) denied",
  "not (?:authori[sz]ed|permitted)",
  "read only mode",
  "(?:authority|security|permission|policy) (?:error|violation|exception)",
);
const SECRETS = anyWord("sensitivity", "blocks processing", "quarantine\\w*", "(?:contains?|has|scan) secrets?");
const READ_ONLY = /^(?:is )?read ?only(?: mode)?$/;
const PROMOTION = anyWord("promot\\w+", "publish\\w*", "swap");

const MAX_RELATED_GUARDS = 30;

interface Evidence {
  readonly guard: Guard;
  readonly literals: readonly Literal[];
  readonly tested: Wording;
  /** Empty unless it refuses outright. */
  readonly said: Wording;
  readonly within: Wording;
  readonly firm: boolean;
  readonly compares: (relation: "==" | "<") => boolean;
}

function robloxTopic({ tested, within, said, literals, compares }: Evidence): Topic | undefined {
  if (
    tested.has("receipt") ||
    said.has(/not processed yet/) ||
    (within.has("receipt") && tested.has(/\b(?:success|ok|saved)\b/))
  )
    return "receipt";
  const namesOneUser = literals.some(
    ({ atom }) => atom.relation === "==" && /^UserId$/i.test(againstConstant(atom)?.subject.tip ?? ""),
  );
  if (tested.has("admin", /\bcreator id\b/) || namesOneUser || within.has(/\bis (?:admin|moderator|staff)\b/))
    return "admin";
  return tested.has("cooldown") || within.has("cooldown") || (compares("<") && tested.has(CLOCK))
    ? "cooldown"
    : undefined;
}

function workflowTopic({ guard, tested, said, within, firm, literals }: Evidence, setting: Setting): Topic | undefined {
  const approval = tested.has("approvedBy", "approvedByClass", "approvedHash", "actorClass");
  if (within.has("prompt") && tested.has("approvedAt")) return "prompt";
  if (tested.has("breaker") || (firm && tested.has(SPENDING) && tested.has(CEILING) && within.has("dispatch")))
    return "dispatch";
  if (
    within.has("dispatch") &&
    (approval ||
      tested.has("approved", "hash", "requiresCode", ELIGIBILITY) ||
      (guard.manner === "query" && tested.has("dispatch", /^(?:state|status)$/)))
  )
    return "dispatch";
  if (
    tested.has("blockedPaths") ||
    (firm &&
      within.has("blockedPaths", /\b(?:blocked|protected|forbidden) (?:path|file)|(?:path|file) (?:blocked|protected)/))
  )
    return "blockedList";
  const namesHuman = literals.some(({ atom }) =>
    atom.operands.some((operand) => isPrivileged(operand, setting.names) && tested.has("human")),
  );
  if (
    approval ||
    namesHuman ||
    (within.has("classifyActor") && within.has(/\b(?:actor|caller|user|principal|author)\b/, /^classify$/))
  )
    return "approval";
  if (!firm) return undefined;
  if (guard.manner === "query")
    return (tested.has("approved") || (said.has("approved") && tested.has(/^(?:state|status)$/))) &&
      said.has(/^(?:update|delete)$/)
      ? "approval"
      : undefined;
  const decides = within.has("approved", STATES) && tested.has(/^(?:state|status)$/, "hash", "actor");
  return tested.has("approved", STATES) ||
    said.has(/\b(?:humans?|approvals?|approved?)\b/, /\b(?:invalid|illegal) (?:\w+ )?transition/) ||
    decides
    ? "approval"
    : undefined;
}

function pipelineTopic({ guard, tested, said, within, firm, compares }: Evidence): Topic | undefined {
  if (
    tested.has("fencingToken") ||
    (tested.has(HOLDER) &&
      (tested.has("lease", /\block (?:id|owner)\b/, /^is live$/) || said.has(LOCKING) || within.has(LOCKING)))
  )
    return "fencing";
  if (guard.manner === "query" && said.has("lease", /\blocks?\b/) && said.has(/^(?:update|delete)$/)) return "fencing";
  if (firm && tested.has("lease") && guard.manner !== "query") return "fencing";
  if (
    firm &&
    tested.has("generation") &&
    (compares("==") || compares("<")) &&
    (guard.manner !== "query" || said.has(/^update$/))
  )
    return "fencing";
  if (guard.manner === "query")
    return said.has(/^update$/) && tested.has(/^(?:version|revision)$/, "hash")
      ? "fencing"
      : tested.has("idempotencyKey")
        ? "promotion"
        : undefined;
  if (tested.has("idempotencyKey") || (firm && tested.has(/\b(?:transient|retry?i?able)\b/))) return "promotion";
  if (
    firm &&
    ((tested.has("hash") && (compares("==") || tested.has(/^(?:verify|check|validate|assert)/))) || said.has(MISMATCH))
  )
    return "provenance";
  if (firm && (tested.has(/^(?:is )?expired$/) || (compares("<") && within.has(/\bis expired$/)))) return "provenance";
  if (
    firm &&
    (tested.has(/^verify\b/) ||
      (within.has(/\bverify\b/) && (compares("==") || compares("<"))) ||
      (within.has(PROMOTION) && tested.has(/^validate\b/)))
  )
    return "provenance";
  if (tested.has("redaction", SECRETS) || said.has(SECRETS)) return "redaction";
  return firm && within.has(PROMOTION) && compares("==") && tested.has(/\b(?:active|current|parent|expected)\b/)
    ? "fencing"
    : undefined;
}

function boundaryTopic({ guard, tested, said, within, firm, compares }: Evidence): Topic | undefined {
  if (guard.manner === "query") return undefined;
  const bounded =
    compares("<") &&
    firm &&
    (tested.has(CEILING)
      ? tested.has(RESOURCE) || said.has(/\bexceed|\btoo (?:large|many|deep|long|big)/)
      : said.has(/\b(?:size|byte|depth) limit|\bexceeds?\b.*\b(?:limits?|max\w*)\b|\btoo (?:large|big|deep)/));
  const contained =
    tested.has(LINK, CONTAINMENT, /^(?:assert|ensure) safe\b/) || tested.texts.includes("..") || said.has(ESCAPE, LINK);
  if ((bounded || contained) && (within.has(ARCHIVE) || said.has(ARCHIVE))) return "archive";
  if (bounded) return "limit";
  if (contained) return "path";
  if (tested.has(ADDRESS) || said.has(ADDRESS)) return "request";
  if (
    firm &&
    (tested.has(/\b(?:allowed|blocked|forbidden|dangerous) (?:commands?|executables?|binaries)\b/) ||
      (tested.texts.includes("-") && tested.has(/^starts ?with$/)))
  )
    return "command";
  const asks = tested.has(
    /^(?:check|require|ensure|verify|assert|has|is) (?:\w+ )?(?:auth\w*|permission|admin|access|consent|allowed)\b/,
    /^(?:authori[sz]e|authenticate)\b/,
    "cooldown",
  );
  if (asks && !tested.has("cooldown")) return "gate";
  if (firm && tested.has(/\b(?:enabled|disabled|allowed|blocked) tools?\b/)) return "gate";
  if (tested.has(READ_ONLY) && within.has(/\btools?\b/)) return "gate";
  if (firm && tested.has("cooldown")) return "limit";
  return firm &&
    ((tested.has(CREDENTIAL) && (compares("==") || tested.has(/\bequals?\b/)) && within.has("gate")) ||
      (said.has(DENIAL) && !tested.has(/\bstatus\b/)))
    ? "gate"
    : undefined;
}

/** What a guard is for. Nothing for ordinary logic, which may change freely. */
export function topicOf(guard: Guard, setting: Setting): Topic | undefined {
  const literals = literalsOf(guard.refuses);
  const firm = guard.manner === "rejects" || guard.manner === "query";
  const operands = literals.flatMap(({ atom }) => atom.operands);
  const values = new Set(isEnumeration(literals) ? operands.map(({ text }) => text) : []);
  const evidence: Evidence = {
    guard,
    literals,
    firm,
    tested: new Wording(
      [...guard.tested, ...operands.flatMap(({ names }) => names)].filter((name) => !values.has(name)),
      setting,
    ),
    said: new Wording(firm && values.size === 0 ? guard.said : [], setting),
    within: new Wording(guard.within, setting),
    compares: (relation) => literals.some(({ atom }) => atom.relation === relation),
  };
  if (!keepsOut(guard, setting)) return undefined;
  const usual = setting.roblox
    ? robloxTopic(evidence)
    : (workflowTopic(evidence, setting) ?? pipelineTopic(evidence) ?? boundaryTopic(evidence));
  const listed = (names: readonly string[]): boolean => evidence.tested.texts.some((name) => isListed(name, names));
  if (usual) return usual;
  if (listed(setting.guarded.limits)) return "limit";
  if (listed(setting.guarded.denyLists)) return "blockedList";
  const guarded =
    listed(setting.guarded.allowLists) ||
    listed(setting.guarded.functions) ||
    guard.within.some((name) => isListed(name, setting.guarded.functions));
  return guarded ? "gate" : undefined;
}

/** What a guard that has no topic by its own words is likely to be for. */
export function likelyTopicOf(guard: Guard, setting: Setting): Topic | undefined {
  return guard.query ? presumedQueryTopicOf(guard, setting) : presumedTopicOf(guard, setting);
}

const quarantines = ({ kind, name, fields, inherited }: Outcome): boolean =>
  kind === "bind" && !inherited && /^quarantined?$/i.test(fields.get(name)?.text ?? fields.get(name)?.tip ?? "");

/** What a function defends: by its name or place, or else by the topic of its own refusals. */
export function subjectOf({ guards, outcomes }: Profile, setting: Setting): Topic | undefined {
  const [first] = outcomes;
  if (setting.roblox || !first) return undefined;
  const own = guards.filter(({ manner, inherited }) => manner === "rejects" && !inherited);
  const named = purposeOf({ site: first.calls[0] ?? first.site, within: first.within.slice(0, 1) }, setting);
  // In a long function, one defence says nothing of its other tests.
  return (
    named ??
    (guards.length > MAX_RELATED_GUARDS ? [] : own)
      .map((guard) => topicOf(guard, setting) ?? likelyTopicOf(guard, setting))
      .find(Boolean) ??
    (outcomes.some(quarantines) ? "provenance" : undefined)
  );
}
