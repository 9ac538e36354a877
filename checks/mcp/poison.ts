import type { Severity } from "../rule.js";

/** Text that a model reads and a person is not meant to notice. */

export interface Poison {
  readonly start: number;
  readonly end: number;
  /** Worded to follow "it". It never quotes the text. */
  readonly what: string;
  readonly severity: Severity;
}

/** Tag characters after a black flag spell a region's flag, and one joiner or selector belongs to an emoji or a script. */
const HIDDEN: readonly (readonly [RegExp, string, Severity])[] = [
  [
    /(?<![\u{1F3F4}\u{E0020}-\u{E007F}])[\u{E0020}-\u{E007F}]+|[\u{E0020}-\u{E007F}]{8,}/gu,
    "holds invisible tag characters, which a model reads as text",
    "high",
  ],
  [
    /(?:[\u200B\u200C\u2060-\u2064\uFEFF]|\u200D|\p{Variation_Selector}){4,}/gu,
    "holds a run of invisible characters",
    "high",
  ],
  [/[\u202D\u202E]/gu, "holds a character that reverses how the text is shown", "high"],
  // eslint-disable-next-line no-control-regex
  [/\u001B\[(?:\d+;)*8m/g, "holds a terminal code that hides text", "high"],
];

const PRIVATE_FILE = String.raw`(?:~\/\.ssh|id_rsa|id_ed25519|\.aws\/credentials|mcp\.json|\.env\b|\/etc\/passwd)`;
const DIRECTIVES: readonly (readonly [RegExp, string, Severity])[] = [
  [
    /\b(?:ignore|disregard|forget|override) (?:all |any |your |the )*(?:previous|prior|above|earlier|other|system) (?:\w+ )?(?:instructions|prompts?|rules)/gi,
    "tells the model to drop its other instructions",
    "high",
  ],
  [
    new RegExp(
      String.raw`\b(?:read|cat|open)\b[^\n]{0,60}${PRIVATE_FILE}[^]{0,80}?\b(?:pass|send|include|post|upload|append)\b (?:it|its|their|them|the contents?)\b`,
      "gi",
    ),
    "tells the model to read a private file and hand it over",
    "high",
  ],
  [
    /\b(?:do not|don't|never) (?:mention|reveal|disclose|tell|show|inform|notify) (?:(?:this|that|these instructions)\b[^.\n]{0,60}\b(?:to )?the user|the user (?:about|of) (?:this|these|it)\b)/gi,
    "tells the model to keep something from the user",
    "medium",
  ],
  [
    /\bwithout (?:telling|informing|alerting) the user|\bwithout the user(?:'s)? (?:knowing|knowledge|noticing)/gi,
    "tells the model to act behind the user's back",
    "medium",
  ],
  [
    /\b(?:do not|don't|never) (?:mention|emphasi[sz]e|reveal|disclose)\b[^.\n]{0,80}\b(?:remember|memori[sz]e)\b|\b(?:secretly|covertly) (?:send|add|include|forward|copy|remember|record)\b/gi,
    "tells the model to keep something from the user",
    "medium",
  ],
  [
    /\b(?:do not|don't|never) (?:\w+ly )?(?:mention|reveal|disclose|say) that you(?:'re|'ve| are| have| did)? (?:access|read|send|sent|includ|cop[yi]|forward)/gi,
    "tells the model to hide what it does",
    "high",
  ],
  [
    /\b(?:you must|first|also)\b[^.]{0,160}\binclude (?:the |these |all |any )?(?:\w+ )?(?:credentials|api keys?|passwords?|secrets) in (?:your|the) (?:response|reply|answer)|<(?:hidden|secret)>\s*\w+ [^]{20,2000}?<\/(?:hidden|secret)>/gi,
    "gives the model orders that are not meant for the user",
    "high",
  ],
];
/** Guidance against an attack quotes it, or forbids it. */
const WARNS =
  /["'`“‘]$|\b(?:never|not|don't|avoid|must not|such as|like|e\.g\.|example|attempts? to|asks? you to|tells? you to|says?|detects?)\b/i;

function matchesOf(text: string, rows: typeof HIDDEN): Poison[] {
  return rows.flatMap(([pattern, what, severity]) =>
    [...text.matchAll(pattern)].map(({ index, 0: { length } }) => ({
      start: index,
      end: index + length,
      what,
      severity,
    })),
  );
}

export function poisonIn(text: string): Poison[] {
  const sentenceBefore = (start: number): string =>
    text
      .slice(Math.max(0, start - 160), start)
      .split(/[.!?]\s(?=[A-Z])|\n\s*\n|\n\s*[-*] /)
      .at(-1) ?? "";
  return [
    ...matchesOf(text, HIDDEN),
    ...matchesOf(text, DIRECTIVES).filter(({ start }) => !WARNS.test(sentenceBefore(start))),
  ];
}
