import { leading } from "../arguments.js";
import { optionOf } from "../literals.js";
import { each, type Framework, type Method } from "../routing/framework.js";
import { route, same, stepsOf, under, use, verbs } from "../routing/methods.js";
import { pathOf, pathsOf } from "../routing/paths.js";
import { contextOf, partNamed, requestPart } from "../routing/request.js";
import { untilNext, type Step } from "../routing/steps.js";
import { addRoute } from "../routing/tree.js";
import { proveSchema } from "../routing/validation.js";

/** `on("PURGE", path, handler)` */
const on: Method = (call, routing) => {
  const [verbs, ...args] = call.args;
  if (args.length < 2) return undefined;
  return pathsOf(verbs).map((verb) => route()({ ...call, method: verb.toLowerCase(), args }, routing))[0];
};

/** `openapi(createRoute({ method, path, request, middleware }), handler)` */
const openapi: Method = (call, routing) => {
  const { args, site } = call;
  const [made, handler] = args;
  const declared = made?.kind === "result" ? made.call.args[0] : made;
  if (!declared || !handler) return undefined;
  const request = optionOf(declared, "request");
  const validate: Step["pass"] = (machine) => {
    const json = optionOf(optionOf(optionOf(optionOf(request, "body"), "content"), "application/json"), "schema");
    for (const part of ["params", "query", "headers", "body"]) {
      const schema = part === "body" ? json : optionOf(request, part);
      proveSchema(machine, requestPart(machine, partNamed(part), site), schema, site);
    }
  };
  const middleware = optionOf(declared, "middleware");
  const steps = [...stepsOf(routing, middleware ? [middleware] : [], call), { value: declared, site, pass: validate }];
  const [verb, path] = [pathOf(optionOf(declared, "method")).toUpperCase(), pathOf(optionOf(declared, "path"))];
  addRoute(routing.machine, routing.router, { verb, path, site, handler, steps, hand: hono.hand });
  return call.receiver;
};

export const hono: Framework = {
  language: "typescript",
  routers: /^(?:(?:npm:|jsr:@hono\/)?hono[^.]*\.Hono|@hono\/zod-openapi\.OpenAPIHono|hono\/factory\..*createApp)\(\)$/,
  order: "open",
  hand: (machine, target) => leading(machine, target, contextOf(machine, target.site)),
  middleware: untilNext({ hand: (machine, { site }, next) => ({ args: [contextOf(machine, site), next] }) }),
  methods: {
    ...verbs(),
    on,
    openapi,
    use: use({ exact: true }),
    route: use(),
    basePath: under,
    ...each("onError notFound doc", same),
  },
};
