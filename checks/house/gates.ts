import {
  callsTo,
  findFact,
  isNil,
  listFacts,
  type Call,
  type Event,
  type Model,
  type Value,
} from "../../src/analysis/index.js";
import { comesFrom, isCallOf, isOutside } from "./calls.js";

/** Whether an event lies behind a function that must be passed first. */

const MAX_DEPTH = 6;

const factOf = (gate: string): string => `passed ${gate}`;

const isWaitedFor = ({ awaited, targets }: Call): boolean =>
  awaited || !targets.some((target) => target.kind === "function" && target.form.async);

/** Marks the path after each gate. The engine drops the mark where paths join without it, as after a `catch`. */
export function gatesModel(gates: readonly string[]): Model {
  return {
    afterCall(call, machine) {
      for (const gate of gates) if (isCallOf(call, gate) && isWaitedFor(call)) machine.prove({ name: factOf(gate) });
    },
  };
}

function partsOf(value: Value, depth = 0): Value[] {
  const inner =
    value.kind === "choice"
      ? value.options.map((option) => option.value)
      : value.kind === "operation"
        ? value.operands
        : value.kind === "tuple"
          ? value.items
          : value.kind === "member" && depth === 0
            ? [value.object]
            : [];
  return [value, ...(depth < MAX_DEPTH ? inner.flatMap((part) => partsOf(part, depth + 1)) : [])];
}

/** A gate that throws nothing and gives back something refuses by its answer, which must then decide the path. */
function isHeeded(call: Call, event: Event): boolean {
  const { result, targets, run, index } = call;
  const isInside = (later: Event): boolean => callsTo(later).some(({ site }) => site === call.site);
  if (!result || isNil(result) || targets.length === 0) return true;
  if (run.events.slice(index).some((later) => later.kind === "throw" && isInside(later))) return true;
  const answers = new Set([result, ...partsOf(result).filter(({ kind }) => kind === "operation")]);
  return listFacts(event.facts, call.facts).some(
    ({ name, subject }) =>
      (name === "true" || name === "false") && subject && partsOf(subject).some((part) => answers.has(part)),
  );
}

/** Middleware, a dependency or a wrapper decides for itself whether the handler runs. */
function standsBefore(gate: string, event: Event): boolean {
  const steps = event.run.events.slice(0, event.run.handlerFrom ?? 0);
  return (
    callsTo(event).some((call) => comesFrom(call.function, gate)) ||
    steps.some((step) => comesFrom(callsTo(step)[0]?.function, gate)) ||
    listFacts(event.facts).some(({ name, subject }) => name === "behind" && subject && isOutside(subject, gate))
  );
}

/** Why the event is not behind the gate, to follow "it", and the call that fails to hold. Nothing if it is. */
export function gapBefore(event: Event, gate: string): { reason: string; call?: Call } | undefined {
  if (standsBefore(gate, event)) return undefined;
  const calls = event.run.events.filter((each): each is Call => each.kind === "call" && isCallOf(each, gate));
  const earlier = calls.filter(({ index }) => index < event.index);
  const call = earlier.at(-1);
  if (!call) return calls[0] ? { reason: "is called only afterwards", call: calls[0] } : { reason: "is not called" };
  if (findFact(event.facts, factOf(gate)))
    return earlier.some((each) => isHeeded(each, event))
      ? undefined
      : { reason: "gives an answer that is ignored", call };
  if (!isWaitedFor(call) || call.deferral !== event.deferral) return { reason: "is not waited for", call };
  return { reason: call.protection ? "has its refusal caught" : "is called on only some paths", call };
}
