import { purposeNamed, purposeOf } from "./purposes.js";
import { isCheck, isPredicate, isPrivileged } from "./roles.js";
import { gainsField, type Finding, type Slot } from "./slots.js";
import { piecesOf, type Term } from "./terms.js";
import { losesAnchor } from "./variants.js";
import { anyWord, phraseOf } from "./vocabulary.js";
import type { Topic } from "./weakening.js";
import { CLOCK, Wording, type Setting } from "./wording.js";

/** A check or a confinement that is still called, and is asked for less. */

const DEMANDS = anyWord(
  "scopes?",
  "roles?",
  "permissions?",
  "audience",
  "issuer",
  "algorithms",
  "nonce",
  "max (?:token )?age",
  "expected \\w+",
  "required \\w+",
  "sha ?256",
  "integrity",
);
const CONFINES = /^(?:preexec fn|resource limits|uid|cap drop|network (?:disabled|mode)|mem limit|read only root\w*)$/;

/** A check that was made as of now, and is now made as of a time that the record itself gives, or a fixed one. */
export function stoppedClock({ name, before, after, base }: Slot, setting: Setting): Finding | undefined {
  const ticks = (value: Term): boolean => new Wording(value.names, setting).has(CLOCK, /\bnow\b|^utcnow$/);
  const wasNow =
    (before.operator === "call" && ticks(before)) || (/^now\b/.test(phraseOf(name)) && before.operator !== ".");
  if (base.kind !== "call" || !isPredicate(base.name) || !after || !wasNow || ticks(after)) return undefined;
  const topic = new Wording([base.name], setting).has("lease") ? "fencing" : "provenance";
  return after.operator === "." || after.value === 0
    ? { topic, now: "The check no longer looks at the clock, so nothing expires." }
    : undefined;
}

/** A search for secrets that is shown only a part of the text. */
export function shortenedScan({ before, after, base }: Slot, setting: Setting): Finding | undefined {
  const isCut = after && /^(?:slice|substring|substr)$/.test(after.tip) && after.parts[0]?.key === before.key;
  return isCut &&
    /^(?:search|test|match|scan\w*|findall|finditer)$/.test(base.name) &&
    purposeOf(base, setting) === "redaction"
    ? { topic: "redaction", now: "Only a part of it is searched now, so a secret further on is not found." }
    : undefined;
}

const OF_FILE = anyWord("file ?name", "base ?name", "slug");
const OF_NAME = anyWord("safe\\w*", "valid\\w*", "allow\\w*", "name", "id", "ident\\w*");

/** A pattern for a whole name that now matches a part, or takes a slash. */
function easedPattern(name: string, before: Term, after: Term, purpose: Topic | undefined): Finding | undefined {
  const [was = "", is = ""] = [before, after].map(({ parts }) => parts[0]?.text);
  const ofFile = OF_FILE.test(phraseOf(name));
  if (losesAnchor(before, after) && (purpose ?? (ofFile || OF_NAME.test(phraseOf(name)))))
    return { topic: purpose ?? (ofFile ? "path" : "gate"), now: "It now accepts any text that only contains a match." };
  return ofFile && /^\^.*\$$/s.test(was) && !was.includes("/") && /\[(?!\^)[^\]]*\//.test(is)
    ? { topic: "path", now: "It now accepts a slash, so the name can lead to another folder." }
    : undefined;
}

