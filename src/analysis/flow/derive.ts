import type { Operator } from "../../languages/form.js";
import type { Site } from "../source-file.js";
import { extendsFacts } from "./facts.js";
import { counted } from "./known-rounds.js";
import type { Machine } from "./machine.js";
import type { Call } from "./run.js";
import {
  asChosen,
  choice,
  constant,
  marksOf,
  NIL,
  operation,
  result,
  type Option,
  type ResultValue,
  type Value,
} from "./values.js";

/** Makes values out of other values. */

const CARRYING = new Set<Operator>(["+", "-", "*", "/", "%", "**", "|", "&", "negate", "concat", "unknown"]);
const ARITHMETIC = new Set<Operator>(["-", "*", "**", "&", "negate"]);
const NUMBER = ["number"];

/** Whether an operation's result holds its operands' data, and not just a judgement of it. */
export function carriesOperands(operator: Operator): boolean {
  return CARRYING.has(operator);
}

export function identityOf(value: Value): string {
  return value.kind === "constant" ? JSON.stringify(value.value) : `#${value.id}`;
}

function intern(machine: Machine, key: string, value: Value): Value {
  const interned = (machine.now.interned ??= new Map<string, Value>());
  const known = interned.get(key);
  if (known) return known;
  interned.set(key, value);
  return value;
}

/** Objects change, so an expression over one is never the same twice. */
const isSteady = (value: Value): boolean => value.kind !== "object" && value.kind !== "function";

function isArithmetic(machine: Machine, operator: Operator): boolean {
  if (machine.language === "python") return operator === "-" || operator === "negate";
  return (
    ARITHMETIC.has(operator) ||
    operator === "/" ||
    operator === "%" ||
    operator === "|" ||
    (operator === "+" && machine.language === "luau")
  );
}

export function operate(machine: Machine, operator: Operator, operands: readonly Value[], site: Site): Value {
  const count = counted(machine, operator, operands);
  if (count) return count;
  const [left, right] = operands;
  if (left?.kind === "constant") {
    if (operator === "negate" && typeof left.value === "number") return constant(-left.value, site);
    const isTuple =
      right?.kind === "object" && machine.language === "python" && right.site?.file.text[right.site.start] === "(";
    if (operator === "in" && isTuple && right.items.every(({ value }) => value.kind === "constant"))
      return constant(
        right.items.some(({ value }) => value.kind === "constant" && value.value === left.value),
        site,
      );
    if ((operator === "==" || operator === "!=") && right?.kind === "constant")
      return constant((left.value === right.value) === (operator === "=="), site);
  }
  const carried = marksOf(operands);
  const marks = CARRYING.has(operator) ? carried : asChosen(carried);
  const always = isArithmetic(machine, operator) ? NUMBER : undefined;
  const value = operation(operator, operands, marks, site, always);
  return marks !== 0 && operands.every(isSteady)
    ? intern(machine, `${operator} ${operands.map(identityOf).join(" ")}`, value)
    : value;
}

/** The receiver and every argument. */
export function operandsOf(call: Call): Value[] {
  const operands = call.receiver ? [call.receiver, ...call.args] : [...call.args];
  if (call.named) operands.push(...call.named.values());
  if (call.moreArgs) operands.push(call.moreArgs);
  if (call.moreNamed) operands.push(call.moreNamed);
  return operands;
}

export interface ResultShape {
  readonly carries?: readonly Value[];
  readonly passes?: ResultValue["passes"];
  /** Facts that hold of the result wherever it goes. */
  readonly always?: readonly string[];
}

/** A call's result. Untrusted operands that it does not carry are taken to have chosen it. */
export function resultOf(
  machine: Machine,
  call: Call,
  { carries = [], passes = "part", always }: ResultShape = {},
): Value {
  const operands = operandsOf(call);
  const marks = marksOf(carries) | asChosen(marksOf(operands));
  const value = result(call, marks, carries, passes, always);
  if (marks === 0 || !operands.every(isSteady)) return value;
  return intern(machine, `${call.name} ${always?.join() ?? ""} ${operands.map(identityOf).join(" ")}`, value);
}

/** The one value, or a choice where there are several or the one knows more than the current path does. */
export function oneOf(machine: Machine, options: readonly Option[], site?: Site): Value {
  const [first] = options;
  if (!first) return NIL;
  const known = ({ value, facts }: Option): boolean =>
    value === first.value && (!facts || extendsFacts(machine.now.facts, facts));
  return options.every(known) ? first.value : choice(options, site);
}
