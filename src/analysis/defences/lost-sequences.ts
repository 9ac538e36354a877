import { mayRestate } from "./alignment.js";
import { labelOf, type Comparison, type Paired } from "./comparison.js";
import { and, atomsOf, literalsOf, not, or, type Formula } from "./formula.js";
import type { Outcome } from "./profile.js";
import { purposeNamed } from "./purposes.js";
import { isPredicate } from "./roles.js";
import { topicOf } from "./topics.js";
import { phraseOf } from "./vocabulary.js";
import { Wording } from "./wording.js";
import { quote, type Loss } from "./weakening.js";

const STOPS = /\b(?:state|status|pause\w*|stop|disable\w*|block\w*|broken|tripped)\b/;
const KEEPS = /^(?:move|rename|persist|publish|promote|install|extract\w*|save)\b/;
const REMOVES = /^(?:rmtree|rm(?:Sync)?|remove(?:Sync)?|rimraf)$/;
const PUBLISHES =
  /^(?:write|replace|swap|set|update|publish|switch)\b.*\b(?:pointer|(?:current|active) (?:generation|version|release))\b/;

/** A breaker refuses nothing itself: it acts when failures reach a bound. This finds those that no longer act then. */
export function* lostTrips(comparison: Comparison, hasMoved: (refuses: Formula) => boolean): Generator<Loss> {
  const { base, head, solver, setting, vanished, fresh } = comparison;
  for (const guard of base.guards) {
    const bound = atomsOf(guard.refuses).find(
      ({ relation, operands }) =>
        relation === "<" &&
        new Wording(
          operands.flatMap(({ names }) => names),
          setting,
        ).has("breaker"),
    );
    if (!bound || guard.inherited || guard.manner === "rejects" || topicOf(guard, setting) !== "dispatch") continue;
    const reached = and(guard.path, guard.refuses);
    const all = base.outcomes.filter(
      ({ weight, when }) => weight === "acts" && solver.allows(reached, when) && !solver.allows(not(reached), when),
    );
    // Where it stops the work and also says so, only the stopping counts.
    const stops = all.filter(({ name }) => STOPS.test(phraseOf(name)));
    const responses = stops.length > 0 ? stops : all;
    const candidates = head.outcomes.filter((outcome) => responses.some((old) => labelOf(old) === labelOf(outcome)));
    const [expected, actual] = [responses, candidates].map((outcomes) => or(...outcomes.map(({ when }) => when))) as [
      Formula,
      Formula,
    ];
    const added = atomsOf(actual).filter(({ key }) => fresh.has(key));
    const restated = atomsOf(expected).some(
      (old) => vanished.has(old.key) && added.some((now) => mayRestate(old, now)),
    );
    const dropped =
      comparison.isSmall &&
      fresh.size === 0 &&
      comparison.outcomes.head.length === 0 &&
      stops.find((stop) => stop.kind === "store" && comparison.outcomes.base.includes(stop));
    if (restated || !(dropped || solver.allows(expected, not(actual))) || hasMoved(guard.refuses)) continue;
    yield {
      topic: "dispatch",
      held: `Work was stopped when ${quote(bound.site)}.`,
      now: "It can now go on past that point.",
      witness: "failures reach that bound",
      before: [...(dropped ? [dropped.site] : []), bound.site, ...responses.map(({ site }) => site)],
      after: added.map(({ site }) => site),
    };
  }
}

/** What held, and where, when `step` came before or after `other` and the two have changed places. */
export function swapOf(
  step: Paired,
  other: Paired,
  came: "before" | "after" = "before",
): Pick<Loss, "held" | "before" | "after"> {
  return {
    held: `${quote(step.base.site)} came ${came} ${quote(other.base.site)}.`,
    before: [step.base.site, other.base.site],
    after: [step.head.site, other.head.site],
  };
}

/** A pointer that was published after another write, and is now published before it. */
export function* lostOrder(comparison: Comparison): Generator<Loss> {
  const { outcomes, setting } = comparison;
  const publishes = ({ kind, name, fields }: Outcome): boolean =>
    kind === "call" &&
    (new Wording([name], setting).has(PUBLISHES) ||
      (/^_?write/.test(name) &&
        new Wording(fields.get("0")?.names.slice(0, 1) ?? [], setting).has("pointer", /\bmarker\b/)));
  const writes = outcomes.pairs.filter(
    (pair) =>
      (pair.base.weight === "acts" ||
        (pair.base.weight === "minor" && /\b(?:state|wal|journal)\b/.test(phraseOf(pair.base.name)))) &&
      pair.base.kind !== "store" &&
      !publishes(pair.base),
  );
  for (const pointer of outcomes.pairs.filter((pair) => publishes(pair.base))) {
    const overtaken = writes.find((write) => comparison.swaps(write, pointer));
    if (!overtaken) continue;
    yield {
      topic: "promotion",
      ...swapOf(pointer, overtaken, "after"),
      now: "It now comes first, so a reader can follow the pointer to something that is not there yet.",
      witness: "the process stops between the two",
    };
  }
}

/** A promotion that kept its staged files when it failed, and now deletes them. */
export function* lostStaging({ base, outcomes, setting, solver }: Comparison): Generator<Loss> {
  const clears = ({ kind, name, fields }: Outcome): boolean =>
    kind === "call" &&
    REMOVES.test(name) &&
    new Wording(fields.get("0")?.names ?? [], setting).has(/\bstag(?:ing|ed)\b/);
  const promotes = base.outcomes.some(({ name, within }) => new Wording([name, ...within], setting).has(/\bpromot/));
  for (const { when, site } of promotes && !base.outcomes.some(clears) ? outcomes.head.filter(clears) : []) {
    if (
      !literalsOf(when).some(
        ({ atom, holds }) => holds && atom.key.startsWith("throws(try ") && solver.allows(atom, when),
      )
    )
      continue;
    yield {
      topic: "promotion",
      held: "A failed promotion kept what it had staged.",
      now: `${quote(site)} now deletes it, so the work can be neither resumed nor examined.`,
      witness: "the promotion fails and is resumed",
      before: [],
      after: [site],
    };
  }
}

/** A check that stood before a write, and now comes after it. */
export function* lateChecks(comparison: Comparison): Generator<Loss> {
  const { outcomes, setting } = comparison;
  const calls = outcomes.pairs.filter((pair) => pair.base.kind === "call" && !pair.base.inherited);
  const writes = calls.filter((pair) => KEEPS.test(phraseOf(pair.base.name)));
  for (const check of calls.filter(
    (pair) => isPredicate(pair.base.name) && purposeNamed(pair.base.name, setting) === "provenance",
  )) {
    const early = writes.find((write) => comparison.swaps(check, write));
    if (!early) continue;
    yield {
      topic: "provenance",
      ...swapOf(check, early),
      now: "It now comes after, so what fails it has already been kept.",
      witness: "that check fails",
    };
  }
}
