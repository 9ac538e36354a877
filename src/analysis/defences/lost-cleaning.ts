import type { Comparison } from "./comparison.js";
import type { Outcome, Profile } from "./profile.js";
import { matchUp } from "./similarity.js";
import { phraseOf } from "./vocabulary.js";
import { quote, type Loss, type Topic } from "./weakening.js";
import { Wording, type Setting } from "./wording.js";

const CLEANS = /^(?:replace(?: all)?|sub|(?:strip|redact|remove|escape|mask|scrub) \w.*)$/;
const PLACEHOLDER = /redacted|^\*{3,}$/i;

function topicOfCleaner(name: string, setting: Setting): Topic | undefined {
  const wording = new Wording([name], setting);
  if (wording.has("redaction")) return "redaction";
  if (wording.has(/\bsanitize (?:file ?name|path)\b/)) return "path";
  return wording.has(/\bsanitize (?:for )?(?:content|prompt|comment|untrusted)\b/) ? "prompt" : undefined;
}

const stepsOf = ({ outcomes }: Profile): Outcome[] =>
  outcomes.filter(({ kind, name, calls }) => kind === "call" && calls.length === 0 && CLEANS.test(phraseOf(name)));

/** A function that cleans text, and that has lost one of its passes, or its stand-in for a secret, and gained none. */
export function* lostCleaning({ base, head, setting }: Comparison): Generator<Loss> {
  const topic = topicOfCleaner(base.outcomes[0]?.within[0] ?? "", setting);
  if (!topic || setting.roblox) return;
  const patternOf = ({ name, fields }: Outcome): string =>
    `${name} ${[...fields.values()].find(({ operator }) => operator === "pattern")?.key ?? ""}`;
  const steps = matchUp(stepsOf(base), stepsOf(head), [{ by: patternOf }]);
  const [mask, stillMasks] = [base, head].map(({ texts }) => texts.find(({ text = "" }) => PLACEHOLDER.test(text)));
  const isReplaced = steps.head.length > 0 || head.outcomes.length > base.outcomes.length;
  const lost = steps.base[0] ?? (stillMasks ? undefined : mask);
  if (!lost || isReplaced) return;
  yield {
    topic,
    held: `The text was cleaned with ${quote(lost.site)}.`,
    now: "That pass is gone, so what it took out stays in.",
    witness: "the text holds what only that pass took out",
    before: [lost.site],
    after: [],
  };
}
