import { listFacts, type Facts } from "../../flow/facts.js";
import type { Call } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import { queryBehind } from "./queries.js";
import type { Operand, Predicate } from "./query.js";

/** What a row that was found says of the values that it was looked up by. */

/** The values that the `id` of every matching row equals. */
function idsIn(where: Predicate): Operand[] {
  if (typeof where === "boolean") return [];
  if (where.kind === "all") return where.parts.flatMap(idsIn);
  if (where.kind !== "compare" || where.operator !== "==") return [];
  return where.left.kind === "column" && where.left.name.toLowerCase() === "id" ? [where.right] : [];
}

/** The call that is known to have found a row whose id is one of `values`. */
export function lookupOf(values: ReadonlySet<Operand>, facts: Facts): Call | undefined {
  const found: Value[] = listFacts(facts).flatMap(({ name, subject }) => (name === "true" && subject) || []);
  return found
    .map(queryBehind)
    .find(
      (query) => query?.verb === "read" && query.answer === "one" && idsIn(query.where).some((id) => values.has(id)),
    )?.call;
}
