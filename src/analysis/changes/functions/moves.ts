import type { Formula } from "../../map/formula.js";
import type { FunctionRow } from "../../map/function/row.js";
import type { Safeguard } from "../../models/safeguards.js";
import { testsIn } from "./comparison.js";
import { actsOf, recordOf } from "./duties.js";
import { gistOf } from "./lesser.js";
import type { Setting } from "./weakening.js";

/** A test by its gist, a safeguard, a kind of record, or a text. */
type Defence = string | Safeguard;

function tally(row: FunctionRow | undefined, setting: Setting): Map<Defence, number> {
  const firm = row?.refusals.filter(({ manner, inherited }) => manner !== "skips" && !inherited) ?? [];
  const counts = new Map<Defence, number>();
  for (const defence of [
    ...firm.flatMap(({ refuses }) => testsIn(refuses).map((test) => gistOf(test))),
    ...(row ? actsOf(row) : []).flatMap(({ use }) => use?.safeguard ?? []),
    ...(row?.steps ?? []).flatMap((step) => recordOf(step, setting)?.what ?? []),
    ...[...(row?.texts.keys() ?? [])].flatMap((text) => text.split("\n").map((line) => `text ${line.trim()}`)),
  ])
    counts.set(defence, (counts.get(defence) ?? 0) + 1);
  return counts;
}

/** What each function of a change gained, so that a defence lost by one can be found in another. */
export class Moves {
  private readonly gainers = new Map<Defence, unknown[]>();

  note(owner: unknown, before: FunctionRow | undefined, after: FunctionRow, setting: Setting): void {
    const had = tally(before, setting);
    for (const [defence, count] of tally(after, setting))
      if (count > (had.get(defence) ?? 0)) this.gainers.set(defence, [...(this.gainers.get(defence) ?? []), owner]);
  }

  /** `read` says which functions were read as part of the one that lost it, and so have had their say. */
  has(defence: Defence, read: (owner: unknown) => boolean): boolean {
    return this.gainers.get(defence)?.some((owner) => !read(owner)) ?? false;
  }

  /** Whether any other function has gained a test or a safeguard. */
  hasAny(read: (owner: unknown) => boolean): boolean {
    return [...this.gainers.keys()].some(
      (defence) => (typeof defence !== "string" || !defence.startsWith("text ")) && this.has(defence, read),
    );
  }

  hasCondition(refuses: Formula, read: (owner: unknown) => boolean): boolean {
    return testsIn(refuses).every((test) => this.has(gistOf(test), read));
  }
}
