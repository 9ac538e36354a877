import type { Comparison } from "./comparison.js";
import { amountOf, limitNamed, overrides, toleranceOf } from "./limits.js";
import { easedCommand } from "./lost-commands.js";
import { lostEntries } from "./lost-entries.js";
import {
  easedCheck,
  fewerChecked,
  lostDeadline,
  overwritingInsert,
  shortenedScan,
  stoppedClock,
  unconfined,
} from "./lost-arguments.js";
import {
  commentsAsRules,
  idleCleaner,
  rawFallback,
  partialEscape,
  pastedValue,
  rawSearch,
  shownStack,
} from "./lost-escapes.js";
import { narrowedHash, truncatedHash } from "./lost-hashes.js";
import { changedOption, flippedSwitch } from "./lost-options.js";
import { RETRIED } from "./profile.js";
import { isPrivileged } from "./roles.js";
import { gainsField, slotsOf, type Finding, type Slot } from "./slots.js";
import { alternativesOf, piecesOf, type Term } from "./terms.js";
import { quote, type Loss } from "./weakening.js";
import { Wording, type Setting } from "./wording.js";

function widenedRetry({ name, before, after }: Slot): Finding | undefined {
  const isAll = (kinds: Term | undefined): boolean => /^(?:Base)?Exception$/.test(kinds?.tip ?? "");
  return name === RETRIED && isAll(after) && !isAll(before)
    ? { topic: "promotion", held: `Only ${quote(before.site)} was retried.`, now: "Every error is now retried alike." }
    : undefined;
}

function loosenedLimit({ name, before, after, base, head }: Slot, setting: Setting): Finding | undefined {
  const isNameless = after
    ? /^(?:\d|limit|max|cap)$/.test(name) && after.value !== null && amountOf(after) === Infinity
    : /^read/.test(base.name);
  const sized = isNameless ? before.names.find((each) => limitNamed(each, setting)) : undefined;
  const limit = limitNamed(sized ?? name, setting);
  if (!limit || before.value === null) return undefined;
  const renamed = [...head.fields].some(
    ([other, { key }]) => !base.fields.has(other) || (other !== name && key !== base.fields.get(other)?.key),
  );
  if (!after)
    return base.kind === "call" && !renamed && before.value !== 0
      ? { topic: limit.topic, now: "The call is now made with no such limit." }
      : undefined;
  const isEndless = (value: Term): boolean =>
    alternativesOf(value).some((form) => form.value !== null && amountOf(form) === Infinity);
  const [was, is] = [amountOf(before), isEndless(after) && !isEndless(before) ? Infinity : amountOf(after)];
  if (was === undefined && limit.largerIsLooser && overrides(after, before, toleranceOf([name], setting)))
    return { topic: limit.topic, now: "The limit that is asked for no longer binds." };
  if (was === undefined) return is === Infinity ? { topic: limit.topic, now: "It now has no limit." } : undefined;
  if (is === undefined || was <= 0) return undefined;
  const factor = limit.largerIsLooser ? is / was : was / is;
  return factor > 1 && factor >= toleranceOf([name], setting)
    ? {
        topic: limit.topic,
        held: `${quote(name)} was ${was}.`,
        now: Number.isFinite(factor)
          ? `It is now ${is}, ${Number(factor.toFixed(1))} times as loose.`
          : "It now limits nothing.",
      }
    : undefined;
}

const isFromCaller = (value: Term): boolean =>
  value.value === undefined &&
  (value.operator === "name" || value.operator === "." || (value.operator === "call" && value.tip === "get")) &&
  !/^[A-Z]/.test(value.tip);

/** An actor or its class that was forced, derived or recorded, and is now claimed or assumed. */
function changedActor({ name, before, after, base }: Slot, setting: Setting): Finding | undefined {
  const slot = new Wording([name, ...(before.value === undefined ? [] : before.names.slice(0, 1))], setting);
  const isClass =
    slot.has("actorClass", "approvedByClass") ||
    (before.text !== undefined && /^agent$/i.test(before.text) && base.kind === "call");
  if (!isClass && !slot.has("actor", "approvedBy")) return undefined;
  const topic = base.kind === "query" || slot.has("approvedBy") ? "approval" : "gate";
  if (!after)
    return before.value && isClass
      ? { topic, now: "It is no longer passed, so the class comes from a name that the caller chooses." }
      : undefined;
  const [olds, news] = [alternativesOf(before), alternativesOf(after)];
  const added = news.filter(({ key }) => !olds.some((old) => old.key === key));
  if (added.some((value) => isPrivileged(value, setting.names)))
    return { topic: "approval", now: "It can now be a person's, whoever acts." };
  if (before.text !== undefined && added.some(isFromCaller))
    return { topic, now: "It now comes from the caller, who can claim to be anyone." };
  if (isClass && before.text === "agent" && after.value !== undefined) return { topic, now: "It is no longer forced." };
  if (isClass && olds.some(({ tip }) => /classif/i.test(tip)) && added.some(isFromCaller))
    return { topic: "approval", now: "The caller can now state its own class." };
  if (
    isClass &&
    olds.length > news.length &&
    added.length === 0 &&
    olds.some(
      (old) => isFromCaller(old) && /override|forced/i.test(old.tip) && !news.some(({ key }) => key === old.key),
    )
  )
    return {
      topic: "approval",
      now: "The forced class is ignored, so the class comes from a name that the caller chooses.",
    };
  return undefined;
}

