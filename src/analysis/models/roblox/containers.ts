import { filteredOut } from "../../flow/collections.js";
import { combineFacts, type Facts } from "../../flow/facts.js";
import { define, isFresh, read, write } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { candidatesOf, contentsOf, fieldOf, functionsOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { termsOf } from "../../flow/terms.js";
import {
  ANY_ELEMENT,
  ANY_KEY,
  CALLER,
  constant,
  external,
  isInput,
  NIL,
  object,
  openObject,
  type Value,
} from "../../flow/values.js";
import { callBack, rows } from "../call-rows.js";
import { merge } from "../languages/collections.js";
import { STORE } from "./platform.js";

/** Reflex, Rodux and Charm replace their state with a changed copy. Here that is a plain write of what changed. */

const MAX_DEPTH = 8;
const MAX_OPTIONS = 24;
const STATE = constant("state");

const holders = (): Map<Call, Value> => new Map();

/** The call of a library that made a value, through the calls that only configure it. */
function makerOf(value: Value | undefined, method: RegExp, depth = 0): Call | undefined {
  const call = value && depth < MAX_DEPTH ? candidatesOf(value).find((one) => one.kind === "result")?.call : undefined;
  if (!call || method.test(call.name)) return call;
  return /^(?:applyMiddleware|enhance)$/.test(call.method) ? makerOf(call.receiver, method, depth + 1) : undefined;
}

const PRODUCER = /reflex\.(?:createProducer|combineProducers)$/i;
const RODUX = /rodux\.Store(?:\.new)?$/i;
const ATOM = /charm\.atom$|vide\.source$/i;

const keep: CallModel = (call, machine) => {
  if ([PRODUCER, RODUX, ATOM].some((pattern) => pattern.test(call.name)))
    machine.stateOf(holders).set(
      call,
      Object.assign(openObject(machine.now.run), {
        label: `${STORE}:${call.site.file.path.replace(/.*\/|\..*/g, "")}${machine.stateOf(holders).size || ""}`,
      }),
    );
  return undefined;
};

function under(machine: Machine, facts: Facts | undefined, action: () => void): void {
  const before = machine.now.facts;
  const both = facts ? combineFacts(before, facts) : before;
  if (!both) return;
  machine.now.facts = both;
  action();
  if (both !== before) machine.now.facts = before;
}

const isLoopKey = (key: Value): boolean => key.kind === "member" && key.key === ANY_KEY;

/** It was made from the old value, by spreading it or by a loop over it. */
function isCopy(machine: Machine, value: Value): boolean {
  return (
    isFresh(machine, value) &&
    (value.bases.length > 0 ||
      contentsOf(value).some(({ key, many, value: item }) => isLoopKey(key) || (many && !isInput(item))))
  );
}

function patch(machine: Machine, call: Call, target: Value, changes: Value, depth: number): void {
  if (changes.kind === "choice" && changes.size <= MAX_OPTIONS)
    for (const { value, facts } of changes.options)
      under(machine, facts, () => patch(machine, call, target, value, depth));
  if (!isFresh(machine, changes)) return;
  // A list that only keeps some of the old entries has lost one.
  if (
    changes.items.length > 0 &&
    changes.items.every(({ many }) => many) &&
    changes.items.some(({ facts, value }) => facts ?? value.kind === "choice")
  )
    write(machine, target, changes.items.map(filteredOut).find(Boolean) ?? external("?index"), NIL, call.site);
  for (const base of changes.bases) patch(machine, call, target, base, depth + 1);
  for (const { key, value, facts, many } of [...contentsOf(changes)]) {
    if (isLoopKey(key) || (many && key === ANY_ELEMENT)) continue;
    under(machine, facts, () => commit(machine, call, target, key, value, depth + 1));
  }
}

function commit(machine: Machine, call: Call, owner: Value, key: Value, value: Value, depth = 0): void {
  const old = read(machine, owner, key, call.site);
  if (value === old || depth > MAX_DEPTH) return;
  const holdsCopy = (one: Value): boolean =>
    one.kind === "choice"
      ? one.size <= MAX_OPTIONS && one.options.some((each) => holdsCopy(each.value))
      : isCopy(machine, one);
  if (!holdsCopy(value)) write(machine, owner, key, value, call.site);
  else if (value.kind !== "choice") patch(machine, call, old, value, depth);
  else
    for (const option of value.options)
      under(machine, option.facts, () => commit(machine, call, owner, key, option.value, depth));
}

const slicesOf = ({ method, args }: Call): [Value, Call][] =>
  (method === "combineProducers" ? candidatesOf(args[0] ?? NIL).flatMap(contentsOf) : []).flatMap(({ key, value }) => {
    const slice = makerOf(value, PRODUCER);
    return slice ? [[key, slice] as [Value, Call]] : [];
  });

/** A store that is filed under a key, as each player's own is, keeps its state there. */
function holderOf(machine: Machine, maker: Call, { receiver }: Call): Value | undefined {
  const isFiled = receiver && termsOf(receiver).some((part) => part.kind === "member" && part.key.kind !== "constant");
  const holder = machine.stateOf(holders).get(maker);
  return holder && isFiled ? receiver : holder;
}

function stateOf(machine: Machine, maker: Call, at: Call): Value {
  if (maker.method !== "combineProducers") return read(machine, holderOf(machine, maker, at) ?? NIL, STATE, at.site);
  const state = openObject(machine.now.run, at.site);
  for (const [key, slice] of slicesOf(maker)) define(machine, state, key, stateOf(machine, slice, at));
  return state;
}

function act(machine: Machine, maker: Call, call: Call): boolean {
  const holder = holderOf(machine, maker, call);
  const { callee, site } = call;
  const actions = maker.args[1] ?? NIL;
  const action =
    callee.kind === "member" && isInput(callee.key)
      ? read(machine, actions, callee.key, site)
      : fieldOf(actions, call.method);
  if (!holder || !action) return slicesOf(maker).filter(([, slice]) => act(machine, slice, call)).length > 0;
  commit(machine, call, holder, STATE, callBack(machine, call, action, [stateOf(machine, maker, call), ...call.args]));
  return true;
}

function reduce(machine: Machine, call: Call, reducer: Value, owner: Value, key: Value, action: Value): void {
  const state = read(machine, owner, key, call.site);
  const made = makerOf(reducer, /rodux\.(?:combineReducers|createReducer)$/i);
  if (made?.method === "combineReducers") {
    for (const part of candidatesOf(made.args[0] ?? NIL).flatMap(contentsOf))
      reduce(machine, call, part.value, state, part.key, action);
    return;
  }
  const type = read(machine, action, "type", call.site);
  const handlers = made?.args[1] ?? NIL;
  const handler = !made
    ? reducer
    : isInput(type)
      ? read(machine, handlers, type, call.site)
      : fieldOf(handlers, stringOf(fieldOf(action, "type")) ?? "");
  if (handler) commit(machine, call, owner, key, callBack(machine, call, handler, [state, action]));
}

const getState: CallModel = (call, machine) => {
  const maker = makerOf(call.receiver, PRODUCER) ?? makerOf(call.receiver, RODUX);
  const state = maker && stateOf(machine, maker, call);
  return state && call.args[0] ? callBack(machine, call, call.args[0], [state]) : state;
};

const dispatch: CallModel = (call, machine) => {
  const { receiver, args } = call;
  const [action = NIL] = args;
  const maker = makerOf(receiver, RODUX);
  const holder = maker && holderOf(machine, maker, call);
  if (!holder || !receiver) return undefined;
  if (action.kind === "function") return callBack(machine, call, action, [receiver]);
  if (stringOf(fieldOf(action, "type")) === undefined && !isInput(action)) return undefined;
  const before = machine.now.run.events.length;
  reduce(machine, call, maker.args[0] ?? NIL, holder, STATE, action);
  // A reducer that is out of sight is left to be known by its action's name.
  const isWritten = machine.now.run.events
    .slice(before)
    .some(({ kind, site }) => kind === "store" && site === call.site);
  return isWritten || functionsOf(maker.args[0] ?? NIL).length > 0 ? NIL : undefined;
};

const useContainer: CallModel = (call, machine) => {
  if (machine.stateOf(holders).size === 0) return undefined;
  const producer = makerOf(call.receiver, PRODUCER);
  if (producer) return act(machine, producer, call) ? NIL : undefined;
  const atom = makerOf(call.callee, ATOM);
  const holder = atom && machine.stateOf(holders).get(atom);
  const [next] = call.args;
  // An atom that is filed under a player is that player's, and is read as any accessor is.
  if (!atom || !holder || call.callee.marks & CALLER) return undefined;
  const state = stateOf(machine, atom, call);
  if (next)
    commit(machine, call, holder, STATE, next.kind === "function" ? callBack(machine, call, next, [state]) : next);
  return next ? NIL : state;
};

/** Sift, Llama and Cryo. */
const ofDictionary =
  (model: CallModel): CallModel =>
  (call, machine) =>
    /(?:sift|llama|cryo)\.Dictionary\.\w+$/i.test(call.name) ? model(call, machine) : undefined;

function withEntry(machine: Machine, call: Call, value: Value): Value {
  const [source = NIL, key = NIL] = call.args;
  const entry = object(machine.now.run, call.site);
  define(machine, entry, key, value);
  return merge(machine, [source, entry], call);
}

export const containersModel: Model = {
  platform: "roblox",
  libraries: ["Reflex", "Rodux", "Charm", "Sift", "Llama", "Cryo", "Immut"],
  calls: {
    ...rows("createProducer combineProducers new Store atom", keep),
    getState,
    dispatch,
    ...rows(
      "merge join",
      ofDictionary((call, machine) => merge(machine, call.args, call)),
    ),
    set: ofDictionary((call, machine) => withEntry(machine, call, call.args[2] ?? NIL)),
    removeKey: ofDictionary((call, machine) => withEntry(machine, call, NIL)),
    produce(call, machine) {
      const [state, recipe] = call.args;
      if (!/immut/i.test(call.name) || !state) return undefined;
      callBack(machine, call, recipe, [state]);
      return state;
    },
    "*": useContainer,
  },
};
