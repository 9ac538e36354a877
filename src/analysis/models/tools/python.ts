import type { FunctionExpr } from "../../../languages/form.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { candidatesOf, functionsOf, stringOf } from "../../flow/resolve.js";
import type { Call, Entry } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import { importsAny, someIn } from "../../outline.js";
import { originalOf } from "../decorators.js";
import { argumentOf, itemsOf, proseOf, resolved } from "../literals.js";
import { descendsFrom } from "../schemas/python.js";
import { readSchema } from "../schemas/read.js";
import { enforcementBy } from "./libraries.js";
import { functionEntry, objectEntry, type Tool } from "./tool.js";

/** Python functions that become tools: by a decorator, by a call, or by a place in an agent's list. */

type Role = Tool["role"];

/** Calls that are handed the function, or that give a decorator for it. A library of any name may have them. */
const REGISTRATIONS: readonly (readonly [name: RegExp, role: Role])[] = [
  [
    /\.(?:Function)?Prompt\.from_function$|(?:^|[.?])(?:prompt|add_prompt|completion|add_completion_handler)$/,
    "prompt",
  ],
  [/\.\w*Resource(?:Template)?(?:\.from_function)?$|(?:^|[.?])(?:resource|add_resource_fn)$/, "resource"],
  [/(?:^|[.?])(?:tool|add_tool|tool_plain|function_tool|register_tool|from_function)$/, "tool"],
  [/^\w.*\.(?:kernel_function|ai_function|ai_callable|register_function|register_for_execution|add_function)$/, "tool"],
  [
    /^\w.*\.(?:\w*Tool(?:\.from_(?:defaults|callable))?|\w*tool_from_function|(?!call_|on_|before_|after_)\w+_tool)$/,
    "tool",
  ],
  [/^browser_use\..*\.action$/, "tool"],
];
/** Spares most calls those patterns. */
const MAY_REGISTER = /tool|prompt|resource|function|completion|^from_|^register_|^ai_|^action$/i;
const HANDLER_KEYWORDS = /^(?:(?:async_)?fn|func|function|f|handler|coroutine|on_invoke_tool|entrypoint)$/;

/** Where an agent is handed its functions: under a keyword, or by position in one of these calls. */
const LISTS: readonly (readonly [method: RegExp, keyword: string])[] = [
  [/(?:)/, "tools"],
  [/Agent$/, "functions"],
  [/Agent$|^register_function$/, "function_map"],
];
const TAKES_LIST = /^(?:bind_tools|create_\w*agent|from_tools(?:_or_functions)?|ToolNode|FunctionToolset|ReAct)$/;

/** A subclass that overrides `tool` still hands the function to its parent's. */
const isServer = (owner: Value | undefined): boolean =>
  owner?.kind === "object" && owner.bases.some((type) => descendsFrom(type, /^(?:mcp|fastmcp)\./));

/** Calls such as `mcp.tool(name=…)`, by the decorator that each gave back. */
const configured = new WeakMap<Value, Call>();
const registered = (): Set<FunctionExpr | undefined> => new Set();

function roleOf({ name, method, targets }: Call): Role | undefined {
  return REGISTRATIONS.find(([pattern]) => pattern.test(targets.length > 0 ? method : name))?.[1];
}

function enforces(call: Call): boolean {
  if (call.targets.length > 0) return isServer(call.receiver);
  // A server that the analysis cannot name is taken to be FastMCP.
  return call.name.startsWith("?") || enforcementBy(call) !== "nothing";
}

function add(machine: Machine, entry: Entry | undefined): void {
  if (!entry) return;
  machine.stateOf(registered).add(originalOf(entry.handler)?.form);
  machine.addEntry(entry);
}

function register(machine: Machine, options: Call, { site }: Call, handler: Value): void {
  const role = roleOf(options) ?? "tool";
  const named = role === "resource" ? options.named?.get("name") : argumentOf(options, 0, "name");
  const declared: Tool = {
    role,
    name: stringOf(named) ?? stringOf(options.named?.get("name_override")) ?? "",
    description: proseOf(options.named?.get("description") ?? options.named?.get("description_override")),
    site,
    definition: options.result,
    schema: readSchema(machine, options.named?.get("args_schema")).schema,
    // What `on_invoke_tool` gets is the model's JSON as it came.
    enforced: enforces(options) && !options.named?.has("on_invoke_tool"),
  };
  const entry = options.name.startsWith("claude_")
    ? objectEntry({ ...declared, description: proseOf(argumentOf(options, 1, "description")) }, handler)
    : functionEntry(machine, declared, handler);
  // The program's own decorator may have handed the same function to a library's.
  const handedOn = options.targets.length > 0 && machine.entries.at(-1)?.label === entry?.label;
  if (!handedOn) add(machine, entry);
}

function registerListed(machine: Machine, call: Call): void {
  const { method, named, args, site } = call;
  if (!named && !TAKES_LIST.test(method)) return;
  const lists = [
    ...LISTS.flatMap(([taker, keyword]) => (taker.test(method) ? (named?.get(keyword) ?? []) : [])),
    ...(TAKES_LIST.test(method) ? args : []),
  ];
  const enforced = lists.length > 0 && enforcementBy(call) !== "nothing";
  for (const handler of lists.flatMap(itemsOf).flatMap((item) => candidatesOf(item))) {
    if (handler.kind !== "function" || machine.stateOf(registered).has(originalOf(handler)?.form)) continue;
    add(machine, functionEntry(machine, { role: "tool", name: "", description: "", site, enforced }, handler));
  }
}

function handlersIn({ args, named }: Call): Value[] {
  const keywords = [...(named ?? [])].flatMap(([key, value]) => (HANDLER_KEYWORDS.test(key) ? [value] : []));
  // A library's result that holds a function is a tool already.
  const isFunction = (value: Value): boolean => resolved(value).kind !== "result" && functionsOf(value).length > 0;
  return [...args.filter(isFunction).slice(0, 1), ...keywords.filter(isFunction)];
}

export const pythonToolsModel: Model = {
  platform: "host",
  startsFrom: (outline) =>
    outline.module.language === "python" &&
    (importsAny(outline, /^(?:mcp|fastmcp|semantic_kernel|autogen\w*|swarm|llama_index|langgraph|pydantic_ai)\b/) ||
      someIn(outline.decorators, /^(?:resource|prompt)$|tool|function$/) ||
      someIn(outline.calls.keys(), /^(?:(?:add|register|function)_)?tool(?:_plain)?$|Tool(?:set)?$|^from_function$/) ||
      someIn(outline.classes, /Tool(?:Spec|kit)$/) ||
      outline.keys.has("tools")),
  afterCall(call, machine) {
    if (call.site.file.language !== "python") return;
    registerListed(machine, call);
    const options = configured.get(call.callee) ?? (MAY_REGISTER.test(call.method) && roleOf(call) ? call : undefined);
    if (!options) return;
    const handlers = handlersIn(call);
    for (const handler of handlers) register(machine, options, call, handler);
    if (handlers.length === 0 && call.result && options === call) configured.set(call.result, call);
  },
};
