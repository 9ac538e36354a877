import type { Value } from "../flow/values.js";
import { ownTerm, type Term } from "./terms.js";

export const UNKNOWN = ownTerm("?");

/** Reads each value's term once, down to a depth. */
export class TermCache<Read extends Term = Term> {
  private readonly terms = new Map<Value, Read | typeof UNKNOWN>();
  private depth = 0;

  constructor(
    private readonly maxDepth: number,
    private readonly read: (value: Value) => Read,
  ) {}

  of(value: Value): Read | typeof UNKNOWN {
    let term = this.terms.get(value);
    if (term) return term;
    if (this.depth > this.maxDepth) return UNKNOWN;
    // A record can hold what was read from it.
    this.terms.set(value, UNKNOWN);
    this.depth++;
    term = this.read(value);
    this.depth--;
    this.terms.set(value, term);
    return term;
  }

  values(): Iterable<Term> {
    return this.terms.values();
  }
}
