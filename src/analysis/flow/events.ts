import { memoized } from "../memoized.js";
import type { Call, Event, Run, Stack } from "./run.js";

type OfKind<Kind> = Event & { readonly kind: Kind };

interface Index {
  readonly byKind: { readonly [Kind in Event["kind"]]: OfKind<Kind>[] };
  readonly library: Call[];
  readonly libraryByMethod: Map<string, Call[]>;
}

/** A finished run's events are sorted once, for all rules and for the map. */
const indexOf = memoized(({ events }: Run): Index => {
  const index: Index = {
    byKind: { call: [], store: [], test: [], throw: [] },
    library: [],
    libraryByMethod: new Map(),
  };
  for (const event of events) {
    (index.byKind[event.kind] as Event[]).push(event);
    if (event.kind !== "call" || event.targets.length > 0) continue;
    index.library.push(event);
    if (!index.libraryByMethod.get(event.method)?.push(event)) index.libraryByMethod.set(event.method, [event]);
  }
  return index;
});

export const eventsOf = <Kind extends Event["kind"]>(run: Run, kind: Kind): readonly OfKind<Kind>[] =>
  indexOf(run).byKind[kind];

/** The calls of a finished run that leave the program. */
export const libraryCalls = (run: Run): readonly Call[] => indexOf(run).library;

/** Those of them whose method passes a test, in order. Each method is asked once. */
export function libraryCallsTo(run: Run, methods: { test(method: string): boolean }): Call[] {
  const calls: Call[] = [];
  for (const [method, alike] of indexOf(run).libraryByMethod)
    if (methods.test(method)) for (const call of alike) calls.push(call);
  return calls.sort((a, b) => a.index - b.index);
}

/** The calls that led to an event, outermost first. */
export function callsTo({ stack }: Pick<Event, "stack">): Stack[] {
  const calls: Stack[] = [];
  for (let call = stack; call; call = call.parent) calls.unshift(call);
  return calls;
}
