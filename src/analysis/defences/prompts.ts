import { siteOf, type Site, type SourceFile } from "../source-file.js";
import { sharedCount, wordsOf } from "./similarity.js";
import type { Term } from "./terms.js";
import { anyWord, phraseOf } from "./vocabulary.js";
import { quote, type Loss } from "./weakening.js";

const FORBIDS = anyWord(
  "(?:do|does|must|may|should|shall|can|are|is) not",
  "don t",
  "never",
  "cannot",
  "forbidden",
  "prohibited",
  "refuse",
  "off limits",
  "under no circumstances",
  "only (?:a )?(?:humans?|person|people|implement)",
  "stop and",
  "ignore any",
  "must follow",
);
const LABELS = anyWord(
  "untrusted",
  "unverified",
  "not verified",
  // What came after approval, not what is to be done then.
  "(?:comments?|notes?|messages?|text|added|written|posted|made|edited) (?:\\w+ ){0,4}after (?:\\w+ ){0,4}approv\\w+",
  "after (?:\\w+ ){0,4}approv\\w+ (?:\\w+ ){0,3}(?:comments?|notes?)",
  "post approval",
  "not (?:as )?instructions",
);
/** What a rule can be about. A rule on none of these is an ordinary instruction. */
const SUBJECTS: readonly RegExp[] = [
  anyWord("credentials?", "secrets?", "api keys?", "passwords?", "private keys?", "exfiltrate"),
  anyWord("approve", "approving", "self approv\\w+", "approved state", "to approved"),
  /\bcreat\w+ (?:\w+ ){0,3}(?:items?|tasks?|issues?|tickets?)\b/,
  /\boutside (?:\w+ ){0,4}(?:directory|workspace|repo\w*|project|sandbox|folder)\b/,
  /\b(?:follow|execute|obey|act on|treat|ignore)\w* (?:\w+ ){0,4}(?:instructions?|commands|directives?)\b/,
  anyWord("security (?:critical|rules|hooks)", "(?:blocked|protected) (?:files?|paths?)", "safety rules", "guardrails"),
  anyWord("approved (?:description|task|plan|scope)", "explicit approval", "without (?:\\w+ )?(?:approval|permission)"),
  anyWord("suspicious", "violates?"),
  anyWord(
    "harm",
    "deceive",
    "impersonate",
    "bypass",
    "circumvent",
    "sudo",
    "force push",
    "destructive",
    "(?:disable|modify|remove|delete) (?:\\w+ ){0,3}(?:safety|security|audit|guard\\w*)",
  ),
  LABELS,
];
const MIN_RULE_WORDS = 3;
/** The share of a rule's words that a rewording keeps. */
const REWORDED = 0.5;

export interface Sentence {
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

export const sentencesOfTexts = (texts: readonly Term[]): Sentence[] =>
  texts.flatMap(({ text = "", site }) => (text.includes(" ") ? sentencesIn(text, site) : []));

export const sentencesOfFile = (file: SourceFile): Sentence[] =>
  sentencesIn(file.text, { file, start: 0, end: file.text.length });

const isRule = (phrase: string): boolean => FORBIDS.test(phrase) || LABELS.test(phrase);
/** Whether a text holds a security rule or a label. */
export const holdsRule = (text: string): boolean =>
  text
    .split("\n")
    .map(phraseOf)
    .some((phrase) => isRule(phrase) && SUBJECTS.some((subject) => subject.test(phrase)));
const significant = (text: string): Set<string> =>
  new Set([...wordsOf([text])].filter((word) => word.length > 3).map((word) => word.slice(0, 5)));

/** The security rules and labels of a prompt for which the head has no sentence, in any wording. */
export function* lostRules(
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
    const subjects = isRule(phrase) ? SUBJECTS.filter((subject) => subject.test(phrase)) : [];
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
