import { sameSite, type Site } from "../source-file.js";
import type { Machine } from "./machine.js";
import { candidatesOf, constantOf, contentsOf } from "./resolve.js";
import type { Entry } from "./run.js";
import { CHOSEN, constant, isInput, NIL, type ObjectValue, type Value } from "./values.js";

/**
 * A game's remote often serves a table of handlers, of which the client's word picks one. It is run once for each row,
 * so that a handler is seen with its own row's guards and options, and with nothing that the others do.
 */

const MAX_ROWS = 300;
const MAX_PICKS = 3;
const MAX_WALK = 64;

/** Abandons a run, which these replace. */
export class Split extends Error {
  constructor(readonly entries: readonly Entry[]) {
    super();
  }
}

function keysOf(table: ObjectValue): Value[] | undefined {
  const keys = table.provided?.map((name) => constant(name)) ?? contentsOf(table).map(({ key }) => key);
  const literals = new Set(keys.map((key) => constantOf(key)));
  // A lone function has no options of its own, and no others to be told from.
  const fewest = contentsOf(table).some(({ value }) => value.kind === "function") ? 2 : 1;
  const areKnown = !literals.has(undefined) && literals.size >= fewest && literals.size <= MAX_ROWS;
  return areKnown && table.bases.length === 0 ? [...literals].map((key) => constant(key ?? null)) : undefined;
}

/** Called before a function is run. It throws if the client picked that function from a table. */
export function splitOn(machine: Machine, callee: Value): void {
  const { run } = machine.now;
  const { entry, handler } = run;
  const picks = entry?.picks ?? [];
  if (machine.platform !== "roblox" || !entry || !handler || !(callee.marks & CHOSEN) || picks.length >= MAX_PICKS)
    return;
  let steps = 0;
  const walk = (value: Value): void => {
    if (steps++ > MAX_WALK) return;
    if (value.kind === "choice") for (const option of value.options) walk(option.value);
    if (value.kind !== "member") return;
    walk(value.object);
    const { site } = value;
    const [table, ...others] = isInput(value.key) ? candidatesOf(value.object) : [];
    if (!site || table?.kind !== "object" || table.run === run || others.length > 0) return;
    const keys = picks.some((pick) => pick.table === table) ? undefined : keysOf(table);
    if (!keys) return;
    const entryFor = (key: Value | undefined, at: number): Entry => ({
      ...entry,
      handler,
      variant: `${entry.variant ?? ""} ${handler.id} ${at}`,
      picks: [...picks, { table, site, key }],
    });
    throw new Split([...keys, undefined].map(entryFor));
  };
  walk(callee);
}

/** While a queue's reader is run for one request, the entry that the request put in. */
export const queued = (): Map<Value, Value> => new Map();
/** The lists that only carry requests to their readers, and are no state. */
export const queues = (): Set<Value> => new Set();

export function queuedIn(machine: Machine, list: Value): Value | undefined {
  const entries = machine.stateOf(queued);
  return entries.size > 0 ? [list, ...candidatesOf(list)].map((one) => entries.get(one)).find(Boolean) : undefined;
}

const holdsRows = (table: ObjectValue): boolean =>
  contentsOf(table).every(({ value }) => value.kind === "function" || (value.kind === "object" && value.lasting));

const rowOf = (table: ObjectValue, key: Value): Value => {
  const name = String(constantOf(key));
  return (
    table.provide?.(name) ?? contentsOf(table).findLast((row) => String(constantOf(row.key)) === name)?.value ?? NIL
  );
};

/** What `owner[key]` is in a run that is for one row. Nothing where that changes nothing. */
export function pickedMember(machine: Machine, owner: Value, key: Value, site: Site): Value | undefined {
  const { run } = machine.now;
  const picks = run.entry?.picks;
  if (!picks) return undefined;
  const made = (run.picked ??= []);
  if (key.kind === "constant") {
    const isRow = owner.kind === "object" && !owner.open && !owner.provide && made.some(({ row }) => row === owner);
    return isRow && !owner.cells?.get(String(key.value))?.writes ? NIL : undefined;
  }
  if (!isInput(key)) return undefined;
  const tables = candidatesOf(owner);
  const pick = picks.find(({ table }) => tables.includes(table));
  if (!pick) {
    // A second table under the same word, as of validators, has the same row.
    const [table] = tables;
    const name = made.find(({ word }) => word === key)?.pick.key;
    const holdsCode = table?.kind === "object" && table.run !== run && keysOf(table) && holdsRows(table);
    return name && holdsCode && tables.length === 1 ? rowOf(table, name) : undefined;
  }
  const known = made.find((one) => one.pick === pick);
  if (known ? known.word !== key : !sameSite(site, pick.site)) return undefined;
  const row = pick.key ? rowOf(pick.table, pick.key) : NIL;
  if (!known) made.push({ pick, word: key, row, from: run.events.length });
  if (pick.key) machine.prove({ name: "allow-listed", subject: key, other: owner, site, deep: true });
  return row;
}
