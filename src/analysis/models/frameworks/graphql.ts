import { read } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { fieldOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { external, type Value } from "../../flow/values.js";
import { importsAny } from "../../outline.js";
import type { Site } from "../../source-file.js";
import { entriesOf, optionOf, proseOf, resolved } from "../literals.js";
import { build, forced } from "../routing/framework.js";
import { flattened, isHandler } from "../routing/methods.js";
import { contextOf, requestPart } from "../routing/request.js";
import { makesContext, type Hand } from "../routing/steps.js";
import { addRoute, addUse, newRouter, type Router } from "../routing/tree.js";
import { proveSegment } from "../routing/validation.js";

/** GraphQL's resolvers in JavaScript: a map by type and field, a root value, or a field that is declared in code. */

const LIBRARY = /graphql|apollo|mercurius|pothos|nexus/i;
const ROOT_TYPES = ["Query", "Mutation", "Subscription"];

interface Server {
  router?: Router;
  /** The schemas that the unit gave to a library, as text. */
  definitions: string;
  readonly seen: Set<Value>;
}

const serverIn = (): Server => ({ definitions: "", seen: new Set() });

function routerIn(machine: Machine): Router {
  return (machine.stateOf(serverIn).router ??= newRouter(machine, undefined, "scoped"));
}

const fieldsIn = (text: string): [string, string][] =>
  [...text.matchAll(/(\w+)\s*:\s*\[?\s*(\w+)/g)].map(([, name = "", type = ""]) => [name, type]);

/** The server refuses what is not of its declared type, so a number, a flag or an enum's member is no text. */
function proveTypes(machine: Machine, owner: Value, fields: readonly [string, string][], site: Site, depth = 0): void {
  const { definitions } = machine.stateOf(serverIn);
  for (const [name, type] of fields) {
    const value = read(machine, owner, name, site);
    const [, kind, body = ""] = new RegExp(`\\b(enum|input)\\s+${type}\\b[^{]*\\{([^}]*)`).exec(definitions) ?? [];
    if (/^(?:Int|Float)$/.test(type)) proveSegment(machine, value, "int", site);
    else if (type === "Boolean" || kind === "enum") machine.prove({ name: "allow-listed", subject: value, site });
    else if (kind && depth < 4) proveTypes(machine, value, fieldsIn(body), site, depth + 1);
  }
}

function declaredArguments(machine: Machine, type: string, field: string): [string, string][] {
  const { definitions } = machine.stateOf(serverIn);
  const bodies = [...definitions.matchAll(/\btype\s+(\w+)[^{]*\{([^}]*)/g)].filter(
    ([, name]) => !type || name === type,
  );
  const declared = bodies.flatMap(([, , body = ""]) => [...body.matchAll(/(\w+)\s*\(([^)]*)\)/g)]);
  return fieldsIn(declared.find(([, name]) => name === field)?.[2] ?? "");
}

function resolverArguments(declared: (machine: Machine) => [string, string][], hasParent = true): Hand {
  return (machine, { site }) => {
    const args = requestPart(machine, "body", site);
    proveTypes(machine, args, declared(machine), site);
    return {
      args: [
        ...(hasParent ? [external("?parent", site)] : []),
        args,
        contextOf(machine, site),
        external("?info", site),
      ],
    };
  };
}

function addFields(machine: Machine, type: string, fields: Value | undefined, site: Site, presumed = false): void {
  const { seen } = machine.stateOf(serverIn);
  for (const [field, given] of entriesOf(fields)) {
    const handler = forced(machine, optionOf(given, "subscribe", "resolve") ?? given);
    if (!isHandler(handler) || field.startsWith("__") || seen.has(handler)) continue;
    seen.add(handler);
    const hand = resolverArguments((running) => declaredArguments(running, type, field), type !== "");
    const isRoot = ROOT_TYPES.includes(type) || type === "";
    const [verb, path] = isRoot ? [type.toUpperCase() || "QUERY", field] : ["FIELD", `${type}.${field}`];
    const route = { verb, path, site: resolved(handler).site ?? site, handler, hand, presumed };
    addRoute(machine, routerIn(machine), route);
  }
}

function addMap(machine: Machine, map: Value, site: Site, presumed = false): void {
  for (const [type, fields] of entriesOf(map))
    if (/^[A-Z]/.test(type)) addFields(machine, type, fields, site, presumed);
}

/** `{ args: { id: { type: GraphQLInt } }, resolve }` and Pothos's `{ args: { id: t.arg.int() }, resolve }`. */
function addDeclared(machine: Machine, name: string, field: Value, site: Site): void {
  const handler = optionOf(field, "resolve");
  if (!isHandler(handler)) return;
  const typeOf = (arg: Value): string => {
    const type = resolved(optionOf(arg, "type") ?? arg);
    if (type.kind === "result" && /non_?null/i.test(type.call.method) && type.call.args[0])
      return typeOf(type.call.args[0]);
    return /(?:GraphQL|\.)(?:int|float|boolean)(?:Arg)?(?:\(\))?$|EnumType/i.test(nameOf(type)) ? "Int" : "String";
  };
  const hand = resolverArguments(() => entriesOf(optionOf(field, "args")).map(([key, arg]) => [key, typeOf(arg)]));
  addRoute(machine, routerIn(machine), {
    verb: "FIELD",
    path: name,
    site: resolved(handler).site ?? site,
    handler,
    hand,
  });
}

function readOptions(machine: Machine, { args, site, method }: Call): void {
  const server = machine.stateOf(serverIn);
  if (method === "buildSchema") server.definitions += proseOf(args[0]);
  for (const options of flattened(machine, args).filter((arg) => resolved(arg).kind === "object")) {
    const given = (...names: string[]): Value[] =>
      flattened(
        machine,
        names.flatMap((name) => optionOf(options, name) ?? []),
      );
    server.definitions += given("typeDefs", "schema")
      .map((text) => `${proseOf(text)}\n`)
      .join("");
    const merged = given("resolvers").flatMap((map) =>
      map.kind === "result" ? flattened(machine, map.call.args) : [map],
    );
    for (const map of merged) addMap(machine, map, site);
    addFields(machine, "", optionOf(options, "rootValue"), site);
    const [fields] = given("fields");
    const declared =
      fields?.kind === "function" && fields.form.params.length === 0
        ? build(machine, fields, { args: [] }, site)
        : fields;
    for (const [name, field] of entriesOf(declared)) addDeclared(machine, name, field, site);
    addDeclared(machine, stringOf(args[0]) ?? "", options, site);
    const [value] = given("context");
    if (isHandler(value)) addUse(machine, routerIn(machine), { step: { value, site, pass: makesContext } });
  }
}

export const graphqlModel: Model = {
  platform: "host",
  startsFrom: (outline) =>
    outline.module.language === "typescript" &&
    (ROOT_TYPES.some((type) => outline.keys.has(type)) ||
      (outline.keys.has("resolve") && outline.keys.has("args")) ||
      (importsAny(outline, LIBRARY) &&
        ["resolvers", "rootValue", "resolve", "context"].some((key) => outline.keys.has(key)))),
  afterCall(call, machine) {
    const { run, targets, name, args, site } = call;
    if (run.kind === "entry" || targets.length > 0 || site.file.language !== "typescript") return;
    const isField = /^\?t\./.test(name) && args.some((arg) => fieldOf(arg, "args"));
    if (isField || LIBRARY.test(name) || (call.method === "register" && args[0] && LIBRARY.test(nameOf(args[0]))))
      readOptions(machine, call);
  },
  onModule(exports, machine) {
    const { file } = machine.now.run;
    const names = exports.kind === "object" && file.language === "typescript" ? (exports.provided ?? []) : [];
    for (const map of [exports, ...names.flatMap((name) => fieldOf(exports, name) ?? [])])
      if (
        map.kind === "object" &&
        map.site?.file === file &&
        ROOT_TYPES.some((type) => fieldOf(map, type)?.kind === "object")
      )
        addMap(machine, map, map.site, true);
  },
};
