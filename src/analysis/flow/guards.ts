import type { Operator } from "../../languages/form.js";
import type { Site } from "../source-file.js";
import { operandsOf } from "./derive.js";
import { findFact, type Fact } from "./facts.js";
import type { Machine } from "./machine.js";
import { constantOf, stringOf } from "./resolve.js";
import { CALLER, CHOSEN, isInput, isNil, type OperationValue, type Value } from "./values.js";

/** What the tests that every language has prove about untrusted values. */

const MAX_DEPTH = 8;
const VALIDATOR_NAME = /valid|verif|saniti[sz]|^check|allowed|safe/i;
const OPPOSITE_BOUND: Readonly<Record<string, string>> = { "lower-bound": "upper-bound", "upper-bound": "lower-bound" };
const NUMERIC_FACTS = new Set(["not-nan", "lower-bound", "upper-bound"]);

export function flipBound(name: string): string {
  return OPPOSITE_BOUND[name] ?? name;
}

/** The operands that a fact about `value` is also true of, each with the name that the fact has there. */
function sourcesOf(value: Value, name: string): [Value, string][] {
  if (value.kind === "choice") return value.size > MAX_DEPTH ? [] : value.options.map((option) => [option.value, name]);
  if (value.kind === "result") {
    if (value.passes === "whole") return value.carries.map((carried) => [carried, name]);
    if (value.call.method !== "abs" || !NUMERIC_FACTS.has(name) || name === "lower-bound") return [];
    return value.carries.flatMap((carried): [Value, string][] => [
      [carried, name],
      [carried, flipBound(name)],
    ]);
  }
  if (value.kind !== "operation") return [];
  const { operator, operands } = value;
  if (!NUMERIC_FACTS.has(name))
    return name === "allow-listed" && (operator === "concat" || operator === "+" || operator === "-")
      ? operands.map((operand) => [operand, name])
      : [];
  // A sum can be positive while one of its terms is not.
  if (operator === "+") return name === "lower-bound" ? [] : operands.map((operand) => [operand, name]);
  if (operator === "*" || operator === "/") return operands.map((operand) => [operand, name]);
  if (operator !== "-" && operator !== "negate") return [];
  return operands.map((operand, index) => [operand, index === operands.length - 1 ? flipBound(name) : name]);
}

/** Proves a fact about an untrusted value, and about the values that it is only another shape of. */
export function proveOf(machine: Machine, subject: Value, fact: Omit<Fact, "subject">, depth = 0): void {
  if (!isInput(subject) || depth > MAX_DEPTH) return;
  machine.prove({ name: fact.name, subject, site: fact.site, other: fact.other, deep: fact.deep });
  for (const [source, name] of sourcesOf(subject, fact.name)) proveOf(machine, source, { ...fact, name }, depth + 1);
}

/** `subject` is `other`, or one of its elements or keys. */
export function proveAmong(machine: Machine, subject: Value, other: Value, site: Site): void {
  // A table holds what was just put in it.
  const selfFulfilled = other.cells?.get(`#${subject.id}`)?.writes?.some(({ run }) => run === machine.now.run);
  if (isInput(other) || selfFulfilled) return;
  proveOf(machine, subject, { name: "allow-listed", other, site, deep: true });
  if (other.marks & CALLER) proveOf(machine, subject, { name: "owned", other, site, deep: true });
}

/** `value` is not nil. If an untrusted key looked it up in the program's own table, the key is one of that table's. */
export function proveFound(machine: Machine, value: Value, site: Site, depth = 0): void {
  if (!(value.marks & CHOSEN) || depth > MAX_DEPTH) return;
  if (value.kind === "member") {
    if (isInput(value.key) && !findFact(machine.now.facts, "allow-listed", value.key))
      proveAmong(machine, value.key, value.object, site);
    proveFound(machine, value.object, site, depth + 1);
  } else if (value.kind === "choice") {
    const [only, ...others] = value.options.filter((option) => !isNil(option.value));
    if (only && others.length === 0) proveFound(machine, only.value, site, depth + 1);
  }
}

