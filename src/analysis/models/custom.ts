import { walk } from "../../languages/walk.js";
import type { CustomModels } from "../../settings/settings.js";
import { operandsOf, resultOf } from "../flow/derive.js";
import { eventsOf } from "../flow/events.js";
import { proveOf } from "../flow/guards.js";
import type { Machine } from "../flow/machine.js";
import type { CallModel, Model } from "../flow/model.js";
import type { Call, Run } from "../flow/run.js";
import { input, isInput, type Value } from "../flow/values.js";

/** The sources, sinks and validators that a repository's settings name. */

const lastPart = (name: string): string => name.split(/[.:]/).at(-1) ?? name;

/** Whether `call` is to the function that settings call `wanted`: `fetchTicket`, `Shell.run`. */
function isCallTo(call: Call, wanted: string): boolean {
  const dotted = wanted.replaceAll(":", ".");
  if (call.method !== lastPart(dotted)) return false;
  const own = call.targets.map((target) => (target.kind === "function" ? target.form.name.replaceAll(":", ".") : ""));
  const names = [call.name.replace(/^\?/, ""), `${call.receiver?.label ?? ""}.${call.method}`, ...own];
  return names.some((name) => `.${name}`.endsWith(`.${dotted}`));
}

export interface CustomSink {
  readonly row: CustomModels["sinks"][number];
  readonly call: Call;
  /** The arguments that the row watches. */
  readonly values: readonly Value[];
}

/** Unlike a library's rows, these also fit the program's own functions. */
export function customSinksIn(runs: readonly Run[], { sinks }: CustomModels): CustomSink[] {
  return sinks.flatMap((row) =>
    runs
      .flatMap((run) => eventsOf(run, "call").filter((call) => isCallTo(call, row.function)))
      .map((call) => {
        const { args, named } = call;
        const { argument } = row;
        const values =
          argument === undefined ? [...args, ...(named?.values() ?? [])] : args.slice(argument - 1, argument);
        return { row, call, values };
      }),
  );
}

/** A call whose result is dropped can refuse only by throwing. */
function isStatement(machine: Machine, { site }: Call): boolean {
  let found = false;
  walk(machine.now.frame.form, (node) => {
    if (node.kind !== "evaluate") return !found;
    const { value } = node;
    const called = value.kind === "operation" && value.operator === "await" ? value.operands[0] : value;
    found ||= called?.start === site.start && called.end === site.end;
    return !found;
  });
  return found;
}

export function customModel({ sources, validators }: CustomModels): Model {
  const validatedBy = (call: Call): Value[] | undefined => {
    const validator = validators.find((row) => isCallTo(call, row.function));
    if (!validator) return undefined;
    const { argument } = validator;
    return (argument === undefined ? operandsOf(call) : call.args.slice(argument - 1, argument)).filter(isInput);
  };
  const accept = (machine: Machine, call: Call): void => {
    for (const value of validatedBy(call) ?? [])
      proveOf(machine, value, { name: "allow-listed", site: call.site, deep: true });
  };
  const model: CallModel = (call, machine) => {
    if (sources.some((row) => isCallTo(call, row.function))) return input("custom", call.site, `${call.method}(…)`);
    if (!validatedBy(call)) return undefined;
    if (isStatement(machine, call)) accept(machine, call);
    return resultOf(machine, call);
  };
  return {
    startsFrom: ({ calls }) => sources.some((row) => calls.has(lastPart(row.function))),
    calls: { "*": model },
    beforeOwnCall: model,
    judge(test, holds, machine) {
      if (holds && test.kind === "result") accept(machine, test.call);
    },
  };
}
