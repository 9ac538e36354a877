import { callValue } from "../../flow/call.js";
import { elementOf } from "../../flow/collections.js";
import { operate } from "../../flow/derive.js";
import { define, listOf, read, write } from "../../flow/heap.js";
import type { CallModel, Model } from "../../flow/model.js";
import { importModule } from "../../flow/modules.js";
import { contentsOf, functionsOf, stringOf } from "../../flow/resolve.js";
import { constant, external, NIL, object, withArguments } from "../../flow/values.js";
import { answer, firstArgument, halt, only, passThrough, rows } from "../call-rows.js";
import { concatenate, joinText, keysOf, map, merge, pairsOf, valuesOf } from "./collections.js";

const load: CallModel = (call, machine) => {
  const specifier = stringOf(call.args[0]);
  return specifier !== undefined && machine.language === "typescript"
    ? importModule(machine, call.site.file, specifier)
    : undefined;
};

const newMap: CallModel = (call, machine) => {
  const map = object(machine.now.run, call.site);
  map.open = true;
  for (const { value: pair } of contentsOf(call.args[0] ?? NIL)) {
    define(machine, map, read(machine, pair, constant(0), call.site), read(machine, pair, constant(1), call.site));
  }
  return map;
};

const assign: CallModel = (call, machine) => {
  const [target, ...sources] = call.args;
  if (!target || (target.kind === "object" && !target.cells)) return merge(machine, sources, call);
  for (const source of sources) {
    for (const { key, value } of source.kind === "object"
      ? contentsOf(source)
      : [{ key: external("?key"), value: elementOf(machine, source, call.site) }]) {
      write(machine, target, key, value, call.site);
    }
  }
  return target;
};

const bind: CallModel = ({ receiver, args: [self, ...boundArgs] }) =>
  receiver?.kind === "function" ? withArguments(receiver, boundArgs, self) : receiver;

const forward: CallModel = (call, machine) => {
  const [receiver, ...args] = call.args;
  if (!call.receiver || functionsOf(call.receiver).length === 0) return undefined;
  const spread = call.method === "apply" ? elementOf(machine, args[0] ?? NIL, call.site) : undefined;
  return callValue(machine, call.receiver, spread ? { args: [], moreArgs: spread } : { args }, call.site, { receiver });
};

const fromIterable: CallModel = (call, machine) => {
  const [source, mapper] = call.args;
  return source && mapper ? map(source, { ...call, args: [mapper] }, machine) : concatenate(machine, call.args, call);
};

const onObject = (model: typeof keysOf): CallModel =>
  only(["Object", "@rbxts/object-utils"], (call, machine) => model(machine, call.args[0] ?? NIL, call));

export const javascriptModel: Model = {
  calls: {
    ...rows("require import", only([""], load)),
    createRequire: () => external("require"),
    ...rows("promisify freeze structuredClone", firstArgument),
    exit: only(["process", "sys", ""], halt),
    ...rows("Map WeakMap ReadonlyMap", only([""], newMap)),
    ...rows(
      "Set WeakSet ReadonlySet",
      only([""], (call, machine) => Object.assign(concatenate(machine, call.args, call), { open: true })),
    ),
    from: (call, machine) =>
      call.name === "Array.from" ? fromIterable(call, machine) : only(["Buffer"], passThrough())(call, machine),
    Boolean: only([""], (call, machine) =>
      operate(machine, "not", [operate(machine, "not", [call.args[0] ?? NIL], call.site)], call.site),
    ),
    isArray: answer,
    get: only(["Reflect"], ({ args: [owner, key], site }, machine) => owner && key && read(machine, owner, key, site)),
    raw: only(["String"], (call, machine) => operate(machine, "concat", call.args, call.site)),
    parse: only(["JSON"], passThrough()),
    keys: onObject(keysOf),
    values: onObject(valuesOf),
    entries: onObject(pairsOf),
    fromEntries: only(["Object"], newMap),
    hasOwn: only(
      ["Object"],
      ({ args: [record, key], site }, machine) => record && key && operate(machine, "in", [key, record], site),
    ),
    assign: only(["Object"], assign),
    join: (call, machine) =>
      machine.language === "typescript" && call.receiver && call.args.length <= 1 && call.name.startsWith("?")
        ? joinText(machine, call.receiver, call)
        : undefined,
    size: (call, machine) =>
      machine.platform === "roblox" && call.receiver
        ? operate(machine, "length", [call.receiver], call.site)
        : undefined,
    bind,
    ...rows("call apply", forward),
    of: only(["Array"], (call, machine) => listOf(machine, call.args, call.site)),
  },
};
