import type { Place } from "../../checks/rule.js";
import type { Change } from "../analysis/change.js";
import { isAddedLine, linesAfter } from "../analysis/hunks.js";
import { isProjectFile } from "../analysis/linking/paths.js";
import { siteOfLine } from "../analysis/source-file.js";
import { functionsAround } from "../analysis/symbols.js";
import { identityOf, placeOf, weightOf, type Candidate, type Flaw } from "./candidate.js";

type Match = (old: Flaw, current: Candidate) => boolean;

/** Whether an old flaw can stand for a current one, if it is the same one. */
function isNoWorse(old: Flaw, current: Candidate): boolean {
  const [was, now] = [old.stakes, current.stakes];
  // A credential is its value, and another value is another credential.
  const isOtherCredential = current.report.isCredential === true && old.code !== current.code;
  return (
    weightOf(current) <= weightOf(old) &&
    now.harm <= was.harm &&
    (now.surface === was.surface || !now.surface || !was.surface) &&
    (was.isOwn || !now.isOwn) &&
    !isOtherCredential
  );
}

/** Whether a call left the function of an old flaw for a helper in the same file, where the same input reaches it. */
function isExtracted(change: Change, old: Flaw, current: Candidate): boolean {
  if (old.source === "" || old.source !== current.source || old.symbol === current.symbol) return false;
  const file = change.base.file(old.path);
  const [callee, args] = current.code.split("(");
  if (!file || !callee || args === undefined || change.newPathOf(old.path) !== current.path) return false;
  const wasInFunction = (line: number): boolean =>
    file.lines.textOf(line).includes(`${callee}(`) &&
    functionsAround(change.base, siteOfLine(file, line)).some(({ name }) => name === old.symbol);
  return change
    .hunksOf(current.path)
    .some(({ oldStart, oldLines }) =>
      Array.from({ length: oldLines }, (_, index) => oldStart + index).some(wasInFunction),
    );
}

const methodOf = ({ code }: Flaw): string | undefined => /^[^(]*?(\w+)\(/.exec(code)?.[1];

/** Whether an old flaw's line was deleted, and the same input reaches the same kind of call on a line that was added. */
function isRewrittenElsewhere(change: Change, old: Flaw, current: Candidate): boolean {
  if (old.source === "" || old.source !== current.source || !methodOf(old) || methodOf(old) !== methodOf(current))
    return false;
  const isDeleted = change
    .hunksOf(change.newPathOf(old.path))
    .some(({ oldStart, oldLines }) => oldStart <= old.line && old.line < oldStart + oldLines);
  return isDeleted && isAddedLine(change.hunksOf(current.path), current.line);
}

/**
 * The head's flaws that the base did not have. Each old flaw excuses one at most, besides calls that left its function,
 * so a second copy is new; and it excuses none that is worse than itself, or that runs where it did not.
 */
export function newFlaws(change: Change, base: readonly Flaw[], head: readonly Candidate[]): Candidate[] {
  const inPlace: Match = (old, current) => {
    if (change.newPathOf(old.path) !== current.path) return false;
    const { first, last } = linesAfter(change.hunksOf(current.path), old.line);
    return first <= current.line && current.line <= last;
  };
  const same: Match = (old, current) => identityOf(old) === identityOf(current);
  const strictestFirst: Match[] = [
    (old, current) => same(old, current) && inPlace(old, current),
    same,
    // Its function was renamed, or the code moved into another.
    (old, current) => old.code === current.code && old.source === current.source,
    // The flawed line was edited, or its entry point renamed.
    (old, current) => inPlace(old, current) && (old.code === current.code || old.source === current.source),
    // A rule that reports a function once may now pick another of its unchanged lines.
    (old, current) =>
      old.symbol !== "" &&
      old.symbol === current.symbol &&
      old.source === current.source &&
      change.newPathOf(old.path) === current.path &&
      !isAddedLine(change.hunksOf(current.path), current.line),
    (old, current) => isRewrittenElsewhere(change, old, current),
  ];
  // Without a project nothing is mounted, and every script counts as part of the game.
  const hadProject = change.base.paths.some(isProjectFile);
  const mayExcuse: Match = (old, current) =>
    isNoWorse(old, current) && (old.stakes.isMounted || !current.stakes.isMounted || !hadProject);
  const unclaimed = new Map<string, Set<Flaw>>();
  // The mildest that will do is claimed, which leaves the worse for what needs them.
  for (const old of base.toSorted((a, b) => weightOf(a) - weightOf(b) || a.stakes.harm - b.stakes.harm))
    unclaimed.set(old.rule.id, (unclaimed.get(old.rule.id) ?? new Set<Flaw>()).add(old));
  const isAdded = ({ path, line }: Place): number => Number(isAddedLine(change.hunksOf(path), line));
  const newness = (flaw: Candidate): number => {
    const entry = flaw.report.run?.entry;
    return isAdded(flaw) * 2 + (entry ? isAdded(placeOf(entry.site)) : 0);
  };
  let left = [...head].sort((a, b) => newness(a) - newness(b));
  for (const matches of strictestFirst) {
    left = left.filter((current) => {
      const olds = unclaimed.get(current.rule.id);
      for (const old of olds ?? []) if (mayExcuse(old, current) && matches(old, current)) return !olds?.delete(old);
      return true;
    });
  }
  // A rule that reports a function once has two to report when that function is split.
  const excuses = (old: Flaw, current: Candidate): boolean =>
    old.rule.id === current.rule.id && mayExcuse(old, current) && isExtracted(change, old, current);
  return left.filter((current) => !base.some((old) => excuses(old, current)));
}
