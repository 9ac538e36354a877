import type {
  ClassExpr,
  ConditionalExpr,
  Entry,
  Expr,
  LogicalExpr,
  OperationExpr,
  SequenceExpr,
  Stmt,
} from "../../languages/form.js";
import type { Site } from "../source-file.js";
import { compare, contains, truthOf, verdict } from "./conditions.js";
import { lastPart, writtenName } from "./definitions.js";
import { and, not, or, type Formula } from "./formula.js";
import { readCall } from "./read-calls.js";
import { readMember, readVariable } from "./read-names.js";
import { bindItem, noteBinding, readBlock } from "./read-statements.js";
import type { Reading } from "./reading.js";
import { isPrivileged } from "./roles.js";
import {
  choice,
  combine,
  concatenation,
  constant,
  itemOf,
  list,
  record,
  spreadList,
  term,
  type Term,
} from "./terms.js";

const ARITHMETIC: Readonly<Record<string, ((a: number, b: number) => number) | undefined>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "**": (a, b) => a ** b,
};

/** Evaluates an expression that runs only under `condition`. */
function evaluateIf(reading: Reading, condition: Formula, expr: Expr): Term {
  const site = reading.site(expr);
  let value = constant(null, site);
  const { exits } = reading.region(condition, () => (value = evaluate(reading, expr)));
  reading.resume([], exits, not(or(...exits.map(({ when }) => when))), site);
  return value;
}

const isEnvironment = ({ key }: Term): boolean => /\b(?:env|environ|getenv)\b/i.test(key);

function readLogical(reading: Reading, expr: LogicalExpr, site: Site): Term {
  const left = evaluate(reading, expr.left);
  const holds = truthOf(left, reading.site(expr.left));
  const right = evaluateIf(reading, expr.operator === "and" ? holds : not(holds), expr.right);
  if (expr.operator !== "and" && isEnvironment(left) && (right.value !== undefined || right.items)) {
    noteBinding(reading, left.operator === "." ? left.tip : "", right, site);
    return right;
  }
  const truth = (expr.operator === "and" ? and : or)(holds, truthOf(right, reading.site(expr.right)));
  return combine(expr.operator, [left, right], site, { truth, tip: expr.operator === "and" ? "" : left.tip });
}

function readConditional(reading: Reading, expr: ConditionalExpr, site: Site): Term {
  const test = evaluate(reading, expr.test);
  const holds = truthOf(test, reading.site(expr.test));
  const options = [
    { when: holds, term: evaluateIf(reading, holds, expr.then) },
    { when: not(holds), term: evaluateIf(reading, not(holds), expr.otherwise) },
  ];
  const fallback = options[1]?.term;
  if (isEnvironment(test) && typeof fallback?.value === "number") return fallback;
  for (const { when, term: granted } of options) {
    if (isPrivileged(granted, reading.plan.names))
      reading.guard(not(when), site, { manner: "rejects", tested: test.names, said: granted.names });
  }
  return choice(options, site);
}

const makesSet = (expr: Expr): boolean => expr.kind === "call" && /^(?:frozen)?set$/.test(writtenName(expr.callee));

