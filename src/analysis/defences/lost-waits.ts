import { sameSite } from "../source-file.js";
import type { Comparison } from "./comparison.js";
import { sourceOf } from "./definitions.js";
import { atomsOf } from "./formula.js";
import type { Pair } from "./pairing.js";
import type { Outcome } from "./profile.js";
import { purposeOf } from "./purposes.js";
import { isCheck } from "./roles.js";
import { likelyTopicOf, topicOf } from "./topics.js";
import { phraseOf } from "./vocabulary.js";
import { quote, type Loss, type Topic } from "./weakening.js";

const LOCKS = /^(?:lock|acquire(?: \w+)?)$/;

/** The topic of the refusal that a call's answer decides on both sides. */
function topicOfAnswer({ site }: Outcome, { base, vanished, setting }: Comparison): Topic | undefined {
  const guard = base.guards.find(({ refuses }) =>
    atomsOf(refuses).some(
      ({ key, relation, operands: [answer] }) =>
        relation === "true" && !vanished.has(key) && sameSite(site, answer?.site),
    ),
  );
  return guard && (topicOf(guard, setting) ?? likelyTopicOf(guard, setting));
}

/** A check that the function waited for, and now only starts. `isEdited` says whether the callee may have changed too. */
export function* lostWaits(comparison: Comparison, pair: Pair, isEdited: (name: string) => boolean): Generator<Loss> {
  const { outcomes, setting } = comparison;
  // A promise may be kept in a variable and awaited there.
  const [before = 0, after = 0] = [pair.base, pair.head].map((side) => sourceOf(side).split(/\bawait\b/).length);
  for (const { base, head } of outcomes.pairs) {
    if (base.waiting !== "awaited" || base.inherited) continue;
    const isDropped =
      head.waiting !== "awaited" && head.waiting !== undefined && after < before && !isEdited(base.name);
    const topic =
      isDropped && LOCKS.test(phraseOf(base.name))
        ? "fencing"
        : head.waiting === "abandoned" && isCheck(base.name)
          ? purposeOf({ within: [base.name, ...base.within], site: base.site }, setting)
          : isDropped
            ? topicOfAnswer(base, comparison)
            : undefined;
    if (!topic) continue;
    yield {
      topic,
      held: `Nothing more was done until ${quote(base.site)} had passed.`,
      now: "It is no longer awaited, so its refusal stops nothing.",
      witness: "that check fails",
      before: [base.site],
      after: [head.site],
    };
  }
}
