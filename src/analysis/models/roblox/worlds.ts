import { define, listOf, read, write } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { candidatesOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call, Run } from "../../flow/run.js";
import { conditionsOf } from "../../flow/terms.js";
import {
  CALLER,
  constant,
  external,
  isInput,
  NIL,
  object,
  openObject,
  tuple,
  type ObjectValue,
  type Value,
} from "../../flow/values.js";
import { rows } from "../call-rows.js";
import { merge } from "../languages/collections.js";
import { WORLD } from "./platform.js";
import { readerAt, runReader } from "./queues.js";

/** A Matter or jecs world, as a table of entities that are tables of components. */

interface World {
  table?: ObjectValue;
  /** A loop's first variable also holds its further ones, so it only stands for its entity. */
  readonly entities: Map<Value, Value>;
  /** The component that a value was read from, or patched from. */
  readonly names: Map<Value, string>;
  /** The component that carries a request to a system, while that system is run. */
  request?: { readonly entity: Value; readonly name: string; readonly value: Value };
}

const world = (): World => ({ entities: new Map(), names: new Map() });

function nameOfComponent(component: Value): string {
  if (component.kind === "member") return stringOf(component.key) ?? "component";
  const given = component.kind === "result" ? stringOf(component.call.args[0]) : undefined;
  return given ?? component.label ?? nameOf(component).replace(/.*\./, "");
}

function tableOf(machine: Machine): ObjectValue {
  return (machine.stateOf(world).table ??= Object.assign(openObject(machine.runs[0] as Run), { label: WORLD }));
}

function keyOf(machine: Machine, entity: Value): Value {
  const { entities } = machine.stateOf(world);
  return [entity, ...candidatesOf(entity)].map((one) => entities.get(one)).find(Boolean) ?? entity;
}

const rowOf = (machine: Machine, entity: Value, { site }: Call): Value =>
  read(machine, tableOf(machine), keyOf(machine, entity), site);

/** A component that a system queries and then takes away is a request to that system. */
function isRequest(machine: Machine, call: Call, entity: Value, name: string, value: Value): boolean {
  const state = machine.stateOf(world);
  if (state.request || call.run.entry?.kind !== "remote" || value.kind !== "object") return false;
  if (!isInput(value) && !(value.marks & CALLER && call.method === "spawn")) return false;
  for (const { kind, events } of machine.runs) {
    const calls = kind === "function" ? events.filter((event) => event.kind === "call") : [];
    const query = calls.find(({ method, args }) => method === "query" && args.map(nameOfComponent).includes(name));
    // What a system takes away only in time, or in some cases, is state.
    const isTaken = ({ method, loop, facts }: Call): boolean =>
      /^(?:despawn|delete|remove)$/.test(method) &&
      loop?.over === query?.result &&
      conditionsOf(facts).length === conditionsOf(query?.facts ?? facts).length;
    const reader = query && calls.some(isTaken) && readerAt(query);
    if (!reader) continue;
    state.request = { entity: keyOf(machine, entity), name, value };
    try {
      runReader(machine, reader, call.site);
    } finally {
      state.request = undefined;
    }
    return true;
  }
  return false;
}

function put(machine: Machine, call: Call, entity: Value, name: string, value: Value): void {
  if (machine.stateOf(world).request?.name !== name && !isRequest(machine, call, entity, name, value))
    write(machine, rowOf(machine, entity, call), constant(name), value, call.site);
}

function componentsOf(machine: Machine, call: Call, entity: Value, components: readonly Value[]): Value[] {
  const { request, names } = machine.stateOf(world);
  return components.map(nameOfComponent).map((name) => {
    const value = request?.name === name ? request.value : read(machine, rowOf(machine, entity, call), name, call.site);
    if (value.kind !== "constant") names.set(value, name);
    return value;
  });
}

/** Matter's `Component({ … })` and `component:patch({ … })`. */
function insert(machine: Machine, call: Call, entity: Value, instances: readonly Value[]): Value {
  const { names } = machine.stateOf(world);
  for (const instance of instances) {
    const name = names.get(instance);
    const made = name === undefined ? candidatesOf(instance).find((one) => one.kind === "result")?.call : undefined;
    if (made) put(machine, call, entity, nameOfComponent(made.callee), made.args[0] ?? constant(true));
    else if (name) put(machine, call, entity, name, instance);
  }
  return entity;
}

const patch: CallModel = (call, machine) => {
  const { names } = machine.stateOf(world);
  const olds = new Set(call.receiver && [call.receiver]);
  for (const old of olds) {
    const name = names.get(old);
    if (old.kind === "choice" && !name) for (const { value } of old.options) olds.add(value);
    if (!name) continue;
    const patched = merge(machine, [old, ...call.args], call);
    names.set(patched, name);
    return patched;
  }
  return undefined;
};

const query: CallModel = (call, machine) => {
  const { entities, request } = machine.stateOf(world);
  const isOfRequest = request && call.args.map(nameOfComponent).includes(request.name);
  const entity = isOfRequest ? request.entity : external("?index");
  const [first = NIL, ...further] = componentsOf(machine, call, entity, call.args);
  const [variable, rounds] = [object(call.run, call.site), object(call.run, call.site)];
  entities.set(variable, entity);
  further.forEach((value, at) => define(machine, variable, constant(at + 3), value));
  if (call.site.file.language === "luau") define(machine, rounds, variable, first, true);
  else define(machine, rounds, external("?index"), listOf(machine, [variable, first, ...further], call.site), true);
  rounds.label = "query";
  return rounds;
};

const onWorld =
  (model: (call: Call, machine: Machine, entity: Value, rest: readonly Value[]) => Value | undefined): CallModel =>
  (call, machine) => {
    const {
      receiver,
      args: [entity = NIL, ...rest],
    } = call;
    const isWorld =
      receiver &&
      receiver.kind !== "object" &&
      /matter|jecs|world/i.test(`${nameOf(receiver)} ${receiver.label ?? ""}`);
    return isWorld && call.args.length > 0 ? (model(call, machine, entity, rest) ?? NIL) : undefined;
  };

const setTo = (value: Value): CallModel =>
  onWorld((call, machine, entity, components) => {
    for (const component of components) put(machine, call, entity, nameOfComponent(component), value);
    return NIL;
  });

export const worldsModel: Model = {
  platform: "roblox",
  libraries: ["jecs"],
  calls: {
    ...rows(
      "get has",
      onWorld((call, machine, entity, components) => {
        const values = componentsOf(machine, call, entity, components);
        return values.length > 1 ? tuple(values) : values[0];
      }),
    ),
    contains: onWorld((call, machine, entity) => rowOf(machine, entity, call)),
    set: onWorld(
      (call, machine, entity, [component = NIL, value = NIL]) =>
        void put(machine, call, entity, nameOfComponent(component), value),
    ),
    add: setTo(constant(true)),
    remove: setTo(NIL),
    ...rows(
      "despawn delete",
      onWorld(({ site }, machine, entity) => {
        const key = keyOf(machine, entity);
        if (machine.stateOf(world).request?.entity !== key) write(machine, tableOf(machine), key, NIL, site);
        return NIL;
      }),
    ),
    ...rows(
      "insert replace",
      onWorld((call, machine, entity, made) => insert(machine, call, entity, made)),
    ),
    spawn: onWorld((call, machine) => insert(machine, call, external("?index"), call.args)),
    query: onWorld(query),
    patch,
    ...rows("with without iter cached snapshot", ({ receiver }) =>
      receiver?.label === "query" ? receiver : undefined,
    ),
  },
};
