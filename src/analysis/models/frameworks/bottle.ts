import type { Framework } from "../routing/framework.js";
import { pathOf } from "../routing/paths.js";
import { hook, include, routeDecorators } from "../routing/python.js";
import { returnsAnything, untilReturn } from "../routing/steps.js";
import { byNames } from "../routing/views.js";

export const bottle: Framework = {
  language: "python",
  routers: /^bottle(?:\.Bottle\(\))?$/,
  order: "scoped",
  hand: byNames,
  middleware: untilReturn(() => ({ args: [] }), returnsAnything),
  methods: { mount: include() },
  decorators: {
    ...routeDecorators("route"),
    hook: (call, ...rest) => (pathOf(call.args[0]) === "before_request" ? hook()(call, ...rest) : undefined),
  },
};
