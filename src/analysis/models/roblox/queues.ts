import { unknownSelf } from "../../flow/classes.js";
import { detached, invoke } from "../../flow/invoke.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { queued, queuedIn, queues } from "../../flow/picks.js";
import { candidatesOf, constantOf } from "../../flow/resolve.js";
import type { Event, Stack } from "../../flow/run.js";
import { ANY_ELEMENT, CALLER, NIL, type Value } from "../../flow/values.js";
import { contains, type Site } from "../../source-file.js";
import { rows } from "../call-rows.js";

/** A handler may only queue its request for a system that runs each frame. That system is then the rest of the handler. */

const tablesOf = (value: Value | undefined): Value[] =>
  value ? candidatesOf(value).filter(({ kind }) => kind === "object") : [];

/** The call of the function in which an event's loop stands, or else of the event's own function. */
export function readerAt({ stack, loop }: Event): Stack | undefined {
  let frame = stack;
  while (frame && loop && !contains(frame.function.site, loop.site)) frame = frame.parent;
  return frame ?? stack;
}

export function runReader(machine: Machine, { function: reader, given }: Stack, site: Site): void {
  detached(machine, site, () => invoke(machine, reader, given, site, unknownSelf(machine, reader)));
}

/** The lists that an event empties, or takes an end from. */
function drainedBy(event: Event): Value[] {
  if (event.kind === "store")
    return event.object.label === "" && event.value.kind === "object" && !event.value.lasting
      ? (event.object.cells?.get(String(constantOf(event.key)))?.writes ?? []).flatMap(({ value }) => tablesOf(value))
      : [];
  if (event.kind !== "call") return [];
  const { name, method, args, receiver } = event;
  if (name === "table.clear" || (name === "table.remove" && (args[1] ?? NIL).kind === "constant"))
    return tablesOf(args[0]);
  return /^(?:shift|pop|clear)$/.test(method) ? tablesOf(receiver) : [];
}

const knownReaders = (): { byList?: Map<Value, Stack> } => ({});

function readersIn(machine: Machine): Map<Value, Stack> {
  const readers = new Map<Value, Stack>();
  for (const { kind, events } of machine.runs) {
    const drained = new Map(
      kind === "function" ? events.flatMap((event) => drainedBy(event).map((list) => [list, event] as const)) : [],
    );
    for (const [list, drain] of drained) {
      const round =
        drain.loop && !drain.loop.over
          ? drain
          : events.find(({ loop }) => loop?.over && tablesOf(loop.over).includes(list));
      const reader = round && readerAt(round);
      if (reader) readers.set(list, reader);
    }
  }
  return readers;
}

const take: CallModel = ({ receiver }, machine) => receiver && queuedIn(machine, receiver);

export const queuesModel: Model = {
  platform: "roblox",
  calls: rows("shift pop", take),
  onStore({ object, key, value, run, site }, machine) {
    const requests = machine.stateOf(queued);
    const isRequest = key === ANY_ELEMENT && value.kind === "object" && value.marks & CALLER;
    if (!isRequest || run.entry?.kind !== "remote" || requests.size > 0) return;
    const readers = (machine.stateOf(knownReaders).byList ??= readersIn(machine));
    const lists = [object, ...candidatesOf(object)];
    const reader = lists.map((list) => readers.get(list)).find(Boolean);
    if (!reader) return;
    for (const list of lists) {
      machine.stateOf(queues).add(list);
      requests.set(list, value);
    }
    try {
      runReader(machine, reader, site);
    } finally {
      requests.clear();
    }
  },
};
