import type { Program } from "../../analysis/program.js";
import { lineOf, type Site, type SourceFile } from "../../analysis/source-file.js";
import { placeOf } from "../../review/candidate.js";
import { Code } from "../../review/code.js";
import { parsed, undefinedNames } from "../names.js";
import type { Strategy } from "../patch.js";
import { isStatement } from "../statements.js";
import { usesAlteredName } from "./changed-interfaces.js";
import { isMixed, restored, rowsOf, withAdditions, wordsOf, type Row } from "./restored-lines.js";

/** Restores the check that a change deleted or loosened. */

/** A larger edit is a rewrite, and to undo it would undo its purpose. */
const MAX_HUNK_LINES = 40;
const MAX_EDITED_LINES = 3;
const MAX_ROUNDS = 4;

/** The lines of the base's statement at a site. */
function statementLines(base: Program, site: Site): [number, number] {
  const code = Code.of(base, site.file.path);
  const start = site.start + Math.max(0, site.file.text.slice(site.start, site.end).search(/\S/));
  const node = code?.nodeAt({ start, end: start + 1 });
  const statement = node && [node, ...(code?.around(node) ?? [])].find(isStatement);
  const span = statement && site.file.lines.lineAt(statement.start) === lineOf(site) ? statement : site;
  return [lineOf(site), site.file.lines.lineAt(Math.max(span.start, span.end - 1))];
}

/** With the base's other lines about each name that the chosen ones need. */
function withTheirNames(
  program: Program,
  before: SourceFile,
  after: SourceFile,
  rows: readonly Row[],
  chosen: Set<Row>,
): Set<Row> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const missing = undefinedNames(program, after, restored(after, rows, chosen, withAdditions), before) ?? [];
    const more = rows.filter((row) => !chosen.has(row) && wordsOf(row.old).some((word) => missing.includes(word)));
    if (more.length === 0) break;
    for (const row of more) chosen.add(row);
  }
  return chosen;
}

/** Whether something that the change declares and uses would be left unused: the fix would undo the change's purpose. */
function strandsAddition(before: SourceFile, now: Code, then: Code): boolean {
  const old = new Set(wordsOf(before.text));
  const readIn = (code: Code): Set<string> =>
    new Set(
      code.nodes.flatMap((node) =>
        node.kind === "name" &&
        !node.variable.free &&
        !old.has(node.variable.name) &&
        code.readsOf(node.variable).length > 0
          ? node.variable.name
          : [],
      ),
    );
  const kept = readIn(then);
  return [...readIn(now)].some((name) => name !== "" && !kept.has(name));
}

export const lostDefence: Strategy = function* ({
  candidate: { report },
  finding: { anchor },
  program,
  change,
  isWeakenedAt,
}) {
  const oldPath = anchor && change?.fileAt(anchor.path)?.oldPath;
  const [before, after] = [
    oldPath === undefined ? undefined : change?.base.file(oldPath),
    anchor && program.file(anchor.path),
  ];
  if (!change || !anchor || !before || !after) return;
  const hunks = change.hunksOf(anchor.path).filter((each) => each.oldLines + each.newLines <= 2 * MAX_HUNK_LINES);
  const hunk = hunks.find(({ oldStart, oldLines, newStart, newLines }) =>
    anchor.side === "base"
      ? oldStart <= anchor.line && anchor.line < oldStart + oldLines
      : newStart <= anchor.line && anchor.line < newStart + newLines,
  );
  if (!hunk || hunk.oldLines === 0) return;
  const rows = hunks.flatMap((each) => rowsOf(before, after, each));
  const own = rows.filter((row) => row.hunk === hunk);
  const knownWords = new Set(own.flatMap(({ old }) => wordsOf(old)));
  const onlyDeletes = own.every(({ now }) => wordsOf(now).every((word) => knownWords.has(word)));
  // A new flaw in new code is not mended by taking that code away.
  const isOnItsWay = report.trace?.some(
    ({ at }) => placeOf(at).path === anchor.path && placeOf(at).line === anchor.line,
  );
  const asksLess = !isOnItsWay && own.every(({ old, now }) => wordsOf(now).length < wordsOf(old).length);
  if (!report.removed && !(after.language && (onlyDeletes || asksLess || isWeakenedAt(anchor.path, hunk)))) return;

  const [first, last] = report.removed?.file === before ? statementLines(change.base, report.removed) : [0, 0];
  const olds = own.filter(({ old }) => old !== undefined);
  const choices = [olds.filter(({ oldLine = -1 }) => first <= oldLine && oldLine <= last), olds];
  if (own.every(({ now }) => wordsOf(now).every((word) => knownWords.has(word) || word === "pass"))) choices.push(own);
  for (const choice of choices) {
    const edited = choice.filter(({ old, now }) => old !== undefined && now !== undefined && old.trim() !== now.trim());
    if (choice.length === 0 || edited.length > MAX_EDITED_LINES) continue;
    const chosen = withTheirNames(program, before, after, rows, new Set(choice));
    // An addition may be the loosening itself, but beside a deletion it is the change's purpose.
    const keepsAdditions = edited.some(({ old = "", now = "" }) => isMixed(old, now));
    for (const merge of keepsAdditions ? [withAdditions] : [withAdditions, (old: string): string => old]) {
      const text = restored(after, rows, chosen, merge);
      const [now, then] = [Code.of(program, after.path), parsed(program, after.path, text)];
      if (!now || !then || !(strandsAddition(before, now, then) || usesAlteredName(change, now, then)))
        yield { file: after, text, says: "Put back the check that this change took out or loosened." };
    }
  }
};
