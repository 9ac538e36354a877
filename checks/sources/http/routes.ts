import type { Machine } from "../../../src/analysis/flow/machine.js";
import type { CallModel, Model } from "../../../src/analysis/flow/model.js";
import { functionsOf, nameOf, stringOf } from "../../../src/analysis/flow/resolve.js";
import type { Call, Entry } from "../../../src/analysis/flow/run.js";
import { external, NIL, type Value } from "../../../src/analysis/flow/values.js";
import { rows } from "../../../src/analysis/library/rows.js";
import type { Site } from "../../../src/analysis/source-file.js";
import { leading } from "../arguments.js";
import { argumentOf, optionOf } from "../literals.js";
import { withFormat, withPattern, type Shape } from "../schemas/shape.js";
import { bindKeywords, originalOf, parametersOf, shapeOfParameters } from "../signature.js";
import { passMiddleware } from "./middleware.js";
import { honoContext, nodeRequest, starletteRequest } from "./request.js";

/** HTTP handlers: Node's own, Express, Fastify, Hono, FastAPI and Flask. */

const VERBS = "get post put patch delete all";
const ROUTER = /^(?:express|fastify|hono|@hono)\b|^\?(?:\w+\.)*\w*(?:app|router|server|fastify|api|routes)\./i;
const PYTHON_ROUTE = /\.(get|post|put|patch|delete|route|api_route|custom_route)\(\)$/;
const PYTHON_ROUTER = /^(?:fastapi|starlette|flask|quart|mcp|fastmcp|\?)/;

function addRoute(machine: Machine, label: string, site: Site, handler: Value, bind: Entry["bind"]): void {
  machine.addEntry({ kind: "http", surface: "http", label, site, handler, bind });
}

function addNodeRoute(machine: Machine, call: Call, label: string, handler: Value, given: readonly Value[]): Value {
  addRoute(machine, label, call.site, handler, (running, target) => {
    const { site, form } = target;
    const isHono = /^@?hono/.test(call.name) || form.params[0]?.variable.name === "c";
    const request = isHono ? honoContext(running, site) : nodeRequest(running, site);
    const middleware = given.filter((value) => value !== handler);
    passMiddleware(running, middleware, request, site);
    return isHono ? leading(running, target, request) : leading(running, target, request, external("<response>", site));
  });
  // Routes are often chained.
  return call.receiver ?? NIL;
}

const isHandler = (value: Value | undefined): value is Value => value !== undefined && functionsOf(value).length > 0;

const nodeRoute: CallModel = (call, machine) => {
  const { args, receiver, method } = call;
  const handler = isHandler(args.at(-1)) ? args.at(-1) : optionOf(args.at(-1), "handler");
  if (call.site.file.language !== "typescript" || !ROUTER.test(call.name) || !isHandler(handler)) return undefined;
  // `app.route("/a").get(handler)` names its path in the call before.
  const given = receiver?.kind === "result" && receiver.call.method === "route" ? receiver.call.args[0] : args[0];
  const path = stringOf(optionOf(given, "url", "path") ?? given);
  if (call.name.startsWith("?") && !path?.startsWith("/")) return undefined;
  const verb = stringOf(optionOf(args[0], "method")) ?? method;
  return addNodeRoute(machine, call, `${verb.toUpperCase()} ${path ?? ""}`.trim(), handler, args);
};

const createServer: CallModel = (call, machine) => {
  const handler = call.args.at(-1);
  if (!/^http[s2]?\./.test(call.name) || !isHandler(handler)) return undefined;
  addNodeRoute(machine, call, "server", handler, []);
  return external(`${call.name}()`, call.site);
};

/** What the router guarantees of a variable in a path: unless it is declared a `path`, it holds no slash. */
function pathShape(path: string, name: string, shape: Shape, site: Site): Shape {
  const variable = new RegExp(`<(?:(\\w+):)?${name}>|\\{${name}(?::(\\w+))?\\}`).exec(path);
  const converter = variable?.[1] ?? variable?.[2] ?? "string";
  if (!variable || converter === "path") return shape;
  if (converter === "int" || converter === "float") return { type: "number", site };
  return withFormat(shape, converter, site) ?? withPattern(shape, "^[^/]+$", site);
}

function addPythonRoute(machine: Machine, call: Call, route: Call, handler: Value): void {
  const path = stringOf(argumentOf(route, 0, "path")) ?? "";
  const original = originalOf(handler);
  if (!original || (route.name.startsWith("?") && !path.startsWith("/"))) return;
  const isFlask = /^(?:flask|quart)/.test(route.name) || path.includes("<");
  addRoute(machine, `${route.method.toUpperCase()} ${path}`, call.site, handler, (running) => {
    const { site } = original;
    const parameters = parametersOf(running, original);
    const requests = parameters.filter(({ name, declaration: { type } }) =>
      type ? type.kind !== "object" && nameOf(type).endsWith(".Request") : name === "request",
    );
    // Flask passes only the path's variables, and pays no heed to their hints.
    const supplied = parameters
      .filter((parameter) => !requests.includes(parameter) && (!isFlask || path.includes(`${parameter.name}>`)))
      .map((parameter) => {
        const declared = isFlask ? ({ type: "string" } as const) : parameter.shape;
        return { ...parameter, shape: declared && pathShape(path, parameter.name, declared, call.site) };
      });
    const supply = new Map(requests.map(({ name }) => [name, starletteRequest(running, site)]));
    return bindKeywords(running, original, "http", shapeOfParameters(supplied, site), true, supply);
  });
}

const pythonRoute: CallModel = (call, machine) => {
  const { callee, name, args } = call;
  const [handler] = args;
  if (callee.kind !== "result" || !PYTHON_ROUTE.test(name) || !PYTHON_ROUTER.test(name) || !handler) return undefined;
  addPythonRoute(machine, call, callee.call, handler);
  return handler;
};

const pythonRule: CallModel = (call, machine) => {
  const handler = call.named?.get("view_func") ?? argumentOf(call, 1, "endpoint");
  if (!PYTHON_ROUTER.test(call.name) || !isHandler(handler)) return undefined;
  addPythonRoute(machine, call, { ...call, method: "route" }, handler);
  return NIL;
};

export const routesModel: Model = {
  platform: "host",
  triggers:
    /(?:app|router|server|fastify|api|routes|bp|blueprint)\w*\s*\.(?:get|post|put|patch|delete|all|route|api_route)(?:<[^(]{0,200}>)?\(\s*(?:["'`]\/|\{)|@\w+\.(?:get|post|put|patch|delete|route|custom_route)\(|\bnew Hono\b|\bcreateServer\((?:async|\(|function|\w+\))|\b(?:add_api_route|add_url_rule)\(|\bstarlette\.routing\b/i,
  calls: {
    ...rows(`${VERBS} route`, nodeRoute),
    ...rows("createServer createSecureServer", createServer),
    ...rows("add_api_route add_url_rule Route", pythonRule),
    "*": pythonRoute,
  },
};
