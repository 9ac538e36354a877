import { elementOf } from "../../flow/collections.js";
import { resultOf } from "../../flow/derive.js";
import { define, read } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { candidatesOf, constantOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call, Run } from "../../flow/run.js";
import { openObject, type Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";
import { entriesOf, itemsOf, optionOf } from "../literals.js";
import { choiceOf, proveShape, UNKNOWN, withFormat, withPattern, type Shape } from "../schemas/shape.js";
import { patternOf } from "../schemas/zod.js";
import { requestPart } from "./request.js";

/** express-validator. Its chains only note what is wrong, so they prove nothing until the code looks at the result. */

const LIBRARY = /^express-validator\b/;
const RESULT = /^express-validator\b.*\.validationResult\(\)\.(\w+)/;
const ALL_PARTS = ["body", "query", "params", "headers", "cookies"];
const PARTS: Readonly<Record<string, readonly string[]>> = {
  body: ["body"],
  query: ["query"],
  param: ["params"],
  header: ["headers"],
  cookie: ["cookies"],
  check: ALL_PARTS,
};
const FORMATS: Readonly<Record<string, string>> = { isMongoId: "hex", isISO8601: "datetime", isAlpha: "alphanumeric" };

interface Field {
  readonly parts: readonly string[];
  readonly path: string;
  readonly shape: Shape;
  readonly site: Site;
}

const fieldsByRun = new WeakMap<Run, Field[]>();

function validated(shape: Shape, [method, option]: [string, Value | undefined], site: Site): Shape {
  if (/^(?:is|to)(?:Int|Float|Numeric|Decimal|Port)$/.test(method)) return { type: "number", site };
  if (/^(?:is|to)Boolean$/.test(method)) return { type: "boolean", site };
  if (method === "matches") return withPattern(shape, patternOf(option), site);
  if (method === "isIn" || method === "equals") return choiceOf([undefined], site);
  return (method.startsWith("is") && withFormat(shape, FORMATS[method] ?? method.slice(2), site)) || shape;
}

function fieldsOfChain(last: Call): Field[] {
  const calls = [last];
  for (let link = last.receiver; link?.kind === "result"; link = link.call.receiver) calls.unshift(link.call);
  const [{ method, args, site } = last, ...steps] = calls;
  if (method === "checkSchema") return fieldsOfSchema(args[0], site);
  // What follows `if` may not run, and `not` turns the next validator round.
  const conditional = steps.findIndex((step) => step.method === "if");
  const shape = steps
    .slice(0, conditional < 0 ? undefined : conditional)
    .filter((_, index) => steps[index - 1]?.method !== "not")
    .reduce((held, step) => validated(held, [step.method, step.args[0]], step.site), UNKNOWN);
  const paths = [args[0], ...itemsOf(args[0])].flatMap((path) => stringOf(path) ?? []);
  return paths.map((path) => ({ parts: PARTS[method] ?? [], path, shape, site }));
}

function fieldsOfSchema(schema: Value | undefined, site: Site): Field[] {
  return entriesOf(schema).map(([path, field]) => {
    const place = optionOf(field, "in");
    const parts = [place, ...itemsOf(place)].flatMap((part) => stringOf(part) ?? []);
    const shape = entriesOf(field)
      .filter(([, how]) => constantOf(how) !== false && !optionOf(how, "negated", "if"))
      .reduce((held, [name, how]) => validated(held, [name, optionOf(how, "options")], site), UNKNOWN);
    return { parts: place ? parts : ALL_PARTS, path, shape, site };
  });
}

/** Notes that a chain has seen the request. False if `chain` is none. */
export function runChain(machine: Machine, chain: Value): boolean {
  const calls = candidatesOf(chain).flatMap((one) => (one.kind === "result" ? [one.call] : []));
  const chains = calls.filter(({ name }) => LIBRARY.test(name));
  const { run } = machine.now;
  fieldsByRun.set(run, [...(fieldsByRun.get(run) ?? []), ...chains.flatMap(fieldsOfChain)]);
  return chains.length > 0;
}

function proveField(machine: Machine, owner: Value, { path, shape, site }: Field): void {
  const step = (value: Value, key: string): Value =>
    key === "*" ? elementOf(machine, value, site) : read(machine, value, key, site);
  proveShape(machine, path.split(".").reduce(step, owner), shape, site);
}

function proveFields(machine: Machine): void {
  for (const field of fieldsByRun.get(machine.now.run) ?? [])
    for (const part of field.parts) proveField(machine, requestPart(machine, part, field.site), field);
}

/** It gives only the fields that passed. */
function matchedData(machine: Machine, { site }: Call): Value {
  const data = openObject(machine.now.run, site);
  for (const { parts, path } of fieldsByRun.get(machine.now.run) ?? []) {
    const [name = ""] = path.split(".");
    define(machine, data, name, read(machine, requestPart(machine, parts[0] ?? "body", site), name, site));
  }
  proveFields(machine);
  return data;
}

/** It also keeps the languages' own models from taking `trim` or `replace` on a chain for a string's. */
const libraryCall: CallModel = (call, machine) => {
  if (!LIBRARY.test(call.name)) return undefined;
  if (call.method === "matchedData" && fieldsByRun.has(machine.now.run)) return matchedData(machine, call);
  if (call.method === "matchedData") return undefined;
  if (call.method === "run" && call.receiver) runChain(machine, call.receiver);
  if (RESULT.exec(call.name)?.[1] === "throw") proveFields(machine);
  return resultOf(machine, call);
};

/** `isEmpty()` held, or `array().length`, alone or compared with zero, came out as zero. */
function showsNoErrors(test: Value, holds: boolean): boolean {
  if (test.kind === "result") return holds && RESULT.exec(test.call.name)?.[1] === "isEmpty";
  const [left, right] = test.kind === "operation" ? test.operands : [];
  if (test.kind !== "operation" || !left) return false;
  if (test.operator === "length") return !holds && RESULT.test(nameOf(left));
  const differs = test.operator === ">" || test.operator === "!=";
  if (!(differs || test.operator === "==") || left.kind !== "operation" || constantOf(right) !== 0) return false;
  return showsNoErrors(left, holds === differs);
}

export const validatorsModel: Model = {
  platform: "host",
  calls: { "*": libraryCall },
  judge(test, holds, machine) {
    if (fieldsByRun.has(machine.now.run) && showsNoErrors(test, holds)) proveFields(machine);
  },
};
