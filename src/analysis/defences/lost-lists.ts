import type { Comparison } from "./comparison.js";
import { kindOf } from "./list-kinds.js";
import type { Outcome, Profile } from "./profile.js";
import { quote, type Loss } from "./weakening.js";
import { means } from "./vocabulary.js";

/** Deny lists that were used whole, and of which only a part is used now. */
export function* lostListParts({ base, head, setting }: Comparison): Generator<Loss> {
  for (const [name, site] of base.lists) {
    const kind = kindOf(name, setting);
    if (!kind?.denies) continue;
    const cutsIn = ({ outcomes }: Profile): Outcome[] =>
      outcomes.filter(
        (outcome) =>
          outcome.kind === "call" &&
          outcome.fields.get("receiver")?.names[0] === name &&
          outcome.fields.size > 1 &&
          // Elsewhere, filtering such a list is how its matches are found.
          (outcome.name === "slice" ||
            (outcome.name === "filter" && outcome.within.some((each) => means(each, "prompt", setting.names)))),
      );
    const [cut] = cutsIn(head);
    const count = (text: string): number => text.split(name).length;
    if (!cut || cutsIn(base).length > 0 || count(cut.site.file.text) > count(site.file.text)) continue;
    yield {
      topic: kind.topic,
      held: `All of ${quote(name)} was used here.`,
      now: `Now only ${quote(cut.site)} is, so the other entries have no effect.`,
      witness: "each entry of the list is tried in turn",
      before: [site],
      after: [cut.site],
    };
  }
}