function readOperation(reading: Reading, expr: OperationExpr, site: Site): Term {
  const { operator, operands } = expr;
  const [only] = operands;
  if (operator === "await" && only)
    return only.kind === "call" ? readCall(reading, only, { awaited: true }) : evaluate(reading, only);
  const parts = operands.map((operand) => evaluate(reading, operand));
  const [left, right] = parts;
  if (operator === "concat" || (operator === "+" && parts.some(({ text }) => text !== undefined)))
    return concatenation(parts, site);
  if (!left) return term(operator, site);
  if (operator === "not") return verdict(not(truthOf(left, only ? reading.site(only) : site)), operator, parts, site);
  if (operator === "negate" && typeof left.value === "number") return constant(-left.value, site);
  if (operator === "instanceof" && left.thrown && right) {
    const own = left.thrown.flatMap(({ when, term: error }) => (error.tip === right.tip ? [when] : []));
    return verdict(or(...own, truthOf(combine(operator, parts, site))), operator, parts, site);
  }
  if (right && (operator === "<=" || operator === ">=") && operands.some(makesSet)) {
    const sets = operator === "<=" ? [left, right] : [right, left];
    const names = ["issubset", ...sets.flatMap((part) => part.names.slice(0, 3))];
    return combine("call issubset", sets, site, { operator: "call", tip: "issubset", names });
  }
  const [listed, tested] = left.items?.length ? [left, right] : [right, left];
  if (operator === "&" && listed?.items?.length && tested && !tested.items)
    return verdict(contains(listed, itemOf(tested, site), site), operator, parts, site);
  const truth = right && compare(operator, left, right, site);
  if (truth !== undefined) return verdict(truth, operator, parts, site);
  if (left.items && right?.items && (operator === "+" || operator === "|"))
    return list([...left.items, ...right.items], left.open === true || right.open === true, site);
  if (typeof left.value === "number" && typeof right?.value === "number") {
    // The form does not tell a shift from an `or`, and sizes are often written as shifts.
    const shifts = site.file.text.slice(only?.end, operands[1]?.start).includes("<<");
    const result = shifts ? left.value * 2 ** right.value : ARITHMETIC[operator]?.(left.value, right.value);
    if (result !== undefined) return { ...constant(result, site), names: [...left.names, ...right.names] };
  }
  return combine(operator, parts, site, operator === "length" ? { names: ["length", ...left.names] } : {});
}

/** A table's or a call's entries: those in order, and those with a name. */
export function readEntries(
  reading: Reading,
  entries: readonly Entry[],
): { items: Term[]; fields: Map<string, Term>; spreads: Term[] } {
  const read = { items: [] as Term[], fields: new Map<string, Term>(), spreads: [] as Term[] };
  for (const { key, value, spread } of entries) {
    const held = evaluate(reading, value);
    if (key) {
      const name = evaluate(reading, key);
      read.fields.set(name.text ?? (name.tip || name.key), held);
    } else if (spread === "fields") {
      // Keyword arguments that are passed where the library knows them are as good as passed.
      const optional =
        reading.frame.file.language === "python" ? held.options?.find(({ term }) => term.fields)?.term : undefined;
      for (const [name, field] of held.fields ?? optional?.fields ?? [[`...${held.tip}`, held] as const])
        read.fields.set(name, field);
    } else if (spread && reading.frame.file.language !== "luau") {
      read.items.push(...(held.items ?? []));
      if (!held.items || held.open) read.spreads.push(...(held.spreads ?? [held]));
    } else read.items.push(held);
  }
  return read;
}

function readClass(reading: Reading, expr: ClassExpr, site: Site): Term {
  const fields = new Map<string, Term>();
  for (const { name, value, ...span } of expr.members) {
    const held = value && evaluate(reading, value);
    if (held) noteBinding(reading, `${expr.name}.${name}`, held, reading.site(span));
    if (held) fields.set(name, held);
  }
  if (expr.initializer) readBlock(reading, expr.initializer.body);
  return term(expr.name, site, [], { tip: expr.name, names: [expr.name], fields });
}

/** A comprehension: its element, with its conditions as a filter. */
function readComprehension(reading: Reading, body: readonly Stmt[], site: Site, filtered: Formula): Term {
  const last = body.at(-1);
  readBlock(reading, body.slice(0, -1));
  if (last?.kind === "loop" && last.over) {
    bindItem(reading, last, evaluate(reading, last.over));
    return readComprehension(reading, last.body, site, filtered);
  }
  if (last?.kind === "branch") {
    const test = evaluate(reading, last.test);
    const holds = truthOf(test, reading.site(last.test));
    reading.guard(not(holds), reading.site(last), { manner: "filters", tested: test.names, said: [] });
    return readComprehension(reading, last.then, site, and(filtered, holds));
  }
  const added =
    last?.kind === "evaluate" && last.value.kind === "call"
      ? last.value.args
      : last?.kind === "assign"
        ? last.values
        : [];
  const element = added[0] ? evaluateIf(reading, filtered, added[0].value) : constant(null, site);
  return mapped(element, filtered, site);
}

