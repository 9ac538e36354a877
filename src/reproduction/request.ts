import type { Flow } from "../analysis/flow/flows.js";
import { isInput, type Value } from "../analysis/flow/values.js";
import { triggerOf } from "../analysis/models/roblox/entries/entry.js";
import { toolAt } from "../analysis/models/tools/identify.js";
import { textOf } from "../analysis/source-file.js";
import { NOTHING, type Attack } from "./attack.js";
import { isFields, plain, spell, type Data, type Fields } from "./data.js";
import { Inputs, type Field } from "./inputs.js";
import { instancePathOf } from "./instance-path.js";
import type { WayIn } from "./way-in.js";
import { Witness } from "./witness.js";

/** What a caller sends to reach a finding. */

export interface HttpRequest {
  readonly kind: "http";
  readonly method: string;
  /** Its text, and at each odd place a parameter's name. */
  readonly path: readonly string[];
  readonly params: Fields;
  readonly query: Fields;
  readonly headers: Fields;
  readonly body: Data | undefined;
  readonly isForm: boolean;
}

export interface ToolRequest {
  readonly kind: "tool";
  readonly name: string;
  readonly args: Fields;
}

export interface RemoteRequest {
  readonly kind: "remote";
  readonly name: string;
  /** The code that finds the remote, if it is an instance whose place is known. */
  readonly instance: string | undefined;
  /** The client's line. */
  readonly line: string;
  readonly args: readonly Data[];
}

export type Request = HttpRequest | ToolRequest | RemoteRequest;

const PARAMETER = /:(\w+)(?:\([^)]*\))?\??|\{(\w+)(?::[^}]*)?\}|<(?:\w+:)?(\w+)>|\[(?:\.\.\.)?(\w+)\]/g;
const CREDENTIAL = /auth|token|key|cookie|session|signature|secret|^host$|^content-/i;

