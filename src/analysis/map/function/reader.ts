import { listFacts } from "../../flow/facts.js";
import type { Platform } from "../../flow/model.js";
import type { Event, EventBase } from "../../flow/run.js";
import type { Program } from "../../program.js";
import { textOf } from "../../source-file.js";
import { TooComplex } from "../diagram.js";
import { not, or, type Formula } from "../formula.js";
import { ownTerm } from "../terms.js";
import { Draft } from "./draft.js";
import { readCall } from "./read-calls.js";
import { readResult } from "./read-results.js";
import { readBinding, readStore } from "./read-writes.js";
import { refusalsAt, type Logged } from "./refusals.js";
import type { Definition, FunctionRow, Plan } from "./row.js";
import { runAlone, type Note } from "./run-alone.js";
import { byOf, literalOf, namesOf, partsOf, tipOf } from "./spelling.js";
import { Syntax } from "./syntax.js";

const isInHandler = ({ facts }: EventBase): boolean => listFacts(facts).some(({ name }) => name === "caught");

/** Gives what it leaves with, if it is an exit. */
function readEntry(row: Draft, entry: Event | Note, when: Formula): Logged["exit"] {
  const { exact, conditions } = row;
  switch (entry.kind) {
    case "call":
      return void readCall(row, entry, when);
    case "store":
      return void readStore(row, entry, when);
    case "bind":
      return void readBinding(row, entry, when);
    case "texts":
    case "lists": {
      const { text, kind } = entry;
      const { site = entry.site, when: earlier = false } = row[kind].get(text) ?? {};
      return void row[kind].set(text, { text, site, when: or(earlier, when) });
    }
    case "unread":
      row.add(entry, when, { kind: "call", name: textOf(entry.site), fields: new Map(), weight: "acts" });
      return { how: "return", value: ownTerm("") };
    case "branch":
      if (!entry.test) return undefined;
      row.add(entry, when, {
        kind: "test",
        name: "",
        fields: new Map([["test", exact.of(entry.test)]]),
        weight: "none",
      });
      return undefined;
    case "test": {
      const manner = row.syntax.mannerOfTest(entry.site);
      const holds = conditions.outcomeOf(entry.value, true, entry.site);
      if (manner) row.refuse(entry, when, not(holds), { manner, tested: [], said: [] });
      return undefined;
    }
    case "throw":
      if (entry.loop ?? entry.protection ?? isInHandler(entry))
        row.exits.leave(entry, when, row.syntax.catches(entry, tipOf(exact.of(entry.value))) ? "caught" : "throw");
      return { how: "throw", value: exact.of(entry.value) };
    case "exit": {
      // `return false, "reason"` and its kin: the first value is the answer.
      const [first] =
        entry.value.kind === "tuple" || entry.value.kind === "object" ? partsOf(exact.of(entry.value)) : [];
      const value = byOf(exact.of(entry.value)) === "list" && typeof literalOf(first) === "boolean" ? first : undefined;
      if (entry.how === "return") readResult(row, entry, entry.value, value, when);
      if (entry.loop ?? isInHandler(entry)) row.exits.leave(entry, when, entry.how);
      return { how: entry.how, value: value ?? exact.of(entry.value) };
    }
  }
}

function readLog(row: Draft): void {
  const logged: Logged[] = [];
  for (const entry of row.lone.log) {
    const from = row.steps.length;
    const when = row.exits.at(entry, row.conditions.pathTo(entry.facts));
    if (when !== row.paths.at(-1)) row.paths.push(when);
    const exit = readEntry(row, entry, when);
    logged.push({ entry, when, exit, steps: row.steps.slice(from) });
  }
  logged.forEach(({ entry, when }) => {
    if (entry.kind !== "branch") return;
    const { test, site, arms } = entry;
    const holds = test ? row.conditions.outcomeOf(test, true, site) : row.conditions.failureAt(site);
    const tested = test ? namesOf(row.exact.of(test)) : row.syntax.triedBy(site);
    if (test && row.syntax.mannerOfTest(site)) return;
    const judge = { passes: row.contextOf(entry.stack).passes, names: row.plan.names };
    for (const { taken, ...refusal } of refusalsAt(arms, logged, judge, test ? undefined : tested))
      row.refuse(entry, when, taken ? holds : not(holds), { ...refusal, tested });
  });
}

/** Throws `TooComplex` where the function cannot be followed to its end. */
export function rowOf(program: Program, platform: Platform, definition: Definition, plan: Plan): FunctionRow {
  const lone = runAlone(program, platform, definition, plan);
  if (!lone.run.complete) throw new TooComplex();
  const row = new Draft(lone, program.once(Syntax.of), plan);
  readLog(row);
  const { paths, steps, refusals, texts, lists, functions, quantifiers } = row;
  return { paths, steps, refusals, texts, lists, functions, quantifiers };
}
