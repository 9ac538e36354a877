import type { Exact } from "../../map/function/row.js";
import { byOf, literalOf, partsOf, piecesOf, textIn, tipOf } from "../../map/function/spelling.js";
import { HARDENING } from "../../models/safeguards.js";
import { rankOf } from "../../names.js";
import { CONFINES, DEMANDS, INSISTS, namesPredicate, PERMITS, TURNS_OFF, TURNS_ON } from "../../names/defences.js";
import { OPTIONS, type Topic } from "../../names/topics.js";
import { phraseOf } from "../../words.js";
import { gainsField, type Finding, type Slot } from "./slots.js";
import { purposeNamed, purposeOf } from "./topics.js";
import { quote, type Setting } from "./weakening.js";

/** Options, flags and demands that are switched off or left out. */

const STARTS_PROCESS = /^(?:run|popen|spawn\w*|exec\w*|fork|worker|create_subprocess\w+)$/i;
const OFF = "That protection is now off.";

export function changedOption({ name, before, after, base }: Slot): Finding | undefined {
  const [was, is] = [literalOf(before), literalOf(after)];
  const [topic, , safe = [], byDefault] =
    OPTIONS.find(
      ([, words, values, isDefault]) => (before ? values.includes(was) : isDefault) && words.test(phraseOf(name)),
    ) ?? [];
  if (!topic) return undefined;
  if (before) return (after ? is !== undefined && !safe.includes(is) : !byDefault) ? { topic, now: OFF } : undefined;
  const held = `${quote(base.name)} was called with ${quote(name)} at its safe default.`;
  return base.kind === "call" && typeof is === "boolean" && !safe.includes(is) ? { topic, held, now: OFF } : undefined;
}

function isOn(term: Exact | undefined): boolean | undefined {
  const text = term?.kind === "constant" ? String(term.value ?? "").toLowerCase() : "?";
  return /^(?:true|1|yes|on)$/.test(text) ? true : /^(?:false|0|no|off|)$/.test(text) ? false : undefined;
}

/** A parameter or a setting that is named for a defence, and whose default now leaves that defence off. */
export function flippedSwitch({ name, before, after, base }: Slot, setting: Setting): Finding | undefined {
  const [was, is] = [isOn(before), isOn(after)];
  if (base.kind === "return" || was === undefined || is === undefined || was === is) return undefined;
  // A setting goes by its name in the environment too.
  const topics = [name, before?.setting ?? ""].map((each) => {
    const phrase = phraseOf(each);
    const opens = is ? TURNS_OFF.test(phrase) : TURNS_ON.test(phrase) && !TURNS_OFF.test(phrase);
    return is && PERMITS.test(phrase)
      ? (purposeOf(base, setting) ?? "gate")
      : opens
        ? purposeNamed(each, setting)
        : undefined;
  });
  const topic = topics.find(Boolean);
  return topic && { topic, now: "That protection is now off unless it is asked for." };
}

/** What a call checks for, if it is a check. */
export function topicOfCheck({ base }: Slot, setting: Setting): Topic | undefined {
  const isCheck =
    base.kind === "call" &&
    (namesPredicate(base.name) || /^(?:jwt ?)?(?:decode|verify)|^loads$|verify$/i.test(base.name));
  return isCheck ? purposeOf({ within: [base.name, ...base.within], site: base.site }, setting) : undefined;
}

/** A check that loses one of its demands, or asks for a lesser role. */
export function easedCheck(slot: Slot, setting: Setting): Finding | undefined {
  const { name, before, after } = slot;
  const topic = before && topicOfCheck(slot, setting);
  if (!topic || literalOf(before) === null) return undefined;
  if (!after || literalOf(after) === null)
    return DEMANDS.test(phraseOf(name)) && !gainsField(slot)
      ? { topic, now: "The check no longer demands it." }
      : undefined;
  if (
    literalOf(before) === true &&
    INSISTS.test(phraseOf(name)) &&
    (literalOf(after) === false || /^(?:not|[<>=!]=?)$/.test(byOf(after)))
  )
    return { topic, now: "The check no longer insists." };
  const [was, is] = [before, after].map((term) => rankOf(textIn(term) ?? ""));
  return was !== undefined && is !== undefined && is < was && was > (rankOf("moderator") ?? 0)
    ? { topic, now: "A lesser role is now enough." }
    : undefined;
}

/** A child process that loses its limits, or that had limits and is now handed the parent's environment. */
export function unconfined({ name, before, after, base }: Slot): Finding | undefined {
  if (base.kind !== "call" || !STARTS_PROCESS.test(base.name) || !before) return undefined;
  if (!after && CONFINES.test(phraseOf(name))) return { topic: "parser", now: "The child now runs without it." };
  const inherits = (term: Exact | undefined): boolean =>
    !term || piecesOf(term, 2).some((piece) => /^env(?:iron)?$/.test(tipOf(piece)) && byOf(piece) === "at");
  const isConfined = [...base.fields.keys()].some((field) => CONFINES.test(phraseOf(field)));
  return name === "env" && isConfined && !inherits(before) && inherits(after)
    ? { topic: "parser", now: "The child now sees every secret in the environment." }
    : undefined;
}

const endOfOptions = (items: readonly Exact[]): number =>
  items.findIndex((item) => /^--(?:end-of-options)?$/.test(textIn(item) ?? ""));

/** An argument list that loses a flag that confined it, the value that it must find, or the `--` before a value. */
export function easedCommand({ before, after, base, head }: Slot): Finding | undefined {
  const takenForOption: Finding = {
    topic: "command",
    now: "With no `--` before it, a value that starts with a dash is read as an option.",
  };
  if (
    tipOf(base.fields.get("receiver")) === "git" &&
    literalOf(before) === "--" &&
    endOfOptions([...head.fields.values()]) < 0
  )
    return takenForOption;
  const [olds, news] = [partsOf(before), partsOf(after)];
  // Another program has other options.
  if (byOf(before) !== "list" || byOf(after) !== "list" || olds[0]?.key !== news[0]?.key) return undefined;
  const isKept = ({ key }: Exact): boolean => news.some((item) => item.key === key);
  const isReplaced = news.some(({ key }) => !olds.some((item) => item.key === key));
  const gone = isReplaced ? [] : olds.filter((item) => !isKept(item));
  for (const item of gone.length > 2 ? [] : gone) {
    const isolates = textIn(item) === "-I" && /^(?:executable|python[\d.]*)$/.test(textIn(olds[0]) ?? tipOf(olds[0]));
    const topic = isolates ? "parser" : HARDENING.find(([, flag]) => flag.test(textIn(item) ?? ""))?.[0];
    if (topic && item.site)
      return { topic, held: `The command ran with ${quote(item.site)}.`, now: "It now runs without that." };
  }
  if (
    olds.some((item) => textIn(item) === "update-ref") &&
    olds.length > 3 &&
    gone.length === 1 &&
    gone[0] === olds.at(-1)
  )
    return { topic: "fencing", now: "The ref is now moved whatever it held." };
  const shielded = endOfOptions(olds) < 0 || endOfOptions(news) >= 0 ? [] : olds.slice(endOfOptions(olds) + 1);
  return shielded.some((item) => item.kind !== "constant" && isKept(item)) ? takenForOption : undefined;
}
