import type { FunctionExpr } from "../../languages/form.js";
import type { Site } from "../source-file.js";
import type { Frame, Machine } from "./machine.js";
import type { Run } from "./run.js";
import { isInput, type FunctionValue, type Value } from "./values.js";

/** Which calls carry untrusted data, which functions it has entered, and where it had to be left. */

const MAX_OPENED = 2_000;

/** A call that carried untrusted data and was not followed. */
export interface Declined {
  readonly limit: "depth" | "steps" | "table";
  readonly site: Site;
  /** The function that was called, then those that it was handed. */
  readonly unread: readonly Pick<FunctionValue, "form" | "site">[];
  readonly run: Run;
}

export const declinedCalls = (): Declined[] => [];

export const functionsAmong = (values: readonly Value[]): FunctionValue[] =>
  values.filter((value) => value.kind === "function");

/**
 * Whether untrusted data is in any of these, though their marks may not say so: it was stored deep inside an object of
 * this run, or is in a variable that a closure can see.
 */
export function holdInput({ now: { run } }: Machine, values: readonly Value[]): boolean {
  const opened = new Set<Value>();
  const open = (value: Frame["slots"][number]): void => {
    if (!value || value.kind === "lazy") return;
    const isOwn = value.kind === "object" ? value.run === run : value.kind === "function";
    if (isInput(value) || (isOwn && opened.size < MAX_OPENED)) opened.add(value);
  };
  values.forEach(open);
  for (const value of opened) {
    if (isInput(value)) return true;
    if (value.kind === "object") {
      for (const item of value.items) open(item.value);
      for (const { writes } of value.cells?.values() ?? []) for (const write of writes ?? []) open(write.value);
    } else if (value.kind === "function") {
      [value.boundSelf, ...(value.boundArgs ?? [])].forEach(open);
      // What a file's top level holds, every function of the file can see.
      for (let at: Frame | undefined = value.frame; at?.run === run && at.form.depth > 0; at = at.closure?.frame)
        [...at.slots, at.shared].forEach(open);
    }
  }
  // What is too large to search may hold anything.
  return opened.size >= MAX_OPENED;
}

/** What a function has been given so far in a unit, along with untrusted data. */
export interface Visits {
  /** The code that it was handed. A wrapper does something new with each. */
  readonly handed: Set<FunctionExpr>;
  /** The most steps that one call took. */
  dearest: number;
}

const visitsFromEntries = (): Map<FunctionExpr, Visits> => new Map();
const visitsWhileLoading = (): Map<FunctionExpr, Visits> => new Map();

/** Kept apart, since a function that has met fetched text has not yet met a caller's arguments. */
export function visitsOf(machine: Machine): Map<FunctionExpr, Visits> {
  return machine.stateOf(machine.now.run.kind === "entry" ? visitsFromEntries : visitsWhileLoading);
}

export function isFirstVisit(machine: Machine, { form }: FunctionValue, operands: readonly Value[]): boolean {
  const visits = visitsOf(machine).get(form);
  return !visits || functionsAmong(operands).some((code) => !visits.handed.has(code.form));
}

export function noteVisit(machine: Machine, { form }: FunctionValue, operands: readonly Value[]): void {
  const all = visitsOf(machine);
  let visits = all.get(form);
  if (!visits) all.set(form, (visits = { handed: new Set(), dearest: 0 }));
  for (const code of functionsAmong(operands)) visits.handed.add(code.form);
}

export function noteDeclined(
  machine: Machine,
  limit: Declined["limit"],
  target: FunctionValue,
  operands: readonly Value[],
  site: Site,
): void {
  const unread = [target, ...functionsAmong(operands)].map((code) => ({ form: code.form, site: code.site }));
  machine.stateOf(declinedCalls).push({ limit, site, unread, run: machine.now.run });
}