/** `subject` is of the type that `typeof` calls `type`. */
export function proveType(machine: Machine, subject: Value, type: string | undefined, site: Site): void {
  if (!isInput(subject)) return;
  machine.prove({ name: "typed", subject, site });
  if (type === "boolean" || type === "nil" || type === "undefined")
    machine.prove({ name: "allow-listed", subject, site });
  else if (type) machine.prove({ name: type, subject, site });
}

function judgeEqual(machine: Machine, value: Value, other: Value, site: Site): void {
  if (value.kind === "operation") {
    const [operand] = value.operands as [Value];
    if (value.operator === "typeof") proveType(machine, operand, stringOf(other), site);
    if (value.operator === "length") proveOf(machine, operand, { name: "length-bound", other, site });
    if (value.operator === "%") for (const name of ["integer", "not-nan"]) proveOf(machine, operand, { name, site });
  }
  if (!isInput(other)) {
    proveAmong(machine, value, other, site);
    if (!isNil(other) && other.kind === "constant" && other.value !== false) proveFound(machine, value, site);
  } else proveOf(machine, value, { name: "not-nan", site });
}

function judgeUnequal(machine: Machine, value: Value, other: Value, site: Site): void {
  if (isNil(other)) proveFound(machine, value, site);
  const infinity = other.kind === "member" && ["huge", "inf"].includes(stringOf(other.key) ?? "");
  if (infinity) proveOf(machine, value, { name: "upper-bound", other, site });
}

/** Only a comparison that came out true excludes NaN: every comparison with NaN is false. */
function judgeOrder(machine: Machine, lesser: Value, greater: Value, wasTrue: boolean, site: Site): void {
  const bounds = (bound: Value, name: string): boolean =>
    !isInput(bound) || findFact(machine.now.facts, name, bound) !== undefined;
  if (bounds(greater, "upper-bound")) {
    proveOf(machine, lesser, { name: "upper-bound", other: greater, site });
    if (lesser.kind === "operation" && lesser.operator === "length")
      proveOf(machine, lesser.operands[0] as Value, { name: "length-bound", other: greater, site });
  }
  if (bounds(lesser, "lower-bound")) proveOf(machine, greater, { name: "lower-bound", other: lesser, site });
  for (const side of [lesser, greater]) {
    if (wasTrue) proveOf(machine, side, { name: "not-nan", site });
    // Luau throws when it orders nil, or a number against anything else.
    if (machine.language === "luau") {
      proveFound(machine, side, site);
      if (typeof constantOf(side === lesser ? greater : lesser) === "number")
        proveOf(machine, side, { name: "number", site });
    }
  }
}

const ORDERINGS = new Set<Operator>(["<", "<=", ">", ">="]);

function judgeOperation(machine: Machine, { operator, operands }: OperationValue, holds: boolean, site: Site): void {
  const [left, right] = operands;
  if (!left || !right) return;
  if (operator === "==" || operator === "!=") {
    const judge = holds === (operator === "==") ? judgeEqual : judgeUnequal;
    judge(machine, left, right, site);
    if (left !== right) judge(machine, right, left, site);
  } else if (ORDERINGS.has(operator)) {
    const leftIsLesser = operator.startsWith("<") === holds;
    judgeOrder(machine, leftIsLesser ? left : right, leftIsLesser ? right : left, holds, site);
  } else if (operator === "in" && holds) proveAmong(machine, left, right, site);
  else if (operator === "instanceof" && holds) proveType(machine, left, undefined, site);
}

export function judgeTest(machine: Machine, test: Value, holds: boolean, site: Site): void {
  if (test.marks === 0) return;
  if (test.kind === "operation") judgeOperation(machine, test, holds, site);
  else if (holds) proveFound(machine, test, site);
  // A falsy value is nil, false, zero or empty.
  else if (isInput(test) && test.kind !== "result")
    machine.prove({ name: "allow-listed", subject: test, site, deep: true });
  if (holds && test.kind === "result" && test.passes === "opaque" && VALIDATOR_NAME.test(test.call.method)) {
    for (const operand of operandsOf(test.call)) proveOf(machine, operand, { name: "vetted", site, deep: true });
  }
}
