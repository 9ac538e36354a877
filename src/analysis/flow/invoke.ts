import type { Parameter } from "../../languages/form.js";
import type { Site } from "../source-file.js";
import { keepCaptured } from "./branching.js";
import { MAX_CALL_DEPTH } from "./budget.js";
import { functionsAmong, holdInput, noteDeclined } from "./carried-input.js";
import { hintOf } from "./classes.js";
import { oneOf } from "./derive.js";
import { joinFacts, joinSurvivors } from "./facts.js";
import { define, listOf, read } from "./heap.js";
import { newFrame, type Machine } from "./machine.js";
import type { Arguments } from "./run.js";
import {
  ANY_ELEMENT,
  choice,
  external,
  isInput,
  isNil,
  NIL,
  object,
  tuple,
  type FunctionValue,
  type Value,
} from "./values.js";
import { writeVariable } from "./variables.js";

function restArgument(
  machine: Machine,
  param: Parameter,
  given: Arguments,
  position: number,
  taken: readonly Parameter[],
  site: Site,
): Value {
  if (param.rest === "items") {
    const others = given.args.slice(position);
    if (machine.language === "luau") return tuple(others);
    const list = listOf(machine, others, site);
    if (given.moreArgs) define(machine, list, ANY_ELEMENT, given.moreArgs, true);
    return list;
  }
  const record = object(machine.now.run, site, given.moreNamed ? [given.moreNamed] : []);
  record.marks = given.moreNamed?.marks ?? 0;
  for (const [name, value] of given.named ?? [])
    if (!taken.some(({ variable }) => variable.name === name)) define(machine, record, name, value);
  return record;
}

function bindParameters(machine: Machine, { form, frame }: FunctionValue, given: Arguments): void {
  let keywordOnly = false;
  form.params.forEach((param, position) => {
    const site = machine.siteOf(param);
    const { name } = param.variable;
    let value: Value | undefined;
    if (param.rest) {
      value = restArgument(machine, param, given, position, form.params, site);
      keywordOnly = true;
    } else {
      value = given.named?.get(name) ?? (keywordOnly ? undefined : given.args[position]);
      value ??= given.moreNamed ? read(machine, given.moreNamed, name, site) : given.moreArgs;
      // In Python an explicit None is a value like any other.
      const absent = !value || (isNil(value) && machine.language !== "python");
      if (absent && param.fallback) value = machine.interpreter.evaluate(machine, param.fallback);
    }
    if (
      param.annotation &&
      value &&
      value.marks === 0 &&
      (value.kind === "external" || value.kind === "result" || value.kind === "member")
    ) {
      value.hint ??= hintOf(machine, param.annotation, frame);
    }
    writeVariable(machine, param.variable, value ?? NIL, site);
  });
}

const valuesIn = ({ args, named }: Arguments): readonly Value[] => (named ? [...args, ...named.values()] : args);

const differsInName = (a: Arguments, b: Arguments): boolean =>
  a.args.some((arg, at) => {
    const other = b.args[at];
    return (
      arg.kind === "constant" &&
      typeof arg.value === "string" &&
      other?.kind === "constant" &&
      other.value !== arg.value
    );
  });

/** Whether a call is recursion. In `retry(() => retry(work))` it is not: the wrapper has other code to run. Nor is it where untrusted data comes to another parameter. */
export function isRunning(machine: Machine, target: FunctionValue, given: Arguments): boolean {
  const { run, around } = machine.now;
  let unseen: FunctionValue[] | undefined;
  // The places that hold untrusted data now, and did in no call that is under way.
  let moved: number[] | undefined;
  for (let call = around.stack; call; call = call.parent) {
    if (call.function.form !== target.form || call.function.frame !== target.frame) continue;
    // Nor is a game's bus that sends one message while it delivers another.
    if (run.entry && machine.platform === "roblox" && differsInName(given, call.given)) continue;
    const seen = functionsAmong(valuesIn(call.given)).map(({ form }) => form);
    unseen = (unseen ?? functionsAmong(valuesIn(given))).filter(({ form }) => !seen.includes(form));
    moved = (moved ?? [...given.args.keys()]).filter((at) => isInput(given.args[at]) && !isInput(call.given.args[at]));
  }
  if (!unseen || (run.kind === "entry" && moved?.length)) return false;
  return unseen.length === 0 || (run.kind !== "entry" && !holdInput(machine, valuesIn(given)));
}

/** Runs one of the program's functions on the current path. Afterwards, what all of its returns proved holds. */
export function invoke(
  machine: Machine,
  target: FunctionValue,
  given: Arguments,
  site: Site,
  self?: Value,
  incidental = false,
): Value {
  const { now } = machine;
  const { stack } = now.around;
  if (!now.live || isRunning(machine, target, given)) return external(`?${target.form.name}`, site);
  // Callbacks and getters come here without asking the budget.
  if ((stack?.depth ?? 0) > MAX_CALL_DEPTH) {
    const operands = [...valuesIn(given), self ?? NIL];
    if (holdInput(machine, [target, ...operands])) noteDeclined(machine, "depth", target, operands, site);
    return external(`?${target.form.name}`, site);
  }
  const { form } = target;
  const { frame: caller, throws } = now;
  const frame = (now.frame = newFrame(form, target.site.file, now.run, target));
  machine.invoked.add(form);
  now.run.functions.set(form, frame.file);
  const call = {
    function: target,
    given,
    site,
    parent: stack,
    depth: (stack?.depth ?? 0) + 1,
    incidental: incidental ? (stack?.incidental ?? 0) + 1 : 0,
    incidentalSince: incidental ? (stack?.incidentalSince ?? now.steps) : undefined,
  };
  machine.within({ stack: call }, () => {
    if (form.self) frame.slots[form.self.slot] = target.boundSelf ?? self ?? external("?self", site);
    bindParameters(
      machine,
      target,
      target.boundArgs ? { ...given, args: [...target.boundArgs, ...given.args] } : given,
    );
    machine.interpreter.execute(machine, form.body);
    machine.observer?.left("return", NIL, machine.siteOf({ start: form.end, end: form.end }));
  });
  const { returns } = frame;
  if (now.live as boolean)
    returns.push({
      value: NIL,
      facts: now.facts,
      slots: frame.slots,
      site: machine.siteOf({ start: form.end - 1, end: form.end }),
    });
  frame.slots = (returns.at(-1)?.slots ?? frame.slots).slice();
  for (const { slots } of returns) keepCaptured(frame.slots, slots);
  now.frame = caller;
  now.live = returns.length > 0;
  if (!stack) now.run.returns = returns;
  if (!now.live) return NIL;
  now.facts = (now.throws > throws ? joinSurvivors : joinFacts)(returns.map(({ facts }) => facts));
  return oneOf(machine, returns, site);
}

/** Runs `action` apart from the current path, as a spawned thread or an unawaited promise: it proves nothing here. */
export function detached(machine: Machine, site: Site, action: () => Value): Value {
  const { now } = machine;
  const { facts, live } = now;
  const promise = choice([{ value: machine.within({ deferral: site }, action) }], site);
  promise.settles = now.facts;
  now.facts = facts;
  now.live = live;
  return promise;
}
