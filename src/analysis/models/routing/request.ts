import { define, read, write } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { nameOf, stringOf } from "../../flow/resolve.js";
import type { Run } from "../../flow/run.js";
import { external, input, INPUT, NIL, type ObjectValue, type Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";
import { recordOf } from "../arguments.js";
import { callBack } from "../call-rows.js";

/** The parts of a request that its sender controls. What middleware adds to it, such as `user`, is not among them. */

const REQUEST = "<request>";
export const CONTEXT = "<context>";
/** Frameworks whose request is a global. */
const GLOBAL_REQUEST = /^(?:flask|quart|bottle|cherrypy|cherrypy\.serving)\.request$|\(\)\.current_(?:request|event)$/;

/** For each part, the fields and methods that give it. `body.form` is a value of its own, labelled as the body. */
function byMember(parts: Readonly<Record<string, string>>): Map<string, string> {
  return new Map(Object.entries(parts).flatMap(([part, names]) => names.split(" ").map((name) => [name, part])));
}

const JAVASCRIPT = byMember({
  body: "body json text formData parseBody arrayBuffer blob payload",
  "body.raw": "rawBody",
  query: "query queries",
  "query.text": "querystring search",
  params: "params param",
  headers: "headers header get",
  cookies: "cookies",
  url: "url",
  "url.original": "originalUrl href",
  "url.parsed": "nextUrl URL",
  "url.path": "path",
  files: "files",
  "files.one": "file",
});
const PYTHON = byMember({
  body: "json get_json json_body media get_media",
  "body.data": "data get_data get_body body text read content stream",
  "body.form": "form forms POST post multipart body_arguments",
  "body.message": "receive recv receive_text receive_json receive_bytes receive_str iter_text iter_json iter_bytes",
  query: "args query query_params query_string_parameters get_query_string_value GET get_param",
  "query.any": "values params arguments",
  "query.text": "query_string",
  params: "path_params view_args match_info route_params",
  headers: "headers get_header",
  "headers.meta": "META",
  "headers.authorization": "authorization",
  "headers.referrer": "referrer",
  cookies: "cookies COOKIES get_cookie",
  url: "url uri rel_url",
  "url.path": "path path_info full_path get_full_path",
  files: "files FILES",
});

const valuesByRun = new WeakMap<Run, Map<string, Value>>();

/** One value of each name in a run, so that a check of one read counts for the next. */
export function perRun<T extends Value>({ now: { run } }: Machine, name: string, make: () => T): T {
  const values = valuesByRun.get(run) ?? new Map<string, Value>();
  valuesByRun.set(run, values);
  if (!values.has(name)) values.set(name, make());
  return values.get(name) as T;
}

export function requestPart(machine: Machine, part: string, site: Site): Value {
  const label = `request.${part.split(".")[0] ?? part}`;
  return perRun(machine, part, () => input("http", machine.now.run.handler?.site ?? site, label));
}

/** The part that Hono's `valid("json")` or Fastify's `schema.querystring` means. */
export function partNamed(target = "body"): string {
  const other: Readonly<Record<string, string>> = { querystring: "query", form: "body", cookie: "cookies" };
  return other[target] ?? JAVASCRIPT.get(target) ?? target;
}

export function requestOf(machine: Machine, site: Site): ObjectValue {
  return perRun(machine, REQUEST, () => {
    const request = recordOf(machine, REQUEST, site, {});
    const isPython = site.file.language === "python";
    for (const [name, part] of isPython ? PYTHON : JAVASCRIPT)
      define(machine, request, name, requestPart(machine, part, site));
    for (const name of isPython ? [] : ["raw", "req", "request"]) define(machine, request, name, request);
    return request;
  });
}

/** What a server, and not its caller, puts on a request, an event or a message. */
const SERVER_SIDE =
  "user auth session state locals env app server db log logger context ctx store set res response reply requestContext bot client say ack respond";

/** The request of a library that has no model: any member that is not known to be the server's is its sender's. */
export function looseRequestOf(machine: Machine, site: Site): ObjectValue {
  return perRun(machine, "loose", () => {
    const request = requestOf(machine, site);
    for (const name of SERVER_SIDE.split(" ")) define(machine, request, name, read(machine, request, name, site));
    request.bases.unshift(requestPart(machine, "body.any", site));
    return request;
  });
}

/** An event or a message, which is plain data. */
export function messageOf(machine: Machine, site: Site, fields: Readonly<Record<string, string>> = {}): ObjectValue {
  const message = recordOf(machine, REQUEST, site, {});
  for (const name of SERVER_SIDE.split(" ")) define(machine, message, name, read(machine, message, name, site));
  for (const [name, part] of Object.entries(fields)) define(machine, message, name, requestPart(machine, part, site));
  message.bases.unshift(requestPart(machine, "body.any", site));
  message.marks |= INPUT;
  return message;
}

export const responseOf = (machine: Machine, site: Site): Value =>
  perRun(machine, "<response>", () => external("<response>", site));

/** A framework's context: it holds the request, and repeats these of the request's fields. */
export function contextOf(machine: Machine, site: Site, fields = ""): ObjectValue {
  const context = perRun(machine, CONTEXT, () => {
    const [request, response] = [requestOf(machine, site), responseOf(machine, site)];
    return recordOf(machine, CONTEXT, site, { request, req: request, response, res: response });
  });
  for (const name of fields.split(" ").filter((field) => field && !context.cells?.get(field)?.writes))
    define(machine, context, name, requestPart(machine, partNamed(name), site));
  return context;
}

/** `req.json()`, `req.header("a")`: a part that is called gives itself, or its member. */
const callPart: CallModel = ({ callee, method, args: [key], site }, machine) => {
  if (callee.marks === 0 || callee.kind === "choice") return undefined;
  let root: Value = callee;
  while (root.kind === "member") root = root.object;
  if (root.kind !== "input" || root.origin !== "http") return undefined;
  if (method === "read" && callee.kind === "member") return callee.object;
  const isLoose = root === valuesByRun.get(machine.now.run)?.get("body.any");
  const isReader =
    isLoose && /^(?:get|read)[A-Z_]|^(?:param|query|json|text|body|header)|^(?:input|all|qs)$/.test(method);
  if (!isReader && (callee.kind !== "input" || callee.origin !== "http")) return undefined;
  return key && stringOf(key) !== undefined ? read(machine, callee, key, site) : callee;
};

function on(owner: string, model: CallModel): CallModel {
  return (call, machine) => (call.name === `${owner}.${call.method}` ? model(call, machine) : undefined);
}

/** Hono keeps what middleware sets in `c.var`. */
const variablesIn = (machine: Machine, site: Site): Value => read(machine, contextOf(machine, site), "var", site);

export const requestModel: Model = {
  platform: "host",
  calls: {
    "*": callPart,
    valid: on(REQUEST, ({ args: [key], site }, machine) => requestPart(machine, partNamed(stringOf(key)), site)),
    clone: on(REQUEST, ({ receiver }) => receiver),
    on: on(REQUEST, (call, machine) => {
      if (stringOf(call.args[0]) !== "data") return undefined;
      callBack(machine, call, call.args[1], [requestPart(machine, "body", call.site)]);
      return call.receiver;
    }),
    get: on(CONTEXT, ({ args: [key], site }, machine) => key && read(machine, variablesIn(machine, site), key, site)),
    set: on(CONTEXT, ({ args: [key, value], site }, machine) => {
      if (!key || !value || contextOf(machine, site).cells?.get("get")?.writes) return undefined;
      write(machine, variablesIn(machine, site), key, value, site);
      return NIL;
    }),
  },
  reads: Object.fromEntries(
    [...PYTHON].map(([name, part]) => [
      name,
      (owner: Value, machine: Machine, site: Site) =>
        owner.kind === "member" && machine.now.run.entry?.route !== undefined && GLOBAL_REQUEST.test(nameOf(owner))
          ? requestPart(machine, part, site)
          : undefined,
    ]),
  ),
};
