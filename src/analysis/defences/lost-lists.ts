import type { Comparison } from "./comparison.js";
import { literalsOf } from "./formula.js";
import { kindOf } from "./list-kinds.js";
import type { Outcome, Profile } from "./profile.js";
import { quote, type Loss } from "./weakening.js";
import { means } from "./vocabulary.js";

/** Deny lists that always applied, and that now give way to another list of their kind. */
export function* displacedLists({ base, head, setting, fresh }: Comparison): Generator<Loss> {
  for (const [name, site] of base.lists) {
    const kind = kindOf(name, setting);
    const [was, is] = [base.spoken.get(name), head.spoken.get(name)];
    if (!kind?.denies || was === undefined || is === undefined) continue;
    const rival = literalsOf(is).find(
      ({
        atom: {
          key,
          relation,
          operands: [list],
        },
        holds,
      }) =>
        fresh.has(key) && relation === "true" && !holds && list?.operator === "." && kindOf(list.tip, setting)?.denies,
    );
    if (!rival) continue;
    yield {
      topic: kind.topic,
      held: `${quote(name)} always applied.`,
      now: `It now applies only if ${quote(rival.atom.site)}.`,
      witness: "the other list has an entry",
      before: [site],
      after: [rival.atom.site],
    };
  }
}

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
