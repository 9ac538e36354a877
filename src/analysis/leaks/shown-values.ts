import { ancestryOf } from "../flow/classes.js";
import { operandsOf } from "../flow/derive.js";
import { combineFacts, type Facts } from "../flow/facts.js";
import { contentsAt } from "../flow/flows.js";
import { candidatesOf, contentsOf, nameOf, stringOf } from "../flow/resolve.js";
import type { Event, Run } from "../flow/run.js";
import type { Option, Value } from "../flow/values.js";
import { memoized } from "../memoized.js";
import { numberOf } from "../models/literals.js";
import { sinksAt } from "../models/sinks/index.js";
import { SHOWS_WHOLE } from "../models/values.js";
import { contains, type Site } from "../source-file.js";

const CONSTRUCTS = /^(?:constructor|__init__|__post_init__)$/;
const SENDS = /^<response>.*\.(?:json|jsonp|send|end|write)$/;
const LONG_CUT = 200;
const MAX_PARTS = 1_500;

/** A value whose text the caller of a tool gets to read. */
export interface Shown {
  readonly run: Run;
  readonly value: Value;
  readonly facts: Facts;
  /** The `return` or `throw` that gives it out. */
  readonly site: Site;
  /** The text or literal that it is put into. */
  readonly holder?: Site;
}

/** What the text of the error that a handler catches may hold. */
const causesIn = memoized(({ events }: Run) =>
  events.flatMap((event) => {
    const { protection } = event;
    return protection ? causesAt(event).map((value) => ({ protection, value })) : [];
  }),
);

const causesOf = (run: Run, handler: Site): Value[] =>
  causesIn(run).flatMap(({ protection, value }) => (contains(protection, handler) ? [value] : []));

/** Python's HTTP clients put the address in their errors. */
function causesAt(event: Event): Value[] {
  if (event.kind === "throw") return [event.value];
  if (event.kind !== "call" || event.site.file.language !== "python") return [];
  const requests = sinksAt(event).filter(
    ({ kind }) => kind === "request" && /^(?:requests|httpx|aiohttp)/.test(event.name),
  );
  return requests.flatMap(({ value }) => [value, event.named?.get("params") ?? value]);
}

function partsShownBy({ value, run, facts: known }: Shown): readonly Option[] {
  const plain = (values: readonly Value[]): Option[] => values.map((part) => ({ value: part }));
  switch (value.kind) {
    case "choice":
      return value.options;
    case "operation":
      return ["concat", "+", "%"].includes(value.operator) ? plain(value.operands) : [];
    case "result":
      // With a second argument, `encode` signs a token and does not show the key.
      if (value.call.method === "encode" && value.call.args.length === 1 && !value.call.named?.size)
        return plain(value.call.args);
      // A long cut limits a text's size, and hides nothing near its start.
      if (
        /^(?:slice|substring)$/.test(value.call.method) &&
        (numberOf(value.call.args[1]) ?? 0) >= LONG_CUT &&
        value.call.receiver
      )
        return plain([value.call.receiver]);
      return SHOWS_WHOLE.test(value.call.method) ? plain(operandsOf(value.call)) : [];
    case "external":
      return value.name === "<error>" && value.site ? plain(causesOf(run, value.site)) : [];
    case "member":
      if (
        /^(?:message|__dict__)$/.test(stringOf(value.key) ?? "") &&
        (value.object.kind === "external" || stringOf(value.key) === "__dict__")
      )
        return plain([value.object]);
      return plain(candidatesOf(value).filter((stored) => stored !== value && stored.kind !== "function"));
    case "object": {
      if (value.class ?? value.provide) return [];
      // An instance with methods may hide its fields. One that is only data shows them, and its class's defaults.
      const types = value.bases.flatMap((base) => (base.kind === "object" ? ancestryOf(base) : []));
      const members = types.flatMap((type) => contentsOf(type));
      const isData = members.every(
        (member) => member.value.kind !== "function" || CONSTRUCTS.test(stringOf(member.key) ?? ""),
      );
      if (!isData) return [];
      const writes = [...members, ...contentsAt(value, { run, facts: known })];
      const latest = new Map(writes.map((write) => [stringOf(write.key) ?? write, write]));
      return [...latest.values(), ...plain(value.bases)];
    }
    default:
      return [];
  }
}

/** What an event sends to the caller. A framework shows its client only the errors that are meant for it. */
function sentBy(event: Event): readonly Value[] {
  const isTool = event.run.entry?.kind === "tool";
  if (event.kind === "throw")
    return !event.protection && (isTool || /HTTP/i.test(nameOf(event.value))) ? [event.value] : [];
  if (isTool || event.kind === "test") return [];
  if (event.kind === "call") return SENDS.test(event.name) ? event.args : [];
  const isBody =
    event.kind === "store" && stringOf(event.key) === "body" && /^(?:ctx|context)\b/.test(event.object.label ?? "");
  return isBody ? [event.value] : [];
}

/** All that an entry point's replies, and the errors that it lets out, are made of. */
export function shownBy(run: Run): Shown[] {
  const sent = run.events.flatMap((event) =>
    sentBy(event).map((value) => ({ value, facts: event.facts, site: event.site })),
  );
  return partsOfAll(
    [...run.returns, ...sent].flatMap(({ value, facts, site }): Shown[] =>
      facts && site ? [{ run, value, facts, site }] : [],
    ),
  );
}

/** These values, and all that their text is made of. */
export function partsOfAll(wholes: readonly Shown[]): Shown[] {
  const shown = [...wholes];
  const seen = new Set(shown.map(({ value }) => value));
  const limit = shown.length * MAX_PARTS;
  for (const whole of shown) {
    for (const part of shown.length < limit ? partsShownBy(whole) : []) {
      const facts =
        seen.has(part.value) || part.value.kind === "constant" ? undefined : combineFacts(whole.facts, part.facts);
      if (!facts) continue;
      seen.add(part.value);
      shown.push({
        ...whole,
        value: part.value,
        facts,
        holder: whole.value.kind === "choice" ? whole.holder : whole.value.site,
      });
    }
  }
  return shown;
}
