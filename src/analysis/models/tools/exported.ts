import { ancestryOf, specimenOf } from "../../flow/classes.js";
import { define } from "../../flow/heap.js";
import { invoke } from "../../flow/invoke.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { fieldOf, functionsOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Entry } from "../../flow/run.js";
import { input, object, type ObjectValue, type Value } from "../../flow/values.js";
import { DEPENDENCY_PARAMETER } from "../../names.js";
import { someIn } from "../../outline.js";
import type { Site } from "../../source-file.js";
import { recordOf } from "../arguments.js";
import { originalOf } from "../decorators.js";
import { itemsOf, optionOf } from "../literals.js";
import { readSchema } from "../schemas/read.js";
import {
  entryFor,
  functionEntry,
  HANDLER_KEYS,
  namedByPlace,
  objectEntry,
  SCHEMA_KEYS,
  toolDefinedBy,
  type Tool,
} from "./tool.js";

/** Tools that a file only defines, for a registry to pick up in some way that the analysis need not follow. */

const TOOL_BASE = /Tool(?:Base|Handler)?(?:\.\*)?$/;
/** A class's way in is the first of these that it defines, in its plain and its asynchronous form. */
const TOOL_METHODS = [
  "execute",
  "_run _arun",
  "_call",
  "run_tool",
  "run run_async runAsync",
  "forward",
  "handle",
  "call acall",
  "__call__",
].map((names) => names.split(" "));

function isToolClass(type: ObjectValue): boolean {
  const parents = ancestryOf(type).flatMap(({ bases }) => bases);
  return parents.some((parent) => TOOL_BASE.test(parent.kind === "object" ? (parent.label ?? "") : nameOf(parent)));
}

/** What an instance declares, where a name, a description or a schema can be a getter or a `@property`. */
function withGettersRead(machine: Machine, self: Value, site: Site): Value | undefined {
  return machine.isolate({ kind: "function", file: site.file }, (run) => {
    const declared = object(run, site, [self]);
    for (const key of ["name", "description", ...SCHEMA_KEYS]) {
      const field = fieldOf(self, key);
      if (field?.kind !== "function" || !field.form.getter) continue;
      define(machine, declared, key, invoke(machine, field, { args: [] }, site, self));
      // An abstract getter throws.
      machine.now.live = true;
    }
    return declared;
  });
}

function classEntries(machine: Machine, type: ObjectValue): (Entry | undefined)[] {
  const { site, class: definition } = type;
  if (!definition || !site) return [];
  const { form } = definition;
  const isPython = site.file.language === "python";
  // LlamaIndex makes a tool of each method that `spec_functions` names.
  const listed = itemsOf(fieldOf(type, "spec_functions")).flatMap((name) => stringOf(name) ?? []);
  const isDefined = (name: string): boolean => form.members.some((member) => member.name === name);
  const methods = listed.length > 0 ? listed : TOOL_METHODS.find((names) => names.some(isDefined))?.filter(isDefined);
  if (!methods || (listed.length === 0 && !isToolClass(type))) return [];
  const self = specimenOf(machine, type);
  const declared = declaredBy(machine, self && withGettersRead(machine, self, site), site);
  const tool = { ...declared, name: declared.name || form.name, description: declared.description || (form.doc ?? "") };
  return methods.map((method) => {
    const handler = fieldOf(type, method);
    const named = listed.length > 0 ? { ...tool, name: method, description: "" } : tool;
    const entry = handler && (isPython ? functionEntry(machine, named, handler) : objectEntry(named, handler));
    return entry && { ...entry, self };
  });
}

/** The registry may check arguments against a JSON Schema itself, so it is not known to be only advertised. */
function declaredBy(machine: Machine, definition: Value | undefined, site: Site): Tool {
  const tool = toolDefinedBy(machine, definition, site);
  return { ...tool, schema: tool.schema && { ...tool.schema, advertised: false } };
}

function definitionEntry(machine: Machine, definition: ObjectValue, place = definition.site): Entry | undefined {
  const handler = optionOf(definition, ...HANDLER_KEYS);
  const header = optionOf(definition, "tool", "definition") ?? definition;
  const declares = optionOf(header, "description") && optionOf(header, ...SCHEMA_KEYS);
  if (!handler || !declares || !definition.site || !place) return undefined;
  const tool = namedByPlace(declaredBy(machine, header, definition.site), place);
  // Where another parameter comes first, such as a client, only the registry knows which one holds the arguments.
  const first = originalOf(handler)?.form.params[0]?.variable.name ?? "";
  if (!tool.name || DEPENDENCY_PARAMETER.test(first)) return undefined;
  const entry =
    definition.site.file.language === "python" ? functionEntry(machine, tool, handler) : objectEntry(tool, handler);
  return entry && { ...entry, self: definition };
}

/** Strands: a module with a `TOOL_SPEC`, and a function of the name that it gives. */
function specEntry(machine: Machine, spec: ObjectValue, exports: Value): Entry | undefined {
  if (!spec.site) return undefined;
  const json = optionOf(optionOf(spec, "inputSchema"), "json");
  const tool = { ...toolDefinedBy(machine, spec, spec.site), ...readSchema(machine, json) };
  const handler = fieldOf(exports, tool.name);
  if (!handler || functionsOf(handler).length === 0) return undefined;
  return entryFor(tool, handler, (running, { site }) => ({
    args: [recordOf(running, "?tool", site, { input: input("tool", site) })],
  }));
}

const exportedEntries = (): Entry[] => [];

export const exportedToolsModel: Model = {
  platform: "host",
  startsFrom: ({ classes, calls, keys, module }) =>
    someIn(classes, TOOL_BASE) ||
    module.exports.has("TOOL_SPEC") ||
    (HANDLER_KEYS.some((key) => keys.has(key)) &&
      (SCHEMA_KEYS.some((key) => keys.has(key)) || keys.has("definition") || someIn(calls.keys(), /\wTool$/))),
  onModule(exports, machine) {
    const module = machine.program.module(machine.now.run.file.path);
    const imported = new Set(
      module?.main.body.flatMap((statement) => (statement.kind === "import" ? [statement.variable] : [])),
    );
    for (const [name, variable] of module?.exports ?? []) {
      const value = imported.has(variable) ? undefined : fieldOf(exports, name);
      if (value?.kind !== "object") continue;
      let entries: (Entry | undefined)[];
      if (name === "TOOL_SPEC") entries = [specEntry(machine, value, exports)];
      else if (value.class) entries = classEntries(machine, value);
      else
        entries = [value, ...itemsOf(value)].map((item) =>
          item.kind === "object" ? definitionEntry(machine, item) : undefined,
        );
      machine.stateOf(exportedEntries).push(...entries.filter((entry) => entry !== undefined));
    }
  },
  // The program's own `createTool({ … })`.
  beforeOwnCall({ method, args: [definition], site }, machine) {
    const isOwn =
      definition?.kind === "object" && machine.now.run.kind !== "entry" && machine.roots.has(site.file.path);
    const entry = isOwn && /tool$/i.test(method) ? definitionEntry(machine, definition, site) : undefined;
    if (entry) machine.stateOf(exportedEntries).push(entry);
    return undefined;
  },
  onLoaded(machine) {
    const registered = new Set(machine.entries.map(({ label }) => label));
    for (const entry of machine.stateOf(exportedEntries)) if (!registered.has(entry.label)) machine.addEntry(entry);
  },
};
