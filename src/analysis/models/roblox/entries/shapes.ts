import { elementOf, keyOf } from "../../../flow/collections.js";
import { read } from "../../../flow/heap.js";
import type { Machine } from "../../../flow/machine.js";
import { candidatesOf, contentsOf, stringOf } from "../../../flow/resolve.js";
import { ANY_ELEMENT, type Value } from "../../../flow/values.js";
import type { Site } from "../../../source-file.js";
import { originOf } from "./origin.js";

const MAX_DEPTH = 6;

/** What a schema guarantees of a value, as the names of the engine's facts. */
export interface Shape {
  readonly facts: readonly string[];
  readonly fields?: ReadonlyMap<string, Shape>;
  readonly element?: Shape;
  readonly key?: Shape;
}

export const ANYTHING: Shape = { facts: [] };
export const TYPED: Shape = { facts: ["typed"] };
export const ONE_OF_A_FEW: Shape = { facts: ["typed", "allow-listed"] };

/** The width of an integer is no limit that the game chose, so it does not count as an upper bound. */
const PRIMITIVES: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^(?:number)?u(?:int)?\d+$/i, ["typed", "number", "integer", "not-nan", "lower-bound"]],
  [/^(?:number)?(?:i|s|int)\d+$/i, ["typed", "number", "integer", "not-nan"]],
  [/^(?:number)?f(?:loat)?\d+$/i, ["typed", "number"]],
  [/^(?:string|characters)/i, ["typed", "string"]],
  [/^(?:bool|nothing|nil|static|enumitem)/i, ONE_OF_A_FEW.facts],
  [/^(?:unknown|any|auto)$/i, []],
];

/** A wire type, by any library's name for it: `u8`, `uint8`, `NumberU8`. */
export function primitiveShape(name: string): Shape {
  return { facts: PRIMITIVES.find(([pattern]) => pattern.test(name))?.[1] ?? TYPED.facts };
}

/** What holds of a value that has one of several shapes. */
export function unionOf(shapes: readonly Shape[]): Shape {
  const open = shapes.filter(({ facts }) => !facts.includes("allow-listed"));
  const [first, ...others] = open;
  if (!first) return ONE_OF_A_FEW;
  if (others.length === 0) return first;
  return { facts: first.facts.filter((fact) => others.every(({ facts }) => facts.includes(fact))) };
}

/** A type that the game builds from a library's parts: `ByteNet.struct({ id = ByteNet.uint8 })`. */
export function shapeOfValue(type: Value | undefined, depth = 0): Shape {
  if (!type || depth > MAX_DEPTH) return ANYTHING;
  const inner = (value: Value | undefined): Shape => shapeOfValue(value, depth + 1);
  const table = candidatesOf(type).find(({ kind }) => kind === "object");
  if (table) {
    const writes = contentsOf(table);
    if (writes[0]?.key === ANY_ELEMENT) return { ...TYPED, element: inner(writes[0].value) };
    return { ...TYPED, fields: new Map(writes.map(({ key, value }) => [stringOf(key) ?? "", inner(value)])) };
  }
  // Packet's types are their own names.
  const spelled = stringOf(type);
  if (spelled) return primitiveShape(spelled);
  const last = originOf(type).steps.at(-1);
  const [first, second] = last?.call?.args ?? [];
  if (last?.name === "struct" || last?.name === "optional") return inner(first);
  if (last?.name === "array") return { ...TYPED, element: inner(first) };
  if (last?.name === "map") return { ...TYPED, key: inner(first), element: inner(second) };
  return last ? primitiveShape(last.name) : ANYTHING;
}

function proveShape(machine: Machine, subject: Value, { facts, fields, element, key }: Shape, site: Site): void {
  for (const name of facts) machine.prove({ name, subject, site });
  for (const [name, field] of fields ?? []) proveShape(machine, read(machine, subject, name, site), field, site);
  if (element) proveShape(machine, elementOf(machine, subject, site), element, site);
  if (key) proveShape(machine, keyOf(machine, subject, site), key, site);
}

export function proveShapes(machine: Machine, inputs: readonly Value[], shapes: readonly Shape[], site: Site): void {
  inputs.forEach((subject, index) => proveShape(machine, subject, shapes[index] ?? ANYTHING, site));
}
