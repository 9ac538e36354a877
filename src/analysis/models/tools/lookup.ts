import { assume } from "../../flow/branching.js";
import { elementOf } from "../../flow/collections.js";
import { operate } from "../../flow/derive.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { candidatesOf, contentsOf, functionsOf, holdsFunction, stringOf } from "../../flow/resolve.js";
import type { Call, Run } from "../../flow/run.js";
import { NIL, type Value } from "../../flow/values.js";
import { callBack } from "../call-rows.js";
import { dispatchOf } from "./dispatch.js";

/**
 * A low-level handler that looks for the requested tool in a list or a map is run again for each row. In one run, every row's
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

/** The names that a lookup has ruled out for the rest of a run. */
const ruledOut = new WeakMap<Run, (name: string) => boolean>();

const pickOf = ({ entry }: Run): Pick | undefined => entry?.details?.pick as Pick | undefined;

/** Whether a run repeats its handler for one row. */
export const isForOneRow = (run: Run): boolean => pickOf(run) !== undefined;

/** A list's or a map's rows. */
interface Lookup<Row> {
  readonly rows: readonly Row[];
  /** The test that the row is the requested one. */
  readonly test: (row: Row) => Value;
  readonly valueOf: (row: Row) => Value;
}

/** The text that a test compares the requested name with. */
function nameIn(test: Value, requested: Value): string | undefined {
  if (test.kind !== "operation" || test.operator !== "==" || !test.operands.includes(requested)) return undefined;
  return stringOf(test.operands.find((operand) => operand !== requested));
}

function lookUp<Row>(machine: Machine, { run, site }: Call, requested: Value, lookup: Lookup<Row>): Value | undefined {
  const { rows, test, valueOf } = lookup;
  const [{ entry }, pick] = [run, pickOf(run)];
  if (!entry || !rows.some((row) => holdsFunction(valueOf(row)))) return undefined;
  if (pick) {
    if (pick.search !== site.start) return pick.missed.includes(site.start) ? NIL : undefined;
    const row = rows[pick.row];
    if (!row) return undefined;
    const found = test(row);
    assume(machine, found, true, site);
    ruledOut.set(run, (name) => name !== nameIn(found, requested));
    return valueOf(row);
  }
  const names = rows.map((row) => nameIn(test(row), requested));
  if (names.includes(undefined)) return undefined;
  ruledOut.set(run, (name) => names.includes(name));
  const missed = missedByRun.get(run) ?? [];
  missedByRun.set(run, [...missed, site.start]);
  for (const row of rows.keys()) {
    const details = { ...entry.details, pick: { search: site.start, row, missed } satisfies Pick };
    machine.addEntry({ ...entry, variant: `${site.start} ${row}`, details });
  }
  // This run goes on as the one that found nothing.
  return NIL;
}

const find: CallModel = (call, machine) => {
  const { receiver, args, site, run } = call;
  const requested = dispatchOf(run)?.name;
  if (!requested || receiver?.marks !== 0 || !args[0] || functionsOf(args[0]).length !== 1) return undefined;
  return lookUp(machine, call, requested, {
    rows: candidatesOf(elementOf(machine, receiver, site)),
    test: (row) => callBack(machine, call, args[0], [row]),
    valueOf: (row) => row,
  });
};

const get: CallModel = (call, machine) => {
  const { receiver, args, site, run } = call;
  const requested = dispatchOf(run)?.name;
  if (!requested || !receiver || args.length !== 1 || args[0] !== requested) return undefined;
  return lookUp(machine, call, requested, {
    rows: candidatesOf(receiver).flatMap(contentsOf),
    test: ({ key }) => operate(machine, "==", [requested, key], site),
    valueOf: ({ value }) => value,
  });
};

export const lookupModel: Model = {
  platform: "host",
  calls: { find, get },
  // A `switch` after the lookup has only the cases that agree with it.
  judge(test, holds, { now }) {
    const isRuledOut = holds ? ruledOut.get(now.run) : undefined;
    const requested = isRuledOut && dispatchOf(now.run)?.name;
    const name = requested && nameIn(test, requested);
    if (name !== undefined && isRuledOut?.(name)) now.live = false;
  },
};
