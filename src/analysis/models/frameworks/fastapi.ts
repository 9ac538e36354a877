import { callValue } from "../../flow/call.js";
import { unknownArguments, unknownSelf } from "../../flow/classes.js";
import { resultOf } from "../../flow/derive.js";
import { read } from "../../flow/heap.js";
import { invoke } from "../../flow/invoke.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { fieldOf, functionsOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Arguments, Call } from "../../flow/run.js";
import { external, NIL, type FunctionValue, type Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";
import { recordOf } from "../arguments.js";
import { originalOf } from "../decorators.js";
import { argumentOf, itemsOf, resolved } from "../literals.js";
import { each, forced, libraryBasesOf, type Framework, type Method } from "../routing/framework.js";
import { pathOf } from "../routing/paths.js";
import { hook, include, mountAll, routeCall, routeDecorators, tableModel } from "../routing/python.js";
import { perRun, requestOf, requestPart, responseOf } from "../routing/request.js";
import { behind, codeOf, methodOf, untilNext, type Hand, type Step } from "../routing/steps.js";
import { addUse } from "../routing/tree.js";
import { pathVariables } from "../routing/views.js";
import { proveShape } from "../schemas/shape.js";
import { parametersOf, type Parameter } from "../schemas/signature.js";

/** FastAPI and Starlette: a handler's signature says what it takes from the request, and what it depends on. */

const MARKERS: Readonly<Record<string, string>> = {
  Header: "headers",
  Cookie: "cookies",
  Query: "query",
  Path: "params",
  Body: "body",
  Form: "body.form",
  File: "files",
};
const MAX_DEPENDENCY_DEPTH = 12;

const callIn = (value: Value): Call | undefined => (value.kind === "result" ? value.call : undefined);
const isDependency = (call: Call | undefined): call is Call => /^(?:Depends|Security)$/.test(call?.method ?? "");

/** What a security scheme of the library's takes from the request. */
function credentialOf(machine: Machine, scheme: Call, site: Site): Value | undefined {
  if (!scheme.name.startsWith("fastapi.security")) return undefined;
  const part = /Cookie$/.test(scheme.method) ? "cookies" : /Query$/.test(scheme.method) ? "query" : "headers";
  const name = stringOf(scheme.named?.get("name")) ?? "authorization";
  return read(machine, requestPart(machine, part, site), name, site);
}

function resolveDependency(machine: Machine, given: Value, site: Site, depth: number): Value {
  const { now } = machine;
  const value = resolved(forced(machine, given));
  return perRun(machine, `dependency ${value.id}`, () => {
    const { facts } = now;
    const [target] = value.kind === "result" ? [] : codeOf(value);
    let outcome: Value | undefined;
    if (depth > MAX_DEPENDENCY_DEPTH) return external("?dependency", site);
    if (target) {
      const args = bySignature(machine, target, depth + 1);
      outcome = invoke(machine, target, args, site, unknownSelf(machine, target));
    } else if (value.kind === "object" && value.class) {
      const [constructor] = functionsOf(fieldOf(value, "__init__") ?? NIL);
      if (!constructor) return requestPart(machine, "query", site);
      outcome = callValue(machine, value, bySignature(machine, constructor, depth + 1), site);
    } else {
      behind(machine, { value, site, pass: behind });
      if (nameOf(value).endsWith("PasswordRequestForm")) return requestPart(machine, "body.form", site);
      outcome = value.kind === "result" ? credentialOf(machine, value.call, site) : undefined;
    }
    if (!now.live) Object.assign(now, { facts, live: true });
    // A generator is lowered to the list of what it yields, made at no place in the text.
    if (outcome?.kind === "object" && outcome.site?.start === outcome.site?.end) outcome = outcome.items[0]?.value;
    return outcome && outcome !== NIL ? outcome : external("?dependency", site);
  });
}

function argumentFor(
  machine: Machine,
  declared: Parameter,
  variables: ReadonlyMap<string, Value>,
  depth: number,
): Value | undefined {
  const { name, site, shape } = declared;
  const { type, extras } = declared.declaration;
  const calls = extras.map(callIn);
  const dependency = calls.find(isDependency);
  const needed = dependency && (argumentOf(dependency, 0, "dependency") ?? type);
  if (needed) return resolveDependency(machine, needed, site, depth);
  const library = type && type.kind !== "object" ? nameOf(type) : "";
  if (
    type
      ? /\.(?:\w*Request|WebSocket|Websocket|HTTPConnection)$/.test(library)
      : /^(?:request|req|websocket|ws)$/.test(name)
  )
    return requestOf(machine, site);
  if (library.endsWith(".Response")) return responseOf(machine, site);
  if (!shape || (/^(?:info|root|state)$/.test(name) && !type)) return undefined;
  const marker = calls.find((call) => call && Object.hasOwn(MARKERS, call.method));
  const isModel = type?.kind === "object" && !libraryBasesOf(type).some((base) => base.startsWith("enum."));
  const part = MARKERS[marker?.method ?? ""] ?? (isModel ? "body" : library.endsWith("UploadFile") ? "files" : "query");
  const key = stringOf(marker?.named?.get("alias")) ?? (part === "headers" ? name.replaceAll("_", "-") : name);
  const value = variables.get(name) ?? read(machine, requestPart(machine, part, site), key, site);
  proveShape(machine, value, shape, site);
  return value;
}

export function bySignature(machine: Machine, target: FunctionValue, depth = 0): Arguments {
  const original = originalOf(target) ?? target;
  const variables = pathVariables(machine, original.site);
  const unknown = unknownArguments(machine, original).args;
  const named = new Map<string, Value>();
  for (const declared of parametersOf(machine, original)) {
    const position = original.form.params.findIndex(({ variable }) => variable.name === declared.name);
    named.set(declared.name, argumentFor(machine, declared, variables, depth) ?? unknown[position] ?? NIL);
  }
  return { args: [], named };
}

/** Dependencies stand before the handler, so it is passed what they gave when they ran. */
export const signatureSteps = (site: Site): Step => ({
  value: NIL,
  site,
  phase: 2,
  pass(machine) {
    const { handler } = machine.now.run;
    if (handler) handed.set(machine.now.run, bySignature(machine, handler));
  },
});
const handed = new WeakMap<object, Arguments>();
const hand: Hand = (machine, target) => handed.get(machine.now.run) ?? bySignature(machine, target);

function dependencies({ named }: Call): Step[] {
  return itemsOf(named?.get("dependencies")).flatMap((item) => {
    const call = callIn(resolved(item));
    const value = isDependency(call) ? argumentOf(call, 0, "dependency") : undefined;
    const pass: Step["pass"] = (machine, step) => void resolveDependency(machine, step.value, step.site, 0);
    return call && value ? [{ value, site: call.site, pass, phase: 1 }] : [];
  });
}

export const callNext = untilNext({ hand: (machine, { site }, next) => ({ args: [requestOf(machine, site), next] }) });

/** A class of the program's with a `dispatch`, one that speaks ASGI, or a library's. */
export function middlewareClass(machine: Machine, call: Call): Step | undefined {
  const { args, named, site } = call;
  const [type] = args;
  const dispatch = named?.get("dispatch") ?? (type && methodOf(machine, type, "dispatch"));
  if (!type || dispatch) return dispatch && { value: dispatch, site, pass: callNext };
  if (!methodOf(machine, type, "__call__")) return { value: type, site, pass: behind };
  const app = external("<next>", site);
  const pass = untilNext({
    next: app,
    hand(running) {
      const scope = recordOf(running, "<request>", site, {
        headers: requestPart(running, "headers", site),
        path: requestPart(running, "url.path", site),
        query_string: requestPart(running, "query.text", site),
      });
      return { args: [scope, external("?receive", site), responseOf(running, site)] };
    },
  });
  return { value: callValue(machine, type, { args: [app], named }, site), site, pass };
}

const addMiddleware: Method = (call, { machine, router }) => {
  const step = middlewareClass(machine, call);
  if (step) addUse(machine, router, { step }, true);
  return resultOf(machine, call);
};

const steps = (call: Call): Step[] => [...dependencies(call), signatureSteps(call.site)];

export const fastapi: Framework = {
  language: "python",
  routers:
    /^(?:fastapi(?:\.\w+)?\.(?:FastAPI|APIRouter)|starlette\.\w+\.(?:Starlette|Router)|(?:mcp|fastmcp)\b.*\.(?:FastMCP|MCPServer))\(\)$/,
  order: "scoped",
  hand,
  middleware: callNext,
  made(call, routing) {
    const { machine, router } = routing;
    for (const item of itemsOf(call.named?.get("middleware"))) {
      const made = callIn(resolved(item));
      const step = made && middlewareClass(machine, made);
      if (step) addUse(machine, router, { step });
    }
    mountAll(routing, call.named?.get("routes") ?? (call.method === "Router" ? call.args[0] : undefined), "");
    for (const step of dependencies(call)) addUse(machine, router, { step });
  },
  methods: {
    ...each("add_api_route add_route add_api_websocket_route add_websocket_route", routeCall({ steps })),
    ...each("include_router mount", include({ steps: dependencies })),
    add_middleware: addMiddleware,
  },
  decorators: {
    ...routeDecorators("route api_route custom_route websocket websocket_route", { steps }),
    middleware: hook({ outermost: true }),
  },
};

/** Starlette's `Route("/a", handler)` and `Mount("/a", routes=[…])` are routers of their own until a list mounts them. */
export const starletteModel: Model = tableModel(fastapi, /^(?:starlette|fastapi)\b/, {
  ...each("Route WebSocketRoute APIRoute", routeCall({ steps })),
  Mount(call, routing) {
    fastapi.made?.({ ...call, named: new Map([...(call.named ?? [])].filter(([key]) => key !== "routes")) }, routing);
    mountAll(routing, call.named?.get("routes") ?? argumentOf(call, 1, "app"), pathOf(argumentOf(call, 0, "path")));
    return NIL;
  },
  Starlette(call, routing) {
    fastapi.made?.(call, routing);
    return NIL;
  },
});
