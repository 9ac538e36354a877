import type { Facts } from "../../../src/analysis/flow/facts.js";
import { constantOf, stringOf } from "../../../src/analysis/flow/resolve.js";
import { partsOf, termsOf } from "../../../src/analysis/flow/terms.js";
import type { OperationValue, Value } from "../../../src/analysis/flow/values.js";

import { memoized } from "../../../src/analysis/memoized.js";

/** What the server looked at before it let a path through. */

const MAX_TERMS = 4_000;
const ORDERINGS = new Set(["<", "<=", ">", ">="]);
const COMPARISONS = new Set([...ORDERINGS, "==", "!=", "in"]);
const MEASURES =
  /^(?:[Mm]agnitude|DistanceFromCharacter|Raycast|\w+cast|GetPart\w+|GetTouchingParts|FindPartOnRay\w*)$/;
const CLOCKS = /^(?:tick|time|clock|now|elapsedTime|GetServerTimeNow|DistributedGameTime|UnixTimestamp\w*)$/;

export interface Guards {
  /** The tests on the path, with those that helpers made to reach their answers. */
  readonly tests: ReadonlySet<Value>;
  /** Everything that those tests were computed from. */
  readonly terms: ReadonlySet<Value>;
}

export const guardsOf = memoized((facts: Facts): Guards => {
  const tests = new Set<Value>();
  const terms = new Set<Value>();
  const visited = new Set<Facts>();
  const addTests = (from: Facts | undefined): void => {
    for (let node = from; node && !visited.has(node); node = node.rest) {
      visited.add(node);
      const { name, subject } = node.fact;
      if (subject && (name === "true" || name === "false")) terms.add((tests.add(subject), subject));
    }
  };
  addTests(facts);
  for (const term of terms) {
    if (terms.size > MAX_TERMS) break;
    for (const part of partsOf(term)) terms.add(part);
    if (term.kind === "choice") for (const option of term.options) addTests(option.facts);
  }
  return { tests, terms };
});

/** The member that a value was read from, or the function that gave it. */
export function lastNameOf(value: Value): string | undefined {
  if (value.kind === "member") return stringOf(value.key);
  return value.kind === "result" ? value.call.method : undefined;
}

export function isOrdering(value: Value): value is OperationValue {
  return value.kind === "operation" && ORDERINGS.has(value.operator);
}

export function isClock(value: Value): boolean {
  return CLOCKS.test(lastNameOf(value) ?? "") && (value.kind === "result" || /^[A-Z]/.test(lastNameOf(value) ?? ""));
}

export function measuresDistance({ terms }: Guards): boolean {
  return [...terms].some((term) => MEASURES.test(lastNameOf(term) ?? ""));
}

/** The values that a test compares, looks up or hands to a library. Asking for a type or for a child is no such test. */
function comparedBy(term: Value): readonly Value[] {
  if (term.kind === "member") return [term.key];
  if (term.kind === "result") {
    const { method, receiver, args } = term.call;
    const reshapes = method === "IsA" || (term.carries.length > 0 && term.passes !== "opaque");
    return reshapes ? [] : [...(receiver ? [receiver] : []), ...args];
  }
  if (term.kind !== "operation" || !COMPARISONS.has(term.operator)) return [];
  const trivial = (operand: Value): boolean =>
    (operand.kind === "operation" && (operand.operator === "typeof" || operand.operator === "length")) ||
    constantOf(operand) === null ||
    constantOf(operand) === "";
  return term.operands.some(trivial) ? [] : term.operands;
}

/** Whether the server compared `subject` with anything, in any way that the engine may not have understood. */
export function examines({ terms }: Pick<Guards, "terms">, subject: Value): boolean {
  return [...terms].some((term) =>
    comparedBy(term).some((part) => part.marks !== 0 && termsOf(part).includes(subject)),
  );
}
