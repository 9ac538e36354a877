import { resultOf } from "../../flow/derive.js";
import { proveOf } from "../../flow/guards.js";
import type { CallModel, Model } from "../../flow/model.js";
import { isInput } from "../../flow/values.js";
import { only, passThrough, rows } from "../call-rows.js";

const MATH = ["math", "Math"];

/** None of these removes NaN: each gives NaN back. */
function bounding(bound: string): CallModel {
  return (call, machine) => {
    const always = call.args.some((arg) => !isInput(arg)) ? ["number", bound] : ["number"];
    return resultOf(machine, call, { carries: call.args.filter(isInput), always });
  };
}

const clamp: CallModel = (call, machine) => {
  const [, low, high] = call.args;
  const always = ["number", ...(isInput(low) ? [] : ["lower-bound"]), ...(isInput(high) ? [] : ["upper-bound"])];
  return resultOf(machine, call, { carries: call.args.filter(isInput), always });
};

const PROVED_BY: Readonly<Record<string, readonly string[]>> = {
  isfinite: ["number", "not-nan"],
  isinteger: ["number", "not-nan", "integer"],
  issafeinteger: ["number", "not-nan", "integer"],
};

function numberFactsOf(method: string, holds: boolean): readonly string[] {
  const name = method.toLowerCase();
  if (name === "isnan") return holds ? [] : ["not-nan"];
  return holds && Object.hasOwn(PROVED_BY, name) ? (PROVED_BY[name] ?? []) : [];
}

export const numbersModel: Model = {
  calls: {
    ...rows("tonumber Number parseFloat float", only(["", "Number"], passThrough("whole", ["number"]))),
    ...rows("parseInt int BigInt", only(["", "Number"], passThrough("whole", ["number", "integer"]))),
    ...rows("floor ceil round trunc", only([...MATH, ""], passThrough("whole", ["number", "integer"]))),
    ...rows("sqrt pow log exp fmod", only(MATH, passThrough("part", ["number"]))),
    abs: only([...MATH, ""], passThrough("part", ["number", "lower-bound"])),
    min: only([...MATH, ""], bounding("upper-bound")),
    max: only([...MATH, ""], bounding("lower-bound")),
    clamp: only(MATH, clamp),
    ...rows(
      "sign sin cos random isfinite isnan isinf isFinite isNaN isInteger isSafeInteger",
      only([...MATH, "Number", ""], (call, machine) => resultOf(machine, call)),
    ),
  },
  judge(test, holds, machine, site) {
    const subject = test.kind === "result" ? test.call.args[0] : undefined;
    if (test.kind !== "result" || !subject) return;
    for (const name of numberFactsOf(test.call.method, holds)) proveOf(machine, subject, { name, site });
  },
};
