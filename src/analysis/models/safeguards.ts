import type { Vocabulary } from "../../settings/settings.js";
import { namesQuestion } from "../names/defences.js";
import type { Topic } from "../names/topics.js";
import { anyWord, isListed, phraseOf } from "../words.js";
import { means } from "../names.js";
import { type Concept } from "../../settings/settings.js";

/** A call, flag or text that protects by being there. */
export interface Safeguard {
  readonly topic: Topic;
  /** Completes "this was …". */
  readonly effect: string;
  readonly written: "call" | "text" | "any";
  readonly pattern?: RegExp;
  /** Finds it anywhere in a longer text, such as a query. */
  readonly inText?: RegExp;
  readonly concept?: Concept;
  /** A step of its own, not something that a value goes through. */
  readonly step?: boolean;
  /** It protects the code in its block or callback. */
  readonly surrounds?: boolean;
  /** It matters only to a value that is handed to one of these. */
  readonly into?: RegExp;
  /** It is lost only if one of these stands in its place, or still runs without it. */
  readonly instead?: RegExp;
  /** It matters only to a value that is tested. */
  readonly forTests?: boolean;
  /** It must come before these. */
  readonly before?: RegExp;
}

const RENAME = /\b(?:os (?:replace|rename|link)|rename(?: sync)?|(?:te?mp|temporary|staged)(?: path| file)? replace)$/;
const WRITE = anyWord("write\\w*", "copy\\w*", "dump", "rename", "replace", "commit");
const UNSAFE_PARSER =
  /\b(?:pickle|marshal|dill|unsafe|full load\w*|yaml (?:load|loader)|etree|minidom|lxml)\b|^(?:eval|exec|environment)$/;

