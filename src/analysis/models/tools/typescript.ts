import { resultOf } from "../../flow/derive.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { contentsOf, functionsOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { input, type Value } from "../../flow/values.js";
import { importsAny, someIn } from "../../outline.js";
import type { Site } from "../../source-file.js";
import { leading } from "../arguments.js";
import { rows } from "../call-rows.js";
import { entriesOf, itemsOf, optionOf, proseOf, resolved } from "../literals.js";
import { readSchema } from "../schemas/read.js";
import { enforcementBy } from "./libraries.js";
import { entryFor, HANDLER_KEYS, namedByPlace, objectEntry, toolDefinedBy, type Tool } from "./tool.js";

/** Tools that TypeScript registers with one call each. */

const MCP = /^@modelcontextprotocol\//;
const NAMED_A_TOOL = /^[^?].*\.(?:\w*Tool(?:\.from|\.create)?|defineAction|defineChatSessionFunction)$/;
const DECLARERS: readonly (readonly [method: RegExp, role: Tool["role"]])[] = [
  [/^(?:(?:Mcp)?[tT]ool|toolDefinition)$/, "tool"],
  [/^(?:Mcp)?ResourceTemplate$/, "resource"],
  [/^(?:Mcp)?Prompt$/, "prompt"],
];
const ANNOTATION = /^(?:title|\w+Hint)$/;

const isText = (value: Value): boolean =>
  resolved(value).kind !== "object" && proseOf(value) !== "" && !isSchema(value);

function isSchema(value: Value): boolean {
  const written = resolved(value);
  if (written.kind === "result") return /zod|valibot|arktype|\.z\./.test(written.call.name);
  if (written.kind === "member") return stringOf(written.key) === "shape";
  return (
    written.kind === "object" &&
    !entriesOf(written).some(([key, field]) => ANNOTATION.test(key) && field.kind === "constant")
  );
}

/** `tool(name, description?, shape?, annotations?, handler)` */
function positionalTool(machine: Machine, { args, site }: Call): Tool {
  const [name, ...middle] = args.slice(0, -1);
  const schema = middle.find(isSchema);
  const rest = middle.filter((arg) => arg !== schema);
  return {
    role: "tool",
    name: stringOf(name) ?? "",
    description: proseOf(rest.find(isText)),
    site,
    definition: rest.find((arg) => !isText(arg)),
    ...readSchema(machine, schema),
  };
}

/** `tool` as the library that is called treats its schema. */
function asRunBy(call: Call, tool: Tool): Tool {
  const enforces = enforcementBy(call);
  const { schema } = tool;
  const enforced = enforces === "all" ? schema !== undefined : enforces === "code" && tool.enforced;
  if (!call.name.startsWith("@mastra/") || !schema?.fields || schema.fields.has("context"))
    return { ...tool, enforced };
  return { ...tool, enforced, alsoUnder: "context" };
}

function addHandled(machine: Machine, call: Call, tool: Tool, handler: Value | undefined): boolean {
  if (!handler || functionsOf(handler).length === 0) return false;
  machine.addEntry(objectEntry(asRunBy(call, tool), handler));
  return true;
}

const defined = (): Set<Value> => new Set();

function addDefinition(
  machine: Machine,
  call: Call,
  definition: Value,
  role: Tool["role"] = "tool",
  name?: string,
): boolean {
  const tool = { ...toolDefinedBy(machine, definition, call.site), role };
  const named = namedByPlace({ ...tool, name: tool.name || (name ?? "") }, call.site);
  machine.stateOf(defined).add(resolved(definition));
  return addHandled(machine, call, named, optionOf(definition, ...HANDLER_KEYS, "function", "load", "createTask"));
}

function addTool(call: Call, machine: Machine): boolean {
  const { args, method, site } = call;
  const [first, second] = args;
  if (!first) return false;
  if (!second) return addDefinition(machine, call, first);
  if (resolved(first).kind === "function")
    return addHandled(machine, call, namedByPlace(toolDefinedBy(machine, second, site), site), first);
  const handler = args.slice(1).findLast((arg) => !isSchema(arg) && functionsOf(arg).length > 0);
  if (resolved(first).kind === "object")
    return handler
      ? addHandled(machine, call, toolDefinedBy(machine, first, site), handler)
      : addDefinition(machine, call, first);
  if (!handler && args.length === 2) return addDefinition(machine, call, second, "tool", stringOf(first));
  const tool = method.startsWith("register")
    ? toolDefinedBy(machine, second, site, stringOf(first) ?? "")
    : positionalTool(machine, { ...call, args: args.slice(0, handler ? args.indexOf(handler) + 1 : undefined) });
  return addHandled(machine, call, tool, handler ?? optionOf(args[2], "createTask"));
}

type Adder = (call: Call, machine: Machine) => boolean;

/** FastMCP's `addPrompt({ name, load })`, and the same for a list. */
const addDefined =
  (role: Tool["role"]): Adder =>
  (call, machine) => {
    const definitions = call.method.endsWith("s") ? itemsOf(call.args[0]) : call.args.slice(0, 1);
    return definitions.filter((definition) => addDefinition(machine, call, definition, role)).length > 0;
  };