function overHttp(
  { entry, run }: WayIn,
  inputs: Inputs,
  witness: Witness,
  target: Field | undefined,
): HttpRequest | undefined {
  const [, verb, route] = /^(GET|POST|PUT|PATCH|DELETE|ALL|ANY|USE)\S* (\/[^\s*^$\\|]*)$/.exec(entry.route ?? "") ?? [];
  if (!verb || !route) return undefined;
  const roots = (name: string): Field[] =>
    [...inputs.roots].flatMap(([root, field]) => (root.label === `request.${name}` ? field : []));
  const recordOf = (fields: readonly Field[]): Fields =>
    Object.fromEntries(fields.flatMap((field) => Object.entries(witness.recordOf(field))));
  const path = route.replace(PARAMETER, (_, ...names: unknown[]) => `\0${String(names.find(Boolean))}\0`).split("\0");
  const given = recordOf(roots("params"));
  const bodies = roots("body");
  const whole = bodies.find((field) => field === target);
  const headers = roots("headers").flatMap((field) =>
    Object.entries(witness.recordOf(field)).filter(
      ([name]) => field.fields.get(name) === target || !CREDENTIAL.test(name),
    ),
  );
  const method = /^(?:ALL|ANY|USE)$/.test(verb)
    ? bodies.some(({ fields }) => fields.size > 0) || whole
      ? "POST"
      : "GET"
    : verb;
  const record = recordOf(bodies);
  const [only, other] = Object.entries(record);
  // FastAPI takes a lone model's fields from the top of the body.
  const isModel = only && !other && isFields(only[1]) && run.args?.named?.has(only[0]);
  return {
    kind: "http",
    method,
    path,
    params: Object.fromEntries(path.flatMap((name, index) => (index % 2 === 1 ? [[name, given[name] ?? 1]] : []))),
    query: recordOf([...roots("query"), ...roots("url").flatMap(({ fields }) => fields.get("searchParams") ?? [])]),
    headers: Object.fromEntries(headers),
    body: whole
      ? witness.valueOf(whole)
      : method === "GET" || bodies.length === 0
        ? undefined
        : isModel
          ? only[1]
          : record,
    isForm: !!run.handler && /\.(?:form|POST|formData)\b|\bForm\(/.test(textOf(run.handler.site)),
  };
}

function toTool({ run, event }: WayIn, inputs: Inputs, witness: Witness): ToolRequest | undefined {
  const tool = toolAt(event);
  if (!tool?.name || tool.role !== "tool") return undefined;
  const named = new Map([...(run.args?.named ?? [])].map(([name, value]) => [value, name]));
  const args = [...inputs.roots].flatMap(([root, field]) => {
    const name = named.get(root);
    if (root.origin !== "tool") return [];
    if (name === undefined) return Object.entries(witness.recordOf(field));
    const value = witness.valueOf(field, name);
    return value === undefined ? [] : [[name, value] as const];
  });
  // Code that logs or copies the arguments reads fields that they never have.
  const declared = tool.enforced ? tool.schema?.fields : undefined;
  return {
    kind: "tool",
    name: tool.name,
    args: Object.fromEntries(args.filter(([name]) => !declared?.size || declared.has(name))),
  };
}

function toRemote({ run, entry }: WayIn, inputs: Inputs, witness: Witness): RemoteRequest {
  // A handler is given more arguments than it takes, and only those that it takes have names.
  const sent = run.args?.args.filter(isInput) ?? [];
  const args = sent.slice(0, sent.findLastIndex(({ label }) => label) + 1).map((value) => {
    const field = inputs.fieldOf(value);
    return (field && witness.valueOf(field)) ?? null;
  });
  const instance = instancePathOf(entry.details?.instance as Value | undefined);
  const spelled = args.map((arg) => spell(arg, "luau")).join(", ");
  const method = /:\w+\(/.exec(String(entry.details?.trigger))?.[0] ?? ":FireServer(";
  return {
    kind: "remote",
    name: entry.label,
    instance,
    args,
    line: instance ? `${instance}${method}${spelled})` : triggerOf(entry, spelled),
  };
}

const holds = (data: unknown, payload: Data): boolean =>
  data === payload ||
  (typeof data === "object" && data !== null && Object.values(data).some((part) => holds(part, payload)));

/** Nothing if the way in has no address that a caller could use, or the payload has no place in it. */
export function requestFor(way: WayIn, { payload, extra }: Attack, flow?: Flow): Request | undefined {
  const inputs = new Inputs(way.event);
  const target = flow?.steps.map((step) => inputs.fieldOf(step)).findLast((field) => field);
  const witness = new Witness(inputs, way.event, new Map(payload === undefined ? [] : [[target, payload]]));
  const { kind } = way.entry;
  const request =
    kind === "http"
      ? overHttp(way, inputs, witness, target)
      : kind === "tool"
        ? toTool(way, inputs, witness)
        : kind === "remote"
          ? toRemote(way, inputs, witness)
          : undefined;
  if (extra && request?.kind === "http")
    return { ...request, body: { ...(isFields(request.body) && request.body), [extra]: NOTHING } };
  if (extra && request?.kind === "tool") return { ...request, args: { ...request.args, [extra]: NOTHING } };
  return payload === undefined || holds(request, payload) ? request : undefined;
}

const forShell = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The request as a line to paste: `curl`, a tool call's JSON, or the client's Luau. */
export function lineFor(request: Request, marker: string): string {
  if (request.kind === "remote") return request.line;
  if (request.kind === "tool")
    return JSON.stringify({
      method: "tools/call",
      params: { name: request.name, arguments: plain(request.args, marker) },
    });
  const textOfData = (data: Data | undefined): string => {
    const value = plain(data ?? "", marker);
    return typeof value === "string" ? value : JSON.stringify(value);
  };
  const encoded = (fields: Fields): string =>
    new URLSearchParams(
      Object.entries(fields).map(([name, value]): [string, string] => [name, textOfData(value)]),
    ).toString();
  const { method, params, query, headers, body, isForm } = request;
  const path = request.path.map((part, index) =>
    index % 2 === 1 ? encodeURIComponent(textOfData(params[part]).toWellFormed()) : part,
  );
  const type = isFields(body) ? "application/json" : "text/plain";
  const pairs = (fields: Fields): string[] =>
    Object.entries(fields).map(([name, value]) => `--data-urlencode ${forShell(`${name}=${textOfData(value)}`)}`);
  const address = [path.join(""), method === "GET" ? "" : encoded(query)].filter(Boolean).join("?");
  return [
    `curl ${method === "GET" ? "-G" : `-X ${method}`} "$BASE_URL"${forShell(address)}`,
    ...(method === "GET" ? pairs(query) : []),
    ...Object.entries(headers).map(([name, value]) => `-H ${forShell(`${name}: ${textOfData(value)}`)}`),
    ...(body === undefined
      ? []
      : isForm && isFields(body)
        ? pairs(body)
        : [`-H 'content-type: ${type}' --data-raw ${forShell(textOfData(body))}`]),
  ].join(" ");
}
