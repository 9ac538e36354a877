import { assume } from "../../../src/analysis/flow/branching.js";
import { elementOf, holdsFunction } from "../../../src/analysis/flow/collections.js";
import type { Machine } from "../../../src/analysis/flow/machine.js";
import type { CallModel, Model } from "../../../src/analysis/flow/model.js";
import { candidatesOf, functionsOf, stringOf } from "../../../src/analysis/flow/resolve.js";
import type { Call, Run } from "../../../src/analysis/flow/run.js";
import { NIL, type Value } from "../../../src/analysis/flow/values.js";
import { callBack } from "../../../src/analysis/library/rows.js";
import { dispatchOf } from "./dispatch.js";

/**
 * A low-level handler that searches a list for the requested tool is run again for each row. In one run, every row's
 * schema would meet every row's function, and no row would have a name.
 */

interface Pick {
  /** Where the search starts in its file. */
  readonly search: number;
  readonly row: number;
  /** The searches that came first, and found nothing. */
  readonly missed: readonly number[];
}

const missedByRun = new WeakMap<Run, readonly number[]>();

const pickOf = ({ entry }: Run): Pick | undefined => entry?.details?.pick as Pick | undefined;

/** Whether a run repeats its handler for one row. */
export const isForOneRow = (run: Run): boolean => pickOf(run) !== undefined;

/** The text that a test compares the requested name with. */
function nameIn(test: Value, requested: Value): string | undefined {
  if (test.kind !== "operation" || test.operator !== "==" || !test.operands.includes(requested)) return undefined;
  return stringOf(test.operands.find((operand) => operand !== requested));
}

function split(machine: Machine, call: Call, rows: readonly Value[], requested: Value): Value | undefined {
  const { entry } = call.run;
  const names: string[] = [];
  for (const row of rows) {
    const name = nameIn(callBack(machine, call, call.args[0], [row]), requested);
    if (name === undefined) return undefined;
    names.push(name);
  }
  const missed = missedByRun.get(call.run) ?? [];
  missedByRun.set(call.run, [...missed, call.site.start]);
  for (const [row, name] of names.entries()) {
    const pick: Pick = { search: call.site.start, row, missed };
    if (entry) machine.addEntry({ ...entry, variant: `${name} ${row}`, details: { ...entry.details, pick } });
  }
  // This run goes on as the one that found nothing.
  return NIL;
}

const find: CallModel = (call, machine) => {
  const { receiver, args, site, run } = call;
  const [dispatch, pick] = [dispatchOf(run), pickOf(run)];
  if (!dispatch || receiver?.marks !== 0 || !args[0] || functionsOf(args[0]).length !== 1) return undefined;
  if (pick && pick.search !== site.start) return pick.missed.includes(site.start) ? NIL : undefined;
  const rows = candidatesOf(elementOf(machine, receiver, site));
  if (!rows.some((row) => holdsFunction(row))) return undefined;
  if (!pick) return split(machine, call, rows, dispatch.name);
  const row = rows[pick.row];
  if (row) assume(machine, callBack(machine, call, args[0], [row]), true, site);
  return row;
};

export const lookupModel: Model = { platform: "host", calls: { find } };
