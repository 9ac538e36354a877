import { callsTo } from "../../flow/events.js";
import type { Fact, Facts } from "../../flow/facts.js";
import { candidatesOf, functionsOf, stringOf } from "../../flow/resolve.js";
import type { Run, Stack } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";
import { entriesOf, optionOf, proseOf } from "../literals.js";
import { dispatchOf, type Dispatch } from "./dispatch.js";
import { isForOneRow } from "./lookup.js";
import { HANDLER_KEYS, type Tool } from "./tool.js";

/** An event, or a `return` of a run. */
interface Point {
  readonly run: Run;
  readonly facts: Facts;
  readonly stack?: Stack;
}

const comparable = (name: string): string => name.replace(/[^a-z0-9]/gi, "").toLowerCase();

const choices = new WeakMap<Facts, Fact | undefined>();

/** The test that found the requested name equal to a text, or in a table. Paths share facts, so each is looked at once. */
function matchOf(name: Value, facts: Facts): Fact | undefined {
  const unseen: Facts[] = [];
  let node: Facts | undefined = facts;
  for (; node && !choices.has(node); node = node.rest) unseen.push(node);
  let match = node && choices.get(node);
  for (const next of unseen.reverse()) {
    const { fact } = next;
    if (fact.subject === name && fact.name === "allow-listed" && stringOf(match?.other) === undefined) match = fact;
    choices.set(next, match);
  }
  return match;
}

/** Where a low-level handler picked the tool that is running, if it did so by comparing names. */
export function caseAt({ run, facts }: Point): Site | undefined {
  const dispatch = dispatchOf(run);
  const match = dispatch && matchOf(dispatch.name, facts);
  return stringOf(match?.other) === undefined ? undefined : match?.site;
}

/** The name that was compared with the requested one, or the row of a table whose function is running. */
function selected({ name, catalog }: Dispatch, { facts, stack }: Point): { name: string; row?: Value } | undefined {
  const matched = matchOf(name, facts)?.other;
  const literal = stringOf(matched);
  if (literal !== undefined) return { name: literal };
  const running = callsTo({ stack }).map((call) => call.function.form);
  if (running.length < 2) return undefined;
  const isRunning = (row: Value): boolean =>
    functionsOf(optionOf(row, ...HANDLER_KEYS) ?? row).some(({ form }) => running.includes(form));
  const row = (matched ? candidatesOf(matched) : []).flatMap(entriesOf).find(([, value]) => isRunning(value));
  if (row) return { name: row[0], row: row[1] };
  const functions = running.map((form) =>
    comparable(form.name.split(".").at(-1) ?? "").replace(/^handle|handler$/, ""),
  );
  const listed = [...catalog.values()];
  return (
    listed.find(({ definition }) => definition && isRunning(definition)) ??
    listed.find((tool) => functions.includes(comparable(tool.name)))
  );
}

/** The tool that is running at a point. In a low-level handler its name is empty until the handler has picked one. */
export function toolAt(point: Point): Tool | undefined {
  const declared = point.run.entry?.details?.tool as Tool | undefined;
  const dispatch = dispatchOf(point.run);
  const picked = dispatch && selected(dispatch, point);
  if (!declared || !picked) return declared;
  const listed = dispatch.catalog.get(picked.name);
  if (listed) return { ...listed, enforced: dispatch.enforced };
  return { ...declared, name: picked.name, description: proseOf(optionOf(picked.row, "description")) };
}

/** Every tool that a run serves: one, or all that a low-level server lists, which its first run stands for. */
export function toolsOf(run: Run): Tool[] {
  const dispatch = dispatchOf(run);
  if (isForOneRow(run)) return [];
  if (dispatch) return [...dispatch.catalog.values()].map((tool) => ({ ...tool, enforced: dispatch.enforced }));
  const declared = run.entry?.details?.tool as Tool | undefined;
  return declared ? [declared] : [];
}
