import type { CallExpr } from "../../languages/form.js";
import type { Site } from "../source-file.js";
import { fork } from "./branching.js";
import { construct, hintOf } from "./classes.js";
import { holdsFunction } from "./collections.js";
import { identityOf, oneOf, operandsOf, resultOf } from "./derive.js";
import { proveFound } from "./guards.js";
import { isFresh } from "./heap.js";
import { detached, invoke, isRunning, MAX_CALL_DEPTH, unknownArguments, unknownSelf } from "./invoke.js";
import type { Machine } from "./machine.js";
import { candidatesOf, contentsOf, fieldOf, functionsOf, nameOf, stringOf } from "./resolve.js";
import type { Arguments, Call } from "./run.js";
import { INPUT, isInput, marksOf, NIL, type FunctionValue, type Option, type Value } from "./values.js";

/** How deep to follow calls that are passed nothing untrusted, nothing of the caller's and no function. */
const MAX_INCIDENTAL_DEPTH = 3;
/** Steps that one function may take in a run, over all of its calls, when they carry no untrusted data. */
const INCIDENTAL_STEPS = 2_000;
const RELATED_STEPS = 30_000;
/** Once a run has taken this many steps, it follows only the calls that carry untrusted data. */
const THRIFTY_STEPS = 120_000;
/** A costly call is repeated this often with the same arguments; after that its last result is reused. */
const REPEATS = 2;
const CHEAP_CALL_STEPS = 300;

export interface CallOptions {
  readonly receiver?: Value;
  readonly style?: CallExpr["style"];
  /** False for a call whose promise nobody waits for. */
  readonly awaited?: boolean;
}

const callMethodOf = (value: Value): Value | undefined => fieldOf(value, "__call") ?? fieldOf(value, "__call__");

function targetsOf(callee: Value): Value[] {
  if (callee.kind === "function") return [callee];
  const callable = candidatesOf(callee).filter(
    (value) => value.kind === "object" && (value.class ?? callMethodOf(value)),
  );
  return [...callable, ...functionsOf(callee)];
}

/** Luau passes a method's receiver as its first argument; the other languages keep it apart. */
function argumentsFor(call: Call, target: FunctionValue): Arguments {
  const { receiver } = call;
  if (!receiver || target.site.file.language !== "luau") return call;
  const takesSelf =
    call.style === "method" || (call.site.file.language !== "luau" && target.form.params[0]?.variable.name === "self");
  return takesSelf ? { ...call, args: [receiver, ...call.args] } : call;
}

function notFollowed(machine: Machine, call: Call, target: FunctionValue): Value {
  const result = resultOf(machine, call, {
    carries: operandsOf(call).filter((operand) => operand !== call.receiver),
    passes: "opaque",
  });
  result.hint ??= hintOf(machine, target.form.returns, target.frame);
  return result;
}

function follow(machine: Machine, call: Call, target: FunctionValue, awaited: boolean): Value {
  const { now } = machine;
  const { stack } = now.around;
  const operands = operandsOf(call);
  const marks = marksOf(operands) | marksOf(target.boundArgs ?? []) | (target.boundSelf?.marks ?? 0);
  const local = target.frame.run === now.run && target.form.depth > 1;
  const handsOverCode = (value: Value): boolean =>
    value.kind === "function" || (now.run.kind !== "entry" && value !== call.receiver && holdsFunction(value));
  const incidental = marks === 0 && !local && !operands.some(handsOverCode);
  let cost = now.costs.get(target.form);
  if (!cost) now.costs.set(target.form, (cost = { calls: 0, steps: 0, results: new Map() }));
  const affordable = now.steps < THRIFTY_STEPS && cost.steps < (incidental ? INCIDENTAL_STEPS : RELATED_STEPS);
  const tooDeep =
    (stack?.depth ?? 0) >= MAX_CALL_DEPTH || (incidental && (stack?.incidental ?? 0) >= MAX_INCIDENTAL_DEPTH);
  if (tooDeep || isRunning(machine, target) || !(affordable || marks & INPUT || local))
    return notFollowed(machine, call, target);

  const costly = cost.steps > CHEAP_CALL_STEPS * cost.calls && !local;
  const key = costly ? operands.map(identityOf).join() : "";
  const earlier = cost.results.get(key);
  if (costly && earlier && earlier.count >= REPEATS) return earlier.value;
  const { steps } = now;
  const run = (): Value => invoke(machine, target, argumentsFor(call, target), call.site, call.receiver, incidental);
  const value = target.form.async && !awaited ? detached(machine, call.site, run) : run();
  cost.calls++;
  cost.steps += now.steps - steps;
  if (costly) cost.results.set(key, { count: (earlier?.count ?? 0) + 1, value });
  if (target.form.returns && (value.kind === "member" || value.kind === "result"))
    value.hint ??= hintOf(machine, target.form.returns, target.frame);
  return value;
}

