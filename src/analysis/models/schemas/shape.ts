import type { Literal } from "../../../languages/form.js";
import { assume } from "../../flow/branching.js";
import { callValue } from "../../flow/call.js";
import { elementOf, keyOf } from "../../flow/collections.js";
import { proveOf } from "../../flow/guards.js";
import { listOf, read } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import { constantOf } from "../../flow/resolve.js";
import { constant, isInput, pattern as patternOf, type PatternValue, type Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";

/** What a schema demands of a value, whichever library it is written in. */
export interface Shape {
  /** `any` accepts everything by its own words; of `unknown` the analysis cannot tell. */
  readonly type: "any" | "unknown" | "string" | "number" | "boolean" | "choice" | "list" | "record" | "object";
  readonly site?: Site;
  /** What the model is told about it. */
  readonly description?: string;
  /** It is written as JSON Schema, which checks nothing by itself. */
  readonly advertised?: boolean;
  readonly integer?: boolean;
  /** Of a number its size, otherwise its length. Infinite where there is a bound that cannot be worked out. */
  readonly min?: number;
  readonly max?: number;
  /** A choice's values, as far as they are known. */
  readonly values?: readonly Literal[];
  /** The named format, such as `uuid`, that gave it a pattern. */
  readonly format?: string;
  readonly patterns?: readonly PatternValue[];
  readonly fields?: ReadonlyMap<string, Shape>;
  /** An object also lets through the fields that it does not name. */
  readonly passthrough?: boolean;
  readonly element?: Shape;
  readonly key?: Shape;
  /** The program's own functions that must accept the value. */
  readonly checks?: readonly Check[];
}

export interface Check {
  readonly callback: Value;
  /** How it refuses a value. */
  readonly refuses: "falsy" | "throw";
}

export const UNKNOWN: Shape = { type: "unknown" };
/** Schemas can refer to themselves. */
export const MAX_SCHEMA_DEPTH = 40;

const HEX = "^[0-9a-fA-F][0-9a-fA-F-]*$";
const TIME = "^[0-9][0-9TZ:.+-]*$";
const ALPHANUMERIC = "^[0-9A-Za-z]+$";
const ADDRESS = "^[0-9a-fA-F:.]+$";
/** The characters that each named format can hold. */
const FORMATS = new Map(
  Object.entries({
    [HEX]: "uuid uuid4 uuidv4 uuidv7 guid hex hexadecimal",
    [TIME]: "date time datetime date-time isodate isodatetime isotimestamp",
    [ALPHANUMERIC]: "cuid cuid2 ulid alphanum alphanumeric",
    [ADDRESS]: "ip ipv4 ipv6 ipv4address ipv6address ipvanyaddress",
    // A URL cannot start with a dash, but can hold anything after its scheme.
    "^[A-Za-z][\\s\\S]*$": "url httpurl anyurl anyhttpurl",
    "^[0-9]+$": "digits",
    "^-?[0-9.]+$": "numeric integer",
    "^[A-Za-z]*$": "alpha",
    "^[A-Za-z0-9+/=]*$": "base64",
    "^[A-Za-z0-9_'+.-]+@[A-Za-z0-9.-]+$": "email emailstr",
  }).flatMap(([source, names]) => names.split(" ").map((name) => [name, source] as const)),
);

export function withPattern(shape: Shape, pattern: PatternValue | string | undefined, site?: Site): Shape {
  if (pattern === undefined) return shape;
  const value = typeof pattern === "string" ? patternOf(pattern, "", site) : pattern;
  return { ...shape, patterns: [...(shape.patterns ?? []), value] };
}

/** `shape` held to a named format, or nothing if that format does not limit its characters. */
export function withFormat(shape: Shape, format: string, site?: Site): Shape | undefined {
  const source = FORMATS.get(format.toLowerCase());
  return source === undefined ? undefined : withPattern({ ...shape, type: "string", format }, source, site);
}

export function withCheck(shape: Shape, check: Check): Shape {
  return { ...shape, checks: [...(shape.checks ?? []), check] };
}

export function choiceOf(values: readonly (Literal | undefined)[], site?: Site): Shape {
  const known = values.filter((value) => value !== undefined);
  return { type: "choice", site, values: known.length > 0 && known.length === values.length ? known : undefined };
}

export function choiceAmong(values: readonly Value[], site?: Site): Shape {
  return choiceOf(
    values.map((value) => constantOf(value)),
    site,
  );
}

export function keeping(shape: Shape, keep: (name: string) => boolean): Shape {
  return { ...shape, fields: new Map([...(shape.fields ?? [])].filter(([name]) => keep(name))) };
}

/** What a value is when it has each of several shapes. */
export function allOf(shapes: readonly Shape[]): Shape {
  const known = shapes.filter(({ type }) => type !== "unknown");
  const [first = UNKNOWN, second] = known;
  if (!second) return first;
  if (first.type === "object") return { ...first, fields: new Map(known.flatMap(({ fields }) => [...(fields ?? [])])) };
  return known.find(isFixed) ?? { ...first, patterns: known.flatMap(({ patterns }) => patterns ?? []) };
}

const isFixed = ({ type }: Shape): boolean => type === "choice" || type === "boolean";

function commonFields(options: readonly Shape[]): Map<string, Shape> {
  const names = new Set(options.flatMap(({ fields }) => [...(fields?.keys() ?? [])]));
  return new Map([...names].map((name) => [name, unionOf(options.flatMap(({ fields }) => fields?.get(name) ?? []))]));
}

/** What all of several shapes demand. Beside an open type, a few fixed values change nothing. */
export function unionOf(options: readonly Shape[], site?: Site): Shape {
  if (options.length === 0) return UNKNOWN;
  const open = options.filter((option) => !isFixed(option));
  const [first, second] = open;
  if (options.length === 1) return options[0] as Shape;
  if (!first)
    return choiceOf(
      options.flatMap(({ values }): readonly (Literal | undefined)[] => values ?? [undefined]),
      site,
    );
  if (!second) return first;
  if (open.some(({ type }) => type === "any")) return { type: "any", site };
  if (open.every(({ type }) => type === "object")) return { type: "object", site, fields: commonFields(open) };
  return open.every(({ type }) => type === first.type) ? { type: first.type, site } : UNKNOWN;
}

function factsOf({ type, integer, min, max, passthrough }: Shape): string[] {
  if (type === "any" || type === "unknown") return [];
  if (type === "choice" || type === "boolean") return ["typed", "allow-listed"];
  const facts = type === "number" ? ["typed", "number", "not-nan"] : ["typed"];
  if (type === "string") facts.push("string");
  if (type === "object" && !passthrough) facts.push("closed");
  if (integer) facts.push("integer");
  if (min !== undefined && type === "number") facts.push("lower-bound");
  if (max !== undefined) facts.push(type === "number" ? "upper-bound" : "length-bound");
  return facts;
}

function runCheck(machine: Machine, subject: Value, { callback, refuses }: Check, site: Site): void {
  const { now } = machine;
  const { facts, live } = now;
  const outcome = callValue(machine, callback, { args: [subject] }, site);
  const passes = now.live && (refuses === "throw" || assume(machine, outcome, true, site));
  // A check that seems to refuse everything was misunderstood, and must not hide the handler.
  if (!passes) Object.assign(now, { facts, live });
}

/** Proves, on the current path, all that follows from `subject` having passed a schema. */
export function proveShape(machine: Machine, subject: Value, shape: Shape, fallbackSite: Site): void {
  if (!isInput(subject)) return;
  const site = shape.site ?? fallbackSite;
  const values = shape.values?.map((value) => constant(value, site));
  for (const name of factsOf(shape))
    proveOf(machine, subject, {
      name,
      site,
      other: values && name === "allow-listed" ? listOf(machine, values, site) : undefined,
    });
  for (const other of shape.patterns ?? []) proveOf(machine, subject, { name: "matches", other, site });
  for (const [name, field] of shape.fields ?? []) proveShape(machine, read(machine, subject, name, site), field, site);
  if (shape.element) proveShape(machine, elementOf(machine, subject, site), shape.element, site);
  if (shape.key) proveShape(machine, keyOf(machine, subject, site), shape.key, site);
  for (const check of shape.checks ?? []) runCheck(machine, subject, check, site);
}

/** A shape and all those inside it, each with its dotted path. The outermost has an empty one. */
export function shapesIn(shape: Shape, path = ""): [string, Shape][] {
  const fields = [...(shape.fields ?? [])].flatMap(([name, field]) => shapesIn(field, path ? `${path}.${name}` : name));
  return [[path, shape], ...fields, ...(shape.element ? shapesIn(shape.element, `${path}[]`) : [])];
}
