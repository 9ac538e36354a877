import type { Site } from "../source-file.js";
import { define, isFresh, isNothing, memberOf, read, stableChoice } from "./heap.js";
import type { Machine } from "./machine.js";
import { candidatesOf, contentsOf, holdsFunction, MAX_UNROLLED } from "./resolve.js";
import {
  ANY_ELEMENT,
  ANY_KEY,
  cellOf,
  choice,
  constant,
  external,
  isNil,
  NIL,
  widthOf,
  withValue,
  type ObjectValue,
  type Option,
  type Value,
  type Write,
} from "./values.js";

const MAX_ACTIONS = 4;
const MAX_SPREAD_CHOICE = 24;

function partOf(machine: Machine, collection: Value, part: Value, site: Site): Value {
  const pick = (write: Write): Option => {
    if (part === ANY_ELEMENT) return write;
    return withValue(write, write.key === ANY_ELEMENT ? external("?index") : write.key);
  };
  let options: Option[] = [];
  if (collection.kind === "tuple") options = collection.items.map((value) => ({ value }));
  else if (collection.kind === "choice" && collection.size <= MAX_SPREAD_CHOICE) {
    options = collection.options
      .filter((option) => (machine.platform === "roblox" ? !isNothing(option, machine) : !isNil(option.value)))
      .map((option) => withValue(option, partOf(machine, option.value, part, site)));
  } else if (isFresh(machine, collection)) {
    const spread = collection.bases
      .filter(({ kind }) => kind !== "object")
      .map((base) => ({ value: partOf(machine, base, part, site) }));
    options = [
      ...contentsOf(collection)
        .filter(({ value }) => !isNil(value))
        .map(pick),
      ...spread,
    ];
  }
  return options.length > 0
    ? stableChoice(cellOf(collection, `=${part.id}`), options, site)
    : memberOf(machine, collection, part, site);
}

/** Any element of a collection. It is the same value each time, so a loop that checks it checks them all. */
export function elementOf(machine: Machine, collection: Value, site: Site): Value {
  return partOf(machine, collection, ANY_ELEMENT, site);
}

export function keyOf(machine: Machine, collection: Value, site: Site): Value {
  return partOf(machine, collection, ANY_KEY, site);
}

function membersOf(table: ObjectValue): readonly { key: Value; value: Value }[] {
  return (
    table.provided?.map((name) => ({ key: constant(name), value: table.provide?.(name) ?? NIL })) ?? contentsOf(table)
  );
}

/**
 * The rounds of a loop over `collection`: one that stands for all or, while loading a table of handlers, one for each,
 * which keeps every name with its own schema and function.
 */
export function roundsOf(machine: Machine, collection: Value, site: Site): { key: Value; value: Value }[] {
  // A game's few actions that are passed together, as to a store, each keep their own fields.
  const items = machine.platform === "roblox" && isFresh(machine, collection) ? contentsOf(collection) : [];
  const few = items.flatMap(({ value }) =>
    value.kind === "choice" && value.size <= MAX_ACTIONS ? value.options.map((option) => option.value) : [value],
  );
  if (
    few.length > 1 &&
    few.length <= MAX_ACTIONS &&
    items.every(({ key }) => key === ANY_ELEMENT) &&
    few.every((value) => isFresh(machine, value))
  )
    return few.map((value) => ({ key: external("?index"), value }));
  const [table, ...others] =
    machine.now.run.kind === "entry" ? [] : candidatesOf(collection).filter((value) => !isNil(value));
  // A game's loader goes through the members of each module of a folder.
  const tables = machine.platform === "roblox" || others.length === 0 ? [table, ...others] : [];
  const writes = tables.every((one) => one?.kind === "object") ? tables.flatMap(membersOf) : [];
  if (writes.length <= MAX_UNROLLED && writes.some(({ value }) => holdsFunction(value))) {
    return writes.map(({ key, value }) => ({ key: key === ANY_ELEMENT ? external("?index") : key, value }));
  }
  return [{ key: keyOf(machine, collection, site), value: elementOf(machine, collection, site) }];
}

/** Adds the items of `source` to a list that is being built, in order where that is known. */
export function spreadItems(machine: Machine, list: ObjectValue, source: Value, site: Site): void {
  if (source.kind === "tuple") for (const item of source.items) define(machine, list, ANY_ELEMENT, item);
  else if (source.kind === "object" && source.items.length > 0) {
    for (const item of source.items.filter(({ run, lasts }) => lasts || run === machine.now.run)) {
      const copy = { ...item, run: machine.now.run, lasts: true };
      list.items.push(copy);
      (list.lasting ??= []).push(copy);
      list.marks |= item.value.marks;
    }
  } else if (!isFresh(machine, source) || source.cells)
    define(machine, list, ANY_ELEMENT, elementOf(machine, source, site), true);
}

/** Copies the members of `source` into an object that is being built. */
export function spreadFields(machine: Machine, target: ObjectValue, source: Value, site: Site): void {
  if (source.kind === "constant") return;
  if (source.kind === "object" && !source.provide) {
    if (source.bases.some(({ kind }) => kind !== "object"))
      for (const write of contentsOf(target)) write.initial = false;
    for (const { key } of [...contentsOf(source)])
      if (key !== ANY_ELEMENT) define(machine, target, key, read(machine, source, key, site));
    target.bases.unshift(...source.bases);
    target.open ||= source.open || !isFresh(machine, source);
  } else {
    // What is already there may be overwritten.
    for (const write of contentsOf(target)) write.initial = false;
    target.bases.unshift(source);
  }
  target.marks |= source.marks;
}

/** The value at `index` among the several that a Luau call returned. */
export function nthOf(machine: Machine, values: Value, index: number, site: Site): Value {
  if (values.kind === "tuple") return values.items[index] ?? NIL;
  if (index === 0 && widthOf(values) === 1) return values;
  if (values.kind === "choice" && values.size <= MAX_UNROLLED) {
    return choice(
      values.options.map((option) => withValue(option, nthOf(machine, option.value, index, site))),
      site,
    );
  }
  return values.kind === "result" || values.kind === "choice"
    ? memberOf(machine, values, constant(index + 1), site)
    : NIL;
}

/** The value that a filtered list's entries were all found to differ from: what the filter takes out. */
export function filteredOut({ value, facts }: Option): Value | undefined {
  const [kept] = value.kind === "choice" && !facts ? value.options : [{ value, facts }];
  for (let node = kept?.facts, left = MAX_ACTIONS * 2; node && left > 0; node = node.rest, left--) {
    const { name, subject } = node.fact;
    const sides =
      subject?.kind === "operation" && subject.operator === { true: "!=", false: "==" }[name] ? subject.operands : [];
    const isEntry = (side: Value): boolean =>
      side === kept?.value || (side.kind === "member" && side.object === kept?.value);
    if (sides.some(isEntry)) return sides.find((side) => !isEntry(side));
  }
  return undefined;
}
