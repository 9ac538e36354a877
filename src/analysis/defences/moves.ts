import { gistOf } from "./alignment.js";
import { atomsOf, type Formula } from "./formula.js";
import { recordOf } from "./lost-records.js";
import type { Profile } from "./profile.js";
import type { Safeguard } from "./safeguards.js";
import type { Setting } from "./wording.js";

/** A test by its gist, a safeguard, a kind of record, or a text. */
type Defence = string | Safeguard;

function tally(profile: Profile | undefined, setting: Setting): Map<Defence, number> {
  const { guards = [], uses = [], outcomes = [], texts = [] } = profile ?? {};
  const firm = guards.filter(({ manner, inherited }) => manner !== "skips" && !inherited);
  const counts = new Map<Defence, number>();
  for (const defence of [
    ...firm.flatMap(({ refuses }) => atomsOf(refuses).map(gistOf)),
    ...uses.map(({ safeguard }) => safeguard),
    ...outcomes.flatMap((outcome) => recordOf(outcome, setting)?.what ?? []),
    ...texts.flatMap(({ text = "" }) => text.split("\n").map((line) => `text ${line.trim()}`)),
  ])
    counts.set(defence, (counts.get(defence) ?? 0) + 1);
  return counts;
}

/** What each function of a change gained, so that a defence lost by one can be found in another. */
export class Moves {
  private readonly gainers = new Map<Defence, unknown[]>();

  note(owner: unknown, before: Profile | undefined, after: Profile, setting: Setting): void {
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
    return atomsOf(refuses).every((atom) => this.has(gistOf(atom), read));
  }
}
