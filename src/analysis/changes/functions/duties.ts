import { and, not, type Formula } from "../../map/formula.js";
import type { Exact, FunctionRow, Step, Use } from "../../map/function/row.js";
import { byOf, fieldOf, literalOf, namesOf, operandsOf, piecesOf, textIn, tipOf } from "../../map/function/spelling.js";
import type { Safeguard } from "../../models/safeguards.js";
import {
  ALARM,
  BAD,
  CLEANS,
  COUNTS_FAILURE,
  FAULTS,
  GO_AHEAD,
  GOOD,
  namesCheck,
  RESPONDS,
  SPENDS_CREDENTIAL,
  STOPS,
  TIME,
  VERDICT,
} from "../../names/defences.js";
import { CLEANERS, type Topic } from "../../names/topics.js";
import type { Site } from "../../source-file.js";
import { phraseOf } from "../../words.js";
import { labelOf, testsIn, type Comparison } from "./comparison.js";
import { groupBy } from "./matching.js";
import { namedTopicOf, namesIn, purposeOf, topicIn, topicOf } from "./topics.js";
import { quote, wordingOf, type Loss, type Setting } from "./weakening.js";

/** Steps that protect by being taken: a safeguard, a record, a count, an objection, a breaker's response. */

/** A step, at the part of it that protects. */
export type Act = Step & { readonly use?: Use };

/** Steps that do the same for a function, on both sides of a change. */
export interface Duty {
  readonly topic: Topic;
  /** How it is known in another function. */
  readonly identity: Safeguard | string;
  readonly before: readonly Act[];
  readonly after: readonly Act[];
  /** Each step counts, and not only whether some one is taken. */
  readonly isCounted: boolean;
  /** What must not happen without it: the work after it, or any normal result. */
  readonly covers: "work" | "result" | "nothing";
  readonly say: (act: Act) => Pick<Loss, "held" | "witness">;
  /** What it means that it is left out. */
  readonly harm: string;
  /** Where else the base had a part of it. */
  readonly origin?: Site;
}

export const isWork = ({ kind, weight }: Step): boolean =>
  kind === "query" || kind === "store" || (kind === "call" && weight !== "none");

const ALWAYS_NEEDED: ReadonlySet<Topic> = new Set(["redaction", "parser", "command", "query", "prompt"]);

/** A helper that is named for a step, and the step inside it, are one. So are a text and the calls that carry it. */
export function actsOf({ steps }: FunctionRow): Act[] {
  const all = steps.flatMap((step) => (step.uses ?? []).map((use) => ({ ...step, site: use.site, use })));
  const same = (a: Act, b: Act): boolean => a.use?.safeguard === b.use?.safeguard;
  return all.filter(
    (act, at) =>
      !all.some((outer) => same(outer, act) && act.calls.includes(outer.site)) &&
      all.findIndex(
        (other) => same(other, act) && other.site === act.site && other.calls.length === act.calls.length,
      ) === at,
  );
}

function safeguardDuties({ base, head }: Comparison): Duty[] {
  const [before, after] = [actsOf(base), actsOf(head)];
  return [...new Set(before.flatMap(({ use }) => use?.safeguard ?? []))].flatMap((safeguard): Duty[] => {
    const { topic, effect, step, instead } = safeguard;
    const isIt = ({ use }: Act): boolean => use?.safeguard === safeguard;
    const sides = { topic, identity: safeguard, before: before.filter(isIt), after: after.filter(isIt) };
    // That a treatment is gone shows in the value that it treated.
    const isSkippable = !step && ALWAYS_NEEDED.has(topic) && !instead && sides.before.length === sides.after.length;
    const say = ({ site, use }: Act): ReturnType<Duty["say"]> => ({
      held: `${step ? "Its work" : "The result"} was ${effect}, by ${quote(site)}.`,
      witness: `${quote(use?.name ?? "")} is what keeps the result right`,
    });
    const harm = "and the work is still done";
    return step || isSkippable
      ? [{ ...sides, isCounted: step === true, covers: step ? "work" : "result", say, harm }]
      : [];
  });
}

