import type { Change } from "../analysis/change.js";
import type { Unit } from "../analysis/flow/analyse.js";
import type { Program } from "../analysis/program.js";
import { selectUnits } from "../analysis/units.js";
import { languageOf } from "../languages/index.js";
import type { ReviewOptions } from "./options.js";
import type { RuleSet } from "./rule-set.js";
import { Side } from "./side.js";

const rootsOf = (units: readonly Unit[]): Set<string> => new Set(units.flatMap(({ roots }) => roots));

export interface Sides {
  readonly head: Side;
  /** Made on first use: a change with no flaw in its head seldom needs the base. */
  readonly base: () => Side;
}

/** What a change can affect on each side. */
export async function sidesOf(
  change: Change,
  ruleSet: RuleSet,
  { exhaustive: everything, progress }: ReviewOptions,
): Promise<Sides> {
  const { base, head, files } = change;
  const touched = files.flatMap(({ path, oldPath = path }) => [path, oldPath]);
  const changed = new Set(touched.filter((path) => !ruleSet.isIgnored(path)));
  // A file that is gone has importers only in the base.
  const someGone = touched.some((path) => languageOf(path) && !head.has(path));
  const also = someGone ? rootsOf(selectUnits(base, ruleSet.models, { changed })) : undefined;
  const headUnits = selectUnits(head, ruleSet.models, { changed, everything, also });
  await head.prepare(headUnits.length > 0 || touched.some(languageOf) ? [...touched, ...head.paths] : []);

  const sideOf = (program: Program, units: readonly Unit[]): Side =>
    new Side(
      program,
      ruleSet,
      units,
      everything ? program.paths : [...changed].filter((path) => program.has(path)),
      progress,
    );
  let baseSide: Side | undefined;
  return {
    head: sideOf(head, headUnits),
    base: () =>
      (baseSide ??= sideOf(base, selectUnits(base, ruleSet.models, { changed, everything, also: rootsOf(headUnits) }))),
  };
}
