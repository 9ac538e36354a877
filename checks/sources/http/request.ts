import { read } from "../../../src/analysis/flow/heap.js";
import type { Machine } from "../../../src/analysis/flow/machine.js";
import type { CallModel, Model } from "../../../src/analysis/flow/model.js";
import { nameOf, stringOf } from "../../../src/analysis/flow/resolve.js";
import type { Run } from "../../../src/analysis/flow/run.js";
import { input, type Value } from "../../../src/analysis/flow/values.js";
import { callBack, rows } from "../../../src/analysis/library/rows.js";
import type { Site } from "../../../src/analysis/source-file.js";
import { recordOf } from "../arguments.js";

/** The parts of a request that its sender controls. What middleware adds to it, such as `user`, is not among them. */

const REQUEST = "<request>";
const FLASK_REQUEST = /^(?:flask|quart)\.request$/;
const FLASK_PARTS = "args form values json data files headers cookies url path full_path query_string view_args";
const FIELDS = ["body", "query", "params", "headers", "cookies", "url", "originalUrl", "path", "files", "file"];
const STARLETTE_FIELDS = ["query_params", "path_params", "headers", "cookies", "url"];
/** Methods that read a request, with the part that each reads. */
const READERS: Readonly<Record<string, string>> = {
  json: "body",
  get_json: "json",
  get_data: "data",
  body: "body",
  text: "body",
  form: "body",
  formData: "body",
  parseBody: "body",
  query: "query",
  queries: "query",
  param: "params",
  header: "headers",
  get: "headers",
};

const partsByRun = new WeakMap<Run, Map<string, Value>>();

/** One value for each part in a run, so that a check of one read counts for the next. */
export function requestPart(machine: Machine, name: string, site: Site): Value {
  const { run } = machine.now;
  const parts = partsByRun.get(run) ?? new Map<string, Value>();
  const part = parts.get(name) ?? input("http", run.handler?.site ?? site, `request.${name}`);
  partsByRun.set(run, parts.set(name, part));
  return part;
}

function requestWith(machine: Machine, fields: readonly string[], site: Site): Value {
  return recordOf(
    machine,
    REQUEST,
    site,
    Object.fromEntries(fields.map((name) => [name, requestPart(machine, name, site)])),
  );
}

export const nodeRequest = (machine: Machine, site: Site): Value => requestWith(machine, FIELDS, site);
export const starletteRequest = (machine: Machine, site: Site): Value => requestWith(machine, STARLETTE_FIELDS, site);

export function honoContext(machine: Machine, site: Site): Value {
  return recordOf(machine, "?context", site, { req: requestWith(machine, ["url", "path"], site) });
}

/** The part that Hono's `valid("json")` or Fastify's `schema.querystring` means. */
export function partNamed(target: string | undefined): string {
  return target === "querystring" ? "query" : (READERS[target ?? ""] ?? target ?? "body");
}

const isRequest = (name: string, machine: Machine): boolean =>
  name === REQUEST || (FLASK_REQUEST.test(name) && machine.now.run.entry?.kind === "http");

const readRequest: CallModel = ({ name, method, args: [key], site }, machine) => {
  if (!isRequest(name.slice(0, -method.length - 1), machine)) return undefined;
  if (method === "valid") return requestPart(machine, partNamed(stringOf(key)), site);
  const part = requestPart(machine, partNamed(method), site);
  return key && stringOf(key) !== undefined ? read(machine, part, key, site) : part;
};

const listen: CallModel = (call, machine) => {
  if (call.name !== `${REQUEST}.on` || stringOf(call.args[0]) !== "data") return undefined;
  callBack(machine, call, call.args[1], [requestPart(machine, "body", call.site)]);
  return call.receiver;
};

export const requestModel: Model = {
  platform: "host",
  calls: { ...rows([...Object.keys(READERS), "valid"].join(" "), readRequest), on: listen },
  reads: Object.fromEntries(
    FLASK_PARTS.split(" ").map((part) => [
      part,
      (owner: Value, machine: Machine, site: Site) =>
        machine.language === "python" && owner.kind === "member" && isRequest(nameOf(owner), machine)
          ? requestPart(machine, part, site)
          : undefined,
    ]),
  ),
};
