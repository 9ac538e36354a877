import { callValue } from "../../flow/call.js";
import { ancestryOf, specimenOf, unknownArguments } from "../../flow/classes.js";
import { define, read } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import { fieldOf, functionsOf } from "../../flow/resolve.js";
import { NIL, withSelf, type ObjectValue, type Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";
import { originalOf } from "../decorators.js";
import { itemsOf, resolved } from "../literals.js";
import { forced, libraryBasesOf, type Routing } from "./framework.js";
import { variablesOf, VERBS } from "./paths.js";
import { requestOf, requestPart, responseOf } from "./request.js";
import {
  behind,
  decoratorSteps,
  methodOf,
  returnsAnything,
  returnsTrue,
  untilNext,
  untilReturn,
  wrapperSteps,
  type Hand,
  type Step,
} from "./steps.js";
import { addRoute, type Route } from "./tree.js";
import { proveSegment } from "./validation.js";

/** Python's views: functions that take their path's variables, and classes with a method for each verb. */

/** The variables of the running route's path, each with what its converter proves. */
export function pathVariables(machine: Machine, site: Site): Map<string, Value> {
  const { entry } = machine.now.run;
  return new Map(
    [...variablesOf(entry?.route ?? "")].map(([name, converter]) => {
      const value = read(machine, requestPart(machine, "params", site), name, site);
      proveSegment(machine, value, converter, entry?.site ?? site);
      return [name, value];
    }),
  );
}

/** The request where it is asked for, and the path's variables. Other parameters are read from `others`, if it is given. */
export function withVariables(requestFirst: boolean, others?: string): Hand {
  return (machine, target) => {
    const { site, form } = originalOf(target) ?? target;
    const names = form.params.map(({ variable }) => variable.name);
    const takesRequest = /^_?req(?:uest)?$/.test(names[0] ?? "") || (requestFirst && !form.self && names.length > 0);
    const args: Value[] = takesRequest ? [requestOf(machine, site)] : [];
    if (takesRequest && /^_?res(?:p|ponse)?$/.test(names[1] ?? "")) args.push(responseOf(machine, site));
    const named = pathVariables(machine, site);
    // A wrapper may fill in the rest itself.
    const isBare = form === target.form;
    const unknown = unknownArguments(machine, target).args;
    const part = others === undefined ? undefined : requestPart(machine, others, site);
    form.params.forEach(({ variable: { name }, rest }, position) => {
      if (position < args.length || rest || named.has(name) || !(isBare || part)) return;
      named.set(name, part ? read(machine, part, name, site) : (unknown[position] ?? NIL));
    });
    const takes = (kind: string): Value | undefined =>
      form.params.some(({ rest }) => rest === kind) ? part : undefined;
    return { args, named, moreArgs: isBare ? takes("items") : undefined, moreNamed: takes("fields") };
  };
}

export const byNames = withVariables(false, "params");

export function classIn(view: Value): ObjectValue | undefined {
  const value = resolved(view);
  if (value.kind === "object" && value.class) return value;
  if (value.kind === "object") return value.bases.map(classIn).find(Boolean);
  if (value.kind !== "result") return undefined;
  const inner = value.call.method === "as_view" ? value.call.receiver : value.call.args[0];
  return inner && classIn(inner);
}

/** What libraries put on a view's instance, with the part of the request that each is. */
const ON_SELF: readonly (readonly [base: RegExp, members: Readonly<Record<string, string>>])[] = [
  [/^(?:django|rest_framework)/, { kwargs: "params" }],
  [/HTTPRequestHandler$/, { path: "url", headers: "headers", rfile: "body", requestline: "url" }],
  [
    /^tornado|RequestHandler$/,
    {
      get_argument: "query.any",
      get_arguments: "query.any",
      get_query_argument: "query",
      get_query_arguments: "query",
      get_body_argument: "body.form",
      get_body_arguments: "body.form",
      get_json_body: "body",
      get_cookie: "cookies",
    },
  ],
];

function furnish(machine: Machine, { value: self, site }: Step): void {
  if (self.kind !== "object") return;
  const bases = libraryBasesOf(self);
  if (bases.length > 0) define(machine, self, "request", requestOf(machine, site));
  for (const [name, part] of ON_SELF.flatMap(([base, members]) =>
    bases.some((one) => base.test(one)) ? Object.entries(members) : [],
  ))
    if (!fieldOf(self, name)) define(machine, self, name, requestPart(machine, part, site));
  pathVariables(machine, site);
}

const ownDispatch = untilNext({ hand: byNames, isNext: ({ name }) => /super\.dispatch(?:_request)?$/.test(name) });

/** The methods that libraries call before a verb's. */
const BEFORE: Readonly<Record<string, Step["pass"]>> = {
  dispatch: ownDispatch,
  ...Object.fromEntries(["setup", "initial", "prepare"].map((name) => [name, untilReturn(byNames, returnsAnything)])),
  test_func: untilReturn(byNames, returnsTrue),
};

/** What stands before each method of a class: its decorators, its parents that are a library's, and its own hooks. */
export function classSteps(machine: Machine, type: ObjectValue, self: Value, site: Site): Step[] {
  const ancestry = ancestryOf(type);
  const parents = ancestry.flatMap(({ bases }) => bases.filter(({ kind }) => kind !== "object"));
  const hooks = Object.entries(BEFORE).flatMap(([name, pass]): Step[] => {
    const value = parents.length > 0 ? methodOf(machine, self, name) : undefined;
    return value ? [...decoratorSteps(machine, value), { value, site, pass }] : [];
  });
  return [
    { value: self, site, pass: furnish, phase: -1 },
    ...ancestry.flatMap((ancestor) => decoratorSteps(machine, ancestor)),
    ...parents.map((value) => ({ value, site, pass: behind })),
    ...hooks,
  ];
}

/** Each method that answers a request, with its verb. */
export const ANSWERS: readonly (readonly [method: string, verb: string])[] = [
  ...VERBS.flatMap((name) => {
    const verb = name.toUpperCase();
    return [name, verb, `on_${name}`, `do_${verb}`, `render_${verb}`].map((method) => [method, verb] as const);
  }),
  ["dispatch_request", "ALL"],
  ...["on_message", "on_receive", "receive", "receive_json"].map((method) => [method, "MESSAGE"] as const),
];

export type View = Omit<Route, "hand"> & { readonly hand?: Hand };

/** A class's method as a route, in the class's list of decorators as the library would put it. */
export function addMethod(routing: Routing, view: View, type: ObjectValue, method: Value): void {
  const { machine, router } = routing;
  const { site } = view;
  const given = resolved(view.handler);
  const self = given.kind === "object" && !given.class ? given : (specimenOf(machine, type) ?? type);
  const listed = ["decorators", "method_decorators"]
    .flatMap((name) => itemsOf(fieldOf(type, name)))
    .map((value) => resolved(forced(machine, value)));
  const steps = [
    ...(view.steps ?? []),
    ...wrapperSteps(view.handler).filter(({ value }) => value.kind !== "result" || value.call.method !== "as_view"),
    ...classSteps(machine, type, self, site),
    ...listed.filter(({ kind }) => kind !== "function").map((value) => ({ value, site, pass: behind })),
  ];
  const handler = listed
    .filter(({ kind }) => kind === "function")
    .reduce<Value>(
      (inner, decorator) => callValue(machine, decorator, { args: [inner] }, site, { style: "decorator" }),
      method.kind === "function" && method.form.self ? withSelf(method, self) : method,
    );
  // A decorator's wrapper is a plain function, so it takes the instance as its first argument.
  const { hand: own = byNames } = view;
  const isWrapped = method.kind === "function" && !method.form.self && originalOf(method)?.form.self !== undefined;
  const hand: Hand = (running, target) => {
    const args = own(running, target);
    return isWrapped ? { ...args, args: [self, ...args.args] } : args;
  };
  const kind = view.verb === "MESSAGE" ? "socket" : "http";
  addRoute(machine, router, { ...view, label: undefined, kind, handler, self, steps, hand });
}

/** One route for a function, or one for each of a class's verbs. */
export function addView(routing: Routing, view: View): void {
  const { machine, router, framework } = routing;
  const type = functionsOf(view.handler).length === 0 ? classIn(view.handler) : undefined;
  if (!type) addRoute(machine, router, { hand: framework.hand, ...view });
  else
    for (const [name, verb] of ANSWERS) {
      const method = fieldOf(type, name);
      if (method && functionsOf(method).length > 0) addMethod(routing, { ...view, verb }, type, method);
    }
}

/** The names that a class and its parents in the program declare. */
export function memberNamesOf(type: ObjectValue): Set<string> {
  return new Set(ancestryOf(type).flatMap((ancestor) => ancestor.class?.form.members.map(({ name }) => name) ?? []));
}