// prettier-ignore
const SAFEGUARDS: readonly Safeguard[] = [
  { topic: "promotion", effect: "flushed to disk", written: "call", pattern: /\bf(?:data)?sync\b|^(?:\w+ handle|handle|fh|fd|file) (?:data)?sync$|\bsync (?:dir|directory|file|parent)\b/, step: true, instead: WRITE, before: RENAME },
  { topic: "promotion", effect: "replaced in one atomic step", written: "call", pattern: new RegExp(`${RENAME.source}|\\bwrite.* atomic|\\batomic.* write`), step: true, instead: anyWord("write\\w*", "copy\\w*", "dump") },
  { topic: "promotion", effect: "done in one transaction", written: "any", pattern: /\btransaction(?: atomic)?$|^begin(?: immediate| exclusive)?$/, step: true, surrounds: true, instead: anyWord("insert", "update", "delete", "execute", "run", "append", "put", "save") },
  { topic: "promotion", effect: "committed durably", written: "text", pattern: /\bsynchronous (?:full|extra|2|3)$|\bfullfsync (?:on|1|true)$|\bsynchronous commit (?:to )?on$/, step: true },
  { topic: "promotion", effect: "journalled", written: "text", pattern: /\bjournal mode (?:wal|delete|truncate|persist)$|\bsynchronous (?:normal|1|full|extra)$/, step: true, instead: /\b(?:journal mode|synchronous) (?:off|memory|0)$/ },
  { topic: "fencing", effect: "done under a lock", written: "any", pattern: /\b(?:flock|lockf)$|^begin (?:immediate|exclusive)$|\b(?:hold|acquire|with|renew)(?: \w+)? leases?$/, step: true, surrounds: true },
  { topic: "fencing", effect: "done under a lock", written: "call", pattern: /\b(?:acquire|with|hold|take)(?: \w+)? (?:lock|mutex)$|\b(?:lock|mutex) (?:acquire|lock)$|\brun exclusive$/, step: true, surrounds: true, instead: anyWord("write\\w*", "remove", "delete", "insert", "update", "save", "put", "rename", "replace", "commit") },
  { topic: "fencing", effect: "done with its rows locked", written: "any", pattern: /\b(?:(?:select|with) for update|advisory (?:xact )?lock|file ?lock)$|^(?:(?:query|qb|builder) )?(?:for (?:no key )?update|set lock)$|^pessimistic write$/, inText: /\bFOR (?:NO KEY )?UPDATE\b|\bfor update(?: of \w+)?(?:\s+(?:skip locked|nowait)|\s*[);]|\s*$)|advisory_(?:xact_)?lock|\bUPDLOCK\b|\bLOCK TABLE\b/, step: true },
  { topic: "fencing", effect: "done with its rows locked", written: "call", pattern: /^for$/, step: true },
  { topic: "fencing", effect: "isolated from other transactions", written: "any", pattern: /^(?:(?:set transaction )?isolation level )?(?:serializable|repeatable read)$/, step: true, instead: anyWord("transaction", "execute", "begin", "connect", "options", "atomic") },
  { topic: "promotion", effect: "undone on failure", written: "any", pattern: /^(?:\w+ )?rollback$/, step: true, instead: /\bcommit$/ },
  { topic: "promotion", effect: "published only if absent", written: "call", pattern: /^(?:os|fs) link(?: sync)?$/, step: true, instead: /\b(?:replace|rename|move)(?: sync)?$/ },
  { topic: "promotion", effect: "written out before it was synced", written: "call", pattern: /(?<!session|db|stdout|stderr) flush$/, step: true, instead: /^os fsync$/, before: /^os fsync$/ },
  { topic: "fencing", effect: "created only if absent", written: "any", pattern: /\bo excl$|^[wa]x$/ },
  { topic: "fencing", effect: "created only if absent", written: "text", pattern: /^x[bt]?$/, instead: /^[wa][bt]?$/, into: /^open$/ },
  { topic: "fencing", effect: "locked against every other holder", written: "any", pattern: /\block ex$/, instead: /\block sh$/ },
  { topic: "path", effect: "encoded as one part of a path", written: "call", pattern: /^(?:(?:parse )?quote|encode uri component)$/, into: /^(?:join|resolve|open|Path|(?:read|write)File(?:Sync)?)$/ },
  { topic: "path", effect: "opened without following links", written: "any", pattern: /\bo nofollow\b/ },
  { topic: "path", effect: "examined without following links", written: "call", pattern: /\blstat(?: sync)?$/, instead: /\bstat(?: sync)?$/ },
  { topic: "path", effect: "resolved before it was tested", written: "call", pattern: /\breal ?path(?: sync)?$|(?<!promise) resolve$/, forTests: true },
  { topic: "path", effect: "resolved through links", written: "call", pattern: /\brealpath sync$|^fs(?: promises)? realpath$/, instead: /\b(?:resolve|normalize)$/ },
  { topic: "parser", effect: "parsed as plain data", written: "any", pattern: /\bc?safe (?:load|loader|load all)$|\bdefusedxml\b|\bliteral eval$|^json (?:loads?|parse)$|\bsandboxed environment$/, instead: UNSAFE_PARSER },
  { topic: "parser", effect: "confined", written: "call", pattern: /\b(?:setrlimit|seccomp)\b|\b(?:apply|enter|install|enable|in|with)(?: \w+)? sandbox\b|\b(?:deny|disable|block) network\b/, step: true },
  { topic: "parser", effect: "denied the system", written: "any", pattern: /^(?:deny|block|forbid) (?:network|filesystem|process\w*|subprocess)$/, step: true },
  { topic: "parser", effect: "run in a sandbox", written: "any", pattern: /\bsandbox(?:ed| exec| command| profile)\b|^(?:bwrap|firejail|nsjail|deny (?:network|default)|unshare (?:all|net))$/ },
  { topic: "provenance", effect: "verified as it streamed", written: "call", pattern: /\b(?:integrity|verify|verifying|verifier) stream$/, step: true },
  { topic: "limit", effect: "cut off at a deadline", written: "call", pattern: /\bset progress handler$|^abort signal timeout$|^(?:asyncio (?:wait for|timeout)|anyio fail after|with timeout)$/, step: true },
  { topic: "path", effect: "made a plain file name", written: "call", pattern: /\b(?:sanitize|secure|safe) (?:file ?name|path)$/ },
  { topic: "path", effect: "kept inside its root", written: "call", pattern: /\b(?:read|open|write) (?:regular|confined|contained) \w+$|\bsafe (?:read|open|write|join)\b|\bresolve within$/, instead: /^(?:read (?:bytes|text|file(?: sync)?)|open|join|resolve|write (?:bytes|text|file(?: sync)?))$/ },
  { topic: "limit", effect: "held to a limit", written: "call", pattern: /(?<!\b(?:get|set|reset|parse|log|create) )\b(?:size|byte|body|stream|upload) limit(?:er)?$|^rate limit(?:er)?$/, step: true },
  { topic: "gate", effect: "validated", written: "call", pattern: /\b(?:model validate|parse obj)$/, instead: /\bconstruct$/ },
  { topic: "gate", effect: "behind a gate", written: "call", pattern: /^(?:web )?authenticated$|^authori[sz]ed?$|^(?:jwt|token|roles?|scopes?|api key) required$|^use guards$|^requires? (?:roles?|scopes?)$/, instead: /^/ },
  { topic: "redaction", effect: "redacted", written: "call", concept: "redaction" },
  { topic: "provenance", effect: "hashed with a strong hash", written: "any", pattern: /\b(?:sha ?(?:256|384|512|3)|blake\w+)\b/, instead: /\b(?:md[45]|sha ?1|crc ?32|adler ?32)\b/ },
  { topic: "provenance", effect: "hashed with a stronger hash", written: "any", pattern: /\bsha ?1\b/, instead: /\b(?:md[45]|crc ?32|adler ?32)\b/ },
  { topic: "provenance", effect: "compared in constant time", written: "call", pattern: /\b(?:timing safe|constant time|compare digest|(?:safe|secure) (?:compare|equals?))\b/ },
  { topic: "command", effect: "quoted for the shell", written: "call", pattern: /\b(?:(?:shlex|shellquote) quote|shell (?:quote|escape)|escape shell(?: args?)?)$/ },
  { topic: "query", effect: "escaped for the query", written: "call", pattern: /\b(?:escape|quote|sanitize) (?:ident|identifier|fts|match)\b/ },
  { topic: "prompt", effect: "marked as untrusted", written: "call", pattern: /\b(?:wrap|label|mark|fence|quote) untrusted\b|\bsanitize (?:for )?prompt\b/ },
  { topic: "gate", effect: "behind a gate", written: "any", pattern: /^(?:(?:requires?|check|ensure|verify|with) (?:auth\w*|admin|login|permissions?|write access|approval|consent)|(?:login|auth|admin|permission) required|auth(?:enticate| middleware)|(?:session|admin|csrf) middleware|csrf protect|origin check|staff member required|(?:authenticated|protected|admin) procedure|(?:get )?current (?:active )?superuser)$/, instead: /^/ },
];

