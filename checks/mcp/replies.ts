import { operandsOf } from "../../src/analysis/flow/derive.js";
import { combineFacts, type Facts } from "../../src/analysis/flow/facts.js";
import { contentsAt } from "../../src/analysis/flow/flows.js";
import { candidatesOf, stringOf } from "../../src/analysis/flow/resolve.js";
import type { Run } from "../../src/analysis/flow/run.js";
import type { Option, Value } from "../../src/analysis/flow/values.js";
import type { Site } from "../../src/analysis/source-file.js";
import { SHOWS_WHOLE } from "./secrets.js";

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
      return SHOWS_WHOLE.test(value.call.method) ? plain(operandsOf(value.call)) : [];
    case "member":
      return plain(candidatesOf(value).filter((stored) => stored !== value && stored.kind !== "function"));
    case "object": {
      // An instance may hide its fields, and an error shows only its message.
      const isRecord = !value.class && !value.provide && !value.bases.some(({ kind }) => kind === "object");
      if (!isRecord) return [];
      const writes = contentsAt(value, { run, facts: known });
      const latest = new Map(writes.map((write) => [stringOf(write.key) ?? write, write]));
      return [...latest.values(), ...plain(value.bases)];
    }
    default:
      return [];
  }
}

/** All that a tool's results, and the errors that it lets out, are made of. */
export function shownBy(run: Run): Shown[] {
  const thrown = run.events.flatMap((event) => (event.kind === "throw" && !event.protection ? [event] : []));
  const shown = [...run.returns, ...thrown].flatMap(({ value, facts, site }): Shown[] =>
    facts && site ? [{ run, value, facts, site }] : [],
  );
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
