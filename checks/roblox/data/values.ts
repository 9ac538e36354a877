import {
  CALLER,
  contentsAt,
  lineOf,
  partsOf,
  siteOfLine,
  type Event,
  type Site,
  type Value,
} from "../../../src/analysis/index.js";

const MAX_TERMS = 1_500;

/** All that a value is computed from or holds by the end of its run, tables included. */
export function ingredientsOf(value: Value | undefined, { run, facts }: Pick<Event, "run" | "facts">): Set<Value> {
  const terms = new Set(value ? [value] : []);
  // A table that a member is only read from is not itself in the value.
  const whole = new Set(terms);
  for (const term of whole) {
    if (terms.size > MAX_TERMS) break;
    const held = term.kind === "object" ? contentsAt(term, { run, facts }).flatMap((at) => [at.key, at.value]) : [];
    for (const part of [...held, ...partsOf(term)]) {
      terms.add(part);
      if (!(term.kind === "member" && part === term.object && part.kind === "object" && part.run !== run))
        whole.add(part);
    }
  }
  return terms;
}

/** Outside an entry point nothing is known of a parameter but its name. */
export function isPlayer(value: Value): boolean {
  return value.kind === "external" && ((value.marks & CALLER) !== 0 || /^\?(?:player|plr|p)$/i.test(value.name));
}

/** A site's first line. A finding's identity comes from its text, which must not take in a callback's whole body. */
export function headOf(site: Site): Site {
  return { ...site, end: Math.min(site.end, siteOfLine(site.file, lineOf(site)).end) };
}
