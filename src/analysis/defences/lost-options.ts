import type { Comparison } from "./comparison.js";
import { purposeNamed, purposeOf } from "./purposes.js";
import type { Finding, Slot } from "./slots.js";
import type { Term } from "./terms.js";
import { anyWord, phraseOf } from "./vocabulary.js";
import { quote, type Loss, type Topic } from "./weakening.js";
import type { Setting } from "./wording.js";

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
  { pattern: /^(?:weights only|no network|sandbox(?:ed)?|forbid dtd)$/, safe: [true], topic: "parser" },
  { pattern: /^forbid (?:entities|external)$/, safe: [true], topic: "parser", byDefault: true },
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
  {
    pattern: /^(?:verify (?:exp|aud|iss|nbf|ssl|certs?)|check hostname)$/,
    safe: [true],
    topic: "provenance",
    byDefault: true,
  },
  {
    pattern: /^(?:ignore expiration|(?:skip|disable) (?:verif\w+|signature\w*|integrity|checksum)(?: check)?)$/,
    safe: [false],
    topic: "provenance",
    byDefault: true,
  },
  {
    pattern: /^(?:skip|bypass|disable) (?:auth\w*|csrf|permissions?)(?: check)?$/,
    safe: [false],
    topic: "gate",
    byDefault: true,
  },
  {
    pattern:
      /^(?:skip|bypass|disable|ignore) (?:\w+ )?(?:rate limit\w*|origin check|state check|guardrails?)$|^allow (?:insecure|unsafe|unauthenticated|unverified|unsigned)\b|^dangerously (?:allow|skip|disable)\b/,
    safe: [false],
    topic: "gate",
    byDefault: true,
  },
  {
    pattern: /^(?:require|enforce) (?:pkce|https|(?:email )?verifi\w+|admin|mfa|2fa)$/,
    safe: [true],
    topic: "gate",
    byDefault: true,
  },
  {
    pattern: /^allow (?:private|internal|local(?:host)?) (?:ips?|hosts?|urls?|networks?|address\w*)$/,
    safe: [false],
    topic: "request",
    byDefault: true,
  },
  { pattern: /^(?:trusted|insecure|unsafe)$/, safe: [false], topic: "provenance", byDefault: true },
  { pattern: /^(?:nx|exclusive)$/, safe: [true], topic: "fencing" },
  { pattern: /^(?:atomic|transactional)$/, safe: [true], topic: "promotion" },
  { pattern: /^http ?only$/, safe: [true], topic: "gate" },
  { pattern: /^redact(?: secrets)?$/, safe: [true], topic: "redaction", byDefault: true },
];

export function changedOption({ name, before, after }: Slot): Finding | undefined {
  const option = OPTIONS.find(({ pattern, safe }) => safe.includes(before.value) && pattern.test(phraseOf(name)));
  const unsafe = after ? after.value !== undefined && !option?.safe.includes(after.value) : !option?.byDefault;
  return option && unsafe ? { topic: option.topic, now: "That protection is now off." } : undefined;
}

const TURNS_OFF = anyWord("bypass", "skip", "disabled?", "ignore", "no");
const TURNS_ON = anyWord("required?", "enforce", "verify", "validate", "check", "needs?");
const PERMITS =
  /^allow (?:\w+ )?(?:(?:sym|hard) ?links?|external|absolute|outside|shell|anonymous|unsafe|dangerous)\b|^(?:trusted|insecure|unsafe)$/;

function isOn({ value }: Term): boolean | undefined {
  const text = value === undefined ? "?" : String(value ?? "").toLowerCase();
  return /^(?:true|1|yes|on)$/.test(text) ? true : /^(?:false|0|no|off|)$/.test(text) ? false : undefined;
}

/** A parameter or a setting that is named for a defence, and whose default now leaves that defence off. */
export function flippedSwitch({ name, before, after, base }: Slot, setting: Setting): Finding | undefined {
  const [phrase, was, is] = [phraseOf(name), isOn(before), after && isOn(after)];
  if (base.kind === "return" || was === undefined || is === undefined || was === is) return undefined;
  const opens = is ? TURNS_OFF.test(phrase) : TURNS_ON.test(phrase) && !TURNS_OFF.test(phrase);
  const topic =
    is && PERMITS.test(phrase) ? (purposeOf(base, setting) ?? "gate") : opens ? purposeNamed(name, setting) : undefined;
  return topic && { topic, now: "That protection is now off unless it is asked for." };
}

/** Options that were left at their safe default, and are now given another value. */
export function* addedOptions({ outcomes, setting }: Comparison): Generator<Loss> {
  for (const { base, head } of setting.roblox ? [] : outcomes.pairs) {
    for (const [name, given] of base.kind === "call" && !base.inherited ? head.fields : []) {
      if (base.fields.has(name)) continue;
      for (const [inner, { value, site }] of given.operator === "record"
        ? (given.fields ?? [])
        : [[name, given] as const]) {
        const option = OPTIONS.find(({ pattern, byDefault }) => byDefault && pattern.test(phraseOf(inner)));
        if (!option || typeof value !== "boolean" || option.safe.includes(value)) continue;
        yield {
          topic: option.topic,
          held: `${quote(base.name)} was called with ${quote(inner)} at its safe default.`,
          now: "That protection is now off.",
          witness: `the outcome depends on ${quote(inner)}`,
          before: [base.site],
          after: [site, head.site],
        };
      }
    }
  }
}
