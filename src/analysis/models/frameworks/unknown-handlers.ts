import { unknownArguments } from "../../flow/classes.js";
import { operandsOf } from "../../flow/derive.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { fieldOf, functionsOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { input, NIL, type ObjectValue, type Value } from "../../flow/values.js";
import { MESSAGE_PARAMETER, RESPONSE_PARAMETER, SERVER_PARAMETER } from "../../names.js";
import { someIn, textIn, type Outline } from "../../outline.js";
import { functionsIn } from "../../symbols.js";
import { originalOf } from "../decorators.js";
import { entriesOf, itemsOf, optionOf, resolved } from "../literals.js";
import { libraryBasesOf, routingOf, type Routing } from "../routing/framework.js";
import { isHandler } from "../routing/methods.js";
import { NOT_SERVERS } from "../routing/model.js";
import { pathOf, pathsOf, VERBS } from "../routing/paths.js";
import { looseRequestOf, messageOf, responseOf } from "../routing/request.js";
import type { Hand } from "../routing/steps.js";
import { addLoneRoute, newRouter } from "../routing/tree.js";
import { addMethod, addView, ANSWERS, memberNamesOf } from "../routing/views.js";
import { addExposed } from "./cherrypy.js";
import { django } from "./django.js";
import { addDjangoView, addViewSet } from "./django-views.js";
import { bySignature } from "./fastapi.js";

/** Handlers of libraries that have no model, known by how they are handed over or by the form of their class. */

const VERB = new RegExp(`^(?:${VERBS.join("|")})$`, "i");
/** Calls and decorators that take a handler and need no path. */
const SERVES =
  /^(?:serve|[oO]n_?(?:[rR]equest|[cC]all)|http|httpAction|(?:define(?:Cached)?E|e)ventHandler|defineHandler|route|api_view|view_config|endpoint|(?:web|fastapi)_endpoint|createHandler|addService)$/;
const RESOLVES = /^(?:strawberry|ariadne)\b.*\.(?:field|mutation|subscription)(?:\(\))?$/;
const VIEW_CLASS = /(?:View|ViewSet|Resource|RequestHandler|WebSocketHandler|APIHandler|Endpoint|Controller|Consumer)$/;

