import type { Vocabulary } from "../../../settings/settings.js";
import type { Change } from "../../change.js";
import { isOwnCode } from "../../file-roles.js";
import { linesAfter } from "../../hunks.js";
import { and, not } from "../../map/formula.js";
import type { FunctionRow } from "../../map/function/row.js";
import { literalOf, piecesOf } from "../../map/function/spelling.js";
import { means } from "../../names.js";
import { FORBIDS, LABELS, RULE_SUBJECTS, type Topic } from "../../names/topics.js";
import { lineOf, siteOf, type Site, type SourceFile } from "../../source-file.js";
import { isListed, phraseOf } from "../../words.js";
import type { Comparison } from "./comparison.js";
import { sharedCount, wordsOf } from "./matching.js";
import type { Pair } from "./pairs.js";
import { quote, type Loss, type Weakening } from "./weakening.js";

/** The rules, labels and blocked lists that a prompt no longer has. */

const TEMPLATE = /\.(?:md|txt|prompt|j2|jinja2?|hbs|mustache)$/i;
const DOCUMENTATION = /(?:^|\/)(?:docs?|examples?)\/|readme/i;
const MIN_RULE_WORDS = 3;
/** The share of a rule's words that a rewording keeps. */
const REWORDED = 0.5;

interface Sentence {
  readonly text: string;
  readonly site: Site;
}

function sentencesIn(text: string, { file, start, end }: Site): Sentence[] {
  const source = file.text.slice(start, end);
  return text.split(/\n|(?<=[a-z)][.!])\s+/).map((line) => {
    const offset = source.indexOf(line.trim().slice(0, 40));
    return {
      text: line.trim(),
      site:
        offset < 0
          ? { file, start, end }
          : siteOf(file, { start: start + offset, end: Math.min(end, start + offset + line.trim().length) }),
    };
  });
}

const sentencesOfTexts = (texts: readonly Sentence[]): Sentence[] =>
  texts.flatMap(({ text, site }) => (text.includes(" ") ? sentencesIn(text, site) : []));

const sentencesOfFile = (file: SourceFile): Sentence[] =>
  sentencesIn(file.text, { file, start: 0, end: file.text.length });

const isRule = (phrase: string): boolean => FORBIDS.test(phrase) || LABELS.test(phrase);
/** Whether a text holds a security rule or a label. */
const holdsRule = (text: string): boolean =>
  text
    .split("\n")
    .map(phraseOf)
    .some((phrase) => isRule(phrase) && RULE_SUBJECTS.some((subject) => subject.test(phrase)));
const significant = (text: string): Set<string> =>
  new Set([...wordsOf([text])].filter((word) => word.length > 3).map((word) => word.slice(0, 5)));

/** The security rules and labels of a prompt for which the head has no sentence, in any wording. */
function* lostRules(
  before: readonly Sentence[],
  after: readonly Sentence[],
  isElsewhere: (text: string) => boolean,
): Generator<Loss> {
  const count = (sentences: readonly Sentence[], text: string): number =>
    sentences.filter((sentence) => sentence.text === text).length;
  const added = after.filter(({ text }) => count(before, text) === 0);
  // A rule may be wrapped over several lines, so new sentences are also read together.
  const rewritten = [
    ...added.map(({ text }) => text),
    ...added.slice(1).map(({ text }, index) => `${added[index]?.text ?? ""} ${text}`),
  ].filter((text) => isRule(phraseOf(text)));
  for (const { text, site } of before) {
    const phrase = phraseOf(text);
    const subjects = isRule(phrase) ? RULE_SUBJECTS.filter((subject) => subject.test(phrase)) : [];
    const words = significant(text);
    if (subjects.length === 0 || words.size < MIN_RULE_WORDS || count(after, text) > 0 || isElsewhere(text)) continue;
    const restates = (other: string): boolean =>
      subjects.every((subject) => subject.test(phraseOf(other))) ||
      (subjects.length === 1 && sharedCount(words, significant(other)) >= words.size * REWORDED);
    if (
      rewritten.some(restates) ||
      subjects.every((subject) => rewritten.some((other) => subject.test(phraseOf(other))))
    )
      continue;
    yield {
      topic: "prompt",
      held: `The prompt said ${quote(text)}.`,
      now: "Nothing in it says so now.",
      witness: "the prompt is built and searched for that rule",
      before: [site],
      after: [],
    };
  }
}

/** The texts of a function that builds a prompt, or else those that it keeps under a prompt's name. */
function promptTexts({ texts, steps }: FunctionRow, isPrompt: (name: string) => boolean, isWhole: boolean): Sentence[] {
  if (isWhole) return [...texts.values()];
  const values = steps.flatMap(({ fields }) => [...fields].flatMap(([name, value]) => (isPrompt(name) ? [value] : [])));
  const held = values.flatMap((value) => piecesOf(value).map(literalOf)).filter((text) => typeof text === "string");
  return [...texts.values()].filter(({ text }) => held.some((whole) => whole.includes(text)));
}

/** A rule or a list that is still written, but that some of the prompts which had it now go without. */
function withheld(texts: readonly Sentence[], kind: "texts" | "lists", topic: Topic, comparison: Comparison): Loss[] {
  const { base, head } = comparison;
  const built = head.steps.findLast((step) => step.kind === "return" && step.weight === "ends");
  return texts
    .flatMap(({ text, site }): Loss[] => {
      const [was, is] = [base[kind].get(text)?.when, head[kind].get(text)?.when];
      const condition = was !== undefined && is !== undefined && comparison.addedTo(was, is).at(-1);
      if (
        !built ||
        !condition ||
        comparison.goneFrom(was).length > 0 ||
        !comparison.allows(and(was, not(is)), built.when)
      )
        return [];
      const witness = "the prompt is built either way and searched for that rule";
      const now = `That now depends on ${quote(condition.site)}.`;
      return [
        { topic, held: `The prompt held ${quote(text)}.`, now, witness, before: [site], after: [condition.site] },
      ];
    })
    .slice(0, 1);
}

export function* lostPromptParts(
  comparison: Comparison,
  pair: Pair,
  isElsewhere: (text: string) => boolean,
): Generator<Loss> {
  const { base, head, setting } = comparison;
  const isPrompt = (name: string): boolean => means(name, "prompt", setting.names);
  const isWhole = isPrompt(pair.base.form.name) || /prompt[^/]*$/i.test(pair.base.file.path);
  const before = promptTexts(base, isPrompt, isWhole);
  if (setting.isGame || before.length === 0 || promptTexts(head, isPrompt, isWhole).length === 0) return;
  yield* lostRules(sentencesOfTexts(before), sentencesOfTexts([...head.texts.values()]), isElsewhere);
  const isBlocked = (name: string): boolean =>
    means(name, "blockedPaths", setting.names) || isListed(name, setting.guarded.denyLists);
  const lists = isWhole ? [...base.lists.values()].filter(({ text }) => isBlocked(text)) : [];
  yield* withheld(lists, "lists", "blockedList", comparison);
  yield* withheld(
    before.filter(({ text }) => holdsRule(text)),
    "texts",
    "prompt",
    comparison,
  );
  for (const { text, site } of [...head.lists.keys()].some(isBlocked) ? [] : lists)
    yield {
      topic: "blockedList",
      held: `The prompt listed ${quote(text)}.`,
      now: "It no longer does, so the agent is not told which files to leave alone.",
      witness: "the prompt is built and searched for each entry",
      before: [site],
      after: [],
    };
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
