import type { Site } from "../source-file.js";
import { and, atom, not, or, type Formula } from "./formula.js";
import { combine, constant, term, unknown, type Term } from "./terms.js";

/** A longer list is tested as a whole, and only its entries are compared. */
const MAX_EXPANDED_ITEMS = 48;
/** Between two counters, `<` and `<=` are different defences. Elsewhere the boundary does not matter. */
const COUNTER = /token|epoch|generation|version|fenc/i;
const SEARCH = /^(?:indexOf|findIndex)$/;

export function truthOf(value: Term, site: Site = value.site): Formula {
  if (value.truth !== undefined) return value.truth;
  if (value.value !== undefined) return Boolean(value.value);
  if (value.options) return or(...value.options.map(({ when, term }) => and(when, truthOf(term, site))));
  if (value.operator === "record" && value.fields?.size) return true;
  if (value.operator === "concat" && value.parts.some((part) => typeof part.value === "string" && part.value !== ""))
    return true;
  return atom("true", [value.operator === "length" ? (value.parts[0] ?? value) : value], site);
}

/** A condition as a value. */
export function verdict(truth: Formula, operator: string, parts: readonly Term[], site: Site): Term {
  return combine(operator, parts, site, { truth });
}

export function contains(container: Term, item: Term, site: Site): Formula {
  const keys = container.fields && [...container.fields].map(([name, field]) => constant(name, field.site));
  const items = container.items ?? keys;
  if (!items?.length || items.length > MAX_EXPANDED_ITEMS) {
    const named = items?.length && container.tip ? unknown(container.tip, container.site) : container;
    return atom("in", [item, named], site);
  }
  const names = container.names.slice(0, 1);
  const listed = items.map((entry) => equals(item, { ...entry, names: [...entry.names, ...names] }, site));
  return or(...listed, container.open === true && atom("in", [item, term("…", container.site, [], { names })], site));
}

/** `Status.PENDING`, from a module that cannot be read: two such are never equal. */
const isEnumMember = ({ operator, tip, parts }: Term): boolean =>
  operator === "." &&
  /^[A-Z][A-Z_\d]+$/.test(tip) &&
  /(?:Status|State|Role|Class|Kind|Type|Policy|Outcome|Decision)$/.test(parts[0]?.tip ?? "");
const asConstant = (value: Term): Term => (isEnumMember(value) ? constant(value.tip, value.site) : value);

export function equals(left: Term, right: Term, site: Site): Formula {
  if (isEnumMember(left) || isEnumMember(right)) return equals(asConstant(left), asConstant(right), site);
  if (left.value !== undefined && right.value !== undefined) return left.value === right.value;
  if (right.value === null && left.operator === "+") return false;
  if (left.value !== undefined) return equals(right, left, site);
  if (left.options && right.value !== undefined)
    return or(
      ...left.options.map(({ when, term }) =>
        and(when, equals({ ...term, names: [...left.names, ...term.names] }, right, site)),
      ),
    );
  if (left.operator === "column" && (right.value === 0 || right.value === 1))
    return equals(left, constant(right.value === 1, site), site);
  if (right.value === true) return truthOf(left, site);
  if (right.value === null || right.value === false || (right.value === 0 && left.operator === "length"))
    return not(truthOf(left, site));
  if (right.value === -1 && SEARCH.test(left.tip)) return not(found(left, site));
  for (const [each, other] of [
    [left, right],
    [right, left],
  ] as const) {
    const [collection] = each.operator === "each" ? each.parts : [];
    if (collection?.items?.length) return contains(collection, other, site);
  }
  if (left.items?.length && left.items.length === right.items?.length)
    return and(...left.items.map((item, index) => equals(item, right.items?.[index] ?? item, site)));
  return atom("==", [left, right], site);
}

function found(search: Term, site: Site): Formula {
  const [container, item] = search.parts;
  return container && item ? contains(container, item, site) : truthOf(search, site);
}

/** `value < bound`, with a whole-numbered `<=` turned into `<`. */
function below(value: Term, bound: Term, inclusive: boolean, site: Site): Formula {
  const limit = Number(bound.value) + (inclusive && Number.isInteger(bound.value) ? 1 : 0);
  if (limit === 0 && SEARCH.test(value.tip)) return not(found(value, site));
  if (limit === 1 && value.operator === "length") return not(truthOf(value, site));
  return limit === Infinity || atom("<", [value, { ...constant(limit, bound.site), names: bound.names }], site);
}

function less(left: Term, right: Term, inclusive: boolean, site: Site): Formula {
  const [a, b] = [left.value, right.value];
  if (typeof a === "number" && typeof b === "number") return inclusive ? a <= b : a < b;
  if (typeof b === "number") return below(left, right, inclusive, site);
  if (typeof a === "number") return not(below(right, left, !inclusive, site));
  const flips = COUNTER.test(left.tip) && COUNTER.test(right.tip) ? inclusive : left.key > right.key;
  return flips ? not(atom("<", [right, left], site)) : atom("<", [left, right], site);
}

/** Nothing for an operator that is not a comparison. */
export function compare(operator: string, left: Term, right: Term, site: Site): Formula | undefined {
  switch (operator) {
    case "==":
      return equals(left, right, site);
    case "!=":
      return not(equals(left, right, site));
    case "<":
    case "<=":
      return less(left, right, operator === "<=", site);
    case ">":
    case ">=":
      return less(right, left, operator === ">=", site);
    case "in":
      return contains(right, left, site);
    default:
      return undefined;
  }
}