/** A list of `element`s, one for each item that passed `filtered`. */
export function mapped(element: Term, filtered: Formula, site: Site): Term {
  return combine("map", [element], site, { filtered: and(element.filtered, filtered) });
}

function readSequence(reading: Reading, expr: SequenceExpr, site: Site): Term {
  if (expr.body.length === 2 && expr.body[1]?.kind === "loop")
    return readComprehension(reading, expr.body.slice(1), site, true);
  readBlock(reading, expr.body);
  return evaluate(reading, expr.value);
}

function readIndex(reading: Reading, object: Term, key: Term, site: Site): Term {
  if (key.text !== undefined && key.value !== undefined) {
    const field = readMember(reading, object, key.text, site);
    if (key.text === "length") return combine("length", [object], site, { names: ["length", ...object.names] });
    return reading.safeguarded(field, key.text, "name", site);
  }
  const item =
    typeof key.value === "number" && !object.open && reading.frame.file.language !== "luau"
      ? object.items?.[key.value]
      : undefined;
  // One item of a named list is a part of it, as a slice is.
  if (item && /^[A-Z]/.test(object.tip))
    reading.outcome(
      {
        kind: "call",
        name: "slice",
        fields: new Map([
          ["receiver", object],
          ["0", key],
        ]),
        weight: "none",
      },
      site,
    );
  const isSet = object.fields?.size && [...object.fields.values()].every(({ value }) => value === true);
  return (
    item ??
    combine("[]", [object, key], site, { tip: object.tip, truth: isSet ? contains(object, key, site) : undefined })
  );
}

export function evaluate(reading: Reading, expr: Expr): Term {
  reading.step();
  const site = reading.site(expr);
  switch (expr.kind) {
    case "constant": {
      const value = constant(expr.value, site);
      if (value.text === undefined) return value;
      reading.profile.texts.push(value);
      if (value.text.includes(" ")) reading.speak(value.text);
      return reading.safeguarded(value, value.text, "text", site);
    }
    case "pattern":
      return combine("pattern", [constant(expr.source, site), constant(expr.flags, site)], site);
    case "name": {
      const value = readVariable(reading, expr.variable, site);
      return expr.variable.depth === 0 ? reading.safeguarded(value, writtenName(expr), "name", site) : value;
    }
    case "member":
      return readIndex(
        reading,
        evaluate(reading, expr.object),
        expr.key.kind === "constant" ? constant(expr.key.value, site) : evaluate(reading, expr.key),
        site,
      );
    case "call":
      return readCall(reading, expr, {});
    case "function": {
      if (!expr.name && !reading.muted) reading.callbacks.push({ file: site.file, form: expr });
      const name = reading.plan.oldNames.get(expr) ?? lastPart(expr.name);
      return term(name || "function", site, [], {
        tip: name,
        names: name ? [name] : [],
        definition: { file: site.file, form: expr },
      });
    }
    case "class":
      return readClass(reading, expr, site);
    case "table": {
      const { items, fields, spreads } = readEntries(reading, expr.entries);
      if (fields.size > 0) return record(fields, site);
      return spreads.length > 0 ? spreadList(items, spreads, site) : list(items, false, site);
    }
    case "operation":
      return readOperation(reading, expr, site);
    case "logical":
      return readLogical(reading, expr, site);
    case "conditional":
      return readConditional(reading, expr, site);
    case "sequence":
      return readSequence(reading, expr, site);
  }
}
