import { lastPart } from "./definitions.js";
import { isLog } from "./roles.js";
import { SEARCHED } from "./rows.js";
import type { Finding, Slot } from "./slots.js";
import { parseSql } from "./sql-syntax.js";
import { alternativesOf, HOLE, piecesOf, type Term } from "./terms.js";
import { phraseOf } from "./vocabulary.js";
import type { Topic } from "./weakening.js";

/** Text that was kept apart from a query, a command or a reply, and is now a part of it. */

const REARRANGES = /^(?:split|join|strip|trim|lower|toLowerCase)$/;
const PLACEHOLDERS = /\?|[$:]\w+|%s|%\(\w+\)s/g;
const QUOTED_HOLES = new RegExp(`'%?${HOLE}%?'`, "g");
const ESCAPES = /^(?:''|""|\\+['"]|'\\+'')$/;
const DEEP = 8;

/** A full-text expression whose words were quoted or filtered, and are now taken as they come. */
export function rawSearch({ name, before, after }: Slot): Finding | undefined {
  const isTreated = (value: Term): boolean =>
    value.value !== undefined ||
    piecesOf(value, DEEP).some(({ operator, tip, text }) =>
      operator === "call" ? !REARRANGES.test(tip) : text?.includes('"'),
    );
  const isRaw = (value: Term): boolean => !alternativesOf(value).every(isTreated);
  return name === SEARCHED && after && before.value === undefined && !isRaw(before) && isRaw(after)
    ? { topic: "query", now: "The caller's text is now the expression, operators and all." }
    : undefined;
}

/** A text with a hole for each part that `%` or `format` fills in. */
function templateOf({ text, operator, tip, parts: [first] }: Term): string {
  const isFormatted = operator === "%" || (operator === "call" && tip === "format");
  return text ?? (isFormatted ? first?.text?.replace(/%s|\{\w*\}/g, HOLE) : undefined) ?? "";
}

/** A value that was bound to a query, and is now written between its quotes. */
export function pastedValue({ before, after, base }: Slot): Finding | undefined {
  if (base.kind !== "call" || !after) return undefined;
  const [was, is] = [templateOf(before), templateOf(after)];
  const growth = (pattern: RegExp): number => (is.match(pattern)?.length ?? 0) - (was.match(pattern)?.length ?? 0);
  const isEscaped = piecesOf(after, 2).some(
    ({ operator, tip }) => operator === "call" && /replace|escape|quote/i.test(tip),
  );
  return growth(QUOTED_HOLES) > 0 && growth(PLACEHOLDERS) < 0 && !isEscaped && parseSql(was).length > 0
    ? { topic: "query", now: "A value that was bound is now pasted into the text, where a quote ends it." }
    : undefined;
}

/** An escape that was applied to every quote or slash, and now leaves some. */
export function partialEscape({ name, before, after, base }: Slot): Finding | undefined {
  if (base.kind !== "call") return undefined;
  if (base.name === "quote" && /^(?:1|safe)$/.test(name) && before.value === "" && (after?.text ?? "/").includes("/"))
    return { topic: "path", now: "Slashes are no longer encoded, so the value can name another folder." };
  const isGlobal = (value: Term): boolean =>
    piecesOf(value, 1).some(({ operator, parts }) => operator === "pattern" && parts[1]?.text?.includes("g"));
  const isOnce = after && (after.value !== undefined || (after.operator === "pattern" && !isGlobal(after)));
  return base.name === "replace" && isGlobal(before) && isOnce && ESCAPES.test(base.fields.get("1")?.text ?? "")
    ? { topic: "query", now: "Only the first quote is escaped now, and a second one ends the text." }
    : undefined;
}

/** A reply that gave an error's message, and now gives its stack trace. */
export function shownStack({ before, after, base }: Slot): Finding | undefined {
  const isReply =
    base.kind === "return"
      ? base.within.every((name) => !isLog(name)) && after?.operator === "record"
      : /^(?:send|json|end)$|^(?:send|write) (?:error|result|response)$/.test(phraseOf(base.name));
  const isTraced = (value: Term): boolean =>
    piecesOf(value, DEEP).some(({ operator, tip, parts }) =>
      operator === "call"
        ? /^format_(?:exc|exception|tb)$/.test(tip)
        : operator === "." && tip === "stack" && /^e(?:rr(?:or)?|xc?)?$/i.test(parts[0]?.tip ?? ""),
    );
  const goesOut = base.kind === "call" || after?.fields?.has("content") === true;
  return isReply && goesOut && after && isTraced(after) && !isTraced(before)
    ? { topic: "redaction", now: "The caller now gets the stack trace, with the server's paths and internals." }
    : undefined;
}

const CLEANERS: readonly (readonly [RegExp, Topic])[] = [
  [/^(?:escape|quote|sanitize) (?:\w+ )?(?:shell|args?|command)\b|^shell (?:escape|quote)/, "command"],
  [/^(?:escape|quote|sanitize) (?:\w+ )?(?:path|file ?name)\b/, "path"],
  [/^(?:escape|quote|sanitize) (?:\w+ )?(?:sql|like|ident\w*|literal|fts|query)\b/, "query"],
  [/^(?:redact|scrub)\b/, "redaction"],
];

/** A function that is named for cleaning a text, and now returns it as it came. */
export function idleCleaner({ before, after, base }: Slot): Finding | undefined {
  const topic = CLEANERS.find(([name]) => name.test(phraseOf(lastPart(base.within[0] ?? ""))))?.[1];
  if (!topic || base.kind !== "return" || base.calls.length > 0 || !after) return undefined;
  const has = (value: Term, ...operators: string[]): boolean =>
    piecesOf(value).some(({ operator = "" }) => operators.includes(operator));
  return before.operator === "call" && has(after, "name") && !has(after, "call", "loop", "choice", "map")
    ? { topic, now: "The text is now returned as it came." }
    : undefined;
}

const SYSTEM_PROMPT = /^(?:append )?system(?: (?:prompt|message|append|instructions?))?$/;

/** A system prompt that takes in the text of comments. */
export function commentsAsRules({ name, before, after }: Slot): Finding | undefined {
  const hasComments = (value: Term): boolean =>
    piecesOf(value, DEEP).some(
      ({ operator, names }) => operator === "each" && names.some((each) => /\bcomments\b/.test(phraseOf(each))),
    );
  return SYSTEM_PROMPT.test(phraseOf(name)) && after && hasComments(after) && !hasComments(before)
    ? { topic: "prompt", now: "It now holds comments, whose writers can give the agent its rules." }
    : undefined;
}

/** A lookup that picked a piece of SQL from a table, and now falls back to the key itself. */
export function rawFallback({ before, after }: Slot): Finding | undefined {
  const [table, key] = before.operator === "[]" ? before.parts : [];
  const ofSql = table && /\b(?:sql|columns?|order|sorts?)\b/.test(phraseOf(table.names[0] ?? ""));
  const fallback = after && (after.tip === "get" ? after.parts[2] : alternativesOf(after)[1]);
  return ofSql && fallback && fallback.key === key?.key
    ? { topic: "query", now: "A key that is not in the table is now used as it came." }
    : undefined;
}
