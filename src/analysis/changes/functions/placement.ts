import type { Change } from "../../change.js";
import type { Hunk } from "../../hunks.js";
import { lineOf, siteOf, siteOfLine, type Site } from "../../source-file.js";
import type { Pair } from "./pairs.js";
import type { Loss, Weakening } from "./weakening.js";

const lastLineOf = ({ file, start, end }: Site): number => file.lines.lineAt(Math.max(start, end - 1));

function removal(change: Change, site: Site): Hunk | undefined {
  const hunks = change.hunksOf(change.newPathOf(site.file.path));
  return hunks.find(
    ({ oldStart, oldLines }) => oldLines > 0 && oldStart <= lastLineOf(site) && lineOf(site) < oldStart + oldLines,
  );
}

function addition(change: Change, site: Site): Hunk | undefined {
  return change
    .hunksOf(site.file.path)
    .find(
      ({ newStart, newLines }) => newLines > 0 && newStart <= lastLineOf(site) && lineOf(site) < newStart + newLines,
    );
}

/** Puts a loss on the changed or deleted line that caused it. */
export function place(change: Change, loss: Loss, { base, head }: Pair): Weakening {
  const [before = [], after = []] = [loss.before, loss.after].map((sites) =>
    sites.filter((site) => site !== undefined),
  );
  const scope = siteOf(head.file, head.form);
  const changed = before.find((site) => removal(change, site));
  const cut = changed && removal(change, changed);
  const removed = changed && cut && (lineOf(changed) < cut.oldStart ? siteOfLine(changed.file, cut.oldStart) : changed);
  const path = change.newPathOf((removed ?? base).file.path);
  const added = after.find((site) => {
    const hunk = addition(change, site);
    return hunk && (!cut || hunk === cut);
  });
  const details = { ...loss, symbol: head.form.name, scope, removed };
  if (added)
    return { ...details, at: siteOfLine(added.file, Math.max(lineOf(added), addition(change, added)?.newStart ?? 0)) };
  if (cut && change.head.has(path))
    return {
      ...details,
      at: {
        path,
        line: cut.newStart + Math.max(0, Math.min(lineOf(removed ?? scope) - cut.oldStart, cut.newLines - 1)),
      },
    };
  const near = before.find(({ file }) => file === base.file);
  const distance = ({ oldStart }: Hunk): number => (near ? Math.abs(oldStart - lineOf(near)) : 0);
  const [nearest] = change
    .hunksOf(head.file.path)
    .filter(({ newStart, newLines }) => newStart <= lastLineOf(scope) + 1 && lineOf(scope) <= newStart + newLines)
    .sort((a, b) => distance(a) - distance(b));
  return { ...details, at: { path: head.file.path, line: nearest?.newStart ?? lineOf(loss.exposed ?? scope) } };
}
