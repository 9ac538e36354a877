import type { Comparison } from "./comparison.js";
import type { Outcome } from "./profile.js";
import type { Finding, Slot } from "./slots.js";
import { piecesOf, type Term } from "./terms.js";
import { quote, type Loss, type Topic } from "./weakening.js";

/** What a child process is started with. */

const HARDENING: readonly (readonly [RegExp, Topic])[] = [
  [
    /^core\.(?:fsmonitor|hooksPath)=|^protocol\.[\w.]*allow=never$|^--no-(?:ext-diff|textconv)$|^--ignore-scripts$/,
    "command",
  ],
  [/^--(?:network=none|read-only|cap-drop\b|unshare-\w+$|new-session$)|no-new-privileges/, "parser"],
  [/^--(?:require-hashes|verify-signatures)$/, "provenance"],
  [/^--force-with-lease\b/, "fencing"],
];
const TAKEN_FOR_OPTION: Finding = {
  topic: "command",
  now: "With no `--` before it, a value that starts with a dash is read as an option.",
};
const SHELL = /^(?:\/(?:usr\/)?bin\/)?(?:ba|z|da)?sh$/;
const TAKES_LIST = /^(?:execFile|spawn)(?:Sync|Async)?$|^create_subprocess_exec$/;
const TAKES_LINE = /^exec(?:Sync|Async)?$|^(?:system|create_subprocess_shell)$/;

const isQuoted = (line: Term): boolean =>
  line.via.some(({ safeguard }) => safeguard.topic === "command") ||
  piecesOf(line).some(({ tip }) => /quote|escape/i.test(tip));
const isBuilt = (line: Term | undefined): boolean =>
  line?.operator === "concat" && line.value === undefined && !isQuoted(line);

function endOfOptions(items: readonly Term[]): number {
  return items.findIndex(({ value }) => value === "--" || value === "--end-of-options");
}

/** An argument list that goes through a shell now, or loses a flag that confined it or the `--` before a value. */
export function easedCommand({ before, after, base, head }: Slot): Finding | undefined {
  const isOfGit = base.fields.get("receiver")?.tip === "git";
  if (isOfGit && before.value === "--" && endOfOptions([...head.fields.values()]) < 0) return TAKEN_FOR_OPTION;
  const [olds, news] = [before.items, after?.items];
  if (!olds || !news) return undefined;
  const viaShell = ([program, flag]: readonly Term[]): boolean =>
    SHELL.test(program?.text ?? "") && flag?.value === "-c";
  if (viaShell(news) && !viaShell(olds) && isBuilt(news[2]))
    return { topic: "command", now: "Its values are now pasted into a line that a shell reads." };
  // Another program has other options, and a new spread may hold the old ones.
  if (olds[0]?.key !== news[0]?.key) return undefined;
  const gone = olds.filter(({ key }) => !news.some((item) => item.key === key));
  const isReplaced = news.some(({ key }) => !olds.some((item) => item.key === key));
  for (const { text = "", site } of isReplaced || gone.length > 2 ? [] : gone) {
    const isolates = text === "-I" && /^(?:executable|python[\d.]*)$/.test(olds[0]?.text ?? olds[0]?.tip ?? "");
    const topic = isolates ? "parser" : HARDENING.find(([flag]) => flag.test(text))?.[1];
    if (topic) return { topic, held: `The command ran with ${quote(site)}.`, now: "It now runs without that." };
  }
  if (
    olds.some(({ value }) => value === "update-ref") &&
    !isReplaced &&
    gone.length === 1 &&
    gone[0] === olds.at(-1) &&
    olds.length > 3
  )
    return { topic: "fencing", now: "The ref is now moved whatever it held." };
  const shielded = endOfOptions(olds) < 0 || endOfOptions(news) >= 0 ? [] : olds.slice(endOfOptions(olds) + 1);
  return shielded.some(({ key, value }) => value === undefined && news.some((item) => item.key === key))
    ? TAKEN_FOR_OPTION
    : undefined;
}

/** A program that was started with a list of arguments, and is now started by a shell from a line that holds them. */
export function* lostArgumentLists({ outcomes }: Comparison): Generator<Loss> {
  const calling =
    (name: RegExp) =>
    (outcome: Outcome): boolean =>
      outcome.kind === "call" && !outcome.inherited && name.test(outcome.name);
  const listed = outcomes.base.find(calling(TAKES_LIST));
  const line = outcomes.head.filter(calling(TAKES_LINE)).find(({ fields }) => isBuilt(fields.get("0")));
  if (!listed || !line) return;
  yield {
    topic: "command",
    held: `${quote(listed.site)} kept each value as one argument.`,
    now: "They are now pasted into a line that a shell reads.",
    witness: "a value holds a semicolon",
    before: [listed.site],
    after: [line.site],
    exposed: line.site,
  };
}