/** Only a template has variables; a resource with a fixed address takes nothing from its caller. */
function addResource({ args, site }: Call, machine: Machine): boolean {
  const [name, address] = args;
  const handler = args.at(-1);
  const fixed = stringOf(address);
  if (args.length < 3 || !handler || functionsOf(handler).length === 0 || fixed?.includes(":") === false) return false;
  const tool: Tool = { ...toolDefinedBy(machine, args[2], site, stringOf(name) ?? ""), role: "resource" };
  const given = (at: Site): Value[] => (fixed === undefined ? [input("tool", at), input("tool", at)] : []);
  machine.addEntry(entryFor(tool, handler, (running, target) => leading(running, target, ...given(target.site))));
  return true;
}

function addPrompt(call: Call, machine: Machine): boolean {
  if (call.args.length < (MCP.test(call.name) ? 2 : 3)) return false;
  const schema = optionOf(call.args[1], "argsSchema");
  const declared = { ...positionalTool(machine, call), ...(schema && readSchema(machine, schema)) };
  return addHandled(machine, call, { ...declared, role: "prompt" }, call.args.at(-1));
}

/** What a client has typed so far is handed to these, unchecked. */
function addCompleters(call: Call, machine: Machine): boolean {
  const [, second] = call.args;
  const completers =
    call.method === "completable" ? [second] : entriesOf(optionOf(second, "complete")).map(([, one]) => one);
  const tool: Tool = { role: "prompt", name: "completion", description: "", site: call.site, enforced: false };
  for (const completer of MCP.test(call.name) ? completers : []) addHandled(machine, call, tool, completer);
  return false;
}

/** A method under `@Tool({ … })`, and the function in `toolDefinition({ … }).server(run)`. */
function addDeclaredEarlier(call: Call, machine: Machine): boolean {
  const declared = resolved(call.style === "decorator" ? call.callee : (call.receiver ?? call.callee));
  if (declared.kind !== "result") return false;
  const role = DECLARERS.find(([method]) => method.test(declared.call.method))?.[1];
  if (role)
    addHandled(machine, call, { ...toolDefinedBy(machine, declared.call.args[0], call.site), role }, call.args[0]);
  return false;
}

/** Plain definitions under the `tools` option of a library's call: a list, or a record by name. */
function addListed(call: Call, machine: Machine): boolean {
  const tools = call.args.map((arg) => (arg.kind === "object" ? optionOf(arg, "tools") : undefined)).find(Boolean);
  for (const { key, value } of tools ? contentsOf(resolved(tools)) : []) {
    const inner = optionOf(value, "function");
    const definition = resolved(inner && resolved(inner).kind === "object" ? inner : value);
    if (definition.kind === "object" && definition.bases.length === 0 && !machine.stateOf(defined).has(definition))
      addDefinition(machine, { ...call, site: definition.site ?? call.site }, definition, "tool", stringOf(key));
  }
  return false;
}

/** A helper that no row names is known by being called a tool, and by being told what to say of it to the model. */
function addByAnyLibrary(call: Call, machine: Machine): boolean {
  if (call.style === "decorator") return addDeclaredEarlier(call, machine);
  const isHelper = NAMED_A_TOOL.test(call.name) && call.args.some((arg) => optionOf(arg, "description"));
  return isHelper ? addTool(call, machine) : addListed(call, machine);
}

function registration(add: Adder): CallModel {
  return (call, machine) =>
    call.site.file.language === "typescript" && add(call, machine) ? resultOf(machine, call) : undefined;
}

export const typescriptToolsModel: Model = {
  platform: "host",
  startsFrom: (outline) =>
    outline.module.language === "typescript" &&
    (importsAny(outline, /^(?:@modelcontextprotocol\/(?!sdk\/types)|fastmcp|llamaindex|openai|@tanstack\/ai)/) ||
      someIn(outline.calls.keys(), /^(?:tool|prompt|resource|(?:register|add)(?:Prompt|Resource)\w*)$|Tools?$/)),
  calls: {
    ...rows("tool registerTool addTool dynamicTool createTool defineTool DynamicStructuredTool", registration(addTool)),
    ...rows("registerToolTask betaTool betaZodTool zodFunction zodResponsesFunction", registration(addTool)),
    registerAppTool: registration((call, machine) => addTool({ ...call, args: call.args.slice(1) }, machine)),
    addTools: registration(addDefined("tool")),
    ...rows("addResource addResources addResourceTemplate addResourceTemplates", registration(addDefined("resource"))),
    ...rows("addPrompt addPrompts", registration(addDefined("prompt"))),
    ...rows("resource registerResource", registration(addResource)),
    ...rows("prompt registerPrompt", registration(addPrompt)),
    ...rows("completable ResourceTemplate", registration(addCompleters)),
    server: registration(addDeclaredEarlier),
    "*": registration(addByAnyLibrary),
  },
};
