import type { Analysis } from "../../analyse.js";
import { contentsOf, stringOf } from "../../flow/resolve.js";
import type { Store } from "../../flow/run.js";
import { ANY_ELEMENT, type ObjectValue, type Value } from "../../flow/values.js";
import { memoized } from "../../memoized.js";
import { ANY } from "./slots.js";

/** Tells the tables that a game changes as it runs, its state, from those that it only reads, its catalogues. */

/** A table that a game only reads: its items, prices or rewards. */
export interface Catalogue {
  readonly keys: readonly string[];
  /** The fields of its rows that hold a number. */
  readonly numbers: readonly string[];
}

const DECLARED = /([A-Za-z_]\w*)["'\]]*\s*(?::[^=\n]*=|[=:])\s*(?:(?:setmetatable|table\.freeze)\()?$/;
const SEVERAL = /^\s*local \w+,/;
const MAX_DECLARATION = 160;
const MAX_DEPTH = 16;
const MAX_ROWS = 200;

/** `Farmers:loaded`: the same on both sides of a change, and for every instance of a class. */
export const nameOfTable = memoized(({ site, label }: ObjectValue): string => {
  if (!site) return label ?? "";
  const script = site.file.path.replace(/(?:\/(?:init|index))?\.[^/]*$/, "").replace(/.*\//, "");
  const before = site.file.text.slice(Math.max(0, site.start - MAX_DECLARATION), site.start);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const declared = SEVERAL.test(line) ? undefined : DECLARED.exec(line)?.[1];
  return `${script}:${declared ?? label ?? script}`;
});

const catalogueOf = memoized((table: ObjectValue): Catalogue => {
  const rows = contentsOf(table).slice(0, MAX_ROWS);
  const fields = rows.flatMap(({ value }) => (value.kind === "object" ? contentsOf(value) : []));
  const numbers = fields.filter(({ value }) => value.kind === "constant" && typeof value.value === "number");
  return {
    keys: rows.flatMap(({ key, value }) => stringOf(key === ANY_ELEMENT ? value : key) ?? []),
    numbers: [...new Set(numbers.flatMap(({ key }) => stringOf(key) ?? []))],
  };
});

/** The table that a store goes into, and the first key below it. */
function targetsOf(object: Value, key: Value, depth = 0): [ObjectValue, Value][] {
  if (object.kind === "object") return [[object, key]];
  if (depth > MAX_DEPTH) return [];
  if (object.kind === "member") return targetsOf(object.object, object.key, depth + 1);
  const options = object.kind === "choice" && object.size <= MAX_DEPTH ? object.options : [];
  return options.flatMap(({ value }) => targetsOf(value, key, depth + 2));
}

export class Tables {
  /** The tables that were looked up by a key that varies, by their terms' keys. */
  private readonly catalogues = new Map<string, Catalogue>();
  private readonly written = new Map<string, Set<string>>();

  constructor({ runs }: Analysis) {
    for (const { kind, events } of runs)
      for (const event of kind === "module" ? [] : events) if (event.kind === "store") this.note(event);
  }

  private note({ object, key, run }: Store): void {
    for (const [table, first] of targetsOf(object, key)) {
      if (table.run === run) continue;
      const name = nameOfTable(table);
      this.written.set(name, (this.written.get(name) ?? new Set<string>()).add(stringOf(first) ?? ANY));
    }
  }

  catalogue(key: string): Catalogue | undefined {
    return this.catalogues.get(key);
  }

  noteLookUp(key: string, table: ObjectValue): void {
    this.catalogues.set(key, catalogueOf(table));
  }

  /** Whether what a table holds under a name, or under a key that varies, changes as the game runs. */
  isState(table: ObjectValue, name: string | undefined): boolean {
    const keys = this.written.get(nameOfTable(table));
    if (keys) return name === undefined || keys.has(name) || keys.has(ANY);
    return contentsOf(table).length === 0 && !table.provide;
  }
}
