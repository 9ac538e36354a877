import { stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { NIL, type Value } from "../../flow/values.js";
import { optionOf } from "../literals.js";
import type { Framework, Routing } from "../routing/framework.js";
import { flattened, route } from "../routing/methods.js";
import { behind, returnsAnything, untilReturn, validatesParts, type Step } from "../routing/steps.js";
import { addUse } from "../routing/tree.js";
import { requestAndResponse } from "./express.js";

const hapiHook = untilReturn(requestAndResponse, returnsAnything);

function hapiOptions(declared: Value, { site }: Call, { machine }: Routing): Step[] {
  const given = (name: string): Value[] =>
    flattened(machine, [optionOf(optionOf(declared, "options", "config"), name) ?? NIL]);
  return [
    ...given("auth").map((value) => ({ value, site, pass: behind })),
    ...given("validate").map((value) => ({ value, site, pass: validatesParts })),
    ...given("pre").map((value) => ({ value: optionOf(value, "method") ?? value, site, pass: hapiHook })),
  ];
}

export const hapi: Framework = {
  language: "typescript",
  routers: /^(?:@hapi\/)?hapi\.[sS]erver\(\)$/,
  order: "scoped",
  hand: requestAndResponse,
  middleware: hapiHook,
  methods: {
    route: route({ options: hapiOptions }),
    ext({ args: [event, value], site, receiver }, { machine, router }) {
      if (!value || !/^on(?:Request|PreAuth|PostAuth|PreHandler)$/.test(stringOf(event) ?? "")) return undefined;
      addUse(machine, router, { step: { value, site, pass: hapiHook } });
      return receiver;
    },
  },
};