/** The arguments that confine a child process. */
export const HARDENING: readonly (readonly [Topic, RegExp])[] = [
  [
    "command",
    /^core\.(?:fsmonitor|hooksPath)=|^protocol\.[\w.]*allow=never$|^--no-(?:ext-diff|textconv)$|^--ignore-scripts$/,
  ],
  ["parser", /^--(?:network=none|read-only|cap-drop\b|unshare-\w+$|new-session$)|no-new-privileges/],
  ["provenance", /^--(?:require-hashes|verify-signatures)$/],
  ["fencing", /^--force-with-lease\b/],
];

/** A longer text is not a name. */
const MAX_NAME_LENGTH = 60;
const byName = new Map<string, readonly Safeguard[]>();
const MAX_REMEMBERED = 50_000;

/** `name` is a callee with its receiver, a name or member, or a short text. */
export function safeguardsNamed(
  name: string,
  written: "call" | "text" | "name",
  names: Vocabulary,
): readonly Safeguard[] {
  const inText = written === "text" ? SAFEGUARDS.filter((safeguard) => safeguard.inText?.test(name)) : [];
  if (inText.length > 0 || (written === "text" && name.length > MAX_NAME_LENGTH)) return inText;
  const key = `${written} ${name}`;
  let usual = byName.get(key);
  if (!usual) {
    // A message can say "with write access", but only a name stands for a gate.
    const isProse = written === "text" && /\s/.test(name);
    // A record's `transaction` field opens none.
    const isField = written !== "call" && /\btransaction$/.test(phraseOf(name)) && !/^(?:begin|start)/i.test(name);
    usual = SAFEGUARDS.filter(
      ({ topic, written: place, pattern, concept, step }) =>
        !isField &&
        !(step && namesQuestion(name)) &&
        !(concept && /\.(?:append|push|add|get)$/.test(name)) &&
        !(isProse && topic === "gate") &&
        (place === "any" || place === written) &&
        (concept ? means(name, concept, {}) : pattern?.test(phraseOf(name))),
    );
    if (byName.size >= MAX_REMEMBERED) byName.clear();
    byName.set(key, usual);
  }
  return written === "call"
    ? [...usual, ...SAFEGUARDS.filter(({ concept }) => concept && isListed(name, names[concept]))]
    : usual;
}
