import { functionsOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { NIL, type Value } from "../../flow/values.js";
import { optionOf, resolved } from "../literals.js";
import { build, each, routingOf, type Framework, type Method, type Routing } from "../routing/framework.js";
import { branch, flattened, same, use, verbs } from "../routing/methods.js";
import { pathOf } from "../routing/paths.js";
import { contextOf } from "../routing/request.js";
import { makesContext, returnsNothing, untilReturn, validatesParts, type Hand, type Step } from "../routing/steps.js";
import { addUse } from "../routing/tree.js";

const elysiaContext: Hand = (machine, { site }) => ({
  args: [contextOf(machine, site, "body query params headers cookie path")],
});
const elysiaHook = untilReturn(elysiaContext, returnsNothing);

function elysiaOptions(options: Value, { site }: Call, { machine }: Routing): Step[] {
  const before = flattened(machine, [optionOf(options, "beforeHandle") ?? NIL]);
  return [
    { value: options, site, pass: validatesParts },
    ...before.map((value) => ({ value, site, pass: elysiaHook })),
  ];
}

function elysiaStep(pass: Step["pass"]): Method {
  return ({ args, site, receiver }, { machine, router }) => {
    const furnished: Step["pass"] = (running, step) => {
      contextOf(running, site, "body query params headers cookie path");
      pass(running, step);
    };
    addUse(machine, router, { step: { value: args.at(-1) ?? NIL, site, pass: furnished } });
    return receiver;
  };
}

/** `group(prefix, options?, (app) => …)` and `guard(options, (app) => …)`, or `guard(options)` for all that follows. */
const group: Method = (call, routing) => {
  const { args, site, receiver } = call;
  const { machine } = routing;
  const [inner] = functionsOf(args.at(-1) ?? NIL);
  const scope = inner ? branch(routing, call, call.method === "group" ? pathOf(args[0]) : "") : receiver;
  const options = args.find((arg) => resolved(arg).kind === "object");
  const router = scope && routingOf(machine, scope)?.router;
  for (const step of options && router ? elysiaOptions(options, call, routing) : [])
    if (router) addUse(machine, router, { step });
  if (inner && scope) build(machine, inner, { args: [scope] }, site);
  return receiver;
};

export const elysia: Framework = {
  language: "typescript",
  routers: /^elysia(?:\.Elysia)?\(\)$/,
  order: "ordered",
  hand: elysiaContext,
  middleware: elysiaHook,
  methods: {
    ...verbs({ options: elysiaOptions }),
    use(call, routing) {
      const [plugin] = call.args;
      if (plugin?.kind !== "function" || !call.receiver) return use()(call, routing);
      build(routing.machine, plugin, { args: [call.receiver] }, call.site);
      return call.receiver;
    },
    ...each("group guard", group),
    ...each("onBeforeHandle onRequest", elysiaStep(elysiaHook)),
    ...each("derive resolve", elysiaStep(makesContext)),
    ...each("state decorate model onError onAfterHandle macro as", same),
  },
};
