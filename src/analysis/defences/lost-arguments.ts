import { purposeOf } from "./purposes.js";
import { isPredicate, isPrivileged } from "./roles.js";
import { SEARCHED } from "./rows.js";
import type { Finding, Slot } from "./slots.js";
import { piecesOf, type Term } from "./terms.js";
import { losesAnchor } from "./variants.js";
import { anyWord, phraseOf } from "./vocabulary.js";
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
const REARRANGES = /^(?:split|join|strip|trim|lower|toLowerCase)$/;
const CONFINES = /^(?:preexec fn|resource limits|uid|cap drop|network (?:disabled|mode)|mem limit|read only root\w*)$/;

/** A check that was made as of now, and is now made as of a time that the record itself gives, or a fixed one. */
export function stoppedClock({ before, after, base }: Slot, setting: Setting): Finding | undefined {
  const ticks = (value: Term): boolean => new Wording(value.names, setting).has(CLOCK, /\bnow\b|^utcnow$/);
  if (
    base.kind !== "call" ||
    !isPredicate(base.name) ||
    !after ||
    before.operator !== "call" ||
    !ticks(before) ||
    ticks(after)
  )
    return undefined;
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

/** A check that loses one of its demands, asks for a lesser role, or matches a part where it matched the whole. */
export function easedCheck({ name, before, after, base, head }: Slot, setting: Setting): Finding | undefined {
  const topic = purposeOf({ within: [base.name, ...base.within], site: base.site }, setting);
  if (base.kind === "bind" && after?.operator === "pattern" && losesAnchor(before, after))
    return topic || /safe|valid|allow/i.test(name)
      ? { topic: topic ?? "gate", now: "It now accepts any text that only contains a match." }
      : undefined;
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
  const isRenamed = [...head.fields.keys()].some((other) => !base.fields.has(other));
  if (!after || after.value === null)
    return DEMANDS.test(phraseOf(name)) && !isRenamed && before.value !== null
      ? { topic, now: "The check no longer demands it." }
      : undefined;
  if (before.value === true && after.value === false && /^(?:strict|enforce|required|(?:raise|throw)\w*)$/.test(name))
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

/** A full-text expression whose words were quoted or filtered, and are now taken as they come. */
export function rawSearch({ name, before, after }: Slot): Finding | undefined {
  const isTreated = (value: Term): boolean =>
    piecesOf(value, 8).some(({ operator, tip, text }) =>
      operator === "call" ? !REARRANGES.test(tip) : text?.includes('"'),
    );
  return name === SEARCHED && after && after.value === undefined && isTreated(before) && !isTreated(after)
    ? { topic: "query", now: "The caller's text is now the expression, operators and all." }
    : undefined;
}
