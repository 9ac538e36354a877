import { fork } from "../../flow/branching.js";
import { oneOf } from "../../flow/derive.js";
import { settle } from "../../flow/evaluate.js";
import { joinFacts } from "../../flow/facts.js";
import { define } from "../../flow/heap.js";
import { detached } from "../../flow/invoke.js";
import type { CallModel, Model } from "../../flow/model.js";
import { ANY_ELEMENT, choice, external, NIL, object, type Option } from "../../flow/values.js";
import { callBack, firstArgument, only, rows } from "../call-rows.js";

/** The executor runs at once; what it passes to `resolve` is the promise's value. */
export const newPromise: CallModel = (call, machine) => {
  const resolve = external("<resolve>");
  const { events } = machine.now.run;
  const from = events.length;
  detached(machine, call.site, () =>
    machine.within(
      { deferral: call.deferral, protection: machine.platform === "roblox" ? call.site : call.protection },
      () => callBack(machine, call, call.args[0], [resolve, external("<reject>")]),
    ),
  );
  const options = events
    .slice(from)
    .flatMap((event): Option[] =>
      event.kind === "call" && event.callee === resolve ? [{ value: event.args[0] ?? NIL, facts: event.facts }] : [],
    );
  const promise = choice(
    [{ value: options.length > 0 ? oneOf(machine, options, call.site) : external("?promise", call.site) }],
    call.site,
  );
  promise.settles = options.length > 0 ? joinFacts(options.flatMap(({ facts }) => facts ?? [])) : machine.now.facts;
  return promise;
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

const always: CallModel = (call, machine) => {
  if (call.receiver) detached(machine, call.site, () => callBack(machine, call, call.args[0], []));
  return call.receiver;
};

export const promisesModel: Model = {
  calls: {
    Promise: only([""], newPromise),
    resolve: only(["Promise"], firstArgument),
    ...rows("then andThen", then),
    catch: recover,
    ...rows("finally tap", always),
    ...rows("all allSettled", only(["Promise"], all)),
  },
};
