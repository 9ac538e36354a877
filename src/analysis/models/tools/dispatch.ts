import { unknownArguments, unknownSelf } from "../../flow/classes.js";
import { resultOf } from "../../flow/derive.js";
import { invoke } from "../../flow/invoke.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { candidatesOf, constantOf, functionsOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Entry, Run } from "../../flow/run.js";
import { input, type Value } from "../../flow/values.js";
import { callsAny, someIn } from "../../outline.js";
import type { Site } from "../../source-file.js";
import { leading, recordOf } from "../arguments.js";
import { argumentOf, itemsOf, optionOf } from "../literals.js";
import { proveShape } from "../schemas/shape.js";
import { entryFor, toolDefinedBy, type Tool } from "./tool.js";

/** Low-level handlers: one function that is given a tool's name and arguments, and another that lists the tools. */

const MAX_LISTING_DEPTH = 5;
const REQUESTS: readonly (readonly [RegExp, Tool["role"]])[] = [
  [/CallToolRequest|^tools\/call$|call_tool/, "tool"],
  [/ReadResourceRequest|^resources\/read$|read_resource/, "resource"],
  [/GetPromptRequest|^prompts\/get$|get_prompt/, "prompt"],
  // Completions, subscriptions and a server's own methods: all that their parameters hold is the caller's.
  [
    /CompleteRequest|on_completion|[sS]ubscribe(?:Request|_resource)|^(?!sampling|elicitation|logging)\w+\/(?!.*list$)/,
    "resource",
  ],
];
const LISTING = /ListToolsRequest|^tools\/list$|list_tools/;

/** What a run of a low-level handler was passed. */
export interface Dispatch {
  readonly name: Value;
  readonly args: Value;
  /** The tools that the server lists, by name. */
  readonly catalog: ReadonlyMap<string, Tool>;
  readonly enforced: boolean;
}

const dispatches = new WeakMap<Run, Dispatch>();
const listings = (): Value[] => [];
const catalogs = (): Map<string, Tool> => new Map();

export function dispatchOf(run: Run): Dispatch | undefined {
  return dispatches.get(run);
}

function collectTools(machine: Machine, listed: Value, catalog: Map<string, Tool>, depth = 0): void {
  for (const value of depth > MAX_LISTING_DEPTH ? [] : candidatesOf(listed)) {
    const name = stringOf(optionOf(value, "name"));
    const inner = optionOf(value, "tools");
    if (name !== undefined && value.site)
      catalog.set(name, { ...toolDefinedBy(machine, value, value.site), enforced: false });
    else for (const part of inner ? [inner] : itemsOf(value)) collectTools(machine, part, catalog, depth + 1);
  }
}

/** How the handler takes the request: whole, as its parameters, those after a context, or as separate parameters. */
type Passing = "request" | "params" | "context" | "separately";

function dispatchEntry(role: Tool["role"], handler: Value, site: Site, passing: Passing, enforced: boolean): Entry {
  return entryFor({ role, name: "", description: "", site, enforced }, handler, (machine, target) => {
    const [name, args, uri] = [0, 1, 2].map(() => input("tool", target.site)) as Value[] as [Value, Value, Value];
    if (role === "tool") dispatches.set(machine.now.run, { name, args, catalog: machine.stateOf(catalogs), enforced });
    if (passing === "separately") return leading(machine, target, ...(role === "resource" ? [uri] : [name, args]));
    const params = role === "resource" ? uri : recordOf(machine, "?params", target.site, { name, arguments: args });
    if (passing === "params") return leading(machine, target, params);
    if (passing === "context") return { args: [...unknownArguments(machine, target).args.slice(0, 1), params] };
    return leading(machine, target, recordOf(machine, "?request", target.site, { params }));
  });
}

function addHandler(
  machine: Machine,
  request: string,
  handler: Value | undefined,
  site: Site,
  passing: Passing,
  enforced = false,
): boolean {
  if (!handler || functionsOf(handler).length === 0) return false;
  const role = REQUESTS.find(([pattern]) => pattern.test(request))?.[1];
  if (role) machine.addEntry(dispatchEntry(role, handler, site, passing, enforced));
  else if (LISTING.test(request)) machine.stateOf(listings).push(handler);
  else return false;
  return true;
}

const requestNamedBy = (request: Value): string => stringOf(request) ?? `${nameOf(request)} ${request.label ?? ""}`;

const setRequestHandler: CallModel = (call, machine) => {
  const { args, method, site } = call;
  const request = argumentOf(call, 0, "method");
  const inTypeScript = args.length === 3 ? "params" : "request";
  const passing = method === "add_request_handler" ? "context" : inTypeScript;
  return request &&
    addHandler(machine, requestNamedBy(request), call.named?.get("handler") ?? args.at(-1), site, passing)
    ? resultOf(machine, call)
    : undefined;
};

/** Python's `@server.call_tool()`, which holds the arguments to the listed schema unless told not to. */
const decorate: CallModel = ({ callee, args: [handler], site }, machine) => {
  if (callee.kind !== "result" || site.file.language !== "python" || callee.call.args.length > 0) return undefined;
  const { method, named } = callee.call;
  const enforced = method === "call_tool" && constantOf(named?.get("validate_input")) !== false;
  return addHandler(machine, method, handler, site, "separately", enforced) ? handler : undefined;
};

const constructServer: CallModel = (call, machine) => {
  const added = [...(call.named ?? [])].filter(([key, handler]) =>
    addHandler(machine, key, handler, call.site, "context"),
  );
  return added.length > 0 ? resultOf(machine, call) : undefined;
};

export const dispatchModel: Model = {
  platform: "host",
  startsFrom: (outline) =>
    callsAny(outline, "setRequestHandler add_request_handler") ||
    someIn(outline.decorators, /^(?:call_tool|read_resource|get_prompt)$/) ||
    outline.calls.get("call_tool")?.some(({ callee }) => callee.kind === "call") === true ||
    outline.keys.has("on_call_tool"),
  calls: { setRequestHandler, add_request_handler: setRequestHandler, Server: constructServer, "*": decorate },
  onStore({ object, key, value, site }, machine) {
    if (value.kind !== "function") return;
    if (stringOf(key) === "fallbackRequestHandler") addHandler(machine, "tools/call", value, site, "request");
    else if (nameOf(object).endsWith(".request_handlers"))
      addHandler(machine, requestNamedBy(key), value, site, "request");
  },
  onLoaded(machine) {
    for (const handler of machine.stateOf(listings).flatMap((listing) => functionsOf(listing))) {
      machine.isolate({ kind: "function", file: handler.site.file }, () => {
        const listed = invoke(
          machine,
          handler,
          unknownArguments(machine, handler),
          handler.site,
          unknownSelf(machine, handler),
        );
        collectTools(machine, listed, machine.stateOf(catalogs));
      });
    }
  },
  judge(test, holds, machine, site) {
    const dispatch = dispatches.get(machine.now.run);
    if (!dispatch?.enforced || test.kind !== "operation" || test.operator !== (holds ? "==" : "!=")) return;
    const other = test.operands.includes(dispatch.name)
      ? test.operands.find((operand) => operand !== dispatch.name)
      : undefined;
    const schema = dispatch.catalog.get(stringOf(other) ?? "")?.schema;
    if (schema) proveShape(machine, dispatch.args, schema, site);
  },
};
