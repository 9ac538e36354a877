import { read } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import { constantOf, stringOf } from "../../flow/resolve.js";
import type { Entry } from "../../flow/run.js";
import { input, type Value } from "../../flow/values.js";
import { namesAChange } from "../../names.js";
import type { Site } from "../../source-file.js";
import { leading } from "../arguments.js";
import { originalOf } from "../decorators.js";
import { itemsOf, optionOf, proseOf } from "../literals.js";
import { readSchema } from "../schemas/read.js";
import { proveShape, type Shape } from "../schemas/shape.js";
import { bindKeywords, parametersOf, shapeOfParameters } from "../schemas/signature.js";

/** Something that a model can call, as its author declares it. */
export interface Tool {
  readonly role: "tool" | "resource" | "prompt";
  readonly name: string;
  readonly description: string;
  /** Where it is declared. */
  readonly site: Site;
  readonly schema?: Shape;
  /** Whether the framework holds the arguments to `schema` before the handler runs. */
  readonly enforced: boolean;
  /** A field of the handler's first parameter that holds the arguments again, as in Mastra before version 1. */
  readonly alsoUnder?: string;
  /** The literal that declares it, with any annotations and gates. */
  readonly definition?: Value;
}

export const HANDLER_KEYS = ["handler", "execute", "run", "callback", "cb", "fn", "func", "logic", "handle"];
export const SCHEMA_KEYS = [
  "inputSchema",
  "input_schema",
  "parameters",
  "schema",
  "args_schema",
  "paramsSchema",
  "argsShape",
  "params",
];

/** The tool that a literal such as `{ name, description, inputSchema }` declares. */
export function toolDefinedBy(machine: Machine, definition: Value | undefined, site: Site, name?: string): Tool {
  return {
    role: "tool",
    name: name ?? stringOf(optionOf(definition, "name", "id")) ?? "",
    description: proseOf(optionOf(definition, "description")),
    site,
    definition,
    ...readSchema(machine, optionOf(definition, ...SCHEMA_KEYS)),
  };
}

/** Some libraries name a tool only where it is used, so the variable or key before its definition has to do. */
export function namedByPlace(tool: Tool, { file, start }: Site): Tool {
  const before = file.text.slice(Math.max(0, start - 80), start);
  return { ...tool, name: tool.name || (/([\w$-]+)["']?\s*[:=]\s*$/.exec(before)?.[1] ?? "") };
}

export function entryFor(tool: Tool, handler: Value, bind: Entry["bind"]): Entry {
  const { name: label, description, enforced, site } = tool;
  return { kind: "tool", surface: "mcp-tools", label, site, handler, bind, details: { description, enforced, tool } };
}

/** A tool whose handler takes all of its arguments as one object. */
export function objectEntry(tool: Tool, handler: Value): Entry {
  return entryFor(tool, handler, (machine, target) => {
    const args = input("tool", target.site);
    const places = tool.alsoUnder ? [args, read(machine, args, tool.alsoUnder, target.site)] : [args];
    if (tool.schema && tool.enforced) for (const place of places) proveShape(machine, place, tool.schema, tool.site);
    return leading(machine, target, args);
  });
}

/** A Python tool, whose parameters are its arguments. Its name, docstring and hints stand in for what is not declared. */
export function functionEntry(machine: Machine, declared: Tool, handler: Value): Entry | undefined {
  const original = originalOf(handler);
  if (!original) return undefined;
  const hinted = shapeOfParameters(parametersOf(machine, original), original.site);
  const schema = { ...hinted, fields: new Map([...(hinted.fields ?? []), ...(declared.schema?.fields ?? [])]) };
  const tool = {
    ...declared,
    name: declared.name || (original.form.name.split(".").at(-1) ?? ""),
    description: declared.description || (original.form.doc ?? ""),
    schema,
  };
  return entryFor(tool, handler, (running) => bindKeywords(running, original, "tool", schema, tool.enforced));
}

/** Whether a tool changes state: by its own annotations where it has them, and otherwise by its name. */
export function saysItChanges({ name, definition, role }: Tool): boolean {
  const annotations = optionOf(definition, "annotations") ?? definition;
  const readOnly = constantOf(optionOf(annotations, "readOnlyHint"));
  const tags = itemsOf(optionOf(definition, "tags")).map(stringOf);
  if (role !== "tool" || readOnly === true || tags.includes("read")) return false;
  return tags.includes("write") || namesAChange(name);
}
