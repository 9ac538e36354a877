import { rules } from "../../checks/index.js";
import type { ChangeContext } from "../../checks/rule.js";
import { Change, differingPaths } from "../analysis/change.js";
import { BlobCache } from "../analysis/program.js";
import type { Tree } from "../analysis/tree.js";
import { selectUnits } from "../analysis/units.js";
import { languageOf } from "../languages/index.js";
import { DEFAULT_LIMITS } from "../settings/limits.js";
import { candidateOf, withoutRepeats } from "./candidate.js";
import { conclude, UNFINISHED, unreviewedFile } from "./conclude.js";
import { newFlaws } from "./difference.js";
import { sha256 } from "./finding.js";
import { openProgram, type Options } from "./options.js";
import type { Review, Unreviewed } from "./result.js";
import { RuleSet } from "./rule-set.js";
import { Side } from "./side.js";
import { surfacesOf } from "./surfaces.js";

export interface ReviewOptions extends Options {
  /** Analyse all of both sides, not only what the change can affect. The findings are the same. */
  readonly exhaustive?: boolean;
}

/** Changed source that cannot be read, parsed or followed to its end. */
function gapsIn({ head, files }: Change, unfinished: ReadonlySet<string>): Unreviewed[] {
  return files.flatMap(({ path, status }) => {
    if (status === "deleted" || !languageOf(path)) return [];
    const kind = head.tree.entries.get(path)?.kind;
    const problem =
      kind === "symlink" ? { reason: "is a symbolic link, which is not followed" } : head.problemWith(path);
    const gap = problem ?? (unfinished.has(path) ? { reason: UNFINISHED } : undefined);
    return gap ? [unreviewedFile(head, path, gap)] : [];
  });
}

/** What an untrusted caller can do in `headTree` that it could not do in `baseTree`. */
export async function review(baseTree: Tree, headTree: Tree, options: ReviewOptions): Promise<Review> {
  const { settings, limits = DEFAULT_LIMITS, cache = new BlobCache(), progress, exhaustive: everything } = options;
  const base = openProgram(baseTree, { ...options, cache });
  const head = openProgram(headTree, { ...options, cache });
  const ruleSet = new RuleSet(settings);
  const differing = differingPaths(base, head);
  if (differing.length > limits.changedFiles) {
    const reason = `The change touches ${differing.length} files, more than the limit of ${limits.changedFiles}`;
    const digest = sha256(reason, ...differing.map((path) => `${path} ${headTree.entries.get(path)?.id ?? ""}`));
    return conclude({
      program: head,
      ruleSet,
      paths: differing,
      candidates: [],
      unreviewed: [{ path: "", reason, digest }],
      surfaces: [],
    });
  }

  const change = new Change(base, head, differing);
  const changed = new Set(differing.filter((path) => !ruleSet.isIgnored(path)));
  const rootsOf = (units: readonly { roots: readonly string[] }[]): Set<string> =>
    new Set(units.flatMap(({ roots }) => roots));
  // A deleted file has importers only in the base.
  const orphaned = change.files.some(
    ({ oldPath, path, status }) => languageOf(path) && (status === "deleted" || (oldPath ?? path) !== path),
  );
  const also = orphaned ? rootsOf(selectUnits(base, ruleSet.models, { changed })) : undefined;
  const headUnits = selectUnits(head, ruleSet.models, { changed, everything, also });
  await head.prepare(
    headUnits.some(({ platform }) => platform === "roblox")
      ? [...differing, ...head.paths.filter((path) => languageOf(path) !== "python")]
      : [...differing, ...rootsOf(headUnits)],
  );
  const headSide = new Side(
    head,
    ruleSet,
    headUnits,
    (everything ? head.paths : [...changed]).filter((path) => head.has(path)),
    progress,
  );
  let baseSide: Side | undefined;
  const sideOf = (side: "base" | "head"): Side =>
    side === "head"
      ? headSide
      : (baseSide ??= new Side(
          base,
          ruleSet,
          selectUnits(base, ruleSet.models, { changed, everything, also: rootsOf(headUnits) }),
          (everything ? base.paths : [...changed]).filter((path) => base.has(path)),
          progress,
        ));
  const context: ChangeContext = { rules, settings, analyses: (side) => sideOf(side).analyses() };

  const surfaces = surfacesOf(change, context, ruleSet);
  const flaws = headSide.flaws();
  // With no flaw in the head there is nothing for the base to excuse.
  const added = flaws.length === 0 ? [] : newFlaws(change, sideOf("base").flaws(), flaws);
  const weakenings = ruleSet.rules.flatMap((rule) =>
    [...(rule.checkChange?.(change, context) ?? [])].map((report) => candidateOf(head, rule, report)),
  );
  return conclude({
    program: head,
    ruleSet,
    paths: change.files.map(({ path }) => path),
    candidates: [
      ...added.map((flaw) => ({ ...flaw, severity: flaw.report.severityWhenAdded ?? flaw.severity })),
      ...withoutRepeats(weakenings),
    ],
    unreviewed: gapsIn(change, headSide.unfinished),
    surfaces,
    change,
  });
}
