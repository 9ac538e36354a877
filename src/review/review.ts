import { rules } from "../../checks/index.js";
import type { ChangeContext, Report } from "../../checks/rule.js";
import { Change, differingPaths } from "../analysis/change.js";
import { weakeningsOf } from "../analysis/changes/functions/index.js";
import type { EntryPair } from "../analysis/index.js";
import { isProjectFile } from "../analysis/linking/paths.js";
import { ProjectMap } from "../analysis/map/project-map.js";
import type { Problem } from "../analysis/program.js";
import type { Tree } from "../analysis/tree.js";
import { isPlaceFile, languageOf } from "../languages/index.js";
import { pathMatcher } from "../settings/globs.js";
import { DEFAULT_LIMITS } from "../settings/limits.js";
import { addedFlaws } from "./added-flaws.js";
import { ReviewCache } from "./cache.js";
import { candidateOf, withoutRepeats, type Candidate } from "./candidate.js";
import { conclude, UNFINISHED, unreviewedFile } from "./conclude.js";
import { notCoveredAmong } from "./coverage.js";
import { sha256 } from "./finding.js";
import { addedMapFlaws, changedEntries } from "./map-changes.js";
import { openProgram, type ReviewOptions } from "./options.js";
import { packetsOf } from "./packets/index.js";
import { PlaceTree } from "./place-tree.js";
import { brokenByChange, projectNotes } from "./projects.js";
import { relinkedBy } from "./relinked.js";
import type { Review, Unreviewed } from "./result.js";
import { RuleSet } from "./rule-set.js";
import { sidesOf, type Sides } from "./sides.js";
import { surfacesOf } from "./surfaces.js";
import { judgeLooseEnds } from "./unfollowed-calls.js";
import { unmatchedNames } from "./unmatched-names.js";
import { faultOf, unreadCallees, unreadCallers } from "./unread-callers.js";

/** Changed source and place files that cannot be read, parsed or followed to their end. */
function gapsIn(change: Change, places: PlaceTree, unfinished: ReadonlySet<string>): Unreviewed[] {
  const { head, files } = change;
  const problemWith = (path: string): Problem | undefined => {
    if (head.tree.entries.get(path)?.kind === "symlink") return { reason: "is a symbolic link, which is not followed" };
    if (isProjectFile(path)) return brokenByChange(change, path);
    const problem = head.problemWith(path);
    if (problem) return problem.ordinary ? undefined : problem;
    return unfinished.has(path) ? { reason: UNFINISHED } : undefined;
  };
  return [...files.map(({ path }) => path), ...relinkedBy(change)].flatMap((path) => {
    const isRead = head.tree.entries.has(path) && (languageOf(path) ?? (isPlaceFile(path) || isProjectFile(path)));
    const problem = places.problems.get(path) ?? (isRead ? problemWith(path) : undefined);
    return problem ? [unreviewedFile(head, path, problem)] : [];
  });
}

/** What the map shows to be wrong with the changed entry points, whether or not it is new. */
function mapFlawsOf({ head, met }: Sides, pairs: readonly EntryPair[]): Candidate[] {
  // Old flaws only hold back a checklist's pass, which is not worth a search for more peers.
  const reached = met.flatMap((unit) => head.entriesOf(unit));
  const map = new ProjectMap(() => reached);
  const entries = pairs.flatMap((pair) => pair.head ?? []);
  return head.maps.flawsIn(entries, { map });
}

function tooLarge(tree: Tree, paths: readonly string[], limit: number, options: ReviewOptions): Review {
  const reason = `The change touches ${paths.length} files, more than the limit of ${limit}`;
  const digest = sha256(reason, paths.map((path) => `${path} ${tree.entries.get(path)?.id ?? ""}`).join("\0"));
  const program = openProgram(tree, options);
  return conclude({
    program,
    ruleSet: new RuleSet(options.settings),
    paths,
    candidates: [],
    unreviewed: [{ path: "", reason, digest }],
    surfaces: [],
  });
}

