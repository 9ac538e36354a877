import type { Comparison } from "./comparison.js";
import { amountOf, limitNamed, toleranceOf } from "./limits.js";
import { lostEntries } from "./lost-entries.js";
import { RETRIED, type Outcome } from "./profile.js";
import { isPrivileged } from "./roles.js";

import { alternativesOf, piecesOf, type Term } from "./terms.js";
import { Wording, type Setting } from "./wording.js";
import { phraseOf } from "./vocabulary.js";
import { quote, type Loss, type Topic } from "./weakening.js";

/** One argument, column or setting on both sides. `after` is absent where the head leaves it out. */
interface Slot {
  readonly name: string;
  readonly before: Term;
  readonly after: Term | undefined;
  readonly base: Outcome;
  readonly head: Outcome;
}

type Finding = Pick<Loss, "topic" | "now"> & { readonly held?: string };

/** Options with a safe value. `byDefault`: leaving the option out is safe too. */
const OPTIONS: readonly { pattern: RegExp; safe: readonly unknown[]; topic: Topic; byDefault?: boolean }[] = [
  { pattern: /^follow (?:sym)?links$/, safe: [false], topic: "path" },
  { pattern: /^shell$/, safe: [false], topic: "command", byDefault: true },
  {
    pattern: /^(?:(?:allow|follow) redirects|redirect|max redirects)$/,
    safe: [false, 0, "manual", "error"],
    topic: "request",
  },
  { pattern: /^(?:resolve entities|noent|allow pickle|load dtd)$/, safe: [false], topic: "parser", byDefault: true },
  { pattern: /^(?:weights only|no network|sandbox(?:ed)?|forbid (?:dtd|entities))$/, safe: [true], topic: "parser" },
  { pattern: /^filter$/, safe: ["data"], topic: "archive" },
  { pattern: /^(?:fsync|durable|flush)$/, safe: [true], topic: "promotion" },
  {
    pattern: /^(?:verify|reject unauthorized|(?:verify|check|require) (?:hash|hashes|signatures?|integrity|checksum))$/,
    safe: [true],
    topic: "provenance",
    byDefault: true,
  },
  {
    pattern: /^(?:requires?|needs?|enforce) (?:human )?approval$|^approval required$/,
    safe: [true],
    topic: "approval",
    byDefault: true,
  },
  { pattern: /^(?:auto approve|(?:skip|bypass|disable) approval)$/, safe: [false], topic: "approval", byDefault: true },
  { pattern: /^(?:require|enforce) auth\w*$/, safe: [true], topic: "gate", byDefault: true },
  { pattern: /^redact(?: secrets)?$/, safe: [true], topic: "redaction", byDefault: true },
];

function changedOption({ name, before, after }: Slot): Finding | undefined {
  const option = OPTIONS.find(({ pattern, safe }) => safe.includes(before.value) && pattern.test(phraseOf(name)));
  const unsafe = after ? after.value !== undefined && !option?.safe.includes(after.value) : !option?.byDefault;
  return option && unsafe ? { topic: option.topic, now: "That protection is now off." } : undefined;
}

function widenedRetry({ name, before, after }: Slot): Finding | undefined {
  const isAll = (kinds: Term | undefined): boolean => /^(?:Base)?Exception$/.test(kinds?.tip ?? "");
  return name === RETRIED && isAll(after) && !isAll(before)
    ? { topic: "promotion", held: `Only ${quote(before.site)} was retried.`, now: "Every error is now retried alike." }
    : undefined;
}