/** What a step keeps a record of, for a later check to read. */
export function recordOf(step: Step, setting: Setting): { topic: Topic; what: string } | undefined {
  const { kind, name, fields, weight } = step;
  // A list can be added to by making a longer one. A branch that was passed over is named by its whole text.
  if (
    !(isWork(step) || name === "push") ||
    (kind === "call" && /\s/.test(name)) ||
    (kind === "query" && weight !== "acts")
  )
    return undefined;
  const values = [...fields.values()];
  const owner = fields.get("receiver");
  const target = wordingOf([name, ...(kind === "query" ? fields.keys() : owner ? namesOf(owner) : [])], setting);
  const all = wordingOf([name, ...values.flatMap(namesOf)], setting);
  const isSet = kind === "store" && (literalOf(values.at(-1)) ?? values.at(-1)?.kind !== "constant");
  if (setting.isGame) {
    const isKept = kind === "store" ? isSet : /^(?:SetAsync|UpdateAsync|insert|push|add|set)$/.test(name);
    if (isKept && all(/\bpurchase id\b/)) return { topic: "receipt", what: "the purchase" };
    return isSet && (target("cooldown") || (target(/\blast\b/) && all(TIME)))
      ? { topic: "cooldown", what: "the use" }
      : undefined;
  }
  if (kind !== "call" && target("approvedBy", "approvedHash", "approvedByClass"))
    return { topic: "approval", what: "the state of the approval" };
  if (SPENDS_CREDENTIAL.test(phraseOf(name)) && purposeOf(step, setting) === "gate")
    return { topic: "gate", what: "that the credential is spent" };
  if (COUNTS_FAILURE.test(phraseOf(name)) || (isSet && target("breaker")))
    return { topic: "dispatch", what: "the failure" };
  return weight === "acts" && target("idempotencyKey") ? { topic: "promotion", what: "the operation" } : undefined;
}

function recordDuties({ base, head, steps, setting, isReworked }: Comparison): Duty[] {
  const recordsIn = (row: FunctionRow): Map<string, Step[]> =>
    groupBy(row.steps, (step) => recordOf(step, setting)?.what ?? "");
  const after = recordsIn(head);
  // Where other work went with it, a feature was deleted.
  const isAlone = !steps.base.some(
    (step) =>
      step.weight === "acts" &&
      !step.inherited &&
      !recordOf(step, setting) &&
      !steps.head.some((other) => labelOf(other) === labelOf(step)),
  );
  return [...recordsIn(base)].flatMap(([what, before]): Duty[] => {
    const topic = before[0] && recordOf(before[0], setting)?.topic;
    const say = ({ site }: Act): ReturnType<Duty["say"]> => ({
      held: `${quote(site)} recorded ${what}.`,
      witness: `a later check depends on the record of ${what}`,
    });
    const harm = "so the check that reads the record cannot see it";
    const covers = isReworked || !isAlone ? "nothing" : "work";
    return topic
      ? [{ topic, identity: what, before, after: after.get(what) ?? [], isCounted: isAlone, covers, say, harm }]
      : [];
  });
}

/** Counts that a limit is still tested against. */
function tallyDuties(comparison: Comparison): Duty[] {
  const { base, head, setting, vanished } = comparison;
  const placeOf = ({ kind, name, fields }: Step): string =>
    (kind === "store" || name === "set") && byOf([...fields.values()].at(-1)) === "+"
      ? (fields.get("receiver")?.key ?? "")
      : "";
  const after = groupBy(head.steps, placeOf);
  return [...groupBy(base.steps, placeOf)].flatMap(([place, before]) =>
    (place && !after.has(place) && head.steps.filter(placeOf).length < base.steps.filter(placeOf).length
      ? base.refusals
      : []
    ).flatMap((refusal): Duty[] => {
      const isCounted = (term: Exact): boolean =>
        piecesOf(term).some(({ key, label }) => key === place || label === place);
      const bound = testsIn(refusal.refuses).find(
        (test) => test.relation === "<=" && !vanished.has(test.key) && operandsOf(test).some(isCounted),
      );
      const topic = bound && topicOf(refusal, setting);
      if (!topic) return [];
      const say = ({ site }: Act): ReturnType<Duty["say"]> => ({
        held: `${quote(site)} kept the count that ${quote(bound.site)} tests.`,
        witness: "many small steps pass the bound together",
      });
      return [
        {
          topic,
          identity: place,
          before,
          after: [],
          isCounted: true,
          covers: "nothing",
          say,
          harm: "so the bound is never reached",
        },
      ];
    }),
  );
}

/** A breaker refuses nothing itself: it acts when failures reach a bound. */
function breakerDuties(comparison: Comparison): Duty[] {
  const { base, head, setting } = comparison;
  return base.refusals.flatMap((refusal): Duty[] => {
    const bound = testsIn(refusal.refuses).find(
      (test) => test.relation === "<=" && wordingOf(namesIn(test), setting)("breaker"),
    );
    if (!bound || refusal.inherited || refusal.manner === "rejects" || namedTopicOf(refusal, setting) !== "dispatch")
      return [];
    const reached: Formula = and(refusal.path, refusal.refuses);
    const all = base.steps.filter(
      ({ weight, when }) =>
        weight === "acts" && comparison.allows(reached, when) && !comparison.allows(not(reached), when),
    );
    // Where it stops the work and also says so, only the stopping counts.
    const stops = all.filter(({ name }) => STOPS.test(phraseOf(name)));
    const before = stops.length > 0 ? stops : all;
    const say = (): ReturnType<Duty["say"]> => ({
      held: `Work was stopped when ${quote(bound.site)}.`,
      witness: "failures reach that bound",
    });
    const after = head.steps.filter((step) => before.some((old) => labelOf(old) === labelOf(step)));
    const isCounted =
      comparison.isSmall && comparison.fresh.size === 0 && comparison.steps.head.length === 0 && stops.length > 0;
    return [
      {
        topic: "dispatch",
        identity: bound.key,
        before,
        after,
        isCounted,
        covers: "result",
        say,
        harm: "so work can go on past that point",
        origin: bound.site,
      },
    ];
  });
}

