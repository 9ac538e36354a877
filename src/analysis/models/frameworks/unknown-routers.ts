import type { FunctionValue } from "../../flow/values.js";
import { originalOf } from "../decorators.js";
import { each, type Framework } from "../routing/framework.js";
import { route, under, use, verbs } from "../routing/methods.js";
import { hook, include, routeCall, routeDecorators } from "../routing/python.js";
import { looseRequestOf } from "../routing/request.js";
import { codeOf, type Hand } from "../routing/steps.js";
import { express } from "./express.js";
import { bySignature, fastapi } from "./fastapi.js";
import { addHook, fastifyOptions, register } from "./fastify.js";
import { flask } from "./flask.js";
import { hono } from "./hono.js";
import { koa } from "./koa.js";
import { onConnection, socketRoute, socketServer } from "./sockets.js";
import { byPosition } from "./unknown-handlers.js";

/** A router that is a parameter, or of a library that has no model. Its handlers' parameters say which kind it is. */

function likeliest(target: FunctionValue | undefined): Framework {
  const first = target?.form.params[0]?.variable.name ?? "";
  if (first === "socket") return socketServer;
  return first === "c" ? hono : /^(?:ctx|context)$/.test(first) ? koa : express;
}

export const unknownJavaScript: Framework = {
  language: "typescript",
  routers: /^\?/,
  guessed: true,
  order: "ordered",
  hand: (machine, target) => likeliest(target).hand(machine, target),
  middleware: (machine, step) => likeliest(codeOf(step.value)[0]).middleware(machine, step),
  methods: {
    ...verbs({ options: fastifyOptions }),
    use: use(),
    route: (call, routing) => route({ options: fastifyOptions })(call, routing) ?? under(call, routing),
    addHook,
    register,
    on: onConnection,
    ws: socketRoute,
  },
};

export const otherJavaScript: Framework = {
  ...unknownJavaScript,
  routers: /^/,
  hand: (machine, target) => byPosition(machine, target),
  middleware(machine, step) {
    looseRequestOf(machine, step.site);
    unknownJavaScript.middleware(machine, step);
  },
  methods: { ...unknownJavaScript.methods, on: (call, routing) => hono.methods.on?.(call, routing) },
};

const pythonHand: Hand = (machine, target) => {
  const takesRequest = /^req/.test(originalOf(target)?.form.params[0]?.variable.name ?? "");
  return machine.now.run.entry?.route?.includes("<") && !takesRequest
    ? flask.hand(machine, target)
    : bySignature(machine, target);
};

export const otherPython: Framework = {
  language: "python",
  routers: /^/,
  guessed: true,
  order: "scoped",
  hand: pythonHand,
  middleware: flask.middleware,
  methods: {
    ...each("add_api_route add_url_rule add_route add_get add_post add_put add_delete", routeCall()),
    include_router: fastapi.methods.include_router ?? include(),
    register_blueprint: include({ replacesPrefix: true }),
  },
  decorators: { ...routeDecorators("route api_route custom_route websocket"), before_request: hook() },
};