const isAddress = (text: string | undefined): text is string =>
  /^(?:[A-Z]+ )?\/[\w:{<*[/.-]*/.exec(text ?? "") !== null &&
  !/^\/(?:tmp|etc|var|usr|home|dev|proc|opt|bin|mnt)\b|\s.*\s/.test(text ?? "");

/** The first parameter that is not plainly the server's gets the request, and any after it are the sender's too. */
export const byPosition: Hand = (machine, target) => {
  const { form, site } = originalOf(target) ?? target;
  const unknown = unknownArguments(machine, originalOf(target) ?? target).args;
  const names = form.params.map(({ variable }) => variable.name);
  const first = Math.max(
    0,
    names.findIndex((name) => /^_?req/.test(name)),
  );
  const args = names.map((name, position) => {
    if (position === first)
      return MESSAGE_PARAMETER.test(name) ? messageOf(machine, site) : looseRequestOf(machine, site);
    if (RESPONSE_PARAMETER.test(name)) return responseOf(machine, site);
    return SERVER_PARAMETER.test(name) ? (unknown[position] ?? NIL) : input("http", site, "request.params");
  });
  return { args };
};

function present(machine: Machine, call: Call, handler: Value, verbs: readonly string[], path: string): void {
  const isDeclared = call.site.file.language === "python" && call.style === "decorator";
  const hand: Hand = isDeclared ? (running, target) => bySignature(running, target) : byPosition;
  for (const verb of verbs)
    addLoneRoute(machine, { verb: verb.toUpperCase(), path, site: call.site, handler, hand, presumed: true });
}

/** `{ method, path, handler }`, Bun's `{ fetch, routes }`, or a service's methods. */
function readOptions(machine: Machine, call: Call, options: Value, name: string | undefined, serves: boolean): void {
  const handler = optionOf(options, "handler", ...(serves ? ["fetch"] : []));
  const path = stringOf(optionOf(options, "path", "url", "route"));
  const verbs = optionOf(options, "method", "methods");
  if (isHandler(handler) && (serves || isAddress(path) || pathsOf(verbs).some((verb) => VERB.test(verb))))
    present(machine, call, handler, verbs ? pathsOf(verbs) : ["ALL"], path ?? name ?? "*");
  if (!serves) return;
  for (const [address, given] of entriesOf(optionOf(options, "routes")))
    for (const [verb, one] of isHandler(given) ? [["ALL", given] as const] : entriesOf(given))
      if (isHandler(one)) present(machine, { ...call, site: resolved(one).site ?? call.site }, one, [verb], address);
  const onMessage = optionOf(optionOf(options, "websocket"), "message");
  if (onMessage) present(machine, call, onMessage, ["MESSAGE"], "");
  for (const [method, one] of call.method === "addService" ? entriesOf(options) : [])
    if (isHandler(one)) present(machine, call, one, ["CALL"], method);
}

function noteHandedOver(machine: Machine, call: Call): void {
  const made = call.callee.kind === "result" ? call.callee.call : call;
  const router = made.receiver && routingOf(machine, made.receiver);
  if (router && (!router.framework.guessed || made.method === "use")) return;
  const given = [...new Set([...operandsOf(made), ...call.args])].filter((value) => value !== made.receiver);
  const handler = given.findLast((value) => value.kind !== "object" && isHandler(value));
  const texts = given.flatMap((value) => (value.kind === "function" ? [] : (stringOf(value) ?? [])));
  const isUnknown = made.name.startsWith("?");
  const serves = !isUnknown && (SERVES.test(made.method) || (made.name === "addEventListener" && texts[0] === "fetch"));
  const path = texts.find(isAddress);
  if (!handler) {
    for (const options of isUnknown
      ? []
      : given.map((value) => resolved(value)).filter(({ kind }) => kind === "object"))
      for (const one of options.kind === "object" && options.items.length > 0 ? itemsOf(options) : [options])
        readOptions(machine, call, one, texts[0], serves);
    return;
  }
  const name = originalOf(handler)?.form.name ?? "";
  const listed = made.named?.get("methods") ?? (made.method === "api_view" ? made.args[0] : undefined);
  const verbs = [...(listed ? pathsOf(listed) : []), made.method, ...texts].filter((text) => VERB.test(text));
  const isBareVerb = VERB.test(made.method) && call.style === "decorator" && !isUnknown && made !== call;
  const isRoute = path !== undefined && (!isUnknown || verbs.length > 0 || /route|handle/i.test(made.method));
  if (RESOLVES.test(call.name))
    present(machine, call, handler, [made.method === "field" ? "QUERY" : made.method], texts[0] ?? name);
  else if (
    serves ||
    isRoute ||
    isBareVerb ||
    (!isUnknown && texts.some((text) => VERB.test(text) && text === text.toUpperCase()))
  )
    present(
      machine,
      call,
      handler,
      verbs.length > 0 ? verbs : ["ALL"],
      path ?? (pathOf(made.named?.get("route")) || texts[0] || name || "*"),
    );
}

function addClass(routing: Routing, type: ObjectValue): void {
  const { site, label = "" } = type;
  const bases = libraryBasesOf(type);
  if (!site) return;
  const view = { verb: "ALL", path: label, site, handler: type, presumed: true };
  const takesRequest = ([name]: readonly [string, string]): boolean =>
    /^req(?:uest)?$/.test(functionsOf(fieldOf(type, name) ?? NIL)[0]?.form.params[0]?.variable.name ?? "") &&
    (bases.length > 0 || name.startsWith("on_"));
  addExposed(routing, type, label, true);
  if (bases.some((base) => base.endsWith("ViewSet"))) addViewSet(routing, label, type, site, true);
  else if (bases.some((base) => /^(?:django|rest_framework)\b.*View$/.test(base))) addDjangoView(routing, view);
  else if (
    bases.some((base) => VIEW_CLASS.test(base) && !/^(?:logging|discord|tkinter|\?)/.test(base)) ||
    ANSWERS.some(takesRequest) ||
    ["GET", "POST"].some((verb) => fieldOf(type, verb)?.kind === "function")
  )
    addView(routing, view);
  for (const name of bases.some((base) => /^graphene|Servicer$/.test(base)) ? memberNamesOf(type) : []) {
    const method = fieldOf(type, name) ?? NIL;
    const hand: Hand = (running, target) =>
      /^[A-Z]/.test(name) ? byPosition(running, target) : resolverKeywords(running, target);
    if (/^(?:resolve_\w+|mutate|[A-Z]\w+)$/.test(name) && isHandler(method))
      addMethod(
        routing,
        { ...view, verb: "CALL", path: `${label}.${name}`, site: method.site ?? site, hand },
        type,
        method,
      );
  }
}

/** Graphene passes a field's arguments by name, after the parent and `info`. */
const resolverKeywords: Hand = (machine, target) => {
  const unknown = unknownArguments(machine, target).args;
  const last = target.form.params.findIndex(({ variable }) => variable.name === "info");
  return {
    args: unknown.map((value, position) => (position <= last ? value : input("http", target.site, "request.body"))),
  };
};

function mayHandOver({ calls, decorators, classes, keys, words, module }: Outline): boolean {
  const isPython = module.language === "python";
  if (isPython && functionsIn(module).some(({ name }) => /\.(?:GET|POST)$/.test(name))) return true;
  if (
    isPython &&
    (someIn(classes, VIEW_CLASS) ||
      someIn(classes, /Servicer$|^ObjectType$|^Mutation$/) ||
      /^(?:exposed?|(?:on|do|render)_(?:get|post|GET|POST)|strawberry|ariadne)$/m.test(words))
  )
    return true;
  if (
    someIn(decorators, VERB) ||
    someIn(calls.keys(), SERVES) ||
    (keys.has("handler") && ["path", "url", "route", "method"].some((key) => keys.has(key)))
  )
    return true;
  return [...calls].some(([name, list]) =>
    list.some(({ args, callee, style }) => {
      const texts = (style === "decorator" && callee.kind === "call" ? callee.args : args).map(({ value }) =>
        textIn(value),
      );
      const mayBeCode =
        style === "decorator" ||
        args.some(({ value }) => value.kind === "function") ||
        (/route|handle|register|^(?:add|on|map)$/i.test(name) && args.length > 1);
      return (
        mayBeCode &&
        texts.some(
          (text) =>
            isAddress(text) ||
            (name === "addEventListener" && text === "fetch") ||
            /^(?:GET|POST|PUT|DELETE)$/.test(text ?? ""),
        )
      );
    }),
  );
}

export const otherModel: Model = {
  platform: "host",
  startsFrom: mayHandOver,
  afterCall(call, machine) {
    const { run, targets, name, site } = call;
    if (run.kind === "entry" || targets.length > 0 || !machine.roots.has(site.file.path)) return;
    if (!NOT_SERVERS.test(name) && !/^(?:mcp|fastmcp|@modelcontextprotocol|@nestjs|describe|it\b|test\b)/.test(name))
      noteHandedOver(machine, call);
  },
  onLoaded(machine) {
    const types = machine.made.flatMap(({ owner, site }) =>
      owner?.class && site.file.language === "python" ? [owner] : [],
    );
    const routing = { machine, framework: django, router: newRouter(machine, undefined, "scoped") };
    for (const type of new Set(types)) addClass(routing, type);
  },
};
