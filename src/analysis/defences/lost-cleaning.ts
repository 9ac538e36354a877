import { textOf } from "../source-file.js";
import type { Comparison } from "./comparison.js";
import { and, atomsAdded, atomsOf, not } from "./formula.js";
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

const ALWAYS_NEEDED: ReadonlySet<Topic> = new Set(["redaction", "parser", "command", "query", "prompt"]);

/** A redaction, a sandbox or a quoting that now needs one more condition, while the result is returned either way. */
export function* skippedTreatments({ base, head, solver, vanished }: Comparison): Generator<Loss> {
  const [before, after] = [base, head].map(({ uses }) =>
    uses.filter(
      ({ safeguard: { topic, step, instead }, inherited }) =>
        ALWAYS_NEEDED.has(topic) && !step && !instead && !inherited,
    ),
  );
  const results = head.outcomes.filter(({ kind, weight }) => kind === "return" && weight === "ends");
  const returnsMore =
    results.length > base.outcomes.filter(({ kind, weight }) => kind === "return" && weight === "ends").length;
  if (!before || before.length !== after?.length || returnsMore) return;
  for (const { base: old, head: use } of matchUp(before, after, [{ by: ({ site }) => textOf(site) }]).pairs) {
    // A test that there is anything to treat takes nothing away.
    const added = atomsAdded(old.when, use.when).filter(
      ({ relation, site }) => relation !== "throws" && !textOf(use.site).includes(textOf(site)),
    );
    const [condition] = added;
    if (!condition || atomsOf(old.when).some(({ key }) => vanished.has(key))) continue;
    const skipped = and(old.when, not(use.when));
    if (!results.some(({ when, site }) => site.start > use.site.end && solver.allows(skipped, when))) continue;
    yield {
      topic: old.safeguard.topic,
      held: `The result was ${old.safeguard.effect}, by ${quote(old.site)}.`,
      now: `That now also depends on ${quote(condition.site)}.`,
      witness: "the new condition is not met",
      before: [old.site],
      after: [condition.site],
    };
  }
}
