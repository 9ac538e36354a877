import type { Comparison } from "./comparison.js";
import { atomsOf } from "./formula.js";
import type { Outcome } from "./profile.js";
import { presumedTopicOf } from "./purposes.js";
import { piecesOf, type Term } from "./terms.js";
import { topicOf } from "./topics.js";
import { quote, type Loss } from "./weakening.js";

/** The sum that an outcome writes back: `total += size`, `counts.set(id, count + 1)`. */
function sumIn({ kind, name, fields }: Outcome): Term | undefined {
  const value = [...fields.values()].at(-1);
  return (kind === "store" || (kind === "call" && name === "set")) && value?.operator === "+" ? value : undefined;
}

/** Counts that a limit is tested against, and that no longer go up. */
export function* lostTallies({ base, head, setting }: Comparison): Generator<Loss> {
  const sums = head.outcomes.filter(sumIn);
  const tallies = base.outcomes.filter(sumIn);
  if (sums.length >= tallies.length) return;
  const stillTested = new Set(head.guards.flatMap(({ refuses }) => atomsOf(refuses).map(({ key }) => key)));
  for (const tally of tallies) {
    const place = tally.fields.get("receiver")?.key;
    if (tally.inherited || sums.some(({ fields }) => fields.get("receiver")?.key === place)) continue;
    for (const guard of base.guards) {
      const bound = atomsOf(guard.refuses).find(
        ({ relation, key, operands }) =>
          relation === "<" &&
          stillTested.has(key) &&
          operands.some((operand) => piecesOf(operand).some((piece) => piece.key === place)),
      );
      const topic = bound && (topicOf(guard, setting) ?? presumedTopicOf(guard, setting));
      if (!topic) continue;
      yield {
        topic,
        held: `${quote(tally.site)} kept the count that ${quote(bound.site)} tests.`,
        now: "The count no longer adds up, so the bound is never reached.",
        witness: "many small steps pass the bound together",
        before: [tally.site],
        after: [],
      };
    }
  }
}
