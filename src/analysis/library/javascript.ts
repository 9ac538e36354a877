import { fork } from "../flow/branching.js";
import { callValue } from "../flow/call.js";
import { elementOf } from "../flow/collections.js";
import { oneOf, operate } from "../flow/derive.js";
import { settle } from "../flow/evaluate.js";
import { define, listOf, read, write } from "../flow/heap.js";
import { detached } from "../flow/invoke.js";
import type { CallModel, Model } from "../flow/model.js";
import { importModule } from "../flow/modules.js";
import { contentsOf, functionsOf, stringOf } from "../flow/resolve.js";
import { ANY_ELEMENT, constant, external, NIL, nextId, object, type Option } from "../flow/values.js";
import { concatenate, joinText, keysOf, merge, pairsOf, valuesOf } from "./collections.js";
import { answer, callBack, firstArgument, halt, only, passThrough, rows } from "./rows.js";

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
  receiver?.kind === "function"
    ? { ...receiver, id: nextId(), boundSelf: receiver.boundSelf ?? self, boundArgs }
    : receiver;

const forward: CallModel = (call, machine) => {
  const [receiver, ...args] = call.args;
  if (!call.receiver || functionsOf(call.receiver).length === 0) return undefined;
  const spread = call.method === "apply" ? elementOf(machine, args[0] ?? NIL, call.site) : undefined;
  return callValue(machine, call.receiver, spread ? { args: [], moreArgs: spread } : { args }, call.site, { receiver });
};

/** The executor runs at once; what it passes to `resolve` is the promise's value. */
const newPromise: CallModel = (call, machine) => {
  const resolve = external("<resolve>");
  const { events } = machine.now.run;
  const from = events.length;
  detached(machine, call.site, () =>
    machine.within({ deferral: call.deferral }, () =>
      callBack(machine, call, call.args[0], [resolve, external("<reject>")]),
    ),
  );
  const options = events
    .slice(from)
    .flatMap((event): Option[] =>
      event.kind === "call" && event.callee === resolve ? [{ value: event.args[0] ?? NIL, facts: event.facts }] : [],
    );
  return options.length > 0 ? oneOf(machine, options, call.site) : external("?promise", call.site);
};

const then: CallModel = (call, machine) => {
  const { receiver } = call;
  if (!receiver) return undefined;
  return detached(machine, call.site, () =>
    settle(machine, callBack(machine, call, call.args[0], [settle(machine, receiver)])),
  );
};

/** A rejection is handled, so the checks in the promise count only if the handler throws in turn. */
const recover: CallModel = (call, machine) => {
  const { receiver } = call;
  if (!receiver) return undefined;
  return detached(machine, call.site, () => {
    const options: Option[] = [];
    const arm = (outcome: () => Option["value"]) => (): undefined => {
      const value = outcome();
      if (machine.now.live) options.push({ value, facts: machine.now.facts });
    };
    fork(machine, [
      arm(() => settle(machine, receiver)),
      arm(() => callBack(machine, call, call.args[0], [external("<error>", call.site)])),
    ]);
    return oneOf(machine, options, call.site);
  });
};

const all: CallModel = (call, machine) => {
  const [promises] = call.args;
  if (promises?.kind !== "object") return promises;
  return detached(machine, call.site, () => {
    const list = object(machine.now.run, call.site);
    for (const { value, many } of promises.items) define(machine, list, ANY_ELEMENT, settle(machine, value), many);
    return list;
  });
};

const onObject = (model: typeof keysOf): CallModel =>
  only(["Object", "@rbxts/object-utils"], (call, machine) => model(machine, call.args[0] ?? NIL, call));

export const javascriptModel: Model = {
  calls: {
    ...rows("require import", only([""], load)),
    createRequire: () => external("require"),
    ...rows("promisify freeze structuredClone", firstArgument),
    resolve: only(["Promise"], firstArgument),
    exit: only(["process", "sys", ""], halt),
    ...rows("Map WeakMap", only([""], newMap)),
    ...rows(
      "Set WeakSet",
      only([""], (call, machine) => Object.assign(concatenate(machine, call.args, call), { open: true })),
    ),
    from: (call, machine) =>
      call.name === "Array.from"
        ? concatenate(machine, call.args.slice(0, 1), call)
        : only(["Buffer"], passThrough())(call, machine),
    Boolean: only([""], (call, machine) =>
      operate(machine, "not", [operate(machine, "not", [call.args[0] ?? NIL], call.site)], call.site),
    ),
    isArray: answer,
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
    Promise: only([""], newPromise),
    ...rows("then andThen", then),
    catch: recover,
    finally: (call, machine) =>
      call.receiver && (detached(machine, call.site, () => callBack(machine, call, call.args[0], [])), call.receiver),
    ...rows("all allSettled", only(["Promise"], all)),
    of: only(["Array"], (call, machine) => listOf(machine, call.args, call.site)),
  },
};
