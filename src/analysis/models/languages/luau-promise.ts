import { callValue } from "../../flow/call.js";
import { settle } from "../../flow/evaluate.js";
import { detached } from "../../flow/invoke.js";
import type { CallModel, Model } from "../../flow/model.js";
import { NIL } from "../../flow/values.js";
import { only, rows } from "../call-rows.js";
import { attempt } from "./luau.js";
import { newPromise } from "./promises.js";

const PROMISE = ["Promise"];

const start: CallModel = (call, machine) =>
  detached(machine, call.site, () =>
    machine.within({ deferral: call.deferral, protection: call.site }, () =>
      settle(machine, callValue(machine, call.args[0] ?? NIL, { args: call.args.slice(1) }, call.site)),
    ),
  );

/** The Promise library that most games commit a copy of, and that roblox-ts builds on. */
export const luauPromiseModel: Model = {
  platform: "roblox",
  libraries: PROMISE,
  calls: {
    ...rows("new async defer", only(PROMISE, newPromise)),
    ...rows("try retry retryWithDelay", only(PROMISE, start)),
    ...rows("expect awaitValue", ({ receiver }, machine) => receiver && settle(machine, receiver)),
    ...rows(
      "await awaitStatus",
      ({ receiver, site }, machine) => receiver && attempt(machine, site, () => settle(machine, receiver)),
    ),
  },
};
