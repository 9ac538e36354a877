import { constantOf, contentsOf } from "../../flow/resolve.js";
import { ANY_ELEMENT, type Value } from "../../flow/values.js";
import type { Term } from "../terms.js";
import { lookUpsIn } from "./slots.js";
import type { Tables } from "./tables.js";

/** Works a term out from the game's catalogues, for one of their rows at a time. */

const MAX_ROWS = 60;
const MAX_DEPTH = 12;

const OPERATIONS: Readonly<Partial<Record<string, (...parts: number[]) => number>>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "**": (a, b) => a ** b,
  pow: (a, b) => a ** b,
  floor: Math.floor,
  ceil: Math.ceil,
  round: Math.round,
  min: Math.min,
  max: Math.max,
  either: Math.max,
  random: (...bounds) => Math.max(1, ...bounds),
  NextInteger: Math.max,
};

/** The rows of a table by their keys, and those of a list by their places. */
const entriesOf = (table: Value): [string, Value][] =>
  contentsOf(table).map(({ key, value }, at) => [String(key === ANY_ELEMENT ? at + 1 : constantOf(key)), value]);

function valueOf(term: Term, row: string, tables: Tables): Value | undefined {
  if (term.kind !== "derived" || term.by !== "at") return tables.behind.get(term);
  const [table, key] = term.parts as [Term, Term];
  const entries = entriesOf(valueOf(table, row, tables) ?? ANY_ELEMENT);
  const name = key.kind === "constant" ? String(key.value) : row;
  // Below a row, a key that varies is a bundle's or a list's.
  const isNested = key.kind !== "constant" && table.kind === "derived";
  return (isNested ? entries[0] : entries.find(([each]) => each === name))?.[1];
}

/** `unknown` gives each number that the client sends or the game stores. */
export function amountOf(
  term: Term,
  row: string,
  tables: Tables,
  unknown: (term: Term) => number = () => NaN,
  depth = 0,
): number {
  if (term.kind === "constant") return typeof term.value === "number" ? term.value : NaN;
  if (term.kind === "input" || term.kind === "stored") return unknown(term);
  if (term.kind !== "derived" || depth > MAX_DEPTH) return NaN;
  if (term.by === "at") return Number(constantOf(valueOf(term, row, tables)) ?? NaN);
  return OPERATIONS[term.by]?.(...term.parts.map((part) => amountOf(part, row, tables, unknown, depth + 1))) ?? NaN;
}

/** The rows that a term can be about. */
export function rowsOf(term: Term, tables: Tables): string[] {
  const rows = lookUpsIn(term).flatMap(({ owner }) => entriesOf(tables.behind.get(owner) ?? ANY_ELEMENT));
  return rows.length > 0 ? [...new Set(rows.map(([key]) => key))].slice(0, MAX_ROWS) : [""];
}

/** The most that a term can be. Nothing if that is not known. */
export function mostOf(term: Term, tables: Tables, unknown = NaN): number | undefined {
  const amounts = rowsOf(term, tables).map((row) => amountOf(term, row, tables, () => unknown));
  return amounts.every(Number.isNaN) ? undefined : Math.max(...amounts.filter((amount) => !Number.isNaN(amount)));
}
