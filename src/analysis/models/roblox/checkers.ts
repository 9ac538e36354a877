import { elementOf, keyOf } from "../../flow/collections.js";
import { joinFacts } from "../../flow/facts.js";
import { proveOf, proveType } from "../../flow/guards.js";
import { read } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { candidatesOf, contentsOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { isInput, type Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";

/** Run-time type checkers that are built by combination: `t`, and GreenTea and Guard, which follow its shape. */

const MAX_DEPTH = 8;
const CHECKER = /(?:^|[./])(?:t|gt|greentea|guard)\.(\w+)(?:\(\))?$/i;
const NUMBER = ["typed", "number", "not-nan"];
const CONSTANT = ["typed", "allow-listed"];

/** What each checker proves by itself, by its name in lower case. `t.number` refuses NaN but not infinity. */
const FACTS = new Map<string, readonly string[]>(
  Object.entries({
    number: NUMBER,
    integer: [...NUMBER, "integer"],
    "numbermin numberminexclusive numberpositive": [...NUMBER, "lower-bound"],
    "numbermax numbermaxexclusive numbernegative": [...NUMBER, "upper-bound"],
    "numberconstrained numberconstrainedexclusive numberminmax": [...NUMBER, "lower-bound", "upper-bound"],
    "string match": ["typed", "string"],
    "boolean none nil literal literallist exactly keyof valueof enum enumitem": CONSTANT,
    "instance instanceof instanceisa children": ["typed", "Instance"],
  }).flatMap(([names, facts]) => names.split(" ").map((name) => [name, facts] as const)),
);

interface Checker {
  readonly name: string;
  /** What it was built from: `t.array(t.string)`. */
  readonly parts: readonly Value[];
}

function checkerOf(value: Value): Checker | undefined {
  const [only] = candidatesOf(value);
  const name = only && CHECKER.exec(nameOf(only))?.[1];
  return name ? { name, parts: only.kind === "result" ? only.call.args : [] } : undefined;
}

/** Proves of `subject` all that follows from `checker` having accepted it. False if it is not a known checker. */
export function proveChecked(machine: Machine, checker: Value, subject: Value, site: Site, depth = 0): boolean {
  const known = checkerOf(checker);
  if (!known || !isInput(subject) || depth > MAX_DEPTH) return known !== undefined;
  const { parts } = known;
  const name = known.name.toLowerCase();
  const inner = (part: Value | undefined, of: Value): void => {
    if (part) proveChecked(machine, part, of, site, depth + 1);
  };
  if (name === "any") return true;
  if (["optional", "intersection", "every", "and", "strict", "build"].includes(name)) {
    // A value that is nil carries nothing, so an optional one is as good as a required one.
    for (const part of parts) inner(part, subject);
  } else if (["union", "some", "or"].includes(name) && parts.length > 0) {
    const before = machine.now.facts;
    const outcomes = parts.map((part) => {
      machine.now.facts = before;
      inner(part, subject);
      return machine.now.facts;
    });
    machine.now.facts = joinFacts(outcomes);
  } else if (["interface", "strictinterface", "table"].includes(name)) {
    proveType(machine, subject, "table", site);
    for (const { key, value } of parts.flatMap((part) => candidatesOf(part).flatMap(contentsOf))) {
      const field = stringOf(key);
      if (field) inner(value, read(machine, subject, field, site));
    }
  } else if (["array", "values", "list", "map", "dictionary", "keys", "set"].includes(name)) {
    proveType(machine, subject, "table", site);
    const keyed = ["map", "dictionary", "keys", "set"].includes(name);
    if (keyed) inner(parts[0], keyOf(machine, subject, site));
    inner(parts[keyed ? 1 : 0], elementOf(machine, subject, site));
  } else for (const fact of FACTS.get(name) ?? ["typed", known.name]) proveOf(machine, subject, { name: fact, site });
  return true;
}

/** Proves what `checker(...args)` having passed says of the arguments. `t.tuple` checks each with its own part. */
function proveArguments(machine: Machine, checker: Value, args: readonly Value[], site: Site): void {
  const known = checkerOf(checker);
  const [wrapped] = known?.parts ?? [];
  if (wrapped && known?.name === "strict") proveArguments(machine, wrapped, args, site);
  else {
    const parts = known?.name === "tuple" || known?.name === "args" ? known.parts : [checker];
    parts.forEach((part, index) => args[index] && proveChecked(machine, part, args[index], site));
  }
}

/** `t.strict(check)` and Guard's checkers throw on a bad value. */
function asserts({ name, targets }: Call): boolean {
  return targets.length === 0 && /(?:^|[./])(?:t\.strict\(\)|guard\.\w+(?:\(\))?)$/i.test(name);
}

export const checkersModel: Model = {
  platform: "roblox",
  libraries: ["t", "greentea"],
  calls: {
    "*"(call, machine) {
      if (!call.args.some(isInput) || !asserts(call)) return undefined;
      proveArguments(machine, call.callee, call.args, call.site);
      return call.args[0];
    },
  },
  judge(test, holds, machine, site) {
    if (holds && test.kind === "result" && test.marks !== 0)
      proveArguments(machine, test.call.callee, test.call.args, site);
  },
};