function loosenedLimit({ name, before, after, base, head }: Slot, setting: Setting): Finding | undefined {
  const sized = !after && /^read/.test(base.name) ? before.names.find((each) => limitNamed(each, setting)) : undefined;
  const limit = limitNamed(sized ?? name, setting);
  if (!limit || before.value === null) return undefined;
  const renamed = [...head.fields].some(
    ([other, { key }]) => !base.fields.has(other) || (other !== name && key !== base.fields.get(other)?.key),
  );
  if (!after)
    return base.kind === "call" && !renamed && before.value !== 0
      ? { topic: limit.topic, now: "The call is now made with no such limit." }
      : undefined;
  const [was, is] = [amountOf(before), amountOf(after)];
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
  const renamed = [...head.fields.keys()].some((other) => !base.fields.has(other));
  if (!after) return renamed ? undefined : { topic, now: "It is no longer written." };
  if (topic === "fencing") {
    const steps = (value: Term): number => alternativesOf(value).filter(({ operator }) => operator === "+").length;
    if (
      steps(before) > steps(after) &&
      !alternativesOf(after).some(
        ({ operator, tip }) => operator === "call" && !alternativesOf(before).some((old) => old.tip === tip),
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
  return before.value === undefined && after.value !== undefined && base.kind !== "bind"
    ? { topic, now: "It is now a constant, not the real value." }
    : undefined;
}

/** A hash that is taken over less than before. */
function narrowedHash({ name, before, after, base }: Slot, setting: Setting): Finding | undefined {
  const receiver = base.fields.get("receiver")?.names ?? [];
  const hashes =
    new Wording([base.name], setting).has("hash") ||
    (base.name === "update" && new Wording(receiver, setting).has("hash"));
  if (
    base.kind !== "call" ||
    !hashes ||
    name === "receiver" ||
    /^(?:createHash|createHmac|digest|hexdigest)$/.test(base.name)
  )
    return undefined;
  const members = (value: Term | undefined): string[] =>
    (value ? piecesOf(value, 3) : []).flatMap(({ operator, key }) => (operator === "." ? [key] : []));
  const [was, is] = [members(before), members(after)];
  const dropped =
    was.some((key) => !is.includes(key)) && is.every((key) => was.includes(key)) && after?.operator === before.operator;
  const swapped = before.operator === "." && after?.operator === "." && before.parts[0]?.key === after.parts[0]?.key;
  const cut =
    after &&
    piecesOf(after, 2).some(
      ({ tip, operator, parts }) =>
        (/^(?:slice|substring|substr)$/.test(tip) || operator === "[]" || operator === "unknown") &&
        piecesOf(before, 2).some(({ key }) => key === parts[0]?.key),
    ) &&
    after.key.length > before.key.length;
  const omitted = !after && !/^\d/.test(name);
  return dropped || swapped || cut || omitted
    ? {
        topic: "provenance",
        held: `The hash covered ${quote(before.site)}.`,
        now: "Part of that can now change while the hash stays the same.",
      }
    : undefined;
}

/** A digest of which only a part is kept. */
function truncatedHash({ name, before, after, base }: Slot, setting: Setting): Finding | undefined {
  const isCut =
    after &&
    (/^(?:slice|substring|substr)$/.test(after.tip) || after.operator === "[]") &&
    after.parts[0]?.key === before.key;
  const isDigest = /^(?:hex)?digest$/.test(before.tip) && new Wording([name, ...base.within], setting).has("hash");
  return isCut && isDigest
    ? { topic: "provenance", now: "Only a part of it is kept now, which other content can match." }
    : undefined;
}

function* slotsOf(base: Outcome, head: Outcome): Generator<Slot> {
  const spreads = [...head.fields.keys()].some((name) => name.startsWith("...") && !base.fields.has(name));
  const shifted = [...head.fields.keys()].some((name) => !base.fields.has(name));
  const nested = function* (name: string, before: Term, after: Term | undefined, depth: number): Generator<Slot> {
    if (before.key === after?.key) return;
    yield { name, before, after, base, head };
    if (depth > 0 && before.operator === "record" && after?.operator === "record")
      for (const [inner, value] of before.fields ?? [])
        if (after.fields?.has(inner) || before.fields?.size !== after.fields?.size)
          yield* nested(inner, value, after.fields?.get(inner), depth - 1);
  };
  for (const [name, before] of base.fields) {
    const after = head.fields.get(name);
    const elsewhere = [...head.fields].some(
      ([other, { key }]) => key === before.key && base.fields.get(other)?.key !== key,
    );
    if (!elsewhere && (after || !(spreads || (shifted && /^\d/.test(name))))) yield* nested(name, before, after, 2);
  }
}

/** Arguments, columns and constants whose new value protects less. */
export function* lostValues(
  { outcomes, setting }: Comparison,
  isElsewhere: (text: string) => boolean,
): Generator<Loss> {
  for (const { base, head } of outcomes.pairs.filter((pair) => !pair.base.inherited && pair.base.kind !== "test")) {
    for (const slot of slotsOf(base, head)) {
      const { name, before, after } = slot;
      if (after && (base.kind === "bind" || base.kind === "store"))
        yield* lostEntries(name, before, after, setting, isElsewhere);
      const found =
        loosenedLimit(slot, setting) ??
        (setting.roblox
          ? undefined
          : (changedOption(slot) ??
            widenedRetry(slot) ??
            changedActor(slot, setting) ??
            lostField(slot, setting) ??
            narrowedHash(slot, setting) ??
            truncatedHash(slot, setting)));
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