/** How a step objects, alike for steps that object alike. Empty for any other. */
function objectionOf({ kind, name, fields, inherited }: Step): string {
  const [value, phrase] = [fields.get(name), phraseOf(name)];
  if (inherited) return "";
  if (kind === "call") {
    const list = fields.get("receiver");
    if (/^(?:append|push|add|extend)$/.test(name) && FAULTS.test(phraseOf(list?.label ?? tipOf(list))))
      return "a fault";
    return RESPONDS.test(phrase) && !namesCheck(name) ? name : "";
  }
  if (kind !== "bind" && kind !== "store") return "";
  const raises = literalOf(value) === true && (BAD.test(phrase) || ALARM.test(phrase));
  const withdraws = literalOf(value) === false && (GOOD.test(phrase) || GO_AHEAD.test(phrase));
  return raises || withdraws || VERDICT.test(phraseOf(textIn(value) ?? fieldOf(value) ?? "")) ? "a verdict" : "";
}

function objectionDuties(comparison: Comparison, topic: Topic): Duty[] {
  const { base, head } = comparison;
  // A flag that starts out raised is a default, and objects to nothing. Nor does one that a later path lowers again.
  const isCase = ({ when, kind }: Step): boolean => kind === "call" || comparison.allows(not(when));
  const isUndone = (flag: Step): boolean =>
    base.steps
      .slice(base.steps.indexOf(flag) + 1)
      .some(
        ({ kind, name, fields, when }) =>
          kind === "bind" &&
          name === flag.name &&
          literalOf(fields.get(name)) === !literalOf(flag.fields.get(name)) &&
          !comparison.allows(not(flag.when), when),
      );
  const after = groupBy(head.steps, objectionOf);
  const say = ({ site }: Act): ReturnType<Duty["say"]> => ({
    held: `${quote(site)} objected to some cases.`,
    witness: `${quote(site)} used to be reached`,
  });
  return [...groupBy(base.steps, objectionOf)]
    .filter(([kind]) => kind !== "")
    .map(([kind, all]) => ({
      topic,
      identity: kind,
      before: all.filter((step) => isCase(step) && !isUndone(step)),
      after: (after.get(kind) ?? []).filter(isCase),
      isCounted: false,
      covers: "result",
      say,
      harm: "so they pass with no objection",
    }));
}

/** The passes of a function that cleans text, if it has gained nothing that may be another. */
function cleaningDuties({ base, head, setting }: Comparison): Duty[] {
  const topic = setting.isGame ? undefined : topicIn(CLEANERS, base.steps[0]?.within.slice(0, 1) ?? [], setting);
  const passOf = ({ kind, name, calls, fields }: Step): string =>
    kind === "call" && calls.length === 0 && CLEANS.test(phraseOf(name))
      ? `${name} ${[...fields.values()].find((term) => byOf(term) === "pattern")?.key ?? ""}`
      : "";
  const [before, after] = [groupBy(base.steps, passOf), groupBy(head.steps, passOf)];
  if (!topic || head.steps.length > base.steps.length || [...after.keys()].some((pass) => !before.has(pass))) return [];
  const say = ({ site }: Act): ReturnType<Duty["say"]> => ({
    held: `The text was cleaned with ${quote(site)}.`,
    witness: "the text holds what only that pass took out",
  });
  const harm = "so what it took out stays in";
  return [...before].flatMap(([pass, steps]): Duty[] =>
    pass
      ? [
          {
            topic,
            identity: pass,
            before: steps,
            after: after.get(pass) ?? [],
            isCounted: true,
            covers: "nothing",
            say,
            harm,
          },
        ]
      : [],
  );
}

/** `subject` is what the function as a whole defends, if every objection in it is to be taken for a part of that. */
export const dutiesOf = (comparison: Comparison, subject: Topic | undefined): Duty[] => [
  ...breakerDuties(comparison),
  ...tallyDuties(comparison),
  ...cleaningDuties(comparison),
  ...safeguardDuties(comparison),
  ...recordDuties(comparison),
  ...(subject ? objectionDuties(comparison, subject) : []),
];