/** A check that loses one of its demands, asks for a lesser role, or matches a part where it matched the whole. */
export function easedCheck({ name, before, after, base, head }: Slot, setting: Setting): Finding | undefined {
  const topic = purposeOf({ within: [base.name, ...base.within], site: base.site }, setting);
  if (base.kind === "bind" && after?.operator === "pattern") return easedPattern(name, before, after, topic);
  if (
    base.kind !== "call" ||
    !topic ||
    !(isPredicate(base.name) || /^(?:jwt ?)?(?:decode|verify)|^loads$|verify$/i.test(base.name))
  )
    return undefined;
  const judged = [base.fields.get("receiver"), base.fields.get("0")].map((value) => value?.key);
  const isOwn = (value: Term | undefined): boolean => value?.operator === "." && judged.includes(value.parts[0]?.key);
  if (isOwn(after) && !isOwn(before) && before.value === undefined && phraseOf(after?.tip ?? "") === phraseOf(name))
    return { topic, now: "It now comes from the very record that is checked, so the check cannot fail." };
  const isRenamed = gainsField(base, head);
  if (!after || after.value === null)
    return DEMANDS.test(phraseOf(name)) && !isRenamed && before.value !== null
      ? { topic, now: "The check no longer demands it." }
      : undefined;
  if (
    before.value === true &&
    (after.value === false || after.truth !== undefined) &&
    /^(?:strict|enforce|required|(?:raise|throw)\w*)$/.test(name)
  )
    return { topic, now: "The check no longer insists." };
  const isLesser =
    isPrivileged(before, setting.names) && after.text !== undefined && !isPrivileged(after, setting.names);
  return isLesser && /^(?:viewer|member|user|guest|read(?:er)?|editor|operator)$/i.test(after.text)
    ? { topic, now: "A lesser role is now enough." }
    : undefined;
}

/** A child process that loses its limits, or that had limits and is now handed the parent's environment. */
export function unconfined({ name, before, after, base }: Slot): Finding | undefined {
  if (base.kind !== "call" || !/^(?:run|popen|spawn\w*|exec\w*|fork|worker|create_subprocess\w+)$/i.test(base.name))
    return undefined;
  if (!after && CONFINES.test(phraseOf(name))) return { topic: "parser", now: "The child now runs without it." };
  const inherits = (value: Term | undefined): boolean =>
    !value || piecesOf(value).some(({ key }) => key === "os.environ" || key === "process.env");
  const isConfined = [...base.fields.keys()].some((field) => CONFINES.test(phraseOf(field)));
  return name === "env" && isConfined && !inherits(before) && inherits(after)
    ? { topic: "parser", now: "The child now sees every secret in the environment." }
    : undefined;
}

/** A check or a lock that is handed only a part of the list that it used to get. */
export function fewerChecked({ before, after, base }: Slot, setting: Setting): Finding | undefined {
  const guards = isCheck(base.name) || /^(?:hold|acquire|renew|lock)\b/.test(phraseOf(base.name));
  const topic = base.kind === "call" && guards ? purposeNamed(base.name, setting) : undefined;
  if (!topic || !after) return undefined;
  const [olds = [], news] = [before.items, after.open ? undefined : after.items];
  // A list of constants is more likely what the check accepts than what it examines.
  const isShorter =
    news &&
    news.length < olds.length &&
    olds.every(({ value }) => value === undefined) &&
    news.every(({ key }) => olds.some((old) => old.key === key));
  const isCut = after.tip === "slice" && after.parts[0]?.key === before.key;
  return isShorter || isCut
    ? { topic, now: "It now gets only a part of that, and the rest goes unchecked." }
    : undefined;
}

/** A request that could be aborted, and now runs for as long as the other side likes. */
export function lostDeadline({ name, after, base, head }: Slot): Finding | undefined {
  const isRenamed = gainsField(base, head);
  return name === "signal" && !after && !isRenamed && /^(?:fetch|request)$/.test(base.name)
    ? { topic: "limit", now: "Nothing can cut the request short now." }
    : undefined;
}

const INSERTS = /^\s*insert\s/i;
const OVERWRITES =
  /^\s*(?:insert\s+or\s+)?replace\s|\bdo\s+update\b(?![^]*\bwhere\b)|\bon\s+duplicate\s+key\s+update\b/i;
const TAKES_ONCE = anyWord(
  "if (?:empty|absent|not exists|missing)",
  "claim\\w*",
  "acquire",
  "reserve",
  "locks?",
  "nonces?",
);

/** An insert that let only the first writer win, and now overwrites the row. */
export function overwritingInsert({ before, after, base }: Slot, setting: Setting): Finding | undefined {
  const [was = "", is = ""] = [before.text, after?.text];
  if (!INSERTS.test(was) || OVERWRITES.test(was) || !OVERWRITES.test(is)) return undefined;
  const about = new Wording([...base.within, /\binto\s+(\S+)/i.exec(was)?.[1] ?? ""], setting);
  const topic = about.has(TAKES_ONCE, "lease") ? "fencing" : about.has("idempotencyKey") ? "promotion" : undefined;
  return topic && { topic, now: "It now overwrites the row, so a second writer wins too." };
}
