import { textOf } from "../source-file.js";
import { isKnownVariant, mayRestate } from "./alignment.js";
import type { Comparison } from "./comparison.js";
import { and, atomsOf, not, or, type Formula } from "./formula.js";
import type { Outcome, Profile } from "./profile.js";
import { BAD, GOOD, isCheck, isLog, passingAnswer } from "./roles.js";
import { groupBy } from "./similarity.js";
import { likelyTopicOf, topicOf } from "./topics.js";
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

/** A flag that is set to no, and on some later path to yes, objects to nothing by itself. */
function isDefault(flag: Outcome, { base, solver }: Comparison): boolean {
  const valueOf = ({ fields, name }: Outcome): unknown => fields.get(name)?.value;
  return base.outcomes
    .slice(base.outcomes.indexOf(flag) + 1)
    .some(
      (later) =>
        later.kind === "bind" &&
        later.name === flag.name &&
        valueOf(later) === !valueOf(flag) &&
        !solver.allows(not(flag.when), later.when),
    );
}

/** The cases in which a loop passes over an item altogether, by a test that is new. Such an item needs no scan. */
function passedOver({ head, fresh }: Comparison): Formula {
  const skips = head.guards.filter(
    ({ exit, refuses }) =>
      exit && textOf(exit).startsWith("continue") && atomsOf(refuses).some(({ key }) => fresh.has(key)),
  );
  return or(...skips.map(({ path, refuses }) => and(path, refuses)));
}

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
    for (const objection of kind ? all.filter((each) => isCase(each) && !isDefault(each, comparison)) : []) {
      const gone = atomsOf(objection.when).filter(({ key }) => vanished.has(key));
      if (gone.some((old) => added.some((now) => mayRestate(old, now) || !isKnownVariant(old, now)))) continue;
      const exempt = kind.startsWith("scan") && passedOver(comparison);
      if (!solver.allows(and(objection.when, not(actual), not(exempt)), goesOn)) continue;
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

/** A check that threw, and now logs and gives its usual answer, which callers that relied on the error do not read. */
export function* onlyLogged({ base, head, outcomes, setting, solver, fresh, vanished }: Comparison): Generator<Loss> {
  const [logged, more] = outcomes.head.filter(({ kind }) => kind === "call");
  if (
    !logged ||
    more ||
    fresh.size + vanished.size > 0 ||
    !isLog(`${logged.fields.get("receiver")?.tip ?? ""} ${logged.name}`)
  )
    return;
  const isSame = (a: Formula, b: Formula): boolean => !solver.allows(a, not(b)) && !solver.allows(not(a), b);
  for (const guard of base.guards.filter(({ manner, inherited }) => manner === "rejects" && !inherited)) {
    const successor = head.guards.find(({ refuses }) => isSame(refuses, guard.refuses));
    const topic =
      successor?.manner === "skips" ? (topicOf(guard, setting) ?? likelyTopicOf(guard, setting)) : undefined;
    if (!topic || !guard.exit || !solver.allows(guard.refuses, logged.when)) continue;
    yield {
      topic,
      held: `${quote(guard.exit)} stopped the caller.`,
      now: "The fault is now only logged.",
      witness: `the test ${quote(guard.site)} used to refuse`,
      before: [guard.exit],
      after: [logged.site],
    };
  }
}
