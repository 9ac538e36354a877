import { swapOf } from "./lost-sequences.js";
import { contains, sameSite } from "../source-file.js";
import type { Comparison } from "./comparison.js";
import type { Outcome, Step } from "./profile.js";
import { isCheck } from "./roles.js";
import { phraseOf } from "./vocabulary.js";
import { quote, type Loss } from "./weakening.js";

const STORES = /^(?:write|insert|update|upsert|delete|save|put|replace|rename|append \w|publish \w+ generation)/;

const RELEASES = /\bunlock$|\brelease (?:\w+ )?(?:lock|lease)$|\b(?:lock|lease|mutex) release$/;

const needsCover = ({ kind, name, inherited }: Outcome): boolean =>
  !inherited && (kind === "query" || (kind === "call" && (isCheck(name) || STORES.test(phraseOf(name)))));

const covers = ({ scope, site: own }: Step, { calls, site }: Outcome): boolean =>
  !sameSite(site, own) && [...calls, site].some((each) => contains(scope, each));

/** A query, a write or a check that leaves a transaction or a lock, while the rest of the work stays in it. */
export function* lostScopes({ base, head, outcomes }: Comparison): Generator<Loss> {
  const work = outcomes.pairs.filter((pair) => needsCover(pair.base));
  for (const step of base.uses.filter(({ safeguard, inherited }) => safeguard.surrounds && !inherited)) {
    const kept = head.uses.filter(({ safeguard }) => safeguard === step.safeguard);
    const inside = work.filter((pair) => covers(step, pair.base));
    const left = inside.filter((pair) => !kept.some((each) => covers(each, pair.head)));
    const [moved] = left;
    if (!moved || left.length === inside.length) continue;
    yield {
      topic: step.safeguard.topic,
      held: `${quote(moved.base.site)} was ${step.safeguard.effect}, by ${quote(step.site)}.`,
      now: "It now runs outside that, so a crash or another writer can come between it and the rest.",
      witness: "the process stops, or another one writes, between the two",
      before: [moved.base.site, step.site],
      after: [moved.head.site],
    };
  }
}

/** A write that came before a lock was given up, and now comes after. */
export function* lateWrites(comparison: Comparison): Generator<Loss> {
  const { outcomes } = comparison;
  const releases = outcomes.pairs.filter(
    ({ base: { kind, name, fields, inherited } }) =>
      kind === "call" && !inherited && RELEASES.test(phraseOf(`${fields.get("receiver")?.names[0] ?? ""} ${name}`)),
  );
  const [release, second] = releases;
  if (!release || second) return;
  const late = outcomes.pairs.find((write) => needsCover(write.base) && comparison.swaps(write, release));
  if (!late) return;
  yield {
    topic: "fencing",
    ...swapOf(late, release),
    now: "It now runs without the lock, so another writer can come between.",
    witness: "two callers do this at once",
  };
}
