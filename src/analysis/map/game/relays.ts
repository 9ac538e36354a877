import type { Severity } from "../../../settings/settings.js";
import { carriesOperands } from "../../flow/derive.js";
import type { Flow } from "../../flow/flows.js";
import { contentsOf } from "../../flow/resolve.js";
import type { Run } from "../../flow/run.js";
import { conditionsOf, termsOf } from "../../flow/terms.js";
import type { Value } from "../../flow/values.js";
import { isForStaff } from "./causes.js";
import { clientFlows, isQuantity, missingFrom, subjectOf, type NumberFact } from "./client-values.js";
import type { Change, GameEntry } from "./entry.js";
import { exposuresIn, isAmount, numberNeeds, severityOfAmount, type Need } from "./exposures.js";
import { gameOf } from "./game.js";
import type { Move } from "./moves.js";
import { childOf, placeOf, slotOf, type Slot } from "./slots.js";

/** A client's number stays untrusted where other code finds it. */

const MAX_NESTING = 2;
const MAX_OPTIONS = 16;

export interface Relay {
  readonly deposit: Change;
  readonly flow: Flow;
  readonly use: Move;
  readonly missing: readonly Need[];
  readonly severity: Severity;
}

/** A value at its slot, and each field of a new record at its own. */
function contentsAt(slot: Slot, value: Value, entry: GameEntry, depth = 0): [Slot, Value][] {
  if (value.kind !== "object") return [[slot, value]];
  const fields = value.run === entry.run && depth <= MAX_NESTING ? contentsOf(value) : [];
  return fields.flatMap((field) =>
    contentsAt(childOf(slot, entry.moves.terms.stepOf(field.key)), field.value, entry, depth + 1),
  );
}

/** The state that an amount is computed from by arithmetic alone. Clamping it on the way counts as checking it. */
function factorsOf(amount: Value): Value[] {
  const terms = new Set([amount]);
  for (const term of terms) {
    if (term.kind === "choice" && term.size <= MAX_OPTIONS) for (const option of term.options) terms.add(option.value);
    else if (term.kind === "operation" && carriesOperands(term.operator))
      for (const operand of term.operands) terms.add(operand);
    else if (term.kind === "result" && /^(?:floor|ceil|round|tonumber)$/.test(term.call.method))
      for (const arg of term.call.args) terms.add(arg);
  }
  return [...terms].filter(({ kind }) => kind === "member");
}

/** What the comparisons on the reader's own path prove of what it read. */
function provedByReader({ event }: Move, factor: Value): NumberFact[] {
  return conditionsOf(event.facts).flatMap(({ subject, holds }): NumberFact[] => {
    if (subject.kind !== "operation") return [];
    const sides = subject.operands.map((operand) => termsOf(operand).includes(factor));
    if (subject.operator === (holds ? "==" : "!=") && sides.every(Boolean)) return ["not-nan"];
    if (!/^[<>]/.test(subject.operator) || !sides.includes(true)) return [];
    const isLesser = (subject.operator.startsWith("<") === holds) === sides[0];
    return [isLesser ? "upper-bound" : "lower-bound", ...(holds ? (["not-nan"] as const) : [])];
  });
}

export function relaysIn(runs: readonly Run[], entries: readonly GameEntry[]): Relay[] {
  const reads = new Map<string, { use: Move; factor: Value }[]>();
  for (const run of entries.length > 0 ? runs : []) {
    const { state, movesIn, readingOf } = gameOf(run);
    for (const use of movesIn(run)) {
      if (use.slot.medium === "made" || !isAmount(use, state) || /^(?:session|movement)$/.test(state.stakeOf(use.slot)))
        continue;
      for (const factor of factorsOf(readingOf(run).amountOf(use))) {
        const slot = slotOf(readingOf(run).terms.of(factor));
        if (slot)
          reads.set(placeOf(slot), [...(reads.get(placeOf(slot)) ?? []), { use, factor }].slice(0, MAX_OPTIONS));
      }
    }
  }
  return entries.flatMap((entry) => {
    const { state, changes } = entry;
    const isReported = (flow: Flow): boolean =>
      exposuresIn(entry).some(
        (known) => /^(?:high|critical)$/.test(known.severity) && subjectOf(known.flow) === subjectOf(flow),
      );
    const deposits = changes.filter(
      ({ act, slot }) => (act === "set" || act === "insert") && state.stakeOf(slot) !== "movement",
    );
    return deposits.flatMap((deposit) =>
      contentsAt(deposit.slot, deposit.stored, entry).flatMap(([slot, stored]) => {
        const uses = reads.get(placeOf(slot)) ?? [];
        const flows =
          uses.length > 0 ? clientFlows(stored, deposit.event).filter((flow) => flow.proven && isQuantity(flow)) : [];
        return flows
          .filter((flow) => !isForStaff(deposit, entry) && !isReported(flow))
          .flatMap((flow) =>
            uses.flatMap(({ use, factor }) => {
              const proved = provedByReader(use, factor);
              const missing = missingFrom(flow, numberNeeds(use, state)).filter((need) => !proved.includes(need));
              return missing.length > 0
                ? [{ deposit, flow, use, missing, severity: severityOfAmount(use, missing, state) }]
                : [];
            }),
          );
      }),
    );
  });
}
