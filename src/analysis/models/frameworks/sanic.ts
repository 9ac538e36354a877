import type { Framework } from "../routing/framework.js";
import { pathOf } from "../routing/paths.js";
import { hook, include, routeCall, routeDecorators } from "../routing/python.js";
import { returnsNothing, untilReturn } from "../routing/steps.js";
import { withVariables } from "../routing/views.js";

const requestFirst = withVariables(true, "params");

export const sanic: Framework = {
  language: "python",
  routers: /^sanic(?:\.\w+)?\.(?:Sanic|Blueprint)\(\)$/,
  order: "scoped",
  hand: requestFirst,
  middleware: untilReturn(withVariables(true), returnsNothing),
  methods: {
    blueprint: include({ replacesPrefix: true }),
    add_route: (call, routing) => routeCall()({ ...call, args: call.args.slice(0, 2).toReversed() }, routing),
  },
  decorators: {
    ...routeDecorators("route websocket"),
    on_request: hook(),
    middleware: (call, ...rest) => (pathOf(call.args[0]) === "response" ? undefined : hook()(call, ...rest)),
  },
};