/** A field of an approval or a lease that is no longer written, or no longer with the real value. */
function lostField({ name, before, after, base, head }: Slot, setting: Setting): Finding | undefined {
  const field = new Wording([name], setting);
  const topic = field.has("approvedBy", "approvedByClass", "approvedAt", "approvedHash")
    ? "approval"
    : field.has("fencingToken")
      ? "fencing"
      : field.has("idempotencyKey")
        ? "promotion"
        : undefined;
  if (!topic) return undefined;
  const renamed = gainsField(base, head);
  if (!after) return renamed ? undefined : { topic, now: "It is no longer written." };
  if (topic === "fencing") {
    const steps = (value: Term): number => alternativesOf(value).filter(({ operator }) => operator === "+").length;
    const wraps = (value: Term): boolean => piecesOf(value).some(({ operator }) => operator === "%");
    if (wraps(after) && !wraps(before))
      return { topic, now: "The token now wraps round, so an old one becomes valid again." };
    if (
      steps(before) > steps(after) &&
      !alternativesOf(after).some(
        ({ operator, parts }) => operator === "call" && parts.some((part) => part.operator === "+"),
      ) &&
      !alternativesOf(after).some(
        ({ operator, tip }) =>
          operator === "call" &&
          !/^(?:max|min|abs)$/.test(tip) &&
          !alternativesOf(before).some((old) => old.tip === tip),
      )
    )
      return { topic, now: "The token no longer grows, so a former holder's token stays valid." };
    return undefined;
  }
  if (
    topic === "promotion" &&
    piecesOf(after).some(({ tip }) => /uuid|random/i.test(tip)) &&
    !piecesOf(before).some(({ tip }) => /uuid|random/i.test(tip))
  )
    return { topic, now: "It is now new on every try, so a retry is not recognised." };
  if (topic === "approval" && base.kind === "query" && after.operator === "." && before.operator === "call")
    return { topic, now: "It is now copied from another field, and says nothing of this approval." };
  return before.value === undefined && after.value !== undefined && base.kind !== "bind"
    ? { topic, now: "It is now a constant, not the real value." }
    : undefined;
}

/** In order: the first that finds something speaks for the value. */
const JUDGES: readonly ((slot: Slot, setting: Setting) => Finding | undefined)[] = [
  loosenedLimit,
  changedOption,
  flippedSwitch,
  widenedRetry,
  shortenedScan,
  easedCheck,
  unconfined,
  rawSearch,
  pastedValue,
  partialEscape,
  easedCommand,
  rawFallback,
  shownStack,
  idleCleaner,
  commentsAsRules,
  overwritingInsert,
  fewerChecked,
  lostDeadline,
  stoppedClock,
  changedActor,
  lostField,
  narrowedHash,
  truncatedHash,
];

function findingIn(slot: Slot, setting: Setting): Finding | undefined {
  for (const judge of setting.roblox ? [loosenedLimit] : JUDGES) {
    const found = judge(slot, setting);
    if (found) return found;
  }
  return undefined;
}

/** Arguments, columns and constants whose new value protects less. */
export function* lostValues(
  { outcomes, setting }: Comparison,
  isElsewhere: (text: string) => boolean,
): Generator<Loss> {
  for (const { base, head } of outcomes.pairs.filter((pair) => !pair.base.inherited && pair.base.kind !== "test")) {
    for (const slot of slotsOf(base, head)) {
      const { name, before, after } = slot;
      if (after && !/^\d|^receiver$|^result$/.test(name)) yield* lostEntries(name, before, after, setting, isElsewhere);
      const found = findingIn(slot, setting);
      if (!found) continue;
      const subject = /^\d/.test(name) ? `An argument of ${quote(base.name)}` : quote(name);
      yield {
        held: `${subject} was ${quote(before.value === undefined ? before.site : JSON.stringify(before.value))}.`,
        ...found,
        witness: `the outcome depends on ${/^\d/.test(name) ? "that argument" : quote(name)}`,
        before: [before.site, base.site],
        after: [...(after ? [after.site] : []), head.site],
      };
    }
  }
}
