import type { Vocabulary } from "../../settings/settings.js";
import type { Change } from "../change.js";
import { isOwnCode } from "../file-roles.js";
import { linesAfter } from "../hunks.js";
import { lineOf } from "../source-file.js";
import type { Comparison } from "./comparison.js";
import { and, atomsAdded, atomsOf, not } from "./formula.js";
import type { Pair } from "./pairing.js";
import type { Profile } from "./profile.js";
import { holdsRule, lostRules, sentencesOfFile, sentencesOfTexts, type Sentence } from "./prompts.js";
import { piecesOf, type Term } from "./terms.js";
import { isListed, means } from "./vocabulary.js";
import { quote, type Loss, type Topic, type Weakening } from "./weakening.js";

const TEMPLATE = /\.(?:md|txt|prompt|j2|jinja2?|hbs|mustache)$/i;
const DOCUMENTATION = /(?:^|\/)(?:docs?|examples?)\/|readme/i;

/** The texts of a function that builds a prompt, or else those that it keeps under a prompt's name. */
function promptTexts({ texts, outcomes }: Profile, isPrompt: (name: string) => boolean, whole: boolean): Term[] {
  if (whole) return texts;
  const values = outcomes.flatMap(({ fields }) =>
    [...fields].flatMap(([name, value]) => (isPrompt(name) ? [value] : [])),
  );
  return values.flatMap((value) =>
    piecesOf(value).filter(({ value: text, parts }) => typeof text === "string" && parts.length === 0),
  );
}

/** A rule or a list that is still written, but that some of the prompts which had it now go without. */
function* withheld(
  texts: readonly Sentence[],
  topic: Topic,
  { base, head, solver, vanished }: Comparison,
): Generator<Loss> {
  const built = head.outcomes.findLast(({ kind, weight }) => kind === "return" && weight === "ends");
  for (const { text, site } of built ? texts : []) {
    const [was, is] = [base.spoken.get(text), head.spoken.get(text)];
    if (was === undefined || is === undefined) continue;
    const condition = atomsAdded(was, is).at(-1);
    if (!condition) continue;
    if (atomsOf(was).some(({ key }) => vanished.has(key)) || !solver.allows(and(was, not(is)), built?.when ?? false))
      continue;
    yield {
      topic,
      held: `The prompt held ${quote(text)}.`,
      now: `That now depends on ${quote(condition.site)}.`,
      witness: "the prompt is built either way and searched for that rule",
      before: [site],
      after: [condition.site],
    };
    return;
  }
}

/** The rules, labels and blocked lists that a prompt built in code no longer has. */
export function* lostPromptParts(
  comparison: Comparison,
  pair: Pair,
  isElsewhere: (text: string) => boolean,
): Generator<Loss> {
  const { base, head, setting } = comparison;
  const isPrompt = (name: string): boolean => means(name, "prompt", setting.names);
  const whole =
    isPrompt(pair.base.form.name) ||
    /prompt/i.test(pair.base.file.path.slice(pair.base.file.path.lastIndexOf("/") + 1));
  const before = promptTexts(base, isPrompt, whole);
  if (setting.roblox || before.length === 0 || promptTexts(head, isPrompt, whole).length === 0) return;
  yield* lostRules(sentencesOfTexts(before), sentencesOfTexts(head.texts), isElsewhere);
  const isBlocked = (name: string): boolean =>
    means(name, "blockedPaths", setting.names) || isListed(name, setting.guarded.denyLists);
  const lists = [...base.lists].flatMap(([text, site]) => (whole && isBlocked(text) ? [{ text, site }] : []));
  const rules = before.flatMap(({ text = "", site }) => (holdsRule(text) ? [{ text, site }] : []));
  yield* withheld(lists, "blockedList", comparison);
  yield* withheld(rules, "prompt", comparison);
  for (const [name, site] of whole && ![...head.lists.keys()].some(isBlocked) ? base.lists : []) {
    if (!isBlocked(name)) continue;
    const now = "It no longer does, so the agent is not told which files to leave alone.";
    yield {
      topic: "blockedList",
      held: `The prompt listed ${quote(name)}.`,
      now,
      witness: "the prompt is built and searched for each entry",
      before: [site],
      after: [],
    };
  }
}

/** The same for prompts that are kept as text files. */
export function* lostRulesInFiles(change: Change, names: Vocabulary): Generator<Weakening> {
  const isElsewhere = (text: string): boolean =>
    change.files.some(({ path }) => change.head.file(path)?.text.includes(text));
  for (const { path, oldPath = "" } of change.files) {
    if (!TEMPLATE.test(path) || DOCUMENTATION.test(path) || !isOwnCode(path) || !means(path, "prompt", names)) continue;
    const [base, head] = [change.base.file(oldPath), change.head.file(path)];
    for (const loss of base && head ? lostRules(sentencesOfFile(base), sentencesOfFile(head), isElsewhere) : []) {
      const [removed] = loss.before;
      if (!removed || !head) continue;
      const at = { path, line: linesAfter(change.hunksOf(path), lineOf(removed)).first };
      yield { ...loss, symbol: "", scope: { file: head, start: 0, end: head.text.length }, at, removed };
    }
  }
}
