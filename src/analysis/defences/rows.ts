import type { Site } from "../source-file.js";
import { atom, type Atom, type Formula } from "./formula.js";
import { constant, term, unknown, type Term } from "./terms.js";
import { phraseOf } from "./vocabulary.js";

/** A read or write of stored rows, in one shape whether it is written in SQL or with a query builder. */
export interface Query {
  readonly verb: string;
  readonly table: string;
  /** What a row must satisfy. Columns have no table alias, and every value that is not a constant is alike. */
  readonly where: Formula;
  /** What it writes to each column. */
  readonly columns: ReadonlyMap<string, Term>;
  readonly locks: boolean;
}

/** The name under which a query keeps its full-text expression among its columns. */
export const SEARCHED = "full-text expression";

/** One column, in any letter style. */
export function columnNamed(name: string, site: Site, scope = ""): Term {
  return { ...unknown(name, site, `${scope}[${phraseOf(name)}]`), operator: "column" };
}

/** What a column is compared with: a constant, a member of an enumeration, or any other value. */
export function operandOf(given: Term | undefined, site: Site): Term {
  const value = given?.tip === "value" ? (given.parts[0] ?? given) : given;
  if (value?.value !== undefined)
    return constant(typeof value.value === "boolean" ? Number(value.value) : value.value, site);
  return value?.operator === "." && /^[A-Z][A-Z_\d]+$/.test(value.tip) ? constant(value.tip, site) : term("?", site);
}

/** A condition that the program builds out of sight. It may hold any test. */
export function unseenCondition(source: Term, site: Site): Atom {
  return atom("true", [term(`unseen ${source.key}`, site, [], { operator: "unseen", names: [] })], site);
}
