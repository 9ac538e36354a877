import type { Unit } from "../analysis/analyse.js";
import { isGenerated, isMinified, isVendored } from "../analysis/file-roles.js";
import type { MappedEntry } from "../analysis/index.js";
import { modelsFor } from "../analysis/models/languages/index.js";
import { rootsIn } from "../analysis/roots.js";
import type { Tree } from "../analysis/tree.js";
import { selectUnits } from "../analysis/units.js";
import { languageOf, placeFileAround } from "../languages/index.js";
import { extensionOf } from "../languages/text.js";
import { pathMatcher } from "../settings/globs.js";
import { DEFAULT_LIMITS } from "../settings/limits.js";
import { withoutRepeats } from "./candidate.js";
import { conclude, UNFINISHED, unreviewedFile } from "./conclude.js";
import { notCoveredAmong } from "./coverage.js";
import { Maps } from "./maps.js";
import { openProgram, type Options, type Subject } from "./options.js";
import { PlaceTree } from "./place-tree.js";
import { projectNotes } from "./projects.js";
import type { Review } from "./result.js";
import { RuleSet } from "./rule-set.js";
import { Side } from "./side.js";
import { noteOn } from "./unfollowed-calls.js";
import { unmatchedNames } from "./unmatched-names.js";

/** A scan lets go of its runs. To write reproductions, it runs this many units again. */
const MAX_RUN_AGAIN = 4;

const isOwn = (path: string): boolean => !isVendored(path) && !isGenerated(path);

/** Every flaw in a tree, aside from vendored and generated code that nothing runs. */
export async function scan(tree: Tree, options: Options): Promise<Review> {
  const isIgnored = pathMatcher(options.settings.ignore);
  const paths = [...tree.entries.keys()].filter(isOwn);
  const places = await PlaceTree.open(
    tree,
    paths.filter((path) => !isIgnored(path)),
    options.limits ?? DEFAULT_LIMITS,
  );
  const ruleSet = new RuleSet(options.settings, (path) => places.holderOf(path));
  const program = openProgram(places, options);
  await program.prepare(program.paths);

  const wanted = program.paths.filter((path) => isOwn(path) && !ruleSet.isIgnored(path));
  const side = new Side(
    program,
    ruleSet,
    selectUnits(program, ruleSet.models, { everything: true }),
    wanted,
    new Maps(program, ruleSet, true),
    options.progress,
  );
  const roots = rootsIn(program, modelsFor("host", ruleSet.models));
  const isReported = (path: string): boolean => isOwn(path) || roots.isRunning(path);
  const entries: MappedEntry[] = [];
  // One run holds on to its whole game, and place files are often copies of the source. Only one game's runs are kept.
  const games = side.units.filter(({ platform }) => platform === "roblox");
  const kept = games.find(({ roots: [root = ""] }) => !placeFileAround(root)) ?? games[0];
  const isForgotten = (unit: Unit): boolean => unit.platform === "roblox" && unit !== kept;
  const inUnits = side.units.flatMap((unit) => {
    const flaws = side.flawsIn(unit);
    entries.push(...side.entriesOf(unit));
    if (unit !== kept) side.release(unit);
    if (!isForgotten(unit)) return flaws;
    return flaws.map((flaw) => ({ ...flaw, report: { ...flaw.report, run: undefined, exposure: undefined } }));
  });
  const candidates = withoutRepeats([...inUnits, ...side.maps.flawsIn(entries), ...side.flawsInFiles()]).filter(
    ({ path }) => isReported(path),
  );
  const runAgain = new Set<Unit>();
  const runsFor: Subject["runsFor"] = (entry) => {
    const unit = entry && side.units.find((each) => side.entriesOf(each).includes(entry));
    if (unit && !isForgotten(unit) && runAgain.size < MAX_RUN_AGAIN) runAgain.add(unit);
    return unit && runAgain.has(unit) ? side.analysisOf(unit).runs : [];
  };
  const unread = wanted.filter((path) => languageOf(path) && !program.file(path));
  const unreviewed = [...places.problems.keys(), ...unread, ...program.unparsed(), ...side.unfinished]
    .filter((path) => isOwn(path) && !program.problemWith(path)?.ordinary)
    .map((path) =>
      unreviewedFile(program, path, places.problems.get(path) ?? program.problemWith(path) ?? { reason: UNFINISHED }),
    );
  // Source that no unit needed is not parsed just to find templates.
  const unparsed = new Set(program.unparsed());
  const notCovered = notCoveredAmong(
    program,
    wanted.filter((path) => !languageOf(path) || unparsed.has(path) || extensionOf(path) === "ipynb"),
  );
  const { files: running } = roots.graphOf("typescript");
  const bundles = wanted
    .filter((path) => languageOf(path) && !running.has(path) && isMinified(program.file(path) ?? { path, text: "" }))
    .map((path) => ({ path, reason: "is minified and nothing imports it, so its flows were not followed" }));
  const notes = [...bundles, ...projectNotes(program, side.units), ...side.looseEnds.map(noteOn)].filter(({ path }) =>
    isOwn(path),
  );
  return conclude({
    program,
    places,
    ruleSet,
    paths,
    candidates,
    unreviewed,
    notCovered,
    notes: [...unmatchedNames(program, options.settings), ...notes],
    surfaces: [...side.surfaces],
    advise: options.advise,
    runsFor,
    pairs: entries.flatMap((head) => (head.kind === "function" ? [] : { base: undefined, head })),
  });
}