function callTarget(machine: Machine, call: Call, target: Value, awaited: boolean): Value {
  if (target.kind === "function") return follow(machine, call, target, awaited);
  if (target.kind === "object" && target.class) return construct(machine, target, call, call.site);
  const [method] = functionsOf(callMethodOf(target) ?? NIL);
  return method ? follow(machine, { ...call, receiver: target, style: "method" }, method, awaited) : NIL;
}

function callOwn(machine: Machine, call: Call, awaited: boolean): Value {
  for (const model of machine.models.all) {
    const modelled = model.beforeOwnCall?.(call, machine);
    if (modelled) return modelled;
  }
  const { targets } = call;
  if (targets.length === 1) return callTarget(machine, call, targets[0] as Value, awaited);
  const options: Option[] = [];
  const arm = (target: Value) => (): undefined => {
    const value = callTarget(machine, call, target, awaited);
    if (machine.now.live) options.push({ value, facts: machine.now.facts });
  };
  fork(machine, targets.map(arm));
  return oneOf(machine, options, call.site);
}

const callbackCounts = (): Map<FunctionValue["form"], number> => new Map();

/** Runs a function that a library will call at some later time. While loading, it waits until everything is defined. */
export function callLater(machine: Machine, callback: Value, site: Site, given?: Arguments): void {
  const { run } = machine.now;
  for (const target of functionsOf(callback)) {
    const start = (): Value =>
      invoke(machine, target, given ?? unknownArguments(machine, target), site, unknownSelf(machine, target));
    if (run.kind === "entry") detached(machine, site, start);
    else if (machine.roots.has(run.file.path)) {
      // A timer that sets itself again would never end.
      const counts = machine.stateOf(callbackCounts);
      counts.set(target.form, (counts.get(target.form) ?? 0) + 1);
      if ((counts.get(target.form) ?? 0) > REPEATS) continue;
      machine.invoked.add(target.form);
      machine.pending.push(() => machine.isolate({ kind: "function", file: run.file }, start));
    }
  }
}

/** A call that leaves the program and that no model knows. */
function callUnknown(machine: Machine, call: Call): Value {
  const { receiver, args } = call;
  if (call.name === "?super" && machine.language === "python") return call.callee;
  if (call.style === "decorator") return args[0] ?? NIL;
  const operands = operandsOf(call);
  for (const operand of operands) {
    if (operand === receiver) continue;
    if (operand.kind === "function") callLater(machine, operand, call.site);
    else if (isFresh(machine, operand)) {
      operand.open = true;
      const callbacks = machine.now.run.kind === "entry" && operand.marks === 0 ? contentsOf(operand) : [];
      for (const { value } of callbacks) if (value.kind === "function") callLater(machine, value, call.site);
    }
  }
  // An object's method answers a question, as a database or a client does. A plain function reshapes what it is given.
  const answers = receiver && !isInput(receiver) && (call.name.startsWith("?") || call.name.includes("()"));
  return resultOf(machine, call, { carries: answers ? [] : operands.filter(isInput), passes: "opaque" });
}

function callOut(machine: Machine, call: Call): Value {
  for (const model of machine.models.forCall(call.method)) {
    const modelled = model(call, machine);
    if (modelled) return modelled;
  }
  return callUnknown(machine, call);
}

function methodOf(callee: Value, name: string): string {
  if (callee.kind === "member" && name.startsWith("?")) return stringOf(callee.key) ?? "*";
  return name.slice(Math.max(name.lastIndexOf("."), name.lastIndexOf("?")) + 1);
}

/** Calls any value, and records the event. */
export function callValue(
  machine: Machine,
  callee: Value,
  given: Arguments,
  site: Site,
  { receiver, style, awaited = true }: CallOptions = {},
): Value {
  if (!machine.now.live) return NIL;
  proveFound(machine, callee, site);
  const name = nameOf(callee);
  const targets = targetsOf(callee);
  const { args, named, moreArgs, moreNamed } = given;
  const call: Call = {
    kind: "call",
    ...machine.eventAt(site),
    callee,
    name,
    method: methodOf(callee, name),
    receiver,
    args,
    named,
    moreArgs,
    moreNamed,
    style,
    targets,
    result: undefined,
  };
  machine.record(call);
  if (targets.length === 0) machine.prove({ name: "happened", event: call });
  call.result = targets.length > 0 ? callOwn(machine, call, awaited) : callOut(machine, call);
  for (const model of machine.models.all) model.afterCall?.(call, machine);
  return call.result;
}
