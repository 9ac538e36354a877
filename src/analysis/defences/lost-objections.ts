import { isKnownVariant, mayRestate } from "./alignment.js";
import type { Comparison } from "./comparison.js";
import { and, atomsOf, not, or, type Formula } from "./formula.js";
import type { Outcome, Profile } from "./profile.js";
import { BAD, GOOD, isCheck, passingAnswer } from "./roles.js";
import { groupBy } from "./similarity.js";
import { anyWord, phraseOf } from "./vocabulary.js";
import { quote, type Loss, type Topic } from "./weakening.js";

/** Not every refusal leaves the function. Some set a verdict, or add to a list of faults, for other code to act on. */

const FAULTS = /^(?:\w+ )?(?:errors|reasons|findings|violations|problems|issues|failures|threats)$/;
const VERDICT = /^(?:deny|denied|block(?:ed)?|reject(?:ed)?|quarantined?|forbidden|(?:requires?|needs?) approval)$/;
const ALARM = anyWord(
  "overflow\\w*",
  "timed out",
  "compromised",
  "too (?:large|many|big)",
  "(?:needs?|requires?) approval",
);
const RESPONDS = /^(?:scan\w*|deny|quarantine|revoke|ban|lock ?out)\b|\bcompromised$/;

/** How an outcome objects, alike for outcomes that object alike. Empty for any other. */
function objectionOf({ kind, name, fields, inherited }: Outcome): string {
  const [value, phrase] = [fields.get(name), phraseOf(name)];
  if (inherited) return "";
  if (kind === "call") {
    const isFault =
      /^(?:append|push|add|extend)$/.test(name) && FAULTS.test(phraseOf(fields.get("receiver")?.names[0] ?? ""));
    return isFault ? "a fault" : RESPONDS.test(phrase) && !isCheck(name) ? name : "";
  }
  if ((kind !== "bind" && kind !== "store") || !value) return "";
  const raises = value.value === true && (BAD.test(phrase) || ALARM.test(phrase));
  const withdraws = value.value === false && (GOOD.test(phrase) || /^should (?:execute|run|proceed)\b/.test(phrase));
  return raises || withdraws || VERDICT.test(phraseOf(value.text ?? (value.operator === "." ? value.tip : "")))
    ? "a verdict"
    : "";
}

const anyOf = (outcomes: readonly Outcome[]): Formula => or(...outcomes.map(({ when }) => when));

/** Cases in which a small edit of a defending function takes away its objection, and lets it go on. */
export function* lostObjections(comparison: Comparison, topic: Topic): Generator<Loss> {
  const { base, head, solver, fresh, vanished } = comparison;
  const after = groupBy(head.outcomes, objectionOf);
  const goesOn = anyOf(head.outcomes.filter(({ kind, weight }) => kind === "return" && weight !== "none"));
  for (const [kind, all] of groupBy(base.outcomes, objectionOf)) {
    // A flag that starts out raised is a default, and objects to nothing.
    const isCase = ({ when, kind: written }: Outcome): boolean => written === "call" || solver.allows(true, not(when));
    const actual = anyOf((after.get(kind) ?? []).filter(isCase));
    const added = atomsOf(actual).filter(({ key }) => fresh.has(key));
    for (const objection of kind ? all.filter(isCase) : []) {
      const gone = atomsOf(objection.when).filter(({ key }) => vanished.has(key));
      if (gone.some((old) => added.some((now) => mayRestate(old, now) || !isKnownVariant(old, now)))) continue;
      if (!solver.allows(and(objection.when, not(actual)), goesOn)) continue;
      yield {
        topic,
        held: `${quote(objection.site)} objected to some cases.`,
        now: "Some of those now pass with no objection.",
        witness: `${quote(objection.site)} used to be reached`,
        before: [...gone.map(({ site }) => site), objection.site],
        after: added.map(({ site }) => site),
      };
    }
  }
}

/** Cases that a defending function answered with no, or with nothing, and now always answers with yes. */
export function* lostAnswers({ base, head, solver, fresh }: Comparison, topic: Topic): Generator<Loss> {
  const answers = ({ outcomes }: Profile, ...names: string[]): Outcome[] =>
    outcomes.filter(({ kind, calls, name }) => kind === "return" && calls.length === 0 && names.includes(name));
  const name = base.outcomes[0]?.within[0] ?? "";
  const asksOfHarm = BAD.test(phraseOf(name)) || /\b(?:needs?|requires?|should)\b/.test(phraseOf(name));
  const [before, after] = [answers(base, "true"), answers(head, "true")];
  if (fresh.size > 0 || after.length <= before.length || !(passingAnswer(name) ?? !asksOfHarm)) return;
  for (const refusal of answers(base, "false", "nothing")) {
    if (!solver.allows(true, refusal.when) || solver.allows(refusal.when, not(anyOf(after)))) continue;
    yield {
      topic,
      held: `Some cases were answered with ${quote(refusal.site)}.`,
      now: "They are now accepted.",
      witness: "that answer used to be given",
      before: [refusal.site],
      after: after.map(({ site }) => site),
    };
  }
}
