import type { Call } from "../../flow/run.js";
import { isNil } from "../../flow/values.js";
import { resolved } from "../literals.js";
import type { Framework, Routing } from "../routing/framework.js";
import { include, routeDecorators } from "../routing/python.js";
import { requestOf, requestPart } from "../routing/request.js";
import { behind, methodOf, returnsTrue, untilReturn, type Step } from "../routing/steps.js";
import { addUse } from "../routing/tree.js";
import { bySignature } from "./fastapi.js";

const ninjaAuth = untilReturn(
  (machine, { site }) => ({ args: [requestOf(machine, site), requestPart(machine, "headers.authorization", site)] }),
  returnsTrue,
);

function authSteps({ named, site }: Call, { machine }: Routing): Step[] {
  const given = named?.get("auth");
  if (!given || isNil(given)) return [];
  const own = resolved(given).kind === "object" ? methodOf(machine, given, "authenticate") : given;
  return [{ value: own ?? given, site, pass: own ? ninjaAuth : behind }];
}

export const ninja: Framework = {
  language: "python",
  routers: /^ninja\.(?:NinjaAPI|Router)\(\)$/,
  order: "scoped",
  hand: (machine, target) => bySignature(machine, target),
  middleware: ninjaAuth,
  made(call, routing) {
    for (const step of authSteps(call, routing)) addUse(routing.machine, routing.router, { step });
  },
  methods: { add_router: include({ steps: authSteps }) },
  decorators: routeDecorators("api_operation", { steps: authSteps }),
};
