import { assume } from "../../flow/branching.js";
import { specimenOf, unknownSelf } from "../../flow/classes.js";
import { combineFacts, joinSurvivors, type Facts } from "../../flow/facts.js";
import { invoke } from "../../flow/invoke.js";
import type { Machine } from "../../flow/machine.js";
import { candidatesOf, constantOf, fieldOf, functionsOf } from "../../flow/resolve.js";
import type { Arguments, Call } from "../../flow/run.js";
import { external, isNil, NIL, withSelf, type FunctionValue, type Option, type Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";
import { decoratorsOf } from "../decorators.js";
import { optionOf, resolved } from "../literals.js";
import { contextOf, partNamed, requestOf, requestPart, responseOf } from "./request.js";
import { passValidator, proveSchema } from "./validation.js";

/** What stands before a handler, and the ways in which it lets a request go on. */

export interface Step {
  readonly value: Value;
  /** Where it is attached. */
  readonly site: Site;
  /** Runs it. Afterwards, what holds wherever it lets the request go on holds. */
  readonly pass: (machine: Machine, step: Step) => void;
  /** Steps run by phase, lowest first, and within one in the order of the tree. */
  readonly phase?: number;
}

export type Pass = Step["pass"];
export type Hand = (machine: Machine, target: FunctionValue) => Arguments;

const MAX_OUTCOME_DEPTH = 6;

/** A step that cannot be interpreted. */
export const behind: Pass = (machine, { value, site }) => machine.prove({ name: "behind", subject: value, site });

export function decoratorSteps(machine: Machine, decorated: Value): Step[] {
  return decoratorsOf(machine, resolved(decorated)).map(({ callee, site }) => ({ value: callee, site, pass: behind }));
}

const isLibraryResult = (value: Value): boolean => value.kind === "result" && value.call.targets.length === 0;

/** The libraries' calls that a handler is wrapped in, outermost first. */
export function wrapperSteps(handler: Value): Step[] {
  const value = resolved(handler);
  if (value.kind !== "result" || !isLibraryResult(value)) return [];
  const inner = value.call.args.find((arg) => functionsOf(arg).length > 0);
  return [{ value, site: value.call.site, pass: behind }, ...(inner ? wrapperSteps(inner) : [])];
}

/** The program's functions that a step runs. A library wraps only its first argument: later ones are its options. */
export function codeOf(step: Value): FunctionValue[] {
  return candidatesOf(step).flatMap((value) => {
    if (value.kind === "function") return [value];
    if (value.kind === "result") return value.call.args[0] ? codeOf(value.call.args[0]) : [];
    const method = value.kind === "object" && !value.class ? fieldOf(value, "__call__") : undefined;
    return method?.kind === "function" ? [withSelf(method, value)] : [];
  });
}

/** The first of these methods of an instance, or of a class's specimen, bound to it. */
export function methodOf(machine: Machine, owner: Value, ...names: string[]): FunctionValue | undefined {
  const type = resolved(owner);
  const self = type.kind === "object" && type.class ? specimenOf(machine, type) : type;
  const [method] = names.flatMap((name) => functionsOf(fieldOf(self, name) ?? NIL));
  return method && withSelf(method, self);
}

/** Runs each function that a step may be, and goes on from the points that `passes` gives. */
function through(run: (machine: Machine, target: FunctionValue, site: Site) => Facts[]): Pass {
  return (machine, step) => {
    const { now } = machine;
    const value = resolved(step.value);
    if (passValidator(machine, value, step.site)) return;
    const targets = codeOf(step.value);
    if (value.kind !== "constant" && (targets.length === 0 || isLibraryResult(value)))
      behind(machine, { ...step, value });
    const { facts } = now;
    const passes = targets.flatMap((target) => {
      Object.assign(now, { facts, live: true });
      return run(machine, target, step.site);
    });
    // One that seems to let nothing through was misunderstood, and must not hide the handler.
    Object.assign(now, { facts: passes.length > 0 ? joinSurvivors(passes) : facts, live: true });
  };
}

export interface Continuing {
  readonly hand: (machine: Machine, target: FunctionValue, next: Value) => Arguments;
  /** The function that goes on, where the middleware already holds it. */
  readonly next?: Value;
  /** Another way to go on, such as a call of the parent class's method. */
  readonly isNext?: (call: Call) => boolean;
  /** An argument to `next` is an error. */
  readonly errorFirst?: boolean;
  /** Whether this call of `next` lets the request through. */
  readonly accepts?: (call: Call) => boolean;
  /** Sees each call of `next`. */
  readonly onNext?: (machine: Machine, call: Call) => void;
}

function callsOfNext(
  machine: Machine,
  next: Value,
  from: number,
  { errorFirst, isNext, accepts, onNext }: Continuing,
): Facts[] {
  return machine.now.run.events.slice(from).flatMap((event) => {
    if (event.kind !== "call") return [];
    const { callee, args, facts, site, targets, method } = event;
    machine.now.facts = facts;
    if (callee === next || isNext?.(event) || (callee.marks === 0 && candidatesOf(callee).includes(next))) {
      const [error] = args;
      // In `next(ok ? undefined : error)` and `(error) => next(error)` it goes on where there is none.
      const mayBeNone = error?.kind === "choice" || (error?.kind === "external" && error.name !== "<error>");
      if (errorFirst && error && !isNil(error) && !(mayBeNone && assumeNone(machine, error, site))) return [];
      if (accepts?.(event) === false) return [];
      onNext?.(machine, event);
    } else if (targets.length === 0 && args.includes(next) && !/^(?:catch|then|on|once|bind)$/.test(method))
      machine.prove({ name: "behind", subject: callee, site });
    else return [];
    return [machine.now.facts];
  });
}

function assumeNone(machine: Machine, error: Value, site: Site): boolean {
  const { now } = machine;
  if (error.kind !== "choice") return assume(machine, error, false, site, true);
  const none = outcomesOf({ value: error }, now.facts).filter(({ value }) => isNil(value));
  if (none.length > 0) now.facts = joinSurvivors(none.map(({ facts }) => facts));
  return none.length > 0;
}

/** Middleware that lets the request go on by calling a function that it is handed. */
export function untilNext(how: Continuing): Pass {
  return through((machine, target, site) => {
    const [next, from] = [how.next ?? external("<next>", site), machine.now.run.events.length];
    invoke(machine, target, how.hand(machine, target, next), site, unknownSelf(machine, target));
    return callsOfNext(machine, next, from, how);
  });
}

export interface Outcome {
  readonly value: Value;
  readonly facts: Facts;
}

function outcomesOf({ value, facts: own }: Option, around: Facts, depth = 0): Outcome[] {
  const facts = combineFacts(around, own);
  if (!facts) return [];
  if (value.kind !== "choice" || depth > MAX_OUTCOME_DEPTH) return [{ value, facts }];
  const settled = combineFacts(facts, value.settles) ?? facts;
  return value.options.flatMap((option) => outcomesOf(option, settled, depth + 1));
}

/** Middleware that lets the request go on by what it returns. `accepts` may prove more. */
export function untilReturn(hand: Hand, accepts: (outcome: Outcome, machine: Machine, site: Site) => boolean): Pass {
  return through((machine, target, site) => {
    const { now } = machine;
    const value = invoke(machine, target, hand(machine, target), site, unknownSelf(machine, target));
    return (now.live ? outcomesOf({ value }, now.facts) : []).flatMap((outcome) => {
      now.facts = outcome.facts;
      return accepts(outcome, machine, site) ? [now.facts] : [];
    });
  });
}

export const returnsAnything = (): boolean => true;
export const returnsNothing = ({ value }: Outcome): boolean => isNil(value);
export const returnsTrue = ({ value }: Outcome, machine: Machine, site: Site): boolean =>
  constantOf(value) !== false && assume(machine, value, true, site);

/** The handler gets the whole of its budget, however long the way to it was. */
export function runSteps(machine: Machine, steps: readonly Step[]): void {
  for (const step of steps.toSorted((a, b) => (a.phase ?? 0) - (b.phase ?? 0))) {
    step.pass(machine, step);
    machine.now.steps = 0;
  }
  machine.now.costs.clear();
}

/** `(req, res, next)` */
export const connectMiddleware = untilNext({
  hand: (machine, { site }, next) => ({ args: [requestOf(machine, site), responseOf(machine, site), next] }),
  errorFirst: true,
});

/** A function whose result is the context that handlers get: tRPC's `createContext`, a GraphQL server's `context`. */
export const makesContext = untilReturn(
  (machine, { site }) => ({ args: [contextOf(machine, site, "headers"), responseOf(machine, site)] }),
  ({ value }, machine, site) => contextOf(machine, site).bases.unshift(value) > 0,
);

/** A literal with a schema for each part of the request. */
export const validatesParts: Step["pass"] = (machine, { value, site }) => {
  for (const part of ["body", "payload", "query", "params", "headers"])
    proveSchema(machine, requestPart(machine, partNamed(part), site), optionOf(value, part), site);
};
