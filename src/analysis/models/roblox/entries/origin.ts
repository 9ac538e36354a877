import { candidatesOf, fieldOf, stringOf } from "../../../flow/resolve.js";
import type { Call } from "../../../flow/run.js";
import { isNil, type Value } from "../../../flow/values.js";

const MAX_STEPS = 24;

/** A member that was read, and called if `call` is set. */
export interface Step {
  readonly name: string;
  readonly call?: Call;
}

/** How a value was reached from a library: `Warp.Server("Buy")` has the library `warp` and one step. */
export interface Origin {
  /** In lower case, without `@rbxts/`. Empty if the value does not come from a library. */
  readonly library: string;
  readonly steps: readonly Step[];
}

function held(value: Value): Value {
  return candidatesOf(value).find((candidate) => candidate.kind === "result" || candidate.kind === "external") ?? value;
}

/** A library's remote looks like any signal, so it is known by where it came from. */
export function originOf(start: Value | undefined, depth = 0): Origin {
  if (!start || depth > MAX_STEPS) return { library: "", steps: [] };
  const known = held(start);
  const value = known === start ? (candidatesOf(start).find((candidate) => !isNil(candidate)) ?? start) : known;
  if (value.kind === "external") return { library: value.name.toLowerCase().replace("@rbxts/", ""), steps: [] };
  if (value.kind === "member") {
    const owner = originOf(value.object, depth + 1);
    return { ...owner, steps: [...owner.steps, { name: stringOf(value.key) ?? "*" }] };
  }
  if (value.kind !== "result") return { library: "", steps: [] };
  const { library, steps } = originOf(value.call.callee, depth + 1);
  const last = steps.at(-1);
  const called = last && !last.call ? steps.slice(0, -1) : steps;
  return { library, steps: [...called, { name: value.call.method, call: value.call }] };
}

/** The last call of one of these methods on the way. */
export function callAmong({ steps }: Origin, ...methods: string[]): Call | undefined {
  return steps.findLast(({ name, call }) => call && methods.includes(name))?.call;
}

/** The names of the members read since the last call. */
export function trailingNames({ steps }: Origin): string[] {
  return steps.slice(steps.findLastIndex(({ call }) => call) + 1).map(({ name }) => name);
}

/** What the game calls a remote or a part: its `Name`, its key, the name it was made with, or its variable. */
export function instanceNameOf(value: Value | undefined): string {
  if (!value) return "";
  const candidates = [value, ...candidatesOf(value)];
  const names = [
    stringOf(fieldOf(value, "Name")),
    ...candidates.map((candidate) => (candidate.kind === "member" ? stringOf(candidate.key) : undefined)),
    ...candidates.map((candidate) =>
      candidate.kind === "result" && candidate.call.method !== "new" ? stringOf(candidate.call.args[0]) : undefined,
    ),
  ];
  return names.find((name) => name && name !== "Parent") ?? value.label ?? "";
}