/** What an untrusted caller can do in `headTree` that it could not do in `baseTree`. */
export async function review(baseTree: Tree, headTree: Tree, options: ReviewOptions): Promise<Review> {
  const { settings, limits = DEFAULT_LIMITS, cache = new ReviewCache() } = options;
  const differing = differingPaths(baseTree, headTree);
  if (differing.length > limits.changedFiles) return tooLarge(headTree, differing, limits.changedFiles, options);

  const isIgnored = pathMatcher(settings.ignore);
  const considered = differing.filter((path) => !isIgnored(path));
  const places = await PlaceTree.open(headTree, considered, limits);
  const oldPlaces = await PlaceTree.open(baseTree, considered, limits);
  places.remember(oldPlaces);
  const ruleSet = new RuleSet(settings, (path) => places.holderOf(path));
  const base = openProgram(oldPlaces, { ...options, cache });
  const head = openProgram(places, { ...options, cache });
  const change = new Change(base, head);
  const sides = await sidesOf(change, ruleSet, options);
  const pairs = changedEntries(change, sides);
  const context: ChangeContext = {
    rules,
    settings,
    limits,
    analyses(name) {
      if (name === "head") return sides.met.map((unit) => sides.head.analysisOf(unit));
      return sides.baseMet().map((unit) => sides.base().analysisOf(unit));
    },
    pairs: () => pairs,
  };

  const unfinished = (): Set<string> =>
    new Set([...sides.head.unfinished, ...weakeningsOf(change, settings).unfinished.map(({ file }) => file.path)]);
  const surfaces = surfacesOf(change, context, ruleSet);
  const added = [...addedFlaws(change, sides, options.exhaustive), ...addedMapFlaws(change, sides, pairs)];
  // What a file did is not lost because the file cannot be read now. That is reported by itself.
  const isUnknown = ({ removed }: Report): boolean => {
    const path = removed && change.newPathOf(removed.file.path);
    return path !== undefined && head.has(path) && languageOf(path) !== undefined && faultOf(head, path) !== undefined;
  };
  const weakenings = ruleSet.rules
    .flatMap((rule) =>
      [...(rule.checkChange?.(change, context) ?? [])].flatMap((report) =>
        isUnknown(report) ? [] : candidateOf(head, rule, report),
      ),
    )
    // A blocked place file is touched once, however many of its scripts change.
    .filter(({ rule, path }) => !(rule.surfaces.includes("blocked-paths") && !differing.includes(path)));
  const candidates = [
    ...added.map((flaw) => ({ ...flaw, severity: flaw.report.severityWhenAdded ?? flaw.severity })),
    ...withoutRepeats(weakenings),
  ];
  const paths = differing.filter((path) => change.fileAt(path));
  const reached = [...change.files.map(({ path }) => path), ...relinkedBy(change)].filter(
    (path) => head.has(path) && !ruleSet.isIgnored(path),
  );
  const source = reached.filter((path) => languageOf(path) && !head.problemWith(path));
  const { unread, notes } = judgeLooseEnds(change, sides.head.looseEnds);
  const result = conclude({
    program: head,
    places,
    ruleSet,
    paths,
    candidates,
    unreviewed: [...unread, ...unreadCallers(change, source, sides.unmet), ...gapsIn(change, places, unfinished())],
    notCovered: notCoveredAmong(
      head,
      reached.filter((path) => change.fileAt(path)),
    ),
    notes: [
      ...unmatchedNames(head, settings),
      ...projectNotes(head, sides.head.units),
      ...notes,
      ...unreadCallees(change, source),
    ],
    surfaces,
    pairs,
    flaws: pairs.length > 0 ? sides.met.flatMap((unit) => sides.head.flawsIn(unit)) : [],
    mapFlaws: () => mapFlawsOf(sides, pairs),
    change,
    advise: options.advise,
    runsFor: () => context.analyses("head").flatMap(({ runs }) => runs),
  });
  if (!options.packets) return result;
  return { ...result, packets: packetsOf({ change, pairs, maps: sides.head.maps, places, ruleSet }) };
}
