import {
  alternativesOf,
  callAmong,
  callValue,
  conditionsOf,
  eventsOf,
  nameOf,
  remoteBehind,
  resultOf,
  sameSite,
  stringOf,
  type Analysis,
  type Call,
  type CallModel,
  type Facts,
  type Model,
  type Run,
  type Value,
} from "../../../src/analysis/index.js";
import { formatsOf } from "./formats.js";
import { ingredientsOf } from "./values.js";

/** Calls to data stores and memory stores, made directly or through a profile library. */

export interface Access {
  readonly call: Call;
  /** `session`: a library loads the key, locks it and saves it. */
  readonly mode: "read" | "set" | "update" | "increment" | "remove" | "list" | "session";
  readonly family: "data" | "ordered" | "memory";
  /** The call that opened the store, where it is known. */
  readonly opened: Call | undefined;
  readonly key: Value | undefined;
  /** How the key is spelled, with `{}` for each part that varies. */
  readonly keyPatterns: readonly string[];
  /** What is written. */
  readonly value: Value | undefined;
}

const MODES = new Map<string, Access["mode"]>([
  ["GetAsync", "read"],
  ["SetAsync", "set"],
  ["UpdateAsync", "update"],
  ["IncrementAsync", "increment"],
  ["RemoveAsync", "remove"],
  ["WipeProfileAsync", "remove"],
  ["GetSortedAsync", "list"],
  ["GetRangeAsync", "list"],
  ["AddAsync", "list"],
  ["ReadAsync", "list"],
  ["LoadProfileAsync", "session"],
  ["StartSessionAsync", "session"],
  ["load", "session"],
]);

const FAMILIES = new Map<string, Access["family"]>([
  ["GetDataStore", "data"],
  ["GetGlobalDataStore", "data"],
  ["GetProfileStore", "data"],
  ["createCollection", "data"],
  ["GetOrderedDataStore", "ordered"],
  ["GetSortedMap", "memory"],
  ["GetHashMap", "memory"],
  ["GetQueue", "memory"],
]);

/** The kind of store that a call opens, if it opens one. */
export function familyOpenedBy(call: Call): Access["family"] | undefined {
  if (call.targets.length > 0) return undefined;
  const byLibrary = /profile-?store\.New$|datastore2(?:\.Combine)?$/i.test(call.name);
  return byLibrary ? "data" : FAMILIES.get(call.method);
}

/** The calls of `UpdateAsync` whose transform makes no use of the stored value. */
const blindUpdates = new WeakSet<Call>();

export function accessOf(call: Call): Access | undefined {
  const mode = call.targets.length === 0 ? MODES.get(call.method) : undefined;
  if (!mode || /http/i.test(call.name)) return undefined;
  const opened = callAmong(remoteBehind(call.receiver), "New", ...FAMILIES.keys());
  const family = opened && familyOpenedBy(opened);
  if (!family && (mode === "list" || call.method === "load")) return undefined;
  const [key, value] = mode === "list" ? [] : call.args;
  const keyPatterns = formatsOf(key).map((format) => format.replace(/\{\w*\}/g, "{}"));
  return {
    call,
    mode,
    family: family ?? "data",
    opened,
    key,
    keyPatterns,
    value: mode === "update" ? call.result : value,
  };
}

export function accessesIn(run: Run): Access[] {
  return eventsOf(run, "call").flatMap((call) => accessOf(call) ?? []);
}

const known = new WeakMap<Analysis, Access[]>();

export function accessesOf(analysis: Analysis): Access[] {
  const accesses = known.get(analysis) ?? analysis.runs.flatMap(accessesIn);
  known.set(analysis, accesses);
  return accesses;
}

export function isWrite({ mode }: Access): boolean {
  return mode === "set" || mode === "update" || mode === "increment";
}

/** It replaces what was stored without looking at it. */
export function overwrites({ mode, call }: Access): boolean {
  return mode === "set" || blindUpdates.has(call);
}

const oldRecords = new WeakMap<Call, Value>();

/** What a call read from its store. */
export const loadedBy = (call: Call): Value | undefined => oldRecords.get(call) ?? call.result;

const unleased = new WeakSet<Call>();

/** It looks at the old record, and can still replace it on a server that never took its lease. */
export const replacesUnleased = ({ call }: Access): boolean => unleased.has(call);

export function storeNameOf({ opened }: Pick<Access, "opened">): string | undefined {
  return stringOf(opened?.args[0]);
}

function sameStore(a: Access, b: Access): boolean {
  const name = storeNameOf(a);
  if (name !== undefined) return name === storeNameOf(b) && a.family === b.family;
  return a.opened ? sameSite(a.opened.site, b.opened?.site) : a.call.receiver === b.call.receiver;
}

/** Both may be about one record: the same store, and keys that are built alike. */
export function sameRecord(a: Access, b: Access): boolean {
  return a.keyPatterns.some((pattern) => b.keyPatterns.includes(pattern)) && sameStore(a, b);
}

/** The transform runs before the call returns, and what it gives is both stored and returned. */
const update: CallModel = (call, machine) => {
  const [, transform] = call.args;
  if (!transform) return undefined;
  const old = resultOf(machine, call);
  oldRecords.set(call, old);
  const stored = callValue(machine, transform, { args: [old] }, call.site);
  if (!old.tested && !ingredientsOf(stored, call).has(old)) blindUpdates.add(call);
  const written = alternativesOf(stored, call.facts).filter(({ value }) => value.kind === "object");
  const holdsLease = (facts: Facts): boolean =>
    conditionsOf(facts).some(
      ({ subject, holds }) =>
        subject.kind === "operation" &&
        subject.operator === (holds ? "==" : "!=") &&
        subject.operands.some((side) => nameOf(side) === "game.JobId"),
    );
  if (written.some(({ value, facts }) => !holdsLease(facts) && !ingredientsOf(value, call).has(old)))
    unleased.add(call);
  return stored;
};

export const storesModel: Model = {
  platform: "roblox",
  libraries: ["ProfileService", "ProfileStore"],
  calls: {
    UpdateAsync: update,
    GetAsync: (call, machine) => (accessOf(call) ? resultOf(machine, call) : undefined),
  },
};
