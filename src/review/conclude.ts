import { isTest } from "../analysis/file-roles.js";
import type { Program } from "../analysis/program.js";
import { languageOf } from "../languages/index.js";
import type { Cause } from "./anchor.js";
import { byPlace, identityOf, weightOf, type Candidate } from "./candidate.js";
import { findingOf, sha256 } from "./finding.js";
import type { Finding, Review, Unreviewed } from "./result.js";
import type { RuleSet } from "./rule-set.js";
import { verdictOf } from "./verdict.js";

export const UNFINISHED = "could not be followed to the end within the limit of steps";

export function unreviewedFile(
  program: Program,
  path: string,
  { reason, line }: { reason: string; line?: number },
): Unreviewed {
  return { path, reason, line, digest: sha256("unreviewed", path, program.tree.entries.get(path)?.id ?? "") };
}

export interface Outcome {
  readonly program: Program;
  readonly ruleSet: RuleSet;
  /** The files that were looked at. */
  readonly paths: readonly string[];
  readonly candidates: readonly Candidate[];
  readonly unreviewed: readonly Unreviewed[];
  readonly surfaces: readonly string[];
  readonly addedIgnores?: Review["addedIgnores"];
  readonly causeOf?: (candidate: Candidate) => Cause | undefined;
}

function findingsOf({ program, ruleSet, candidates, causeOf }: Outcome): Finding[] {
  const copies = new Map<string, number>();
  const findings = [...candidates].sort(byPlace).flatMap((candidate) => {
    const setting = ruleSet.settingFor(candidate.rule, candidate.path);
    // Ignoring a path does not make it free to touch.
    if (setting === "off" || (ruleSet.isIgnored(candidate.path) && !candidate.rule.surfaces.includes("blocked-paths")))
      return [];
    const copy = copies.get(identityOf(candidate)) ?? 0;
    copies.set(identityOf(candidate), copy + 1);
    return [findingOf(program, { ...candidate, severity: setting ?? candidate.severity }, copy, causeOf?.(candidate))];
  });
  return findings.sort((a, b) => weightOf(b) - weightOf(a));
}

/** Applies the settings to what was found, and gives the verdict. */
export function conclude(outcome: Outcome): Review {
  const { program, ruleSet, paths } = outcome;
  const findings = findingsOf(outcome);
  const unreviewed = [...new Map(outcome.unreviewed.map((entry) => [entry.path, entry])).values()].filter(
    ({ path }) => path === "" || !ruleSet.isIgnored(path),
  );
  const flagged = ruleSet.rules.filter((rule) => findings.some((finding) => finding.rule === rule.id));
  const known = new Set(outcome.surfaces);
  const surfaces = [
    ...new Set([
      ...known,
      ...flagged.flatMap((rule) =>
        rule.surfaces.some((surface) => known.has(surface)) ? [] : rule.surfaces.slice(0, 1),
      ),
    ]),
  ].sort();
  const applied = ruleSet.rules.filter(
    (rule) => rule.surfaces.length === 0 || rule.surfaces.some((surface) => surfaces.includes(surface)),
  );
  const considered = paths.filter((path) => !ruleSet.isIgnored(path));
  const source = considered.filter(languageOf).length;
  return {
    version: 1,
    verdict: verdictOf({ findings, unreviewed }),
    surfaces,
    findings,
    unreviewed,
    checked: applied.map(({ id, title }) => ({ rule: id, title })),
    files: {
      source,
      other: considered.length - source,
      ignored: paths.length - considered.length,
      tests: paths.filter(isTest).length,
    },
    addedIgnores: outcome.addedIgnores ?? [],
    notFollowed: considered.flatMap((path) => {
      const kind = program.tree.entries.get(path)?.kind;
      return kind && kind !== "file" ? [{ path, kind }] : [];
    }),
  };
}
