import { itemsOf } from "../literals.js";
import { each, type Framework } from "../routing/framework.js";
import { routeCall } from "../routing/python.js";
import { requestOf, responseOf } from "../routing/request.js";
import { methodOf, returnsAnything, untilReturn } from "../routing/steps.js";
import { addUse } from "../routing/tree.js";
import { byNames } from "../routing/views.js";

const falconHook = untilReturn(
  (machine, { site }) => ({ args: [requestOf(machine, site), responseOf(machine, site)] }),
  returnsAnything,
);

export const falcon: Framework = {
  language: "python",
  routers: /^falcon(?:\.asgi)?\.(?:App|API)\(\)$/,
  order: "scoped",
  hand: byNames,
  middleware: falconHook,
  made({ named, site }, { machine, router }) {
    for (const component of itemsOf(named?.get("middleware"))) {
      const value = methodOf(machine, component, "process_request", "process_resource") ?? component;
      addUse(machine, router, { step: { value, site, pass: falconHook } });
    }
  },
  methods: each("add_route add_sink", routeCall()),
};
