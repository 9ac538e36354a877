import type { Settings } from "../../settings/settings.js";
import type { Change } from "../change.js";
import { platformOf, realmOf } from "../linking/realm.js";
import { lineOf } from "../source-file.js";
import { Comparison } from "./comparison.js";
import { lastPart, type Definition } from "./definitions.js";
import type { Formula } from "./formula.js";
import { lostCleaning, skippedTreatments } from "./lost-cleaning.js";
import { lostArgumentLists } from "./lost-commands.js";
import { lostGuards } from "./lost-guards.js";
import { displacedLists, lostListParts } from "./lost-lists.js";
import { lostAnswers, lostObjections, onlyLogged } from "./lost-objections.js";
import { addedOptions } from "./lost-options.js";
import { lostPromptParts, lostRulesInFiles } from "./lost-prompts.js";
import { forgedRecords, forgottenTokens, lostRecords, skippedRecords } from "./lost-records.js";
import { lateWrites, lostScopes } from "./lost-scopes.js";
import { lateChecks, lostOrder, lostStaging, lostTrips } from "./lost-sequences.js";
import { lostSteps, lostTreatments, type HasMoved } from "./lost-steps.js";
import { lostTallies } from "./lost-tallies.js";
import { lostValues } from "./lost-values.js";
import { lostWaits } from "./lost-waits.js";
import { Moves } from "./moves.js";
import { pairFunctions, type Pair, type Pairing } from "./pairing.js";
import { place } from "./placement.js";
import { plansFor, profileOf, shallowPlan } from "./plan.js";
import { TooComplex } from "./solver.js";
import { subjectOf } from "./topics.js";
import type { Setting } from "./wording.js";
import type { Loss, Weakening } from "./weakening.js";

export interface Defences {
  readonly weakenings: readonly Weakening[];
  /** Changed functions whose conditions could not be compared within the budget. */
  readonly unfinished: readonly Definition[];
}

function lossesIn(comparison: Comparison, pair: Pair, moves: Moves, { edited, added }: Pairing): Loss[] {
  const isEdited = (name: string): boolean =>
    [...edited.map(({ head }) => head), ...added].some(({ form }) => lastPart(form.name) === name);
  const read = (owner: unknown): boolean => owner === pair.head.form || comparison.head.helpers.has(owner);
  const hasMoved: HasMoved = (step) => moves.has(step, read);
  const hasCondition = (refuses: Formula): boolean => moves.hasCondition(refuses, read);
  const isElsewhere = (text: string): boolean => hasMoved(`text ${text}`);
  // After a small edit of a function that defends something, each of its tests is taken for part of that defence.
  const subject =
    comparison.isSmall && pair.base.form.name ? subjectOf(comparison.base, comparison.setting) : undefined;
  const takenOver = moves.hasAny(read);
  return [
    ...lostValues(comparison, isElsewhere),
    ...lostPromptParts(comparison, pair, isElsewhere),
    ...lostGuards(comparison, hasCondition, subject),
    ...lostTrips(comparison, hasCondition),
    ...lostTallies(comparison),
    ...lostListParts(comparison),
    ...displacedLists(comparison),
    ...addedOptions(comparison),
    ...lostWaits(comparison, pair, isEdited),
    ...lostCleaning(comparison),
    ...skippedTreatments(comparison),
    ...lostOrder(comparison),
    ...lostScopes(comparison),
    ...lateWrites(comparison),
    ...lostArgumentLists(comparison),
    ...lateChecks(comparison),
    ...forgottenTokens(comparison),
    ...onlyLogged(comparison),
    ...lostStaging(comparison),
    ...lostSteps(comparison, hasMoved),
    ...lostTreatments(comparison, hasMoved),
    ...lostRecords(comparison, hasMoved),
    ...skippedRecords(comparison),
    ...forgedRecords(comparison),
    ...(subject && !takenOver ? [...lostObjections(comparison, subject), ...lostAnswers(comparison, subject)] : []),
  ];
}

/** One edit often undoes several tests, or one test in several callers. The first stands for all. */
function onePerLine(weakenings: readonly Weakening[]): Weakening[] {
  const lines = new Map<string, Weakening>();
  for (const weakening of weakenings) {
    const { at } = weakening;
    const line = "file" in at ? `${at.file.path}:${lineOf(at)}` : `${at.path}:${at.line}`;
    if (!lines.has(line)) lines.set(line, weakening);
  }
  return [...lines.values()];
}

function compare(change: Change, settings: Settings): Defences {
  const { names, guarded } = settings;
  const pairing = pairFunctions(change);
  const settingOf = ({ file }: Definition): Setting => ({
    names,
    guarded,
    roblox: platformOf(change.head, file.path) === "roblox",
  });
  // What runs on a player's own machine defends nothing.
  const defends = (definition: Definition): boolean =>
    !settingOf(definition).roblox || realmOf(change.head, definition.file.path) !== "client";
  const unfinished: Definition[] = [];
  const withinBudget = <T>(definition: Definition, work: () => T[]): T[] => {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
      unfinished.push(definition);
      return [];
    }
  };

  const moves = new Moves();
  const comparisons = pairing.edited
    .filter(({ head }) => defends(head))
    .flatMap((pair) =>
      withinBudget(pair.head, () => {
        const plans = plansFor(pair, pairing, settings);
        const [base, head] = [
          profileOf(change.base, pair.base, plans.base),
          profileOf(change.head, pair.head, plans.head),
        ];
        moves.note(pair.head.form, base, head, settingOf(pair.head));
        return [{ pair, comparison: new Comparison(base, head, settingOf(pair.head)) }];
      }),
    );
  const texts = change.files.flatMap(({ path }) => change.head.file(path)?.text ?? []);
  const isUsed = ({ form }: Definition): boolean =>
    texts.reduce((count, text) => count + text.split(lastPart(form.name)).length - 1, 0) > 1;
  for (const added of comparisons.length > 0 ? pairing.added.filter((each) => defends(each) && isUsed(each)) : []) {
    for (const profile of withinBudget(added, () => [
      profileOf(change.head, added, shallowPlan(names, pairing.oldNames)),
    ]))
      moves.note(added.form, undefined, profile, settingOf(added));
  }
  const weakenings = comparisons.flatMap(({ pair, comparison }) =>
    withinBudget(pair.head, () => lossesIn(comparison, pair, moves, pairing).map((loss) => place(change, loss, pair))),
  );
  return { weakenings: onePerLine([...weakenings, ...lostRulesInFiles(change, names)]), unfinished };
}

const compared = new WeakMap<Change, Defences>();

/** The defences that the base had and the head lacks. Computed once for a change. */
export function defencesOf(change: Change, settings: Settings): Defences {
  let defences = compared.get(change);
  if (!defences) compared.set(change, (defences = compare(change, settings)));
  return defences;
}
