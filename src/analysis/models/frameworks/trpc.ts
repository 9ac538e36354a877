import { resultOf } from "../../flow/derive.js";
import { define, read } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { functionsOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { NIL, type Value } from "../../flow/values.js";
import { lastNameIn } from "../../outline.js";
import type { Site } from "../../source-file.js";
import { recordOf } from "../arguments.js";
import { rows } from "../call-rows.js";
import { entriesOf, itemsOf, optionOf, resolved } from "../literals.js";
import { forced } from "../routing/framework.js";
import { isHandler } from "../routing/methods.js";
import { contextOf, requestPart } from "../routing/request.js";
import { makesContext, untilNext, type Hand, type Step } from "../routing/steps.js";
import { addLoneRoute, addMount, addRoute, addUse, newRouter, type Route, type Router } from "../routing/tree.js";
import { proveSchema } from "../routing/validation.js";

/** tRPC, and the libraries that build a procedure as it does: `base.use(…).input(schema).query(handler)`. */

const LIBRARY = /^(?:@trpc\/server|@orpc\/server|next-safe-action|zsa|@tanstack\/\w+-start)\b|[pP]rocedure\b/;
const ENDS = "query mutation subscription handler action";

interface Found {
  readonly procedures: Map<Value, Route>;
  readonly routers: Map<Value, Router>;
  readonly named: Set<Route>;
}

const found = (): Found => ({ procedures: new Map(), routers: new Map(), named: new Set() });

export const isProcedure = (machine: Machine, value: Value): boolean =>
  machine.stateOf(found).procedures.has(resolved(value));

function optionsOf(machine: Machine, site: Site, next: Value = NIL): Value {
  const [input, ctx] = [requestPart(machine, "body", site), contextOf(machine, site)];
  return recordOf(machine, "?options", site, { input, parsedInput: input, data: input, ctx, context: ctx, next });
}

const hand: Hand = (machine, { site }) => ({ args: [optionsOf(machine, site)] });

const middleware = untilNext({
  hand: (machine, { site }, next) => ({ args: [optionsOf(machine, site, next)] }),
  onNext(machine, { args: [options], site }) {
    const added = optionOf(options, "ctx", "context");
    const context = contextOf(machine, site);
    if (!added || added === context) return;
    for (const [name] of entriesOf(added)) define(machine, context, name, read(machine, added, name, site));
  },
});

const validate: Step["pass"] = (machine, { value, site }) =>
  proveSchema(machine, requestPart(machine, "body", site), value, site);

function stepsOf(machine: Machine, { receiver }: Call): Step[] {
  const link = receiver && resolved(forced(machine, receiver));
  if (link?.kind !== "result") return [];
  const { method, args, site } = link.call;
  const [first = NIL] = args;
  const earlier = stepsOf(machine, link.call);
  if (/^(?:input|schema|inputSchema|validator|inputValidator)$/.test(method))
    return [...earlier, { value: first, site, pass: validate }];
  const given = method === "middleware" ? itemsOf(first) : method === "use" ? [first] : [];
  return [...earlier, ...given.map((value) => ({ value: forced(machine, value), site, pass: middleware }))];
}

const procedure: CallModel = (call, machine) => {
  const { args, method, site, name, run } = call;
  const [handler] = args;
  const isOurs = LIBRARY.test(name) && site.file.language === "typescript";
  if (run.kind === "entry" || !isOurs || !isHandler(handler)) return undefined;
  const value = resultOf(machine, call);
  const verb = method === "handler" ? "CALL" : method.toUpperCase();
  for (const { form } of functionsOf(handler)) machine.invoked.add(form);
  machine.stateOf(found).procedures.set(value, { verb, path: "", site, handler, steps: stepsOf(machine, call), hand });
  return value;
};

function routerOf(machine: Machine, records: readonly Value[], site: Site): Router {
  const { procedures, routers, named } = machine.stateOf(found);
  const router = newRouter(machine, undefined, "scoped");
  router.separator = ".";
  for (const record of records) {
    const merged = routers.get(resolved(record));
    if (merged) addMount(router, { router: merged, path: "", site });
    for (const [path, given] of entriesOf(record)) {
      const value = resolved(forced(machine, given));
      const route = procedures.get(value);
      const inner =
        routers.get(value) ?? (value.kind === "object" && !value.class ? routerOf(machine, [value], site) : undefined);
      if (route) addRoute(machine, router, { ...route, path });
      if (route) named.add(route);
      else if (inner) addMount(router, { router: inner, path, site });
    }
  }
  return router;
}

const makeRouter: CallModel = (call, machine) => {
  const { procedures, routers } = machine.stateOf(found);
  if (call.run.kind === "entry" || procedures.size === 0 || !/^@trpc|^\?/.test(call.name)) return undefined;
  const value = resultOf(machine, call);
  routers.set(value, routerOf(machine, call.args, call.site));
  return value;
};

export const trpcModel: Model = {
  platform: "host",
  startsFrom: ({ calls, keys, module }) =>
    module.language === "typescript" &&
    (keys.has("createContext") ||
      ["router", "createTRPCRouter", "mergeRouters"].some((name) => calls.has(name)) ||
      ENDS.split(" ").some((name) =>
        calls
          .get(name)
          ?.some(
            ({ callee, args }) =>
              callee.kind === "member" &&
              args.length === 1 &&
              (args[0]?.value.kind === "function" ||
                (args[0]?.value.kind !== "constant" && /^input|rocedure$/.test(lastNameIn(callee.object)))),
          ),
      )),
  calls: { ...rows(ENDS, procedure), ...rows("router mergeRouters createTRPCRouter", makeRouter) },
  // An adapter is given the router with what makes its context.
  afterCall({ args, site, run, name }, machine) {
    if (run.kind === "entry" || !name.startsWith("@trpc/server/adapters")) return;
    const router = machine.stateOf(found).routers.get(resolved(optionOf(args[0], "router") ?? NIL));
    const value = optionOf(args[0], "createContext");
    if (router && value) addUse(machine, router, { step: { value, site, pass: makesContext } });
  },
  onLoaded(machine) {
    const { procedures, named } = machine.stateOf(found);
    for (const [value, route] of procedures)
      if (!named.has(route)) addLoneRoute(machine, { ...route, path: value.label ?? "" });
  },
};
